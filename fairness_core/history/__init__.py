"""History windows: how much of each person's past a model should see."""

from fairness_core.history.functions import compare_windows
from fairness_core.history.trial import WindowComparison

__all__ = ["WindowComparison", "compare_windows"]
