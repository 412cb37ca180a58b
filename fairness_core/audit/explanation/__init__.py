"""Explains a gap: which features account for it, and which are proxies for the group."""
