"""Results as words, tables and files. The pages, the commands and the reports share them."""
