"""The parts of the bandits page."""
