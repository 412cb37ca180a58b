"""Combinations of attributes that fare worse than everyone else."""
