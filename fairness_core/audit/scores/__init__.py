"""Audits a score at every threshold: its curves, AUC and calibration."""
