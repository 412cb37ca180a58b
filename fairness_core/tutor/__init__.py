"""A small tutor with one tutorial that is unfair on purpose, and the log of a class that took the tutor."""
