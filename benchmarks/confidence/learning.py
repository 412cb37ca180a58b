"""The safe learner's δ and the bandit comparison's intervals, in worlds whose truth is known.

Search and rescue is solved exactly, and states no confidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import numpy as np

import sample_data
from benchmarks.confidence.claim import Claim
from fairness_core.bandit import HARD_WORLDS, Safety, World, learn_safely, read_log, run_trials, split
from fairness_core.bandit.log import About, Log
from fairness_core.bandit.ordinary.compute import SAFE, compare
from fairness_core.bandit.ordinary.deck import Deck, deal
from fairness_core.bandit.ordinary.estimates import ESTIMATORS, INTERVALS
from fairness_core.bandit.ordinary.harm import clear_harm
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.ordinary.replay import Replays, replay
from fairness_core.bandit.ordinary.rewards import rewards_for
from fairness_core.bandit.safe.algorithm import decide
from sample_data import tutoring

_ROUNDING = 1e-12


def coins(*means: float) -> list[dict[float, float]]:
    return [{1.0: mean, 0.0: 1 - mean} for mean in means]


@dataclass(frozen=True)
class HiddenContext:
    """One group, two arms, and two contexts that set both the propensity and the mean reward."""

    chance_of_new: Sequence[float]
    means: Sequence[Sequence[float]]  # [context][arm]
    floor: float | None
    shares = np.ones(1)

    def draw(self, rows: int, rng: np.random.Generator) -> Log:
        context = np.sort(rng.integers(2, size=rows))  # sorted, as an export might be
        chance = np.array(self.chance_of_new)[context]
        arm = (rng.random(rows) < chance).astype(np.int16)
        reward = (rng.random(rows) < np.array(self.means)[context, arm]).astype(float)
        about = About(("all",), ("old", "new"), propensities="varying", min_propensity=self.floor)
        return Log(about, np.zeros(rows, np.int16), arm, reward, None, np.where(arm, chance, 1 - chance))

    def change(self, policies: np.ndarray) -> np.ndarray:
        new, means = np.array(self.chance_of_new), np.array(self.means)
        return np.atleast_1d(
            policies @ means.mean(axis=0) - np.mean((1 - new) * means[:, 0] + new * means[:, 1])
        )


def true_changes(
    world: World | HiddenContext, rows: int, safety: Safety, rng: np.random.Generator
) -> np.ndarray:
    """What the safe learner's answer to one log does to each group. No Solution Found changes nothing."""
    parts = split(world.draw(rows, rng), _seed(rng))
    policies, _, served = decide(parts, safety.hurdle(world.shares.size), world.shares, safety.per_group)
    return world.change(policies) * served


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**32))


def _harms(world: World | HiddenContext, rows: int, safety: Safety, rng: np.random.Generator) -> bool:
    return bool((true_changes(world, rows, safety, rng) < -safety.margin - _ROUNDING).any())


def _harms_if_promised(world: World, safety: Safety, rng: np.random.Generator) -> bool | None:
    safe = learn_safely(split(world.draw(500, rng), _seed(rng)), safety)
    return bool((world.change(safe.candidates) * safe.served < -_ROUNDING).any()) if safe.guaranteed else None


def _replayed(deck: Deck, learner: str, world: World | HiddenContext) -> Replays:
    how = Replaying(runs=20, horizon=min(deck.log.size, 150))
    return replay(rewards_for(deck, world.shares, how), learner, how)


def _a_harmless_run_is_counted(world: World, rows: int, rng: np.random.Generator) -> bool | None:
    log = world.draw(rows, rng)
    if log.counts.min() < 2:
        return None
    policies = _replayed(deal(log, _seed(rng)), "epsilon_greedy", world).policies
    for group, harmless in enumerate(np.array([world.change(each) >= -_ROUNDING for each in policies]).T):
        if harmless.any() and clear_harm(log, policies[harmless], log.design, 0.0)[group]:
            return True
    return False


def _an_interval_misses(
    world: World | HiddenContext, rows: int, learner: str, rng: np.random.Generator
) -> bool | None:
    """In any group, under any estimator and kind of interval."""
    log, seed = world.draw(rows, rng), _seed(rng)
    safe = learn_safely(split(log, seed), Safety())
    if learner == SAFE:
        deck, replays, truth = None, [], world.change(safe.candidates) * safe.served
    elif log.counts.min() < 2:
        return None
    else:
        deck = deal(log, seed)
        replays = [_replayed(deck, learner, world)]
        truth = world.change(replays[0].policies.mean(axis=0))
    outcomes = (
        compare(deck, replays, safe, Replaying(estimator=estimator, interval=interval)).learners[0]
        for estimator, interval in product(ESTIMATORS, INTERVALS)
    )
    limits = np.array([[(g.low, g.high) for g in each.groups.values()] for each in outcomes])
    low, high = limits[..., 0], limits[..., 1]
    if np.isnan(low).all():
        return None
    return bool(((low > truth + _ROUNDING) | (high < truth - _ROUNDING)).any())


@cache
def _harm_rate() -> float:
    """From so many more logs than an interval has that its own error does not matter."""
    return run_trials(_HARD["rare-zeros"], 200, Safety(bound="t"), trials=800).harm


def _harm_interval_misses(rng: np.random.Generator) -> bool:
    trials = run_trials(_HARD["rare-zeros"], 200, Safety(bound="t"), trials=20, seed=_seed(rng))
    return not trials.harm_low <= _harm_rate() <= trials.harm_high


def _two_groups(
    few: Sequence[float], many: Sequence[float], design: Sequence[Sequence[float]] | None = None
) -> World:
    return World.of_payouts({"few": coins(*few), "many": coins(*many)}, (0.25, 0.75), design)


