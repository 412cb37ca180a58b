"""Adverse impact: each group's selection rate compared with the reference group's.

It needs no true labels.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fairness_core.audit import four_fifths
from fairness_core.audit.counts import Tally
from fairness_core.audit.four_fifths import good_and_bad
from fairness_core.audit.impact import local_law_144
from fairness_core.audit.impact.local_law_144 import LawTable
from fairness_core.audit.impact_ratios import ImpactRatios
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import Key
from fairness_core.audit.people import People
from fairness_core.audit.rates import large_enough, optional, reference_of
from fairness_core.base.progress import Progress, portions, silent, watched
from fairness_core.stats.intervals import clopper_pearson, divide, pair_lower_limit, too_few_for_mover
from fairness_core.stats.significance import fisher_p, holm, mantel_haenszel_each, two_proportion_z

_MOST_EXACT_TESTS = 500
_TESTING = "Testing for adverse impact"


@dataclass(frozen=True)
class Adjusted:
    """The average ratio to the reference group within strata. If `reversed`, pooling flips the gap.

    A small `homogeneity_p` means that the ratio differs between strata, so the average can mislead.
    """

    ratio: float | None
    low: float | None
    high: float | None
    p: float | None
    p_adjusted: float | None
    homogeneity_p: float | None
    strata: int
    significant: bool
    reversed: bool


@dataclass(frozen=True)
class Impact:
    """A group's favourable-outcome rate. `impact_ratio` and its flag compare the rate with the highest rate.

    `reference_ratio` and the tests compare it with the reference group. `shortfall` compares it with the
    pooled rate of this group and the reference group.
    """

    key: Key
    n: int
    rate: float
    compared: bool
    impact_ratio: float | None = None
    under_four_fifths: bool | None = None
    shortfall: float | None = None
    z: float | None = None
    z_p: float | None = None
    z_p_adjusted: float | None = None
    fisher_p: float | None = None
    fisher_p_adjusted: float | None = None
    significant: bool | None = None
    standardised_difference: float | None = None
    stratified: Adjusted | None = None
    reference_ratio: float | None = None


@dataclass(frozen=True)
class AdverseImpact:
    """The `reference` is the `highest` group unless one is named. `strata` has each stratum's own ratios."""

    by: tuple[str, ...]
    reference: Key | None
    comparisons: int
    groups: tuple[Impact, ...]
    highest: Key | None = None
    strata: ImpactRatios = field(default_factory=ImpactRatios)
    small_strata: tuple[str, ...] = ()
    unweighted_flags: ImpactRatios = field(default_factory=ImpactRatios)


@dataclass(frozen=True)
class Selection:
    """Adverse impact for each grouping. `adverse` says that being selected is the adverse outcome."""

    adverse: bool
    stratum: str | None
    impacts: tuple[AdverseImpact, ...]
    local_law_144: tuple[LawTable, ...]
    unit: str = field(default="people", repr=False)
    weighted: bool = field(default=False, repr=False)

    @property
    def reversals(self) -> list[tuple[AdverseImpact, Impact]]:
        """The gaps that point the other way within strata (Simpson's paradox), largest group first."""
        pairs = [
            (impact, group)
            for impact in self.impacts
            for group in impact.groups
            if group.reference_ratio is not None and group.stratified and group.stratified.reversed
        ]
        return sorted(pairs, key=lambda pair: -pair[1].n)


Spread = Mapping[Key, tuple[float, float, float]]
"""Each group's number of people, mean score and sum of squared deviations."""


