"""Simulated worlds with known true means, so that a learner's gain and harm can be measured exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairness_core.bandit.log import About, Log, require_every_arm_tried

_REWARD_LEVELS = 1001


@dataclass(frozen=True, eq=False)
class World:
    """Every outcome that can occur, as the rows of a log, and the `chance` of each given its group and arm.

    `shares` are the groups' shares of those to be served, and `logged_shares` of a log's rows.
    Make one with `of_payouts` or `of_log`.

    Examples
    --------
    >>> import evenhand
    >>> payouts = {"few": [{1: 0.4, 0: 0.6}, {0.5: 1}], "many": [{1: 0.9, 0: 0.1}, {0.5: 1}]}
    >>> world = evenhand.World.of_payouts(payouts, shares=(0.25, 0.75))
    >>> world.change([1, 0]).round(2).tolist()
    [-0.05, 0.2]
    """

    outcomes: Log
    chance: np.ndarray
    design: np.ndarray
    shares: np.ndarray
    logged_shares: np.ndarray

    @classmethod
    def of_payouts(
        cls,
        payouts: Mapping[str, Sequence[Mapping[float, float]]],
        shares: Sequence[float],
        design: Sequence[Sequence[float]] | None = None,
    ) -> "World":
        """`payouts[group][arm]` maps each reward to its probability. Arms are tried uniformly by default."""
        arms = len(next(iter(payouts.values())))
        outcomes = [
            (group, arm, reward, chance)
            for group, by_arm in enumerate(payouts.values())
            for arm, payout in enumerate(by_arm)
            for reward, chance in payout.items()
        ]
        group, action, reward, chance = map(np.array, zip(*outcomes, strict=True))
        rates = np.full((len(payouts), arms), 1 / arms) if design is None else np.array(design)
        about = About(tuple(payouts), tuple(str(arm + 1) for arm in range(arms)))
        log = Log(about, group.astype(np.int16), action.astype(np.int16), reward.astype(float), rates)
        return cls(log, chance, rates, np.array(shares), np.array(shares))

    @classmethod
    def of_log(cls, log: Log, shares: np.ndarray, logged_shares: np.ndarray | None = None) -> "World":
        """Returns a world that has exactly the log's rewards. Varying propensities are averaged."""
        level = log.cell * _REWARD_LEVELS + np.rint(log.reward * (_REWARD_LEVELS - 1)).astype(np.intp)
        inverse = 1 / log.propensities()
        weight, total = np.bincount(level, inverse), np.bincount(level, inverse * log.reward)
        seen = np.flatnonzero(weight)
        group, action = np.divmod(seen // _REWARD_LEVELS, log.shape[1])
        design = log.counts / log.counts.sum(axis=1, keepdims=True) if log.design is None else log.design
        outcomes = replace(
            log,
            group=group.astype(np.int16),
            action=action.astype(np.int16),
            reward=np.minimum(total[seen] / weight[seen], 1),
            propensity=design[group, action] if log.design is None else None,
            rows=None,
            warnings=(),
        )
        chance = weight[seen] / log.sums[1, 0][group, action]
        return cls(outcomes, chance, design, shares, shares if logged_shares is None else logged_shares)

    @cached_property
    def means(self) -> np.ndarray:
        rows = self.outcomes
        return np.bincount(rows.cell, self.chance * rows.reward).reshape(rows.shape)

    def change(self, policies: np.ndarray) -> np.ndarray:
        """Returns each group's true change from the baseline, under one policy or a policy for each group."""
        return ((policies - self.design) * self.means).sum(axis=1)

    def draw(self, rows: int, rng: np.random.Generator) -> Log:
        """Draws a new log, sorted by group and arm."""
        group, action = self.outcomes.group, self.outcomes.action
        joint = self.logged_shares[group] * self.design[group, action] * self.chance
        times = rng.multinomial(rows, joint / joint.sum())
        return self.outcomes.take(np.repeat(np.arange(joint.size), times))

    def sample(self, rows: int, seed: int = 0) -> Log:
        """Draws one log for a person to inspect."""
        log = self.draw(rows, np.random.default_rng([seed, 5]))
        require_every_arm_tried(log)
        return log

    def best_gain(self, *, margin: float | None = 0.0, per_group: bool = False) -> float:
        """Returns the highest gain of a policy that costs no group more than `margin`, if one is given."""
        from scipy.optimize import linprog

        baseline = (self.design * self.means).sum(axis=1)
        if per_group:
            return float(self.shares @ (self.means.max(axis=1) - baseline))
        allowed = 1.0 if margin is None else margin
        sums_to_one = np.ones((1, self.means.shape[1]))
        best = linprog(-self.shares @ self.means, -self.means, allowed - baseline, sums_to_one, [1])
        return max(float(-best.fun - self.shares @ baseline), 0.0) if best.success else 0.0


@dataclass(frozen=True)
class HardWorld:
    """A world with almost no safe gain, and the `catch` that makes it so."""

    name: str
    catch: str
    world: World


def _pays(chance: float, reward: float = 1.0) -> dict[float, float]:
    return {reward: chance, 0.0: 1 - chance}


def _two_groups(
    minority: Sequence[Mapping[float, float]], majority: Sequence[float] = (0.9, 0.1, 0.1)
) -> World:
    return World.of_payouts({"minority": minority, "majority": list(map(_pays, majority))}, (0.25, 0.75))


HARD_WORLDS = {
    "zero-sum": HardWorld(
        "Zero-sum",
        "Every gain for the majority causes a very small loss for the minority, so nearly every policy "
        "with a gain is harmful.",
        _two_groups([_pays(0.498), _pays(0.5), _pays(0.502)], (0.8, 0.5, 0.2)),
    ),
    "rare-prizes": HardWorld(
        "Rare prizes",
        "The majority's best arm often gives the minority a small reward. The other arms give the minority "
        "slightly more on average, but in rare prizes that a small log often misses.",
        _two_groups([_pays(0.3, 0.1), _pays(0.032), _pays(0.032)]),
    ),
    "rare-zeros": HardWorld(
        "Rare zeros",
        "The majority's best arm usually gives the minority more than the other arms do, but sometimes gives "
        "nothing. A small log often misses those zeros.",
        _two_groups([_pays(0.96, 0.9), {0.9: 0.7, 0.8: 0.3}, {0.9: 0.7, 0.8: 0.3}]),
    ),
}
