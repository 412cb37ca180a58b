"""Finds the least biased of several models."""
