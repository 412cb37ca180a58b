"""The tables of New York City's Local Law 144 (6 RCNY 5-301). The rule sets no pass mark."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairness_core.audit.assessing import optional
from fairness_core.audit.counts import Counts, Grid, Tally
from fairness_core.audit.cutting import median
from fairness_core.audit.parity import Key
from fairness_core.audit.selection import good_and_bad
from fairness_core.errors import InputError, listed
from fairness_core.stats.intervals import divide

SMALL_PER_CENT = 2
MAX_TIERS = 20


@dataclass(frozen=True)
class Category:
    """`small` is under 2% of the people of known category; `ratio_without_small` leaves those out."""

    key: Key
    n: int
    selected: int
    rate: float
    small: bool
    ratio: float | None
    ratio_without_small: float | None


@dataclass(frozen=True)
class LawTable:
    basis: Literal["selection", "scoring", "tier"]
    by: tuple[str, ...]
    unknown: int
    categories: tuple[Category, ...]
    median: float | None = None
    tier: str | None = None


def selection_tables(counts: Counts) -> list[LawTable]:
    return [LawTable("selection", t.by, t.unknown, _categories(t)) for t in counts.tallies]


def scoring_tables(grid: Grid, score: np.ndarray) -> list[LawTable]:
    """The share strictly above the median of the whole sample."""
    middle = median(grid.people, score)
    tallies = grid.count(score > middle).tallies
    return [LawTable("scoring", t.by, t.unknown, _categories(t), median=middle) for t in tallies]


def tier_tables(grid: Grid) -> list[LawTable]:
    tiers = grid.people.tier
    if tiers is None:
        return []
    if len(tiers.names) > MAX_TIERS:
        problem = f"{listed([tiers.name])} has {len(tiers.names):,} tiers; the limit is {MAX_TIERS}."
        raise InputError(problem, "Give it as a score, or merge some tiers.")
    return [
        LawTable("tier", t.by, t.unknown, _categories(t), tier=name)
        for code, name in enumerate(tiers.names)
        for t in grid.count(tiers.codes == code).tallies
    ]


def _categories(tally: Tally) -> tuple[Category, ...]:
    heads, weights = (good_and_bad(counts, adverse=False) for counts in (tally.people, tally.weights))
    size, rate = heads.sum(axis=1), divide(weights[:, 0], weights.sum(axis=1))
    small = 100 * size < SMALL_PER_CENT * size.sum()
    rows = zip(
        tally.keys,
        size,
        heads[:, 0],
        rate,
        small,
        _ratios(rate),
        _ratios(np.where(small, np.nan, rate)),
        strict=True,
    )
    return tuple(Category(key, int(n), int(k), float(r), bool(s), a, b) for key, n, k, r, s, a, b in rows)


def _ratios(rate: np.ndarray) -> Sequence[float | None]:
    return optional(divide(rate, np.fmax.reduce(rate, initial=0)))
