"""From a file, a workbook or a frame to columns of text."""
