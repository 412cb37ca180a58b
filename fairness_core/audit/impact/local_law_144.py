"""The tables of New York City's Local Law 144 (6 RCNY 5-301). The rule sets no minimum impact ratio."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from fairness_core.audit.counts import Grid, Tally
from fairness_core.audit.four_fifths import good_and_bad
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import Key
from fairness_core.audit.rates import large_enough, optional
from fairness_core.audit.thresholds import median
from fairness_core.base.errors import InputError, listed
from fairness_core.stats.intervals import divide

SMALL_PER_CENT = 2
MAX_TIERS = 20
SEX_COLUMN = re.compile(r"sex(?!ual)|gender", re.IGNORECASE)
RACE_COLUMN = re.compile(r"race|ethnic", re.IGNORECASE)
Basis = Literal["selection", "scoring", "tier"]


@dataclass(frozen=True)
class Category:
    """One row of a table. It counts individuals without weights. `selected` counts the favourable outcomes.

    A category that is `excluded` by a minimum size or share has no `ratio`, and cannot be the highest.
    A `small` category is under 2% of the people of known category. `ratio_without_small` is the ratio when
    the small categories are the ones left out.
    """

    key: Key
    n: int
    selected: int
    rate: float
    small: bool
    ratio: float | None
    ratio_without_small: float | None
    excluded: bool


@dataclass(frozen=True)
class LawTable:
    """One table. With `adverse`, the favourable outcome is not being selected, or scoring under the median.

    Scoring rates have no `median` if the data say only who is above it.
    """

    basis: Basis
    by: tuple[str, ...]
    unknown: int
    categories: tuple[Category, ...]
    median: float | None = None
    tier: str | None = None
    adverse: bool = False
    weighted: bool = field(default=False, repr=False)
    unit: str = field(default="people", repr=False)


class Counted(NamedTuple):
    """The tallies of one set of tables, before the auditor's exclusions.

    Selected means the favourable outcome.
    """

    basis: Basis
    tallies: Sequence[Tally]
    median: float | None = None
    tier: str | None = None


def groupings(grid: Grid) -> list[tuple[int, ...]]:
    """Returns the audit's groupings, plus sex by race.

    If the names do not show that pair, it adds every pair.
    """
    names = [attribute.name for attribute in grid.people.attributes]
    if len(names) < 3:
        return grid.groupings
    sexes, races = (
        {place for place, name in enumerate(names) if words.search(name)}
        for words in (SEX_COLUMN, RACE_COLUMN)
    )
    pairs = list(combinations(range(len(names)), 2))
    named = [pair for pair in pairs if sexes.intersection(pair) and races.intersection(pair)]
    return [*grid.groupings[:-1], *(named or pairs), grid.groupings[-1]]


def by_decision(grid: Grid, sums: Sequence[np.ndarray], adverse: bool) -> Counted:
    """Counts decisions, from the grid's sums by the four outcomes."""
    good = [np.reshape(part, (-1, 4))[:, [1, 0, 3, 2]] for part in sums] if adverse else sums
    return Counted("selection", grid.tallies(good, groupings(grid)))


def by_score(model: Model, adverse: bool) -> Counted:
    """Counts people strictly above the sample's median, or strictly below it if a high score is adverse."""
    grid, score = model.grid, model.score
    assert score is not None
    middle = median(score, grid.people.count)
    sums = grid.sums(score < middle if adverse else score > middle)
    return Counted("scoring", grid.tallies(sums, groupings(grid)), median=middle)


def by_tier(model: Model) -> list[Counted]:
    grid, tiers = model.grid, model.people.tier
    if tiers is None:
        return []
    if len(tiers.names) > MAX_TIERS:
        problem = f"{listed([tiers.name])} has {len(tiers.names):,} tiers; the limit is {MAX_TIERS}."
        raise InputError(problem, "Give the column as a score, or merge some tiers.")
    return [
        Counted("tier", grid.tallies(grid.sums(tiers.codes == code), groupings(grid)), tier=name)
        for code, name in enumerate(tiers.names)
    ]


def tables(counted: Sequence[Counted], criteria: Criteria, unit: str) -> tuple[LawTable, ...]:
    return tuple(
        LawTable(
            basis,
            tally.by,
            tally.unknown,
            _categories(tally, large_enough(tally, criteria)),
            middle,
            tier,
            criteria.adverse and basis != "tier",
            tally.weighted,
            unit,
        )
        for basis, tallies, middle, tier in _of_kind(counted, criteria.rates)
        for tally in tallies
    )


def _of_kind(counted: Sequence[Counted], rates: str | None) -> Sequence[Counted]:
    """Keeps one kind of rate.

    For scoring rates without scores, the decisions mark who is above the median.
    """
    if rates == "scoring" and all(one.basis != "scoring" for one in counted):
        return [one._replace(basis="scoring") if one.basis == "selection" else one for one in counted]
    return [one for one in counted if rates is None or one.basis in (rates, "tier")]


def _categories(tally: Tally, included: np.ndarray) -> tuple[Category, ...]:
    heads = good_and_bad(tally.people, adverse=False)
    size = heads.sum(axis=1)
    rate, small = divide(heads[:, 0], size), 100 * size < SMALL_PER_CENT * size.sum()
    ratios, without_small = (_ratios(np.where(among, rate, np.nan)) for among in (included, ~small))
    return tuple(
        Category(
            key,
            int(size[row]),
            int(heads[row, 0]),
            float(rate[row]),
            bool(small[row]),
            ratios[row],
            without_small[row],
            not included[row],
        )
        for row, key in enumerate(tally.keys)
    )


def _ratios(rate: np.ndarray) -> Sequence[float | None]:
    return optional(divide(rate, np.fmax.reduce(rate, initial=0)))
