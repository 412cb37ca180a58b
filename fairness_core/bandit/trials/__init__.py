"""The safe learner in worlds whose truth is known."""
