"""Finds a threshold that meets a required BPS with confidence."""
