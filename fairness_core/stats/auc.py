"""The area under the ROC curve, with the standard error of DeLong, DeLong and Clarke-Pearson (1988)."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

from fairness_core.stats.intervals import Limits, divide, pair_tail


class Area(NamedTuple):
    value: float
    error: float


def delong(
    score: np.ndarray,
    label: np.ndarray,
    weights: np.ndarray | None = None,
    squares: np.ndarray | None = None,
    person: np.ndarray | None = None,
) -> Area:
    """Returns the AUC of rows that are sorted by `score`. Ties count a half, and an undefined AUC is NaN.

    `weights` and `squares` are the sums of the weights, and of the squared weights, of each row's people.
    Rows of the same `person` are treated as a cluster (Obuchowski, 1997).
    """
    slot = np.zeros(len(score), dtype=np.int64)
    np.cumsum(score[1:] != score[:-1], out=slot[1:])
    size = int(slot[-1]) + 1
    slot += label * np.int64(size)
    classes = np.bincount(slot, weights, 2 * size).reshape(2, size).astype(float, copy=False)
    totals = classes.sum(axis=1)
    if not totals.all():
        return Area(math.nan, math.nan)
    # A score's placement is the share of the other class that it is ranked correctly against.
    below = np.cumsum(classes, axis=1)
    below -= classes / 2
    placements = below[::-1] / totals[::-1, None]
    placements[0] = 1 - placements[0]
    area = min(float(classes[1] @ placements[1] / totals[1]), 1.0)
    placements -= area
    if person is not None:
        pulls = (placements / totals[:, None]).ravel()[slot] * (1 if weights is None else weights)
        if any(np.ptp(person[label == outcome]) == 0 for outcome in (0, 1)):  # one person gives no variance
            return Area(area, math.nan)
        sums = np.bincount(np.unique(person, return_inverse=True)[1], pulls)
        return Area(area, math.sqrt(sums @ sums * len(sums) / (len(sums) - 1)))
    squared = classes if squares is None else np.bincount(slot, squares, 2 * size).reshape(2, size)
    spread = np.einsum("cs,cs,cs->c", squared, placements, placements)
    variance = divide(spread, np.maximum(totals**2 - squared.sum(axis=1), 0)).sum()
    return Area(area, math.sqrt(variance))


def area_limits(value: np.ndarray, error: np.ndarray, tail: float) -> Limits:
    """Confidence limits, formed on the logit scale to stay within 0 and 1.

    NaN if the sample has no variance.
    """
    usable = (error > 1e-12) & (value > 0) & (value < 1)
    area = np.where(usable, value, np.nan)
    reach = -ndtri(tail) * error / (area * (1 - area))
    return Limits(value, expit(logit(area) - reach), expit(logit(area) + reach))


def areas_differ(value: np.ndarray, error: np.ndarray, alpha: float) -> tuple[int, int] | None:
    """Returns the pair of independent AUCs, higher first, that differ most significantly, if any do."""
    testable = np.flatnonzero(np.isfinite(area_limits(value, error, alpha).low))
    if len(testable) < 2:
        return None
    area = value[testable]
    centre, spread = logit(area), error[testable] / (area * (1 - area))
    rows = (
        (own - centre) / np.hypot(own_spread, spread) for own, own_spread in zip(centre, spread, strict=True)
    )
    z, higher, lower = max((row.max(), place, row.argmax()) for place, row in enumerate(rows))
    is_clear = z > -ndtri(pair_tail(alpha, len(testable)))
    return (int(testable[higher]), int(testable[lower])) if is_clear else None
