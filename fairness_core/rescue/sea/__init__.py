"""The search-and-rescue world: one problem that the tiers can examine."""
