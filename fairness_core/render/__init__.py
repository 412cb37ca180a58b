"""Blocks of words, tables and charts, and their forms as text, HTML and spreadsheets. It knows no subject."""
