"""The four-fifths rule of 29 CFR 1607.4(D): each group's favourable-outcome rate over the highest."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fairness_core.audit.counts import Tally
from fairness_core.audit.impact_ratios import ROW, ImpactRatios
from fairness_core.audit.impact_ratios import ImpactRatio as ImpactRatio
from fairness_core.audit.strata import Pairs
from fairness_core.stats.intervals import divide


class Ratios(NamedTuple):
    """One entry for each row.

    `ratio` is NaN if there is no comparison. `highest` is the row it is compared with.
    """

    rate: np.ndarray
    ratio: np.ndarray
    flagged: np.ndarray
    highest: np.ndarray


def good_and_bad(counts: np.ndarray, adverse: bool) -> np.ndarray:
    """Adds up the four cells into people with the favourable outcome and people with the adverse outcome."""
    selected, others = counts[..., 1] + counts[..., 3], counts[..., 0] + counts[..., 2]
    return np.stack([others, selected] if adverse else [selected, others], axis=-1)


def under_four_fifths(group: np.ndarray, highest: np.ndarray) -> bool:
    """Uses exact arithmetic, because in floating point (2/3) / (5/6) is under 0.8."""
    good, bad, highest_good, highest_bad = map(Fraction, (*group.tolist(), *highest.tolist()))
    return 5 * good * (highest_good + highest_bad) < 4 * highest_good * (good + bad)


def ratios(outcomes: np.ndarray, compared: np.ndarray, stratum: np.ndarray | None = None) -> Ratios:
    """Returns the impact ratios among the `compared` rows of each `stratum`.

    `outcomes` is from `good_and_bad`.
    """
    stratum = np.zeros(len(outcomes), dtype=int) if stratum is None else stratum
    rate = divide(outcomes[:, 0], outcomes[:, 0] + outcomes[:, 1])
    own = np.where(compared, rate, np.nan)
    highest = _first_highest(np.nan_to_num(own, nan=-1), stratum)
    ratio = divide(own, own[highest])
    flagged = ratio < 0.8 - 1e-12
    # Sums of weights have rounding errors, so only whole numbers can be checked exactly.
    close = np.flatnonzero(np.abs(ratio - 0.8) <= 1e-12)
    pairs = np.stack([outcomes[close], outcomes[highest[close]]], axis=1)
    distinct, place = np.unique(pairs, axis=0, return_inverse=True)
    verdicts = [pair.max() < 2**53 and not (pair % 1).any() and under_four_fifths(*pair) for pair in distinct]
    flagged[close] = np.array(verdicts, dtype=bool)[place]
    return Ratios(rate, ratio, flagged, highest)


def _first_highest(values: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """For each row, the first row that has the highest value of its stratum."""
    most = np.full(stratum.max(initial=0) + 1, -np.inf)
    np.maximum.at(most, stratum, values)
    tops, first = np.flatnonzero(values == most[stratum]), np.full(len(most), len(values))
    np.minimum.at(first, stratum[tops], tops)
    return first[stratum]


def pooled(tally: Tally, compared: np.ndarray, adverse: bool) -> ImpactRatios:
    """Returns the flags with all strata pooled."""
    groups = np.arange(len(tally.keys))
    everyone = Pairs(np.full(len(groups), -1), groups, tally.people.sum(axis=1), tally.weights)
    return _listed(tally, everyone, compared, adverse, only_flagged=True)


def hidden_by_weights(tally: Tally, compared: np.ndarray, adverse: bool) -> ImpactRatios:
    """Returns the flags that appear only without the weights. The Local Law 144 tables do not use weights."""
    if not tally.weighted:
        return ImpactRatios(None, tally.keys, tally.strata_names)
    seen = pooled(tally, compared, adverse)
    plain = pooled(replace(tally, weights=tally.people), compared, adverse)
    hidden = plain.take(~np.isin(plain.rows["key"], seen.rows["key"]))
    hidden.rows["unweighted"] = True
    return hidden


def too_small(tally: Tally, compared: np.ndarray, min_size: int) -> tuple[str, ...]:
    """Returns the strata in which a compared group has too few people for a ratio."""
    if tally.stratified is None:
        return ()
    stratum, group, people, _ = tally.stratified.pairs
    return tuple(tally.strata_names[s] for s in np.unique(stratum[compared[group] & (people < min_size)]))


def within_strata(
    tally: Tally, compared: np.ndarray, adverse: bool, min_size: int, *, only_flagged: bool
) -> ImpactRatios:
    """Returns the ratios in each stratum that has two groups to compare.

    The minimum size applies in each stratum.
    """
    if tally.stratified is None:
        return ImpactRatios(None, tally.keys, tally.strata_names)
    pairs = tally.stratified.pairs
    present = compared[pairs.group] & (pairs.people >= max(min_size, 1))
    present &= (np.bincount(pairs.stratum, present) >= 2)[pairs.stratum]
    return _listed(tally, pairs, present, adverse, only_flagged)


def _listed(
    tally: Tally, pairs: Pairs, compared: np.ndarray, adverse: bool, only_flagged: bool
) -> ImpactRatios:
    found = ratios(good_and_bad(pairs.weights, adverse), compared, pairs.stratum + 1)
    wanted = np.flatnonzero(found.flagged if only_flagged else np.isfinite(found.ratio))
    columns = {
        "key": pairs.group,
        "stratum": pairs.stratum,
        "n": pairs.people,
        "rate": found.rate,
        "impact_ratio": found.ratio,
        "under_four_fifths": found.flagged,
        "highest": pairs.group[found.highest],
    }
    rows = np.zeros(len(wanted), ROW)
    for name, column in columns.items():
        rows[name] = column[wanted]
    return ImpactRatios(rows, tally.keys, tally.strata_names)
