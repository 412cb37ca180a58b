"""Adverse impact and the Local Law 144 tables, which need no true labels."""
