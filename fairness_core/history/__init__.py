"""History windows: how much of each person's past a model should see."""

from fairness_core.history.comparison import WindowComparison
from fairness_core.history.functions import HISTORY

COMMANDS = (HISTORY,)
compare_windows = HISTORY.function

__all__ = ["WindowComparison", "compare_windows"]
