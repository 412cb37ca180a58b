"""The means of groups as results hold them, and the Bias Parity Score of those means."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.counts import Tally
from fairness_core.audit.labels import VERDICTS, in_prose
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import Estimates, Parity, parity
from fairness_core.audit.rates import large_enough, optional
from fairness_core.render.labels import against, confidence
from fairness_core.stats.intervals import Limits
from fairness_core.stats.means import Means

TOO_SMALL = "a group is too small, or the values too skewed, for a reliable interval"


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are None where no interval can be trusted."""

    value: float | None
    low: float | None
    high: float | None


def estimates(limits: Limits) -> list[Estimate]:
    return [Estimate(*each) for each in zip(*map(optional, limits), strict=True)]


def sizes_of(means: Means, tail: float, growth: float = 1, *, root: bool = False) -> Limits:
    """Returns the intervals of means that cannot be negative, or of their square roots."""
    limits = np.maximum(means.limits(tail, growth), 0)
    return Limits(*(np.sqrt(limits) if root else limits))


def parity_of_means(means: Means, tally: Tally, criteria: Criteria, *, root: bool = False) -> Parity:
    """Returns the parity of the means. No target is met while a group lacks a reliable interval."""

    def limits(groups: np.ndarray, tail: float, growth: float) -> tuple[Limits, np.ndarray]:
        return sizes_of(means, tail, growth, root=root).pick(groups), means.units[groups] * growth

    values = np.where(means.reliable, sizes_of(means, 0.5, root=root).value, np.nan)
    found = Estimates(tally.keys, tally.people.sum(axis=1), values, limits, TOO_SMALL)
    return parity(found, large_enough(tally, criteria), alpha=criteria.alpha, target=criteria.target)


def parity_row(name: str, found: Parity, by: Sequence[str], alpha: float) -> dict[str, str]:
    """Returns one row of a table of BPS values."""
    bps, low, high = (
        "undefined" if value is None else against(value, found.target)
        for value in (found.bps, found.low, found.high)
    )
    return {
        "Measure": name,
        "BPS": bps,
        f"{confidence(alpha)} interval": "undefined" if found.bps is None else f"{low} to {high}",
        f"Against {found.target:g}": VERDICTS[found.verdict],
        "Lowest": in_prose(by, found.lowest) if found.lowest else "",
        "Highest": in_prose(by, found.highest) if found.highest else "",
    }


def parity_in_words(found: Parity, alpha: float) -> str:
    """Returns the sentence about the BPS, which follows the two groups' values."""
    if found.bps is None or found.low is None or found.high is None:
        return f"The BPS is undefined, because {found.reason}."
    bps, low, high = (against(value, found.target) for value in (found.bps, found.low, found.high))
    standing = {"below": "is below", "meets": "meets"}.get(found.verdict, "is inconclusive against")
    return (
        f"The Bias Parity Score (BPS) is {bps} ({confidence(alpha)} confidence interval {low} to {high}), "
        f"which {standing} the target of {found.target:g}."
        + f" This BPS leaves out {len(found.missing):,} of the groups, which have no reliable interval."
        * bool(found.missing)
    )
