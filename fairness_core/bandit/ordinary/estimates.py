"""Importance-weighted returns in each group, and each group's change from the baseline with an interval.

Every estimator is the mean over rows of v = w (r - m) + d, for its own w, m and d. So the sums of a log
(`Log.sums_by`) give its variance too, and no row is read again. Arrays are [part, group, arm]; each part
of the rows may be judged under a policy of its own.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from fairness_core.stats.bounds import t_quantile
from fairness_core.stats.intervals import divide

Terms = tuple[np.ndarray, np.ndarray | float, np.ndarray | float]


@dataclass(frozen=True)
class Estimator:
    """A way to estimate a return. `terms(sums, policies)` gives w times the propensity, m and d."""

    name: str
    terms: Callable[[np.ndarray, np.ndarray], Terms]


@dataclass(frozen=True)
class Estimate:
    """A group's mean reward (`value`) under a policy, and its `change` from the baseline with an interval.

    `value_error` is half the width of the t interval on the value alone, as in the thesis's Table 2.
    """

    value: float
    change: float
    low: float
    high: float
    effective_rows: float
    value_error: float = field(default=math.nan, repr=False, kw_only=True)


def _total(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=(0, 2), keepdims=True)


def _plain(sums: np.ndarray, policies: np.ndarray) -> Terms:
    return policies, 0.0, 0.0


def _self_normalised(sums: np.ndarray, policies: np.ndarray) -> Terms:
    weight = _total(policies * sums[1, 0])
    value = divide(_total(policies * sums[1, 1]), weight)
    return policies * divide(_total(sums[0, 0]), weight), value, value


def _doubly_robust(sums: np.ndarray, policies: np.ndarray) -> Terms:
    """Uses each cell's mean as the model of the reward. The mean comes from the other parts' rows, if any."""
    weight, total = sums[1, :2].sum(axis=1, keepdims=True)
    others = weight - sums[1, 0]
    model = np.where(others > 0.5, divide(total - sums[1, 1], others), divide(total, weight))
    model = np.where(policies > 0, model, np.nan_to_num(model))
    return policies, model, (policies * model).sum(axis=2, keepdims=True)


ESTIMATORS = {
    "self-normalised": Estimator("Self-normalised", _self_normalised),
    "plain": Estimator("Plain", _plain),
    "doubly-robust": Estimator("Doubly robust", _doubly_robust),
}
INTERVALS = {"paired": "Paired t", "pooled": "Pooled t, as in the thesis"}


def _products(s: np.ndarray, first: Terms, second: Terms) -> np.ndarray:
    """The sum over rows of one estimator's v times another's."""
    (w, m, d), (w0, m0, d0) = first, second
    both = w * w0 * (s[2, 2] - (m + m0) * s[2, 1] + m * m0 * s[2, 0])
    return _total(
        both + d0 * w * (s[1, 1] - m * s[1, 0]) + d * w0 * (s[1, 1] - m0 * s[1, 0]) + d * d0 * s[0, 0]
    )


def estimate(
    sums: np.ndarray,
    policies: np.ndarray,
    alpha: float,
    estimator: str,
    interval: str,
    against: np.ndarray | None = None,
) -> list[Estimate]:
    """Returns an estimate for each group, with a two-sided t interval at the significance level `alpha`.

    The change is from the policy `against`, or else from the mean logged reward.
    """
    s = sums if sums.ndim == 5 else sums[:, :, None]
    policies = np.broadcast_to(policies, s.shape[2:])
    w, m, d = terms = ESTIMATORS[estimator].terms(s, policies)
    rows, reward, reward_squared = (_total(s[0, j]) for j in range(3))
    residual = w * (s[1, 1] - m * s[1, 0])
    value = divide(_total(residual + d * s[0, 0]), rows)
    squares = _products(s, terms, terms)
    products = _total(w * (s[1, 2] - m * s[1, 1]) + d * s[0, 1])
    if against is not None:
        w0, m0, d0 = usual = ESTIMATORS[estimator].terms(s, np.broadcast_to(against, s.shape[2:]))
        reward = _total(w0 * (s[1, 1] - m0 * s[1, 0]) + d0 * s[0, 0])
        reward_squared, products = _products(s, usual, usual), _products(s, terms, usual)
    baseline = divide(reward, rows)
    change = np.round(value - baseline, 14) + 0.0

    scatter = squares - rows * value**2 + reward_squared - rows * baseline**2
    if interval == "paired":
        scatter, freedom = scatter - 2 * (products - rows * value * baseline), rows - 1
    else:
        freedom = 2 * rows - 2
    scatter = np.where(scatter < 1e-12 * squares, 0, scatter)
    reach = t_quantile(freedom + 1, alpha / 2) * np.sqrt(divide(scatter, rows * np.maximum(rows - 1, 0)))
    effective = divide(_total(policies * s[1, 0]) ** 2, _total(policies**2 * s[2, 0]))
    own_variance = divide(np.maximum(squares - rows * value**2, 0), rows * np.maximum(rows - 1, 0))
    error = t_quantile(rows, alpha / 2) * np.sqrt(own_variance)
    table = np.stack([value, change, change - reach, change + reach, np.nan_to_num(effective), error])
    return [Estimate(*figures, value_error=last) for *figures, last in table[:, 0, :, 0].T.tolist()]
