"""Intervals, confidence bounds and tests."""
