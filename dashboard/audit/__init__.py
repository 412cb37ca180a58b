"""The parts of the audit page: its data, its controls, and one module for each step."""
