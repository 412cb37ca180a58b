"""Audits in words and tables."""
