"""Tests of whether two groups' rates differ. What cannot be tested comes back as NaN."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from fairness_core.stats.intervals import divide


def two_proportion_z(
    share: np.ndarray, size: np.ndarray, other_share: float, other_size: float
) -> tuple[np.ndarray, np.ndarray]:
    """The pooled z statistic and its two-sided p-value."""
    pooled = divide(share * size + other_share * other_size, size + other_size)
    spread = np.sqrt(np.maximum(pooled * (1 - pooled), 0) * (divide(1, size) + divide(1, other_size)))
    z = divide(share - other_share, spread)
    return z, 2 * ndtr(-np.abs(z))


def fisher_p(table: np.ndarray) -> float:
    """Fisher's two-sided exact test of a 2 x 2 table of whole numbers."""
    from scipy.stats import fisher_exact

    # SciPy multiplies the margins in 64-bit integers.
    return float(fisher_exact(table.astype(np.int64)).pvalue) if table.sum() < 3e9 else math.nan


def holm(p_values: np.ndarray, family: int) -> np.ndarray:
    """Holm's adjusted p-values, for `family` tests of which those not given count as p = 1."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * (family - np.arange(len(order)))), 1)
    return adjusted


class Stratified(NamedTuple):
    ratio: float
    low: float
    high: float
    p: float
    homogeneity_p: float
    strata: int


def mantel_haenszel(tables: np.ndarray, alpha: float) -> Stratified:
    """The common ratio of rates over `tables[stratum, group or reference, hit or miss]`.

    The interval is Greenland and Robins', the test has no continuity correction, and `homogeneity_p` is
    from Cochran's Q on the log ratios. Strata that lack either group say nothing and are passed over.
    """
    tables = tables[(tables.sum(axis=2) > 0).all(axis=1)].astype(float)
    (a, b), (c, d) = tables.transpose(1, 2, 0)
    size, others, hits, total = a + b, c + d, a + c, a + b + c + d
    top, bottom = (a * others / total).sum(), (c * size / total).sum()
    ratio = float(divide(top, bottom))
    log_variance = divide(((size * others * hits - a * c * total) / total**2).sum(), top * bottom)
    reach = float(np.exp(-ndtri(alpha / 2) * np.sqrt(log_variance))) if log_variance > 0 else math.nan
    variance = np.nansum(divide(size * others * hits * (total - hits), total**2 * np.maximum(total - 1, 0)))
    p = float(chdtrc(1, divide((a - size * hits / total).sum() ** 2, variance)))
    informative = tables[(hits > 0) & (hits < total)]
    return Stratified(ratio, ratio / reach, ratio * reach, p, _cochrans_q(informative), len(tables))


def _cochrans_q(tables: np.ndarray) -> float:
    """Whether the strata share one ratio of rates. A stratum with an empty cell gets a half in each."""
    if len(tables) < 2:
        return math.nan
    (a, b), (c, d) = (tables + 0.5 * (tables == 0).any(axis=(1, 2), keepdims=True)).transpose(1, 2, 0)
    log_ratio = np.log(a / (a + b)) - np.log(c / (c + d))
    weight = 1 / (b / (a * (a + b)) + d / (c * (c + d)))
    return float(chdtrc(len(tables) - 1, weight @ (log_ratio - np.average(log_ratio, weights=weight)) ** 2))
