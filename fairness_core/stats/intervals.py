"""Intervals for proportions, and for the lowest of several estimates over the highest."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

_ALL_PAIRS_UP_TO = 40
_WORTH_SORTING = 500


class Limits(NamedTuple):
    """Estimates with their confidence limits, NaN where undefined."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def pick(self, index: np.ndarray | slice | int) -> "Limits":
        return Limits(self.value[index], self.low[index], self.high[index])


def divide(numerator: np.ndarray | float, denominator: np.ndarray | float) -> np.ndarray:
    """The quotient, or NaN where the denominator is zero."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.nan, denominator))


def clopper_pearson(share: np.ndarray, size: np.ndarray, tail: float) -> Limits:
    """Exact confidence limits that each miss with probability at most `tail`.

    `size` may be an effective sample size. An unknown size gives the limits 0 and 1.
    """
    size = np.where(np.isfinite(size), size, 0)
    hits, misses = share * size, (1 - share) * size
    low = np.where(hits == 0, 0.0, _beta_quantile(hits, misses + 1, tail))
    high = np.where(misses == 0, 1.0, 1 - _beta_quantile(misses, hits + 1, tail))
    return Limits(share, low, high)


def _beta_quantile(a: np.ndarray, b: np.ndarray, tail: float) -> np.ndarray:
    """This is slow, and many small groups have the same counts, so each distinct pair is computed once."""
    if np.size(a) < _WORTH_SORTING or np.ndim(tail):
        return betaincinv(a, b, tail)
    distinct, place = np.unique(a + 1j * b, return_inverse=True)
    return betaincinv(distinct.real, distinct.imag, tail)[place]


def mean_of_two(first: Limits, second: Limits) -> Limits:
    """MOVER limits for the mean of two independent estimates."""
    value = (first.value + second.value) / 2
    down = np.hypot(first.value - first.low, second.value - second.low) / 2
    up = np.hypot(first.high - first.value, second.high - second.value) / 2
    return Limits(value, np.maximum(value - down, 0), np.minimum(value + up, 1))


def odds(share: Limits) -> Limits:
    value = divide(share.value, 1 - share.value)
    low, high = (np.where(np.isnan(value), np.nan, divide(limit, 1 - limit)) for limit in share[1:])
    return Limits(value, low, high)


def ratio_lower_limit(top: Limits, bottom: Limits) -> np.ndarray:
    """The MOVER lower limit of top / bottom (Donner and Zou). The arguments broadcast."""
    b = top.value * bottom.value
    c = top.low * (2 * top.value - top.low)
    a = bottom.high * (2 * bottom.value - bottom.high)
    return np.where(c == 0, 0.0, divide(c, b + np.sqrt(np.maximum(b * b - a * c, 0))))


def pair_tail(alpha: float, groups: int) -> float:
    """Each limit's share of `alpha`, when every ordered pair of groups is compared."""
    return alpha / (groups * (groups - 1))


def too_few_for_mover(sizes: np.ndarray, alpha: float) -> np.ndarray:
    """The groups for which exact enumeration shows MOVER missing more often than a small `alpha`."""
    return (sizes * alpha <= 0.2) & (alpha < 0.025)


def pair_lower_limit(top: Limits, bottom: Limits, too_few: np.ndarray) -> np.ndarray:
    """MOVER's lower limit.

    Where a group has `too_few` people for it, the ratio of the groups' own limits, which is lower.
    """
    limit = ratio_lower_limit(top, bottom)
    return np.where(too_few, divide(top.low, bottom.high), limit) if too_few.any() else limit


def parity_interval(groups: Limits, too_few: np.ndarray | None = None) -> tuple[float, float]:
    """Simultaneous limits for lowest / highest, from limits taken at `pair_tail`."""
    value, low, high = groups
    few = np.zeros(len(value), dtype=bool) if too_few is None else too_few

    def pairs(tops: np.ndarray, bottoms: np.ndarray) -> np.ndarray:
        tops = tops[:, None]
        limits = pair_lower_limit(groups.pick(tops), groups.pick(bottoms), few[tops] | few[bottoms])
        return np.where(tops == bottoms, np.nan, limits)

    if len(value) <= _ALL_PAIRS_UP_TO:
        every = pairs(np.arange(len(value)), np.arange(len(value)))
        return float(np.nanmin(every, initial=1)), float(1 / np.nanmax(every, initial=1))
    # Since low / high <= a pair's limit <= min(low / value, value / high), one good pair rules out most.
    least = np.nanmin(pairs(np.argsort(low)[:2], np.argsort(high)[-2:]), initial=1)
    most = np.nanmax(pairs(np.argsort(low)[-2:], np.argsort(high)[:2]), initial=1)
    tops, bottoms = low < least * high.max(), low.min() < least * high
    least = np.nanmin(pairs(np.flatnonzero(tops), np.flatnonzero(bottoms)), initial=least)
    tops = (value > most * high.min()) & (low > most * value.min())
    bottoms = (low.max() > most * value) & (value.max() > most * high)
    most = np.nanmax(pairs(np.flatnonzero(tops), np.flatnonzero(bottoms)), initial=most)
    return float(least), float(1 / most)
