"""Any file that a person saves, as clean columns with an account of every row."""
