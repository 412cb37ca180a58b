"""The Bias Parity Score of one metric: its interval, its verdict, and the rows that would settle it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairness_core.audit.metrics import Metric
from fairness_core.stats.intervals import pair_tail, parity_interval

Verdict = Literal["below", "meets", "inconclusive", "undefined"]
Key = tuple[str, ...]
_MOST_GROWTH = 1e5


@dataclass(frozen=True)
class Parity:
    """`differs` says that the groups differ at all; `verdict`, how the whole interval stands to `target`.

    `missing` lists the groups for which the metric is undefined. While there are any, nothing `meets`.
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
    low, high = parity_interval(metric.limits(counts, pair_tail(alpha, len(counts)), sizes))
    return 100 * low, 100 * high


def verdict_of(low: float, high: float, target: float) -> Verdict:
    return "below" if high < target else "meets" if low >= target else "inconclusive"


def parity(
    metric: Metric,
    keys: list[Key],
    counts: np.ndarray,
    sizes: np.ndarray,
    *,
    people: int,
    alpha: float,
    target: float,
) -> Parity:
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
    counts, sizes = counts[defined], sizes[:, defined]
    low, high = bps_interval(metric, counts, alpha, sizes)
    verdict, more_rows, why = verdict_of(low, high, target), None, None
    if missing and verdict != "below":
        verdict, why = "inconclusive", f"it is undefined for {len(missing):,} of the {len(keys):,} groups"
    elif verdict == "inconclusive":
        growth = _growth_needed(metric, counts, sizes, alpha, target)
        if growth is None:
            why = "the score is too near the target for more rows to settle it"
        else:
            more_rows = math.ceil(float(f"{people * (growth - 1):.2g}"))
    return Parity(
        verdict,
        target,
        bps,
        low,
        high,
        lowest=keys[np.nanargmin(values)],
        highest=keys[len(keys) - 1 - np.nanargmax(values[::-1])],
        difference=float(np.nanmax(values) - np.nanmin(values)),
        differs=high < 100,
        more_rows=more_rows,
        missing=missing,
        reason=why,
    )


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
