"""The ordinary bandits, replayed on a log and judged beside the safe learner."""
