"""What some rows predict about any policy: each group's change, its spread, and the chance of passing.

A row's evidence of a change is x = (w - 1)(r - c): w is the policy's probability of the logged arm over
its propensity, r the reward and c the group's centre. Its mean is linear in the policy and its second
moment is quadratic, so a few figures for each group and arm answer for every policy at once.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy.special import log_ndtr

from fairness_core.bandit.log import Log
from fairness_core.stats.bounds import Bound


@dataclass(frozen=True)
class Hurdle:
    """The test that each group must pass."""

    bound: Bound
    delta: float
    margin: float


@dataclass(frozen=True, eq=False)
class Forecast:
    """The figures from which any policy's test is predicted.

    Arrays are [group, arm] or [group, 1]. Policies are [arm, policy], and answers [group, policy].
    """

    rows: np.ndarray
    centre: np.ndarray
    baseline: np.ndarray
    mean: np.ndarray
    square: np.ndarray  # the mean of (r - c)² under the arm
    rate: np.ndarray  # the mean propensity
    inverse: np.ndarray  # the mean of 1 / propensity
    least: np.ndarray  # the lowest and the highest propensity
    most: np.ndarray

    def of_group(self, group: int) -> "Forecast":
        return Forecast(*(getattr(self, field.name)[group : group + 1] for field in fields(self)))

    def change(self, policies: np.ndarray) -> np.ndarray:
        return self.mean @ policies - self.baseline

    def sd(self, policies: np.ndarray) -> np.ndarray:
        second = (self.square * self.inverse) @ policies**2 - 2 * self.square @ policies
        second += (self.square * self.rate).sum(axis=1, keepdims=True)
        return np.sqrt(np.maximum(second - self.change(policies) ** 2, 1e-18))

    def limits(self, policies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the lowest and highest x that rewards from 0 to 1 allow, even if the log lacks them."""
        over = np.maximum((policies / self.least[:, :, None]).max(axis=1) - 1, 0)
        under = np.maximum(1 - (policies / self.most[:, :, None]).min(axis=1), 0)
        c = self.centre
        return -np.maximum(over * c, under * (1 - c)), np.maximum(over * (1 - c), under * c)

    def headroom(
        self, policies: np.ndarray, hurdle: Hurdle, tested: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns by how much a test on `tested` rows of each group should pass, and the spread of x."""
        sd, (low, high) = self.sd(policies), self.limits(policies)
        width = hurdle.bound.width(sd, low, high, np.maximum(tested, 1)[:, None], hurdle.delta)
        return self.change(policies) + hurdle.margin - width, sd

    def log_chance(self, policies: np.ndarray, hurdle: Hurdle, tested: np.ndarray) -> np.ndarray:
        """Returns the logarithm of each group's chance of passing, allowing for noise in the forecast."""
        headroom, sd = self.headroom(policies, hurdle, tested)
        noise = np.sqrt(1 / np.maximum(tested, 1)[:, None] + 1 / np.maximum(self.rows, 1))
        return log_ndtr(headroom / (sd * noise))


def arm_moments(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Returns each group's rows, mean and variance, and then the mean and variance of each of its arms.

    Each arm's figures are shrunk towards the group's by one row, so that a small cell predicts little gain.
    """
    rows, total, squares = sums[0].sum(axis=2, keepdims=True)
    overall = np.where(rows > 0, total / np.maximum(rows, 1), 0.5)
    spread = (np.maximum(squares - rows * overall**2, 0) + 0.25) / (rows + 1)

    tried = sums[0, 0] > 0
    weight, weight_squared = np.where(tried, sums[1:, 0], 1)
    effective = tried * weight**2 / weight_squared
    seen = sums[1, 1] / weight
    mean = (effective * seen + overall) / (effective + 1)
    variance = (effective * np.maximum(sums[1, 2] / weight - seen**2, 0) + spread) / (effective + 1)
    return rows, overall, spread, mean, variance


def forecast(log: Log) -> Forecast:
    sums = log.sums
    rows, overall, spread, mean, variance = arm_moments(sums)
    if log.design is not None:
        centre, baseline = overall, (log.design * mean).sum(axis=1, keepdims=True)
        rate, inverse, least, most = log.design, 1 / log.design, log.design, log.design
    else:
        baseline, tried = overall, sums[0, 0] > 0
        weight, weight_squared = np.where(tried, sums[1:, 0], 1)
        rate = np.where(tried, sums[0, 0] / weight, 1 / (rows + log.shape[1]))
        inverse, most = np.where(tried, weight_squared / weight, 1 / rate), np.ones(log.shape)
        # A row can lose c / propensity, so the centre is kept low enough that the lowest propensity
        # does not limit the stakes. With no floor it is zero: a row then loses at most 1 whatever its
        # weight, and `least` serves only to guess at gains.
        floor = log.about.min_propensity or 0.0
        centre = np.minimum(overall, floor * np.sqrt(spread * rows) / 2)
        least = np.full(log.shape, floor) if floor else rate.copy()
        if not floor:
            np.minimum.at(least.reshape(-1), log.cell, log.propensities())
    return Forecast(rows, centre, baseline, mean, variance + (mean - centre) ** 2, rate, inverse, least, most)
