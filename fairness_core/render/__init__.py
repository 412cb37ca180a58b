"""Blocks of words, tables and charts, and their output as text, HTML and spreadsheets, for any subject."""
