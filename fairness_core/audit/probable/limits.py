"""The quick step, which follows α: one estimate's intervals for each group's metric and each pair's ratio."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from fairness_core.audit.metrics import Metric, Share
from fairness_core.audit.probable.estimates import Fit
from fairness_core.stats.effective_size import kish
from fairness_core.stats.intervals import Limits, clopper_pearson, divide

_FEW = 10
"""A variance is not trusted if fewer individuals than this have the outcome, or lack it."""


class Ratios(NamedTuple):
    """`lower[g, h]` is the lower limit of group g's value over group h's, and infinite where g is h."""

    lower: np.ndarray

    @property
    def to_highest(self) -> tuple[np.ndarray, np.ndarray]:
        """The limits of each group's value over the highest group's."""
        upper = 1 / np.maximum(np.where(np.eye(len(self.lower), dtype=bool), 0, self.lower).T, 1)
        return self.lower.min(axis=1, initial=1), upper.min(axis=1, initial=1)

    @property
    def bps(self) -> tuple[float, float]:
        low, high = self.to_highest
        return 100 * float(low.min()), 100 * float(high.min())

    def spanning(self, other: "Ratios") -> "Ratios":
        """Widens each pair's limit to cover both estimates.

        If they disagree on the order, the pair may be equal.
        """
        return Ratios(np.minimum(self.lower, other.lower))


def metric_limits(fit: Fit, metric: Metric, tail: float) -> Limits:
    """A regression can put a plain rate outside 0 to 1. Limits are infinite where the data set none."""
    shares = [_share_limits(fit, share, tail) for share in metric.shares]
    if metric.is_plain_share:
        return shares[0]
    value, low, high = metric.combine(*(Limits(*np.clip(share, 0, 1)) for share in shares))
    return Limits(value, np.where(np.isnan(low), 0, low), np.where(np.isnan(high), np.inf, high))


def ratios(fit: Fit, metric: Metric, groups: np.ndarray, tail: float) -> Ratios:
    """For a mask of `groups`, by MOVER with a correlation (Donner and Zou), since groups share their rows."""
    value, low, high = metric_limits(fit, metric, tail).pick(groups)
    top, bottom = value[:, None], np.maximum(value, 0)[None, :]
    with np.errstate(invalid="ignore", divide="ignore"):
        down, up = (value - low)[:, None], (high - value)[None, :]
        b = top * bottom - _correlation(fit, metric)[np.ix_(groups, groups)] * down * up
        c, a = top**2 - down**2, bottom**2 - up**2
        lower = c / (b + np.sqrt(np.maximum(b * b - a * c, 0)))
    lower = np.where((low > 0)[:, None] & np.isfinite(lower) & (lower > 0), lower, 0)
    np.fill_diagonal(lower, np.inf)
    return Ratios(lower)


def _share_limits(fit: Fit, share: Share, tail: float) -> Limits:
    """Returns the wider of Fieller's limits and the exact limits. The exact limits cover rare outcomes."""
    part, whole = fit.cells @ share.of, fit.cells @ share.among
    value = divide(part, np.where(whole > 0, whole, 0))
    spread = np.einsum("gcgd->gcd", fit.covariance) * stdtrit(fit.freedom, tail)[:, None, None] ** 2
    a = whole**2 - share.among @ spread @ share.among
    b = part * whole - share.of @ spread @ share.among
    c = part**2 - share.of @ spread @ share.of
    reach, is_bounded = np.sqrt(np.maximum(b * b - a * c, 0)), (a > 0) & (whole > 0)
    inside = np.clip(value, 0, 1)
    exact = clopper_pearson(inside, _sizes(fit, share, inside)[0], tail)
    low = np.minimum(divide(b - reach, a), value + exact.low - inside)
    high = np.maximum(divide(b + reach, a), value + exact.high - inside)
    return Limits(value, np.where(is_bounded, low, -np.inf), np.where(is_bounded, high, np.inf))


def _sizes(fit: Fit, share: Share, value: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each group's effective sample size, and how many individuals it has on the share's rarer side."""
    whole, rarer = fit.cells @ share.among, np.minimum(value, 1 - value)
    rows = kish(whole, fit.row_squares @ share.among)
    if fit.person_squares is None:
        return rows, rows * rarer
    individuals = np.minimum(rows, kish(whole, share.among @ fit.person_squares @ share.among))
    return np.where(individuals * rarer < _FEW, individuals, rows), individuals * rarer


def _correlation(fit: Fit, metric: Metric) -> np.ndarray:
    """Returns the correlations between groups.

    Positive ones narrow an interval, so small samples shrink them.
    """
    slope, fewest = np.zeros(fit.cells.shape), np.full(len(fit.cells), np.inf)
    for share in metric.shares:
        whole = fit.cells @ share.among
        value = divide(fit.cells @ share.of, whole)
        slope += divide(share.of - value[:, None] * share.among, whole[:, None])
        fewest = np.fmin(fewest, _sizes(fit, share, np.clip(value, 0, 1))[1])
    covariance = np.einsum("gc,gchd,hd->gh", slope, fit.covariance, slope)
    errors = np.sqrt(np.maximum(np.diag(covariance), 0))
    found = np.clip(np.nan_to_num(divide(covariance, np.outer(errors, errors))), -1, 1)
    trust = 1 - _FEW / np.maximum(np.minimum.outer(fewest, fewest), _FEW)
    return np.where(found > 0, found * trust, found)
