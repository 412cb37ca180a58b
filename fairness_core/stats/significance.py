"""Tests of whether two groups' rates differ. What cannot be tested comes back as NaN."""

import math
from functools import partial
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
    """Each field has an entry for each comparison."""

    ratio: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray
    homogeneity_p: np.ndarray
    strata: np.ndarray


def mantel_haenszel_each(tables: np.ndarray, owner: np.ndarray, comparisons: int, alpha: float) -> Stratified:
    """Common ratios of rates over `tables[stratum, group or reference, hit or miss]`.

    `owner` says which comparison each table belongs to. The interval is Greenland and Robins', the test has
    no continuity correction, and `homogeneity_p` is from Cochran's Q on the log ratios. Strata that lack
    either group are skipped.
    """
    has_both = (tables[..., 0] + tables[..., 1] > 0).all(axis=1)
    tables, owner = tables[has_both].astype(float, copy=False), owner[has_both]
    summed = partial(np.bincount, owner, minlength=comparisons)
    (a, b), (c, d) = tables.transpose(1, 2, 0)
    size, others, hits, total = a + b, c + d, a + c, a + b + c + d
    top, bottom = summed(a * others / total), summed(c * size / total)
    ratio = divide(top, bottom)
    log_variance = divide(summed((size * others * hits - a * c * total) / total**2), top * bottom)
    with np.errstate(over="ignore"):  # with almost no people, the interval has no upper limit
        reach = np.exp(-ndtri(alpha / 2) * np.sqrt(np.where(log_variance > 0, log_variance, np.nan)))
    variances = divide(size * others * hits * (total - hits), total**2 * np.maximum(total - 1, 0))
    p = chdtrc(1, divide(summed(a - size * hits / total) ** 2, summed(np.nan_to_num(variances))))
    informative = (hits > 0) & (hits < total)
    homogeneity_p = _cochrans_q(tables[informative], owner[informative], comparisons)
    return Stratified(ratio, ratio / reach, ratio * reach, p, homogeneity_p, summed())


def _cochrans_q(tables: np.ndarray, owner: np.ndarray, comparisons: int) -> np.ndarray:
    """Tests whether the strata share one ratio of rates.

    A stratum with an empty cell gets 0.5 added to each cell.
    """
    summed = partial(np.bincount, owner, minlength=comparisons)
    (a, b), (c, d) = (tables + 0.5 * (tables == 0).any(axis=(1, 2), keepdims=True)).transpose(1, 2, 0)
    log_ratio = np.log(a / (a + b)) - np.log(c / (c + d))
    weight = 1 / (b / (a * (a + b)) + d / (c * (c + d)))
    mean, strata = divide(summed(weight * log_ratio), summed(weight)), summed()
    return chdtrc(np.where(strata < 2, np.nan, strata - 1), summed(weight * (log_ratio - mean[owner]) ** 2))
