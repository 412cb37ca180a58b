"""Tracks parity in each period, with an alarm that is rarely false however long it runs."""
