"""The safe learner in simulated worlds with known true means."""
