"""A small tutor, one of whose tutorials is unfair on purpose, and the log of a class that took it."""
