"""The three tiers in words, tables and charts."""
