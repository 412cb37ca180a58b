"""The Bias Parity Score of one quantity: its interval, its verdict, and how many more rows would decide it.

This module takes each group's estimate and interval. It does not know about confusion matrices.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from fairness_core.stats.intervals import Limits, pair_tail, parity_interval, too_few_for_mover

Verdict = Literal["below", "meets", "inconclusive", "undefined"]
Key = tuple[str, ...]
_MOST_GROWTH = 1e5
SAME_DECISION = "everyone in the groups compared gets the same decision"


class Estimates(NamedTuple):
    """One quantity in each group; `values` is NaN where it is undefined.

    `limits(groups, tail, growth)` takes a mask of the groups. It returns limits that each miss with chance
    `tail` on `growth` times as much data, and the sample size of each group.
    """

    keys: Sequence[Key]
    people: np.ndarray
    values: np.ndarray
    limits: Callable[[np.ndarray, float, float], tuple[Limits, np.ndarray]]
    undefined_when: str


@dataclass(frozen=True)
class WithoutSmall:
    """The BPS without the very small groups. `groups` is how many were left out."""

    groups: int
    bps: float
    low: float
    high: float


class _OnDemand:
    """A field that may be given as a function, which is called when the field is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, instance: Any, value: Any) -> None:
        vars(instance)[self.name] = value

    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return None  # the field's default
        if callable(value := vars(instance)[self.name]):
            self.__set__(instance, value := value())
        return value


@dataclass(frozen=True)
class Parity:
    """The BPS of one metric. `verdict` compares the whole interval with `target`.

    `differs` says whether the data show any difference between the groups. `missing` lists the groups for
    which the metric is undefined; if there are any, the target cannot be met. `without_small` is set if a
    very small group is the lowest or the highest. `more_rows` is slow to find, so it is computed when read.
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
    more_rows: _OnDemand = _OnDemand()
    missing: tuple[Key, ...] = ()
    reason: _OnDemand = _OnDemand()
    without_small: WithoutSmall | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in vars(self)}


def bps_of(values: np.ndarray) -> np.ndarray:
    """Returns 100 * lowest / highest along the last axis, ignoring NaN. It is NaN with under two values."""
    lowest = np.fmin.reduce(values, axis=-1, initial=np.inf)
    highest = np.fmax.reduce(values, axis=-1, initial=0)
    defined = (np.isfinite(values).sum(axis=-1) >= 2) & (highest > 0)
    return 100 * (lowest / np.where(defined, highest, np.nan))


def bps_interval(
    estimates: Estimates, groups: np.ndarray, alpha: float, growth: float = 1
) -> tuple[float, float]:
    """Returns the BPS interval for the masked `groups` that have a value. There must be at least two."""
    groups = groups & ~np.isnan(estimates.values)
    limits, sizes = estimates.limits(groups, pair_tail(alpha, int(groups.sum())), growth)
    low, high = parity_interval(limits, too_few_for_mover(sizes, alpha))
    return 100 * low, 100 * high


def verdict_of(low: float, high: float, target: float) -> Verdict:
    return "below" if high < target else "meets" if low >= target else "inconclusive"


def very_small(people: np.ndarray) -> np.ndarray:
    """Marks groups under 30 people, or under both 100 and 2%, if another group is five times as large."""
    is_few = (people < 30) | ((people < 100) & (50 * people < people.sum()))
    return is_few & (5 * people <= people.max(initial=0))


def parity(
    estimates: Estimates, compared: np.ndarray, *, alpha: float, target: float, constant: bool = False
) -> Parity:
    """Returns the parity among the `compared` groups.

    A `constant` model (one decision for all) meets no target.
    """
    keys = [key for key, is_compared in zip(estimates.keys, compared, strict=True) if is_compared]
    values = estimates.values[compared]
    missing = tuple(key for key, lacks_value in zip(keys, np.isnan(values), strict=True) if lacks_value)
    bps = float(bps_of(values))
    if math.isnan(bps):
        if len(keys) < 2:
            reason = "there are not two groups to compare"
        elif len(keys) - len(missing) < 2:
            reason = f"it is defined for fewer than two groups: {estimates.undefined_when}"
        else:
            reason = "it is zero in every group"
        return Parity("undefined", target, missing=missing, reason=reason)
    low, high = bps_interval(estimates, compared, alpha)
    verdict, more_rows = verdict_of(low, high, target), None
    why: str | Callable[[], str | None] | None = None
    if constant and verdict != "below":
        verdict, why = "inconclusive", SAME_DECISION
    elif missing and verdict != "below":
        verdict, why = "inconclusive", f"it is undefined for {len(missing):,} of the {len(keys):,} groups"
    elif verdict == "inconclusive":
        more_rows = cache(partial(_rows_needed, estimates, compared, alpha, target))
        why = partial(_why_unsettled, more_rows)
    lowest, highest = np.nanargmin(values), len(keys) - 1 - np.nanargmax(values[::-1])
    small = very_small(estimates.people)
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
        without_small=_without(estimates, compared, small, alpha) if is_set_by_small else None,
    )


def _without(
    estimates: Estimates, compared: np.ndarray, small: np.ndarray, alpha: float
) -> WithoutSmall | None:
    rest = compared & ~small
    bps = float(bps_of(estimates.values[rest]))
    if math.isnan(bps):
        return None
    return WithoutSmall(int((compared & small).sum()), bps, *bps_interval(estimates, rest, alpha))


def _why_unsettled(more_rows: Callable[[], int | None]) -> str | None:
    return "the BPS is too near the target for more data to decide it" if more_rows() is None else None


def _rows_needed(estimates: Estimates, compared: np.ndarray, alpha: float, target: float) -> int | None:
    """Returns how many more people, at the same rates and mix of groups, would give a verdict."""

    def settles(growth: float) -> bool:
        return verdict_of(*bps_interval(estimates, compared, alpha, growth), target) != "inconclusive"

    too_little, enough = 1.0, 4.0
    while not settles(enough):
        if enough > _MOST_GROWTH:
            return None
        too_little, enough = enough, enough * 8
    for _ in range(6):
        middle = math.sqrt(too_little * enough)
        too_little, enough = (too_little, middle) if settles(middle) else (middle, enough)
    return math.ceil(float(f"{estimates.people.sum() * (enough - 1):.2g}"))