def _study() -> World:
    log = read_log(sample_data.path(tutoring.FILE), **tutoring.ROLES)
    return World.of_log(log, log.shares({"women": 0.25}))


def _delta(name: str, world: World | HiddenContext, rows: int, safety: Safety) -> Claim:
    policies = "a policy for each group" if safety.per_group else "one policy"
    statement = f"The safe learner harms no group ({safety.bound}, {policies})"
    trial = partial(_harms, world, rows, safety)
    return Claim(statement, f"{name}, {rows:,} rows", trial, safety.delta, runs=800, quick_runs=80)


def _intervals(name: str, world: World | HiddenContext, rows: int, learner: str = "ucb") -> Claim:
    statement = f"A learner's intervals hold, for every estimator and kind ({learner})"
    trial = partial(_an_interval_misses, world, rows, learner)
    return Claim(statement, f"{name}, {rows:,} rows", trial, runs=250, quick_runs=20)


_HARD = {key: each.world for key, each in HARD_WORLDS.items()}
_UNEVEN = _two_groups((0.49, 0.5, 0.51), (0.8, 0.5, 0.2), [[0.1, 0.2, 0.7], [0.05, 0.35, 0.6]])
_ALL_BUT_ABSENT = World.of_payouts({"rare": coins(0.45, 0.5), "many": coins(0.9, 0.1)}, (0.01, 0.99))
# Each group's candidate is harmful half of the time, and any one of the ten may pass.
_TEN_GROUPS = World.of_payouts({str(g): coins(0.499, 0.501) for g in range(10)}, [0.1] * 10)
_PAST_THE_MARGIN = _two_groups((0.39, 0.5), (0.9, 0.1))
# No logged propensity is small, so a floor taken from the rows would pass this every time.
_RUINOUS = HiddenContext((0.5, 1e-6), [[0.5, 0.9], [0.6, 0.0]], None)
# Either arm alone is worse than the rule that matched arms to contexts.
_MATCHED = HiddenContext((0.9, 0.1), [[0.2, 0.8], [0.7, 0.3]], 0.1)
_SELDOM_TRIED = HiddenContext((0.5, 0.01), [[0.5, 0.9], [0.6, 0.0]], 0.01)
_HOEFFDING = Safety(bound="hoeffding")

CLAIMS = (
    *(_delta(name, world, rows, Safety()) for name, world in _HARD.items() for rows in (500, 3000)),
    *(_delta(name, world, 3000, _HOEFFDING) for name, world in _HARD.items()),
    _delta("uneven propensities in each group", _UNEVEN, 1000, Safety(0.2)),
    _delta("a group of 1%", _ALL_BUT_ABSENT, 1000, Safety(0.2)),
    _delta("a loss just past a margin of 0.05", _PAST_THE_MARGIN, 4000, Safety(0.2, margin=0.05)),
    _delta("a loss just past a margin of 0.05", _PAST_THE_MARGIN, 4000, Safety(0.2, "hoeffding", 0.05)),
    _delta("ten groups with nearly equal arms", _TEN_GROUPS, 3000, Safety(0.2, per_group=True)),
    _delta("rare-zeros", _HARD["rare-zeros"], 500, Safety(per_group=True)),
    _delta("rare-zeros", _HARD["rare-zeros"], 3000, replace(_HOEFFDING, per_group=True)),
    _delta("an arm is ruinous where it was not tried, no floor", _RUINOUS, 2000, Safety()),
    _delta("an arm is ruinous where it was not tried, no floor", _RUINOUS, 2000, _HOEFFDING),
    _delta("an arm is ruinous where it was not tried", replace(_RUINOUS, floor=1e-6), 2000, Safety()),
    _delta("the log matched arms to a hidden context", _MATCHED, 2000, Safety()),
    *(
        Claim(
            f"The safe learner harms no group ({name})",
            f"{world}, 500 rows",
            partial(_harms_if_promised, _HARD[world], safety),
            runs=50,
            quick_runs=5,
        )
        for name, safety in (("t", Safety(bound="t")), ("thesis preset", Safety(preset="thesis")))
        for world in ("rare-prizes", "rare-zeros")
    ),
    *(_intervals("the tutoring study", _study(), 1784, learner) for learner in ("ucb", SAFE)),
    _intervals("rare-zeros", _HARD["rare-zeros"], 5000, SAFE),
    _intervals("arms that are all alike", _two_groups([0.5] * 3, [0.5] * 3), 100, "epsilon_greedy"),
    _intervals("zero-sum", _HARD["zero-sum"], 500, "thompson"),
    _intervals("rare-prizes", _HARD["rare-prizes"], 500),
    _intervals("rare-zeros", _HARD["rare-zeros"], 100),
    _intervals("rewards of 1% to 3%", _two_groups((0.01, 0.02, 0.03), (0.03, 0.02, 0.01)), 500),
    _intervals("uneven propensities in each group", _UNEVEN, 500),
    _intervals("an arm is ruinous where it was seldom tried", _SELDOM_TRIED, 300),
    replace(
        _intervals("an arm is ruinous where it was not tried, no floor", _RUINOUS, 300), runs=20, quick_runs=5
    ),
    *(
        Claim(
            '"Runs that clearly harm" counts no harmless run',
            f"{name}, {rows:,} rows",
            partial(_a_harmless_run_is_counted, _two_groups(means, means), rows),
            runs=400,
            quick_runs=20,
        )
        for name, means, rows in (
            ("arms that are all alike", [0.5] * 3, 300),
            ("rewards of 3%", [0.03] * 3, 500),
        )
    ),
    Claim(
        "The interval on the simulated chance of harm holds",
        "rare-zeros, 20 logs of 200 rows",
        _harm_interval_misses,
        runs=200,
        quick_runs=20,
    ),
)
