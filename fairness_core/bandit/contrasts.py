"""Intervals for a policy's change. They hold on small logs, with rare rewards, and for a fitted policy.

A change is a weighted sum of the cells' means. Each mean gets Wilson's limits, which allow for rewards at the
ends of the range that the log has not shown, and these are combined by MOVER (Donner and Zou).
"""

import numpy as np
from scipy.special import chdtri

from fairness_core.bandit.log import About
from fairness_core.stats.intervals import Limits

RISK = 0.05
"""The default chance that any group's interval misses its true change."""


def why_no_intervals(about: About) -> str:
    """Returns the reason why this log allows no intervals, or "" if it allows them."""
    if not about.consistent:
        return "the arm counts contradict the propensities"
    if about.person:
        return "the intervals would treat one person's rows as independent"
    if about.propensities == "varying" and about.min_propensity is None:
        return "propensities vary by row and the lowest possible propensity is not given"
    return ""


def change_limits(
    about: About,
    sums: np.ndarray,
    policies: np.ndarray,
    against: np.ndarray | None,
    *,
    fitted: bool,
    risk: float = RISK,
) -> Limits:
    """Returns an interval for each group's change from the policy `against`.

    If `against` is None, the change is from the mean logged reward. If the policy was `fitted` to these rows,
    the intervals hold for all policies at once (Scheffé's method). For several policies, add a first axis to
    `policies`.
    """
    groups, arms = sums.shape[2:]
    weights = (policies if against is None else policies - against) * np.ones((groups, arms))
    mean, variance, size = _cells(sums, about.min_propensity)
    if against is None:
        # Taking the logged mean as independent of the cells' means makes the interval wider than needed.
        logged = _cells(np.broadcast_to(sums[0].sum(axis=2, keepdims=True), (3, 3, groups, 1)), None)
        mean, variance, size = map(np.hstack, zip((mean, variance, size), logged, strict=True))
        weights = np.concatenate([weights, -np.ones_like(weights[..., :1])], axis=-1)
    z_squared = chdtri(weights.shape[-1] - 1 if fitted else 1, risk / groups)
    down, up = (_reach(room, variance, size, z_squared) for room in (mean, 1 - mean))
    change = np.round((weights * mean).sum(axis=-1), 14) + 0.0
    fall = np.linalg.norm(weights * np.where(weights > 0, down, up), axis=-1)
    rise = np.linalg.norm(weights * np.where(weights > 0, up, down), axis=-1)
    if why_no_intervals(about):
        fall = rise = np.full(groups, np.nan)
    return Limits(change, change - np.round(fall, 14), change + np.round(rise, 14))


def _cells(sums: np.ndarray, floor: float | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns each cell's mean, the variance of that mean, and the cell's effective number of rows."""
    tried = sums[0, 0] > 1e-9
    weight = np.where(tried, sums[1, 0], 1)
    mean = np.where(tried, np.clip(sums[1, 1] / weight, 0, 1), 0.5)
    variance = np.maximum(sums[2, 2] - 2 * mean * sums[2, 1] + mean**2 * sums[2, 0], 0) / weight**2
    size = tried * weight**2 / np.where(tried, sums[2, 0], 1)
    if floor:
        # What the log has missed may lie among those who were least likely to be given the arm.
        size = np.minimum(size, floor * sums[0, 0].sum(axis=1, keepdims=True))
    return mean, variance, size


def _reach(room: np.ndarray, variance: np.ndarray, size: np.ndarray, z_squared: float) -> np.ndarray:
    """Returns how far the true mean may lie towards an end of the range. `room` is the distance to that end.

    It moves as many rewards to that end as a score test allows. For rewards of 0 and 1, the result is
    Wilson's interval.
    """
    spread, room = size * variance, np.maximum(room, 1e-12)
    a, b, c = size + z_squared, z_squared * (room - spread / room), z_squared * spread
    return (b + np.sqrt(b**2 + 4 * a * c)) / (2 * a)
