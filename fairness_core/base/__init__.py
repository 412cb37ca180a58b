"""Errors, options and files, which every other package uses. Nothing here is specific to one subject."""
