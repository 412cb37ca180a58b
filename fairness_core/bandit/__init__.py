"""Ordinary bandits, and a learner that harms no group with a stated confidence.

`safe_policy` and `compare_learners` go from a table to an answer. The steps are public too, so that a
caller can keep the slow ones: `learn_safely(split(read_log(...)), Safety(...))`.
"""

from fairness_core.bandit.comparison import Comparison
from fairness_core.bandit.experiments import against_data_size, run_trials
from fairness_core.bandit.functions import compare_learners, safe_policy
from fairness_core.bandit.reading import read_log
from fairness_core.bandit.safe import SafeResult, learn_safely
from fairness_core.bandit.safety import split
from fairness_core.bandit.settings import Safety
from fairness_core.bandit.worlds import HARD_WORLDS, World

__all__ = [
    "HARD_WORLDS",
    "Comparison",
    "SafeResult",
    "Safety",
    "World",
    "against_data_size",
    "compare_learners",
    "learn_safely",
    "read_log",
    "run_trials",
    "safe_policy",
    "split",
]
