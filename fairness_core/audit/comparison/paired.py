"""Is one model less biased than another on the same rows? docs/audit-methods.md gives the method."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fairness_core.audit.comparison.joint import Rates, covariance, share_rows
from fairness_core.audit.metrics import JUDGED_METRICS, METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import bps_of
from fairness_core.audit.rates import large_enough
from fairness_core.stats.intervals import Limits, divide, pair_lower_limit, too_few_for_mover

MOST_GROUPS = 100
_MOST_TRIED = 20


class Ratios(NamedTuple):
    """Ratios of one group's rate to another's. `top` and `bottom` are places among a model's rates."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    top: np.ndarray
    bottom: np.ndarray

    def pick(self, index: np.ndarray) -> "Ratios":
        return Ratios(*(part[index] for part in self))


class Side:
    """A model at its threshold. `rates` has each rate that affects its worst BPS, and lastly its accuracy."""

    def __init__(self, model: Model, criteria: Criteria, metrics: Sequence[str]) -> None:
        self.model, self.threshold = model, model.cut(criteria.threshold)
        counts = model.counts(criteria.threshold)
        compared = [large_enough(tally, criteria) for tally in counts.tallies]
        self.groups = sum(map(np.count_nonzero, compared))
        self._judged: list[tuple[str, Rates]] = []
        for name in metrics:
            for by, tally, is_in in zip(model.grid.groupings, counts.tallies, compared, strict=True):
                values = JUDGED_METRICS[name].value(tally.weights)
                groups = is_in & ~np.isnan(values) & ~np.isnan(bps_of(values[is_in]))
                self._judged.append((name, Rates(JUDGED_METRICS[name], tally, by, groups)))
        self.accuracy = Rates(METRICS["accuracy"], counts.overall, (), np.array([True]))
        self.rates = [*(rates for _, rates in self._judged), self.accuracy]
        self._ratios: dict[tuple[int, float], Ratios] = {}

    @cached_property
    def is_small(self) -> np.ndarray:
        return np.concatenate([rates.is_small for rates in self.rates])

    @property
    def has_bps(self) -> bool:
        return any(rates.groups.any() for _, rates in self._judged)

    def lacks_what(self, other: "Side", metrics: Collection[str]) -> bool:
        """Whether a rate or a BPS is undefined here, and defined for the other model."""
        pairs = zip(self._judged, other._judged, strict=True)
        return any((its.groups & ~own.groups).any() for (name, own), (_, its) in pairs if name in metrics)

    def suspects(self, metrics: Collection[str], tail: float) -> np.ndarray:
        """Returns the indexes, in `ratios`, of the ratios that may truly be the lowest."""
        sizes = np.array([rates.groups.sum() for name, rates in self._judged if name in metrics])
        ratios = self.ratios(metrics, tail / int(sizes @ (sizes - 1)))
        return np.flatnonzero(ratios.low <= ratios.high.min())

    def ratios(self, metrics: Collection[str], tail: float) -> Ratios:
        """Returns the ratio of every ordered pair of groups, for each metric and each grouping."""
        parts, start = [], 0
        for place, (name, rates) in enumerate(self._judged):
            if name in metrics and rates.groups.any():
                if (place, tail) not in self._ratios:
                    self._ratios[place, tail] = _ratios(rates, tail, start)
                parts.append(self._ratios[place, tail])
            start += int(rates.groups.sum())
        return Ratios(*map(np.concatenate, zip(*parts, strict=True)))


def _ratios(rates: Rates, tail: float, start: int) -> Ratios:
    limits, sizes = rates.limits(tail)
    top, bottom = np.nonzero(~np.eye(len(sizes), dtype=bool))
    few = too_few_for_mover(sizes, 2 * tail)
    low, inverse = (
        np.nan_to_num(pair_lower_limit(limits.pick(one), limits.pick(other), few[one] | few[other]))
        for one, other in ((top, bottom), (bottom, top))
    )
    value, high = divide(limits.value[top], limits.value[bottom]), 1 / np.maximum(inverse, 1e-12)
    return Ratios(value, low, high, start + top, start + bottom)


def tail_for(alpha: float, models: int) -> float:
    """Returns the error rate for each limit, when one model is compared both ways with every other."""
    return alpha / (2 * (models - 1))


def can_pair(one: Side, other: Side) -> bool:
    return one.groups <= MOST_GROUPS and share_rows(one.model.grid, other.model.grid)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two models on the same rows. Each limit is wrong with a chance of about `tail` at most."""

    new: Side
    old: Side
    covariance: np.ndarray
    tail: float

    @staticmethod
    def of(new: Side, old: Side, tail: float) -> "Pair":
        joint = covariance((new.model, old.model), (new.threshold, old.threshold), (new.rates, old.rates))
        return Pair(new, old, joint, tail)

    @cached_property
    def reversed(self) -> "Pair":
        return Pair(self.old, self.new, np.roll(self.covariance, -len(self.new.is_small), (0, 1)), self.tail)

    def least_gain(self, metrics: Collection[str]) -> float:
        """Returns a lower limit for the new model's worst BPS minus the old one's. Both must have a BPS.

        Each pair of groups that may be the new model's worst must beat some pair of the old model's. Any of
        the old pairs could be picked by luck, so they share the error rate.
        """
        suspects = self.old.suspects(metrics, self.tail)
        tail = self.tail / len(suspects)
        old = self.old.ratios(metrics, tail).pick(suspects)
        if self.new.lacks_what(self.old, metrics):
            return -100 * min(float(old.high.min()), 1)
        old = old.pick(np.argsort(old.high)[:_MOST_TRIED])
        new = self.new.ratios(metrics, tail).pick(self.new.suspects(metrics, self.tail)[:, None])
        is_small = self.new.is_small[new.top] | self.new.is_small[new.bottom]
        is_small = is_small | self.old.is_small[old.top] | self.old.is_small[old.bottom]
        shift = len(self.new.is_small)
        ours, theirs = (new.top, new.bottom), (shift + old.top, shift + old.bottom)
        spread = np.sqrt(self._between(ours, ours) * self._between(theirs, theirs))
        paired = _least_difference(new, old, divide(self._between(ours, theirs), spread))
        limits = np.where(is_small | np.isnan(paired), new.low - np.minimum(old.high, 1), paired)
        return 100 * max(float(limits.max(axis=1).min()), -1)

    def least_accuracy_gain(self) -> float:
        (new, _), (old, _) = self.new.accuracy.limits(self.tail), self.old.accuracy.limits(self.tail)
        ours, joint = len(self.new.is_small) - 1, self.covariance
        is_small = self.new.is_small[-1] or self.old.is_small[-1]
        correlation = -1 if is_small else joint[ours, -1] / np.sqrt(joint[ours, ours] * joint[-1, -1])
        return float(_least_difference(new, old, correlation)[0])

    def _between(self, one: Sequence[np.ndarray], other: Sequence[np.ndarray]) -> np.ndarray:
        """The covariance of two log ratios, each given as its top and its bottom."""
        (a, b), (c, d), joint = one, other, self.covariance
        return joint[a, c] - joint[a, d] - joint[b, c] + joint[b, d]


def _least_difference(
    new: Ratios | Limits, old: Ratios | Limits, correlation: np.ndarray | float
) -> np.ndarray:
    """The MOVER lower limit for the difference of two correlated estimates."""
    down, up = new.value - new.low, old.high - old.value
    return new.value - old.value - np.sqrt(np.maximum(down**2 + up**2 - 2 * correlation * down * up, 0))
