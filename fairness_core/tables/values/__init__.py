"""From a column of text to numbers, classes, groups or dates."""