def audit_selection(model: Model, criteria: Criteria, progress: Progress = silent) -> Selection:
    progress(0, _TESTING)
    people, counts = model.people, model.counts(criteria.threshold)
    spreads = [None] * len(counts.tallies) if model.score is None else model.kept(_score_spreads)
    counted = []
    if criteria.law_tables:
        counted.append(local_law_144.by_decision(model.grid, counts.sums, criteria.adverse))
        counted += [] if model.score is None else [model.kept(local_law_144.by_score, criteria.adverse)]
    shares = portions(progress, [len(tally.keys) for tally in counts.tallies])
    each = zip(counts.tallies, spreads, shares, strict=True)
    return Selection(
        criteria.adverse,
        people.stratum.name if people.stratum else None,
        tuple(adverse_impact(tally, people, criteria, spread, share) for tally, spread, share in each),
        local_law_144.tables([*counted, *model.kept(local_law_144.by_tier)], criteria, people.unit),
        people.unit,
        people.weight is not None,
    )


def _score_spreads(model: Model) -> list[Spread]:
    grid, score = model.grid, model.score
    assert score is not None
    mass = np.ones(len(score)) if grid.people.mass is None else grid.people.mass
    tallies = grid.tallies(grid.sums(np.zeros(len(score), dtype=bool)), grid.groupings)
    spreads: list[Spread] = []
    for by, tally in zip(grid.groupings, tallies, strict=True):
        group, size = grid.group_of_rows(tally, by) + 1, len(tally.keys) + 1
        total = np.bincount(group, mass, size)
        mean = divide(np.bincount(group, mass * score, size), total)
        variance = divide(np.bincount(group, mass * (score - mean[group]) ** 2, size), total)[1:]
        people = tally.people.sum(axis=1)
        spreads.append(
            dict(zip(tally.keys, zip(people, mean[1:], variance * people, strict=True), strict=True))
        )
    return spreads


def adverse_impact(
    tally: Tally,
    people: People,
    criteria: Criteria,
    spread: Spread | None = None,
    progress: Progress = silent,
) -> AdverseImpact:
    outcomes = good_and_bad(tally.weights, criteria.adverse)
    rate, heads = divide(outcomes[:, 0], outcomes.sum(axis=1)), tally.people.sum(axis=1)
    compared = large_enough(tally, criteria)
    named = reference_of(tally, people, criteria)
    fields: list[dict] = [
        {"key": key, "n": int(heads[row]), "rate": float(rate[row]), "compared": bool(compared[row])}
        for row, key in enumerate(tally.keys)
    ]
    if not compared.any():
        return AdverseImpact(tally.by, None, 0, tuple(Impact(**own) for own in fields))
    highest = int(np.argmax(np.where(compared, rate, -1)))
    reference = highest if named is None else named
    others = np.array([row for row in np.flatnonzero(compared) if row != reference], dtype=int)
    # The highest group is chosen after seeing the data, so the correction must count every pair.
    family = len(others) if named is not None else len(others) * (len(others) + 1) // 2
    ratios = four_fifths.ratios(outcomes, compared)
    for row in np.flatnonzero(np.isfinite(ratios.ratio)):
        fields[row]["impact_ratio"] = float(ratios.ratio[row])
        fields[row]["under_four_fifths"] = bool(ratios.flagged[row])
    for row in np.append(others, reference) if rate[reference] > 0 else ():
        fields[row]["reference_ratio"] = float(rate[row] / rate[reference])
    level = criteria.alpha / max(family, 1)
    size = tally.sizes(METRICS["selection_rate"], level / 2)[0]
    z, z_p = two_proportion_z(rate[others], size[others], rate[reference], size[reference])
    is_exact = people.weight is None and people.person is None and len(others) <= _MOST_EXACT_TESTS
    exact, (first, second) = np.full(len(others), np.nan), portions(progress, [1, 1])
    for place in watched(range(len(others) if is_exact else 0), first, _TESTING):
        exact[place] = fisher_p(outcomes[[others[place], reference]])
    pooled = (outcomes[others, 0] + outcomes[reference, 0]) / (
        outcomes[others].sum(1) + outcomes[reference].sum()
    )
    columns = {
        "shortfall": np.maximum(heads[others] * (pooled - rate[others]), 0),
        "z": z,
        "z_p": z_p,
        "z_p_adjusted": holm(z_p, family),
        "fisher_p": exact,
        "fisher_p_adjusted": holm(exact, family),
    }
    for name, column in columns.items():
        for row, value in zip(others, optional(column), strict=True):
            fields[row][name] = value
    # The z test gives false alarms on few people or rare outcomes, so the exact interval must agree.
    by_z = (columns["z_p_adjusted"] < criteria.alpha) & _apart(rate, size, others, reference, level)
    significant = np.where(np.isnan(exact), by_z, columns["fisher_p_adjusted"] < criteria.alpha).tolist()
    second(0, _TESTING + " within strata" * bool(tally.stratified))
    stratified = _within_strata(tally, others, reference, rate, size, family, criteria)
    for row, is_significant, adjusted in zip(others, significant, stratified, strict=True):
        own = fields[row]
        if adjusted and not (is_significant or own.get("under_four_fifths") or adjusted.significant):
            adjusted = replace(adjusted, reversed=False)  # there is no finding to reverse
        own |= {"significant": is_significant, "stratified": adjusted}
        if spread:
            fields[row]["standardised_difference"] = _cohens_d(
                spread[tally.keys[row]], spread[tally.keys[reference]]
            )
    each = four_fifths.within_strata(tally, compared, criteria.adverse, criteria.min_size, only_flagged=False)
    groups = tuple(Impact(**own) for own in fields)
    small = four_fifths.too_small(tally, compared, criteria.min_size)
    hidden = four_fifths.hidden_by_weights(tally, compared, criteria.adverse)
    ends = tally.keys[reference], tally.keys[highest]
    return AdverseImpact(tally.by, ends[0], family, groups, ends[1], each, small, hidden)


