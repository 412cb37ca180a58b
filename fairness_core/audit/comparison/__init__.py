"""The least biased of several models."""
