"""Adverse impact, which needs no true labels: each group's selection rate against the reference's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from fairness_core.audit.assessing import large_enough, optional, reference_of
from fairness_core.audit.counts import Counts, Grid, Tally
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.parity import Key
from fairness_core.audit.people import People
from fairness_core.audit.settings import Criteria
from fairness_core.stats.intervals import divide
from fairness_core.stats.significance import Stratified, fisher_p, holm, mantel_haenszel, two_proportion_z

_MOST_EXACT_TESTS = 500


@dataclass(frozen=True)
class Adjusted:
    """The impact ratio within strata. `reversed`: pooling them points the other way."""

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
    """A group against the reference, on the good outcome. `shortfall` is to the two groups' pooled rate."""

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


@dataclass(frozen=True)
class AdverseImpact:
    by: tuple[str, ...]
    reference: Key | None
    comparisons: int
    groups: tuple[Impact, ...]


Spread = Mapping[Key, tuple[float, float, float]]
"""Each group's number of people, mean score and sum of squared deviations."""


def score_spreads(grid: Grid, counts: Counts, score: np.ndarray) -> list[Spread]:
    mass = np.ones(len(score)) if grid.people.mass is None else grid.people.mass
    spreads: list[Spread] = []
    for by, tally in zip(grid.groupings, counts.tallies, strict=True):
        group, size = grid.group_of_rows(tally, by) + 1, len(tally.keys) + 1
        total = np.bincount(group, mass, size)
        mean = divide(np.bincount(group, mass * score, size), total)
        variance = divide(np.bincount(group, mass * (score - mean[group]) ** 2, size), total)[1:]
        people = tally.people.sum(axis=1)
        spreads.append(
            dict(zip(tally.keys, zip(people, mean[1:], variance * people, strict=True), strict=True))
        )
    return spreads


def good_and_bad(counts: np.ndarray, adverse: bool) -> np.ndarray:
    """From the four cells to those who got the good outcome and those who did not."""
    selected, others = counts[..., 1] + counts[..., 3], counts[..., 0] + counts[..., 2]
    return np.stack([others, selected] if adverse else [selected, others], axis=-1)


def under_four_fifths(group: np.ndarray, reference: np.ndarray) -> bool:
    """In exact arithmetic: in floating point, (2/3) / (5/6) is under 0.8."""
    good, bad, reference_good, reference_bad = map(Fraction, (*group.tolist(), *reference.tolist()))
    return 5 * good * (reference_good + reference_bad) < 4 * reference_good * (good + bad)


def adverse_impact(
    tally: Tally, people: People, criteria: Criteria, spread: Spread | None = None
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
    reference = int(np.argmax(np.where(compared, rate, -1))) if named is None else named
    others = np.array([row for row in np.flatnonzero(compared) if row != reference], dtype=int)
    # The highest group is picked after looking, so every pair was in the running.
    family = len(others) if named is not None else len(others) * (len(others) + 1) // 2
    if rate[reference] > 0:
        for row in (reference, *others):
            fields[row]["impact_ratio"] = float(rate[row] / rate[reference])
            fields[row]["under_four_fifths"] = under_four_fifths(outcomes[row], outcomes[reference])
    size = tally.sizes(METRICS["selection_rate"])[0]
    z, z_p = two_proportion_z(rate[others], size[others], rate[reference], size[reference])
    is_exact = people.weight is None and people.person is None and len(others) <= _MOST_EXACT_TESTS
    exact = np.array([fisher_p(outcomes[[row, reference]]) if is_exact else np.nan for row in others])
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
    deciding = np.where(np.isnan(exact), columns["z_p_adjusted"], columns["fisher_p_adjusted"])
    stratified = _within_strata(tally, others, reference, rate, size, family, criteria)
    for row, p, adjusted in zip(others, deciding, stratified, strict=True):
        own, is_significant = fields[row], bool(p < criteria.alpha)
        if adjusted and not (is_significant or own.get("under_four_fifths") or adjusted.significant):
            adjusted = replace(adjusted, reversed=False)  # there is no finding to reverse
        own |= {"significant": is_significant, "stratified": adjusted}
        if spread:
            fields[row]["standardised_difference"] = _cohens_d(
                spread[tally.keys[row]], spread[tally.keys[reference]]
            )
    return AdverseImpact(tally.by, tally.keys[reference], family, tuple(Impact(**own) for own in fields))


def _within_strata(
    tally: Tally,
    others: np.ndarray,
    reference: int,
    rate: np.ndarray,
    size: np.ndarray,
    family: int,
    criteria: Criteria,
) -> list[Adjusted | None]:
    if tally.strata is None:
        return [None] * len(others)
    strata = good_and_bad(tally.strata, criteria.adverse)
    # With weights or repeated people, both groups shrink to the smaller share of effective people, which
    # widens the interval and leaves the ratio alone.
    shrink = size / tally.weights.sum(axis=1)
    found: list[Stratified] = [
        mantel_haenszel(
            strata[[row, reference]].swapaxes(0, 1) * shrink[[row, reference]].min(), criteria.alpha
        )
        for row in others
    ]
    adjusted = holm(np.array([test.p for test in found]), family)
    results: list[Adjusted | None] = []
    for row, test, p_adjusted in zip(others, found, optional(adjusted), strict=True):
        ratio, low, high, p, homogeneity_p = optional(np.array(test[:5]))
        is_reversed = bool(round(test.ratio - 1, 9) * (rate[row] - rate[reference]) < 0)
        verdicts = (p_adjusted is not None and p_adjusted < criteria.alpha, is_reversed)
        results.append(Adjusted(ratio, low, high, p, p_adjusted, homogeneity_p, test.strata, *verdicts))
    return results


def _cohens_d(group: tuple[float, float, float], reference: tuple[float, float, float]) -> float | None:
    (size, mean, squares), (reference_size, reference_mean, reference_squares) = group, reference
    if size + reference_size <= 2 or math.isclose(squares + reference_squares, 0, abs_tol=1e-20):
        return None
    return float(
        (mean - reference_mean) / math.sqrt((squares + reference_squares) / (size + reference_size - 2))
    )
