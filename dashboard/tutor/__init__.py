"""The parts of the tutor's page."""
