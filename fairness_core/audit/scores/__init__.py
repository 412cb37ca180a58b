"""What a score does at every threshold: curves, AUC and calibration."""
