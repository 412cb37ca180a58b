"""The three tiers in words and tables, for the page, the terminal and the report alike."""
