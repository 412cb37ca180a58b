"""The parts of the search-and-rescue page."""
