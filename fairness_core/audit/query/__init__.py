"""The SQL that reduces a large table to counts."""
