"""The numbers, words and charts of the lessons. Each lesson uses the same core as the full tools."""
