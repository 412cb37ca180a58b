"""Lower bounds on ratios of proportions that hold at every sample size.

Each proportion's exact binomial p-value, written as a normal score, is no larger than a standard normal
one, and the scores of separate groups are independent. So with chance at least 1 - δ their positive parts
lie in a ball of known radius, and the least ratio of Clopper-Pearson limits on that ball is a bound.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import chdtrc, ndtr

from fairness_core.stats.intervals import Limits, divide

_STEPS = 48


@lru_cache
def ball_radius(delta: float, scores: int) -> float:
    """The length that the positive parts of this many standard normals exceed with chance `delta`."""
    positive = np.arange(1, scores + 1)
    chances = np.array([math.comb(scores, count) for count in positive]) / 2**scores
    low, high = 0.0, 40.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if chances @ chdtrc(positive, middle**2) > delta else (low, middle)
    return high


def ratio_bounds(limits_at: Callable[[np.ndarray], Limits], delta: float, shares: int = 1) -> np.ndarray:
    """A bound on row / column for each ordered pair of groups, each wrong with chance at most `delta`.

    `limits_at(tails)` gives each group's exact limits, a row for each tail. `shares` is the number of
    independent proportions behind one group's value. The diagonal, and what is undefined, is NaN.
    """
    # Steps that lie just outside the ball. Each step takes the wider limit from each of its two ends.
    scores = ball_radius(delta, 2 * shares) * np.cos(np.linspace(0, math.pi / 2, _STEPS + 1)[:-1])
    _, low, high = limits_at(ndtr(-scores)[:, None])
    bounds = divide(low[:, :, None], high[::-1, None, :]).min(axis=0)
    np.fill_diagonal(bounds, np.nan)
    return bounds
