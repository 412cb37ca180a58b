"""Each group's rates and each metric's BPS, for one model."""
