"""The four-fifths rule of 29 CFR 1607.4(D): each group's rate of the good outcome over the highest."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fairness_core.audit.counts import Tally
from fairness_core.audit.parity import Key
from fairness_core.stats.intervals import divide


@dataclass(frozen=True)
class ImpactRatio:
    """A group against the `highest`, within one `stratum` or else among everyone."""

    key: Key
    stratum: str | None
    n: int
    rate: float
    impact_ratio: float
    under_four_fifths: bool
    highest: Key
    unweighted: bool = False


class Ratios(NamedTuple):
    """By stratum and group. `ratio` is NaN where there is no comparison; `highest` is by stratum alone."""

    rate: np.ndarray
    ratio: np.ndarray
    flagged: np.ndarray
    highest: np.ndarray


def good_and_bad(counts: np.ndarray, adverse: bool) -> np.ndarray:
    """From the four cells to those who got the good outcome and those who did not."""
    selected, others = counts[..., 1] + counts[..., 3], counts[..., 0] + counts[..., 2]
    return np.stack([others, selected] if adverse else [selected, others], axis=-1)


def under_four_fifths(group: np.ndarray, highest: np.ndarray) -> bool:
    """In exact arithmetic: in floating point, (2/3) / (5/6) is under 0.8."""
    good, bad, highest_good, highest_bad = map(Fraction, (*group.tolist(), *highest.tolist()))
    return 5 * good * (highest_good + highest_bad) < 4 * highest_good * (good + bad)


def ratios(outcomes: np.ndarray, compared: np.ndarray) -> Ratios:
    """From `outcomes[stratum, group, good or bad]`, among the groups that are `compared` in each stratum."""
    rate = divide(outcomes[..., 0], outcomes.sum(axis=-1))
    own = np.where(compared, rate, np.nan)
    highest = np.nan_to_num(own, nan=-1).argmax(axis=1)
    ratio = divide(own, np.take_along_axis(own, highest[:, None], axis=1))
    flagged = ratio < 0.8 - 1e-12
    # Sums of weights carry rounding of their own, so only whole numbers can be judged more finely.
    for stratum, group in np.argwhere(np.abs(ratio - 0.8) <= 1e-12):
        pair = outcomes[stratum, [group, highest[stratum]]]
        flagged[stratum, group] = pair.max() < 2**53 and not (pair % 1).any() and under_four_fifths(*pair)
    return Ratios(rate, ratio, flagged, highest)


def pooled(tally: Tally, compared: np.ndarray, adverse: bool) -> list[ImpactRatio]:
    """The flags among everyone."""
    if not compared.any():
        return []
    found = ratios(good_and_bad(tally.weights, adverse)[None], compared[None])
    return _listed(tally, (None,), tally.people.sum(axis=1)[None], found, only_flagged=True)


def hidden_by_weights(tally: Tally, compared: np.ndarray, adverse: bool) -> list[ImpactRatio]:
    """The flags among individuals, whom the Local Law 144 tables count, that the weighted rates lack."""
    if not tally.weighted:
        return []
    seen = {flag.key for flag in pooled(tally, compared, adverse)}
    plain = pooled(replace(tally, weights=tally.people), compared, adverse)
    return [replace(flag, unweighted=True) for flag in plain if flag.key not in seen]


def too_small(tally: Tally, compared: np.ndarray, min_size: int) -> tuple[str, ...]:
    """The strata in which a group that is compared overall has no ratio, for want of people."""
    if tally.strata_people is None:
        return ()
    people = tally.strata_people[compared]
    return tuple(
        tally.strata_names[s] for s in np.flatnonzero(((people > 0) & (people < min_size)).any(axis=0))
    )


def within_strata(
    tally: Tally, compared: np.ndarray, adverse: bool, min_size: int, *, only_flagged: bool
) -> list[ImpactRatio]:
    """In each stratum that has two groups to compare. The minimum size applies within a stratum too."""
    if tally.strata is None or tally.strata_people is None or not tally.strata_people.size:
        return []
    people = tally.strata_people.T
    present = compared & (people >= max(min_size, 1))
    present &= present.sum(axis=1, keepdims=True) >= 2
    found = ratios(good_and_bad(tally.strata, adverse).swapaxes(0, 1), present)
    return _listed(tally, tally.strata_names, people, found, only_flagged)


def _listed(
    tally: Tally, strata: tuple[str | None, ...], people: np.ndarray, found: Ratios, only_flagged: bool
) -> list[ImpactRatio]:
    return [
        ImpactRatio(
            tally.keys[group],
            strata[stratum],
            int(people[stratum, group]),
            float(found.rate[stratum, group]),
            float(found.ratio[stratum, group]),
            bool(found.flagged[stratum, group]),
            tally.keys[found.highest[stratum]],
        )
        for stratum, group in np.argwhere(
            found.flagged if only_flagged else np.isfinite(found.ratio)
        ).tolist()
    ]
