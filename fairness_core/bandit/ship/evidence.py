"""The evidence that a policy changes a group's outcome, for any policy and any baseline.

A row gives x = (π - π0) / p × (r - c). Here π and π0 are the chances of its arm under the policy and under
the baseline, p is its propensity, r its outcome and c its centre. The mean of x is the group's change.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fairness_core.bandit.ship.centres import centres, highest_centre
from fairness_core.bandit.ship.trial import Cohort, Trial
from fairness_core.stats.bounds import BOUNDS, Known

_ROUNDING = 1e-12
_FEWEST_FOR_A_SPREAD = 10


@dataclass(frozen=True, eq=False)
class Contrast:
    """A policy beside a trial's baseline. Row `i` is served `mixes[leaf[i]]`."""

    trial: Trial
    mixes: np.ndarray
    leaf: np.ndarray | int = 0

    @cached_property
    def excess(self) -> np.ndarray:
        """Returns (π - π0) / p for each row: the policy's probability minus the baseline's, over the
        propensity.
        """
        experiment, baseline = self.trial.experiment, self.trial.baseline
        arm, propensity = experiment.log.action, experiment.propensity
        gap = self.mixes[self.leaf, arm] - (propensity if baseline is None else arm == baseline)
        return np.where(np.abs(gap) < _ROUNDING, 0, gap) / propensity

    @cached_property
    def reach(self) -> tuple[float, float]:
        """Returns how far above and below zero the excess could be, for any person and any arm."""
        log, baseline = self.trial.experiment.log, self.trial.baseline
        # With no floor the centre is 0, so no loss depends on this guess. It only guides the stakes.
        floor = log.about.min_propensity or 0.25 / log.shape[1]
        least = floor if log.design is None else log.design.min(axis=0)
        if baseline is None:
            most = 1.0 if log.design is None else log.design.max(axis=0)
            highest, lowest = self.mixes / least - 1, self.mixes / most - 1
        else:
            highest = lowest = (self.mixes - np.eye(log.shape[1])[baseline]) / least
        return max(float(highest.max()), 0.0), max(-float(lowest.min()), 0.0)

    def differs(self) -> np.ndarray:
        """Returns a mask of the rows for which the policy differs from the baseline."""
        log = self.trial.experiment.log
        if (against := log.against(self.trial.baseline)) is None:
            return np.ones(log.size, dtype=bool)
        return (np.abs(self.mixes[:, None] - against).max(axis=2) > _ROUNDING)[self.leaf, log.group]

    def evidence(self, outcome: int) -> "Evidence":
        trial, (value, lowest, highest) = self.trial, centres(self.trial, outcome, self.excess**2)
        # Centres that follow the tested rows could turn out to be anything.
        ends = (lowest[0], highest[0]) if trial.cut else (0.0, highest_centre(trial))
        values = self.excess * (trial.experiment.results[outcome] - value)
        return Evidence(values, *self._limits(lowest, highest), *map(float, self._limits(*ends)))

    def _limits(self, lowest: Any, highest: Any) -> tuple[np.ndarray, np.ndarray]:
        """Returns the lowest and highest possible x, for any centre in the given range."""
        over, under = self.reach
        return -np.maximum(over * highest, under * (1 - lowest)), np.maximum(
            over * (1 - lowest), under * highest
        )


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each row's x, with the least and the most that anyone's could have been in its place.

    `low` and `high` hold for all rows, and are settled before any tested row is seen.
    """

    values: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    low: float
    high: float

    def of(self, tested: Cohort, learned_from: Cohort) -> tuple[np.ndarray, Known]:
        """Returns a value for each of the group's tested units, and what is known before each is seen."""
        lows, earlier = tested.means(self.lows), learned_from.means(self.values)
        # The first guess at the spread may use nothing that the tested rows decide.
        rough = float(self.highs[0] - self.lows[0]) / 4
        known = Known(self.low, self.high, 0.0, rough, 1.0, lows)
        if earlier.size >= _FEWEST_FOR_A_SPREAD:
            sd = np.sqrt((earlier.size * earlier.var() + rough**2) / (earlier.size + 1))
            known = replace(known, mean=float(earlier.mean()), sd=float(sd), weight=earlier.size + 1.0)
        return tested.means(self.values), known

    def interval(self, tested: Cohort, learned_from: Cohort, risk: float) -> tuple[float, float, float]:
        """Returns the estimate and its interval.

        Each end is wrong with a chance of at most half the `risk`.
        """
        mirrored, bet = (
            Evidence(-self.values, -self.highs, -self.lows, -self.high, -self.low),
            BOUNDS["bet"].lower,
        )
        values, known = self.of(tested, learned_from)
        if not values.size:
            return np.nan, np.nan, np.nan
        high = -bet(*mirrored.of(tested, learned_from), risk / 2, 0.0)
        return float(values.mean()), bet(values, known, risk / 2, 0.0), high
