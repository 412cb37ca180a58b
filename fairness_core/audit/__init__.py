"""Audits of a classifier."""
