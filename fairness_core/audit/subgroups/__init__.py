"""Finds combinations of group values that are worse off than everyone else."""
