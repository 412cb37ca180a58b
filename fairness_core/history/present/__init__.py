"""History windows in words, tables and charts."""
