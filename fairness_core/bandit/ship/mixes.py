"""Chooses the candidate among policies that use no features."""

from dataclasses import dataclass, fields, replace

import numpy as np

from fairness_core.bandit.safe.forecast import Forecast, Hurdle, arm_moments
from fairness_core.bandit.safe.search import choose_candidate
from fairness_core.bandit.ship.trial import Trial

_NEVER = -1e9


@dataclass(frozen=True, eq=False)
class Goal:
    """The tests to pass, and the `shares` that weigh the first attribute's gains in the reward.

    There is a test for each outcome and group, in that order. `margins` has an entry for each outcome.
    """

    hurdle: Hurdle
    margins: np.ndarray
    shares: np.ndarray
    tested: np.ndarray  # each group's units

    @property
    def weights(self) -> np.ndarray:
        return np.pad(self.shares, (0, self.sizes.size - self.shares.size))

    @property
    def sizes(self) -> np.ndarray:
        return np.tile(self.tested, self.margins.size)

    @property
    def each_margin(self) -> np.ndarray:
        return np.repeat(self.margins, self.tested.size)


@dataclass(frozen=True, eq=False)
class Prospects(Forecast):
    """A forecast with a row for each test, in which the baseline is the policy `against`."""

    against: np.ndarray

    def only(self, tests: np.ndarray) -> "Prospects":
        return Prospects(*(getattr(self, field.name)[tests] for field in fields(self)))

    def sd(self, policies: np.ndarray) -> np.ndarray:
        spread = self.square * self.inverse
        second = spread @ policies**2 - 2 * (spread * self.against) @ policies
        second += (spread * self.against**2).sum(axis=1, keepdims=True)
        return np.sqrt(np.maximum(second - self.change(policies) ** 2, 1e-18))

    def limits(self, policies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        excess = (policies - self.against[:, :, None]) / self.least[:, :, None]
        over, under, c = excess.max(axis=1), -excess.min(axis=1), self.centre
        return -np.maximum(over * c, under * (1 - c)), np.maximum(over * (1 - c), under * c)

    def log_chance(self, policies: np.ndarray, hurdle: Hurdle, tested: np.ndarray) -> np.ndarray:
        """Returns the logarithm of the chance of passing. The baseline would pass, but is not a candidate."""
        is_baseline = np.abs(policies - self.against[:, :, None]).max(axis=(0, 1)) < 1e-4
        return np.where(is_baseline, _NEVER, super().log_chance(policies, hurdle, tested))


def prospects(trial: Trial) -> Prospects:
    by_test = [sums for outcome in zip(*trial.learning.sums, strict=True) for sums in outcome]
    sums, log = np.concatenate(by_test, axis=2), trial.experiment.log
    rows, _, _, mean, variance = arm_moments(sums)
    usual = (sums[0, 0] + 1) / (rows + log.shape[1])
    rate = usual if (common := log.common_baseline(None)) is None else np.broadcast_to(common, usual.shape)
    inverse = np.where(sums[1, 0] > 0, sums[2, 0] / np.maximum(sums[1, 0], 1e-12), 1 / rate)
    against = rate if trial.baseline is None else np.eye(log.shape[1])[[trial.baseline] * len(rate)]
    centre = (against * mean).sum(axis=1, keepdims=True)
    least = np.minimum(rate, log.about.min_propensity or 1)
    square = variance + (mean - centre) ** 2
    return Prospects(rows, centre, centre, mean, square, rate, inverse, least, rate, against)


def best_mix(guess: Prospects, goal: Goal, group: int | None = None) -> np.ndarray:
    """Returns the mix with the highest gain times chance of passing, for everyone or for one `group`."""
    tests = np.arange(goal.sizes.size)[slice(None) if group is None else slice(group, None, goal.tested.size)]
    hurdle = replace(goal.hurdle, margin=goal.each_margin[tests, None])  # type: ignore[arg-type]
    return choose_candidate(guess.only(tests), hurdle, goal.weights[tests], goal.sizes[tests])
