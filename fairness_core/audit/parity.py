"""The Bias Parity Score of one metric: its interval, its verdict, and the rows that would settle it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairness_core.audit.counts import Tally
from fairness_core.audit.metrics import Metric
from fairness_core.stats.intervals import pair_tail, parity_interval, too_few_for_mover

Verdict = Literal["below", "meets", "inconclusive", "undefined"]
Key = tuple[str, ...]
_MOST_GROWTH = 1e5
SAME_DECISION = "every group compared gets one and the same decision"


@dataclass(frozen=True)
class WithoutSmall:
    """The BPS of the other groups, once this many very small `groups` are left out."""

    groups: int
    bps: float
    low: float
    high: float


@dataclass(frozen=True)
class Parity:
    """`differs` says that the groups differ at all; `verdict`, how the whole interval stands to `target`.

    `missing` lists the groups for which the metric is undefined. While there are any, nothing `meets`.
    `without_small` is given where a very small group is the lowest or the highest.
    """

    verdict: Verdict
    target: float
    bps: float | None = None
    low: float | None = None
    high: float | None = None
    lowest: Key | None = None
    highest: Key | None = None
    difference: float | None = None
    differs: bool | None = None
    more_rows: int | None = None
    missing: tuple[Key, ...] = ()
    reason: str | None = None
    without_small: WithoutSmall | None = None


def bias_parity_score(values: np.ndarray) -> np.ndarray:
    """100 x lowest / highest along the last axis, over those that are defined; NaN without two of them."""
    lowest = np.fmin.reduce(values, axis=-1, initial=np.inf)
    highest = np.fmax.reduce(values, axis=-1, initial=0)
    defined = (np.isfinite(values).sum(axis=-1) >= 2) & (highest > 0)
    return 100 * (lowest / np.where(defined, highest, np.nan))


def bps_interval(
    metric: Metric, counts: np.ndarray, alpha: float, sizes: np.ndarray | None = None
) -> tuple[float, float]:
    """For two or more groups, in each of which the metric is defined."""
    sizes = np.array([counts @ share.among for share in metric.shares]) if sizes is None else sizes
    limits = metric.limits(counts, pair_tail(alpha, len(counts)), sizes)
    low, high = parity_interval(limits, too_few_for_mover(sizes.min(axis=0), alpha))
    return 100 * low, 100 * high


def verdict_of(low: float, high: float, target: float) -> Verdict:
    return "below" if high < target else "meets" if low >= target else "inconclusive"


def interval_among(metric: Metric, tally: Tally, groups: np.ndarray, alpha: float) -> tuple[float, float]:
    """For those of a mask of `groups` in which the metric is defined, of which there are two or more."""
    groups = groups & ~np.isnan(metric.value(tally.weights))
    sizes = tally.sizes(metric, pair_tail(alpha, int(groups.sum())))
    return bps_interval(metric, tally.weights[groups], alpha, sizes[:, groups])


def very_small(tally: Tally) -> np.ndarray:
    """Groups of under 30 people, or under both 100 and 2%, beside one that is five times as large."""
    sizes = tally.people.sum(axis=1)
    is_few = (sizes < 30) | ((sizes < 100) & (50 * sizes < sizes.sum()))
    return is_few & (5 * sizes <= sizes.max(initial=0))


def parity(
    metric: Metric, tally: Tally, compared: np.ndarray, *, alpha: float, target: float, constant: bool = False
) -> Parity:
    """Among the groups that are `compared`. A `constant` model, with one decision for all, meets nothing."""
    keys = [key for key, is_compared in zip(tally.keys, compared, strict=True) if is_compared]
    counts = tally.weights[compared]
    values = metric.value(counts)
    defined = ~np.isnan(values)
    missing = tuple(key for key, has_value in zip(keys, defined, strict=True) if not has_value)
    bps = float(bias_parity_score(values))
    if math.isnan(bps):
        if len(keys) < 2:
            reason = "there are not two groups to compare"
        elif defined.sum() < 2:
            reason = f"it is defined for fewer than two groups: {metric.undefined_when}"
        else:
            reason = "it is zero in every group"
        return Parity("undefined", target, missing=missing, reason=reason)
    sizes = tally.sizes(metric, pair_tail(alpha, int(defined.sum())))[:, compared][:, defined]
    counts, people = counts[defined], tally.people.sum()
    low, high = bps_interval(metric, counts, alpha, sizes)
    verdict, more_rows, why = verdict_of(low, high, target), None, None
    if constant and verdict != "below":
        verdict, why = "inconclusive", SAME_DECISION
    elif missing and verdict != "below":
        verdict, why = "inconclusive", f"it is undefined for {len(missing):,} of the {len(keys):,} groups"
    elif verdict == "inconclusive":
        growth = _growth_needed(metric, counts, sizes, alpha, target)
        if growth is None:
            why = "the score is too near the target for more rows to settle it"
        else:
            more_rows = math.ceil(float(f"{people * (growth - 1):.2g}"))
    lowest, highest = np.nanargmin(values), len(keys) - 1 - np.nanargmax(values[::-1])
    small = very_small(tally)
    is_set_by_small = bps < 100 and small[compared][[lowest, highest]].any()
    return Parity(
        verdict,
        target,
        bps,
        low,
        high,
        lowest=keys[lowest],
        highest=keys[highest],
        difference=float(np.nanmax(values) - np.nanmin(values)),
        differs=high < 100,
        more_rows=more_rows,
        missing=missing,
        reason=why,
        without_small=_without(metric, tally, compared, small, alpha) if is_set_by_small else None,
    )


def _without(
    metric: Metric, tally: Tally, compared: np.ndarray, small: np.ndarray, alpha: float
) -> WithoutSmall | None:
    rest = compared & ~small
    bps = float(bias_parity_score(metric.value(tally.weights[rest])))
    if math.isnan(bps):
        return None
    return WithoutSmall(int((compared & small).sum()), bps, *interval_among(metric, tally, rest, alpha))


def _growth_needed(
    metric: Metric, counts: np.ndarray, sizes: np.ndarray, alpha: float, target: float
) -> float | None:
    """How many times the data, at the same rates and mix of groups, would give a verdict."""

    def settles(growth: float) -> bool:
        return verdict_of(*bps_interval(metric, counts, alpha, sizes * growth), target) != "inconclusive"

    too_little, enough = 1.0, 4.0
    while not settles(enough):
        if enough > _MOST_GROWTH:
            return None
        too_little, enough = enough, enough * 8
    for _ in range(6):
        middle = math.sqrt(too_little * enough)
        too_little, enough = (too_little, middle) if settles(middle) else (middle, enough)
    return enough
