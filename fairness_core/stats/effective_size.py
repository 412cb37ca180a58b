"""Effective sample sizes: how many independent, unweighted rows a weighted or clustered proportion equals.

Each size is for confidence limits that miss with probability `tail`. docs/audit-methods.md has the formulas.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from fairness_core.stats.intervals import divide


class Moments(NamedTuple):
    """Sums over independent units (rows or people), each with some weight on hits and some on misses.

    A row is either a hit or a miss, so `products` of the two weights is non-zero only for people.
    """

    hits: np.ndarray
    misses: np.ndarray
    hit_squares: np.ndarray
    miss_squares: np.ndarray
    products: np.ndarray | float = 0.0

    @property
    def units(self) -> np.ndarray:
        """Kish's effective number of units. It ignores which units are hits."""
        return kish(self.hits + self.misses, self.hit_squares + 2 * self.products + self.miss_squares)

    @property
    def units_of_each(self) -> np.ndarray:
        """Kish's effective numbers of hits and of misses."""
        return np.array([kish(self.hits, self.hit_squares), kish(self.misses, self.miss_squares)])

    def by_variance(self, unseen: np.ndarray | float = 0.0) -> np.ndarray:
        """Returns the number of unweighted rows that would have the same variance. NaN without both hits and
        misses.

        `unseen` is the weight of one added unit, which is assumed to lie entirely on the rarer side.
        """
        total = self.hits + self.misses
        share, rest = divide(self.hits, total), divide(self.misses, total)
        spread = rest**2 * self.hit_squares - 2 * share * rest * self.products + share**2 * self.miss_squares
        spread += (np.maximum(share, rest) * unseen) ** 2
        size = np.where(spread > 0, divide(self.hits * self.misses, spread), np.inf)
        return np.where(share * rest > 0, size, np.nan)


def kish(total: np.ndarray, squares: np.ndarray) -> np.ndarray:
    return total * divide(total, squares)


def weighted_size(rows: Moments, hit_rows: np.ndarray, miss_rows: np.ndarray, tail: float) -> np.ndarray:
    """Kish's size is too large when the weights depend on the outcome, so the observed variance also limits
    it.

    That variance is itself uncertain when the weights of the hits, or of the misses, are uneven.
    """
    counts = np.array([hit_rows, miss_rows])
    unevenness = np.maximum(divide(counts, rows.units_of_each) ** 2 - 1, 1e-12)
    behind_variance = np.clip(np.fmin.reduce(counts / unevenness), 3, 1e12)
    size = np.fmin(rows.units / _unseen_heaviness(rows), rows.by_variance())
    return size / student_widening(behind_variance, tail) ** 2


def clustered_size(rows: np.ndarray, people: Moments, tail: float) -> np.ndarray:
    """The effective size with several rows for each person. `rows` is the size if each row were independent.

    A variance estimated from few people is uncertain, so the size shrinks by (z / t)² (Korn and Graubard,
    1998). The variance is also too low if the sample missed the few people who have most of a rare outcome,
    so one such person is added. The size is never less than it would be if each person's rows were all the
    same.
    """
    units = people.units
    allowing = people.by_variance(unseen=divide(people.hits + people.misses, units))
    estimated = np.minimum(rows, allowing) / student_widening(people.units_of_each.min(axis=0), tail) ** 2
    all_agreeing = np.fmin(units / _unseen_heaviness(people), people.by_variance())
    return np.minimum(rows, np.fmax(estimated, all_agreeing))


def student_widening(units: np.ndarray, tail: float) -> np.ndarray:
    """t / z, for a variance estimated from so many units. NaN for fewer than two."""
    tail = min(tail, 0.25)
    return stdtrit(np.where(units >= 2, units - 1, np.nan), tail) / ndtri(tail)


def _unseen_heaviness(sums: Moments) -> np.ndarray:
    """For a group with no hits, how much more hits weigh than misses in the other groups; and the same for a
    group with no misses.
    """
    ratio = divide(divide(sums.hit_squares, sums.hits), divide(sums.miss_squares, sums.misses))
    seen = ratio[np.isfinite(ratio) & (ratio > 0)]
    usual = float(np.median(seen)) if seen.size else 1.0
    return np.maximum(np.where(sums.hits == 0, usual, np.where(sums.misses == 0, 1 / usual, 1)), 1)