def _apart(
    rate: np.ndarray, size: np.ndarray, others: np.ndarray, reference: int, level: float
) -> np.ndarray:
    """Whether the interval of each group's ratio to the reference leaves out 1."""
    limits, few = clopper_pearson(rate, size, level / 2), too_few_for_mover(size, level)
    own, base, few = limits.pick(others), limits.pick(reference), few[others] | few[reference]
    return np.fmax(pair_lower_limit(own, base, few), pair_lower_limit(base, own, few)) > 1


def _within_strata(
    tally: Tally,
    others: np.ndarray,
    reference: int,
    rate: np.ndarray,
    size: np.ndarray,
    family: int,
    criteria: Criteria,
) -> list[Adjusted | None]:
    if tally.stratified is None:
        return [None] * len(others)
    stratum, group, _, weights = tally.stratified.pairs
    of_reference = np.zeros((tally.stratified.strata, 4))
    of_reference[stratum[group == reference]] = weights[group == reference]
    shared = np.flatnonzero((of_reference.sum(axis=1) > 0)[stratum] & np.isin(group, others))
    tables = good_and_bad(
        np.stack([weights[shared], of_reference[stratum[shared]]], axis=1), criteria.adverse
    )
    # With weights or repeated people, scale both groups by the smaller share of effective people. This
    # widens the interval and does not change the ratio.
    shrink = size / tally.weights.sum(axis=1)
    tables *= np.minimum(shrink, shrink[reference])[group[shared], None, None]
    found = mantel_haenszel_each(tables, np.searchsorted(others, group[shared]), len(others), criteria.alpha)
    adjusted = holm(found.p, family)
    is_reversed = np.round(found.ratio - 1, 9) * (rate[others] - rate[reference]) < 0
    figures = map(optional, (found.ratio, found.low, found.high, found.p, adjusted, found.homogeneity_p))
    rest = (column.tolist() for column in (found.strata, adjusted < criteria.alpha, is_reversed))
    return [Adjusted(*fields) for fields in zip(*figures, *rest, strict=True)]


def _cohens_d(group: tuple[float, float, float], reference: tuple[float, float, float]) -> float | None:
    (size, mean, squares), (reference_size, reference_mean, reference_squares) = group, reference
    if size + reference_size <= 2 or math.isclose(squares + reference_squares, 0, abs_tol=1e-20):
        return None
    return float(
        (mean - reference_mean) / math.sqrt((squares + reference_squares) / (size + reference_size - 2))
    )
