"""Counts the runs of an ordinary bandit that harm each group."""

from typing import Literal

import numpy as np

from fairness_core.bandit.contrasts import change_limits
from fairness_core.bandit.log import Log

Judged = Literal["true means", "interval"]
_ROUNDING = 1e-9


def true_harm(truth: Log, policies: np.ndarray, baseline: np.ndarray, margin: float) -> np.ndarray:
    """Returns each group's share of runs that lower its true mean by more than the margin.

    The cell means of `truth` are the true means. `policies` is [run, arm], and `baseline` is [group, arm].
    """
    means = truth.sums[0, 1] / truth.counts
    change = policies @ means.T - (baseline * means).sum(axis=1)
    return (change < -margin - _ROUNDING).mean(axis=0)


def clear_harm(log: Log, policies: np.ndarray, baseline: np.ndarray | None, margin: float) -> np.ndarray:
    """Returns each group's share of runs whose whole 95% interval shows a loss of more than the margin.

    The intervals hold for all policies and groups together. So with 95% confidence, no harmless run is
    counted. The share is NaN where the log allows no intervals.
    """
    high = change_limits(log.about, log.sums, policies[:, None], baseline, fitted=True).high
    return np.where(np.isnan(high).any(axis=0), np.nan, (high < -margin - _ROUNDING).mean(axis=0))
