"""The parts of the history page: the paper's results, and runs on the sample or on an upload."""
