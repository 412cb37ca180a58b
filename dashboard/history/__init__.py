"""The parts of the history page: the paper's results, and a run of one's own."""
