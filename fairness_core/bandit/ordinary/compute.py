"""Judges each learner's policy on rows that it did not learn from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from fairness_core.bandit.contrasts import RISK, change_limits, why_withheld
from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.log import Log
from fairness_core.bandit.ordinary.deck import Deck, held_out
from fairness_core.bandit.ordinary.estimates import Estimate, estimate
from fairness_core.bandit.ordinary.replay import Replays
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.trials.compute import Trials, affordable_trials, run_trials
from fairness_core.bandit.trials.worlds import World
from fairness_core.result import Result
from fairness_core.stats.intervals import Limits, divide
from fairness_core.tables import RowAccount

SAFE = "safe"


@dataclass(frozen=True)
class Effect(Estimate):
    """What a learner does to one group.

    `harm_share` is the share of runs whose policy cost the group more than the margin.
    `usual` are the limits at the usual risk. Words rest on them, so that δ moves no verdict on a bandit.
    """

    harm_share: float
    usual: tuple[float, float] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Performance:
    """What one learner did.

    An ordinary learner's `policy` is the mean over its runs, which took `steps` steps at the median.
    """

    key: str
    name: str
    setting: float | None
    policy: Any
    gain: float
    groups: dict[str, Effect]
    steps: float | None = None
    replays: Replays | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """The ordinary bandits beside the safe learner.

    The safe learner comes last in `learners`. Each interval is at the level 1 - `alpha`, or NaN.
    """

    learners: tuple[Performance, ...]
    safe: SafeResult
    safe_trials: Trials | None
    runs: int
    with_replacement: bool
    estimator: str
    interval: str
    alpha: float
    rows: RowAccount
    warnings: tuple[str, ...]


def compare(
    deck: Deck | None,
    replays: Sequence[Replays],
    safe: SafeResult,
    *,
    trials: Trials | None = None,
    estimator: str = "self-normalised",
    interval: str = "paired",
) -> Comparison:
    """Cheap, and replays nothing. Without `trials`, the safe learner's share of harmful runs is undefined."""
    shares = np.array([test.share for test in safe.groups.values()])
    delta = safe.safety.delta

    def estimated(
        sums: np.ndarray, policies: np.ndarray, exact: Callable[..., Limits], risk: float
    ) -> list[Estimate]:
        """The groups' intervals are shown together, so they share the `risk`."""
        found = estimate(sums, policies, alpha=risk / shares.size, estimator=estimator, interval=interval)
        return _widened(found, exact(risk=risk))

    def effects(
        at: Callable[[float], list[Estimate]], harm: Iterable[float]
    ) -> tuple[float, dict[str, Effect]]:
        estimates = at(delta)
        named = zip(safe.groups, estimates, harm, estimates if delta == RISK else at(RISK), strict=True)
        return float(shares @ [each.change for each in estimates]), {
            name: Effect(**asdict(each), harm_share=float(share), usual=(usual.low, usual.high))
            for name, each, share, usual in named
        }

    learners = []
    for runs in replays:
        assert deck is not None
        # A slice of the rows is judged under the mean policy of the runs that held it out.
        judges = held_out(len(runs.policies)).T
        by_slice = judges @ runs.policies / judges.sum(axis=1, keepdims=True)
        mean_policy = runs.policies.mean(axis=0)
        limits = partial(change_limits, safe.log, deck.log.sums, mean_policy, deck.log.design, fitted=True)
        policy = dict(zip(safe.log.actions, mean_policy.tolist(), strict=True))
        harm = _harm_shares(deck, runs.policies, safe.safety.margin)
        judged = effects(partial(estimated, deck.sums, by_slice[:, None], limits), harm)
        name, steps = LEARNERS[runs.learner].name, float(np.median(runs.steps))
        learners.append(Performance(runs.learner, name, runs.setting, policy, *judged, steps, runs))

    mixes = safe.baseline_mix
    design = None if mixes is None else np.array([list(mix.values()) for mix in mixes.values()])
    limits = partial(change_limits, safe.log, safe.safety_sums, safe.candidates, design, fitted=False)

    def as_served(risk: float) -> list[Estimate]:
        tried = estimated(safe.safety_sums, safe.candidates, limits, risk)
        return [
            each if served else Estimate(test.baseline, 0.0, 0.0, 0.0, test.rows)
            for each, served, test in zip(tried, safe.served, safe.groups.values(), strict=True)
        ]

    judged = effects(as_served, trials.harm_by_group if trials else [np.nan] * shares.size)
    learners.append(Performance(SAFE, "Safe learner", None, safe.policy, *judged))
    count, with_replacement = (
        (len(replays[0].policies), replays[0].with_replacement) if replays else (0, False)
    )
    why = why_withheld(safe.log)
    withheld = (f"The learners' changes are given without intervals, because {why}.",) if why else ()
    return Comparison(
        tuple(learners),
        safe,
        trials,
        count,
        with_replacement,
        estimator,
        interval,
        delta / shares.size,
        safe.rows,
        (*safe.warnings, *withheld),
    )


def repeat_safely(log: Log, safe: SafeResult) -> Trials | None:
    """The safe learner on fresh logs of this size, drawn from this one. None where that would take long."""
    trials = affordable_trials(log.shape, safe.safety, log.size)
    if not trials:
        return None
    shares = np.array([test.share for test in safe.groups.values()])
    world = World.of_log(log, shares, logged_shares=log.shares())
    tested = tuple(name for name, test in safe.groups.items() if test.passed is not None)
    safety = replace(safe.safety, protect=tested) if safe.safety.is_thesis else safe.safety
    return run_trials(world, log.size, safety, trials=trials, seed=safe.seed)


def _widened(estimates: list[Estimate], limits: Limits) -> list[Estimate]:
    """A t interval alone misses too often on small logs, with rare rewards, and for a fitted policy."""
    return [
        replace(each, low=float(np.minimum(each.low, low)), high=float(np.maximum(each.high, high)))
        for each, low, high in zip(estimates, limits.low, limits.high, strict=True)
    ]


def _harm_shares(deck: Deck, policies: np.ndarray, margin: float) -> np.ndarray:
    """Each run is judged by the cell means of its own held-out rows. One that lacks a cell is left out."""
    mask = held_out(len(policies)).astype(float)
    (rows, reward), (weight, total) = np.moveaxis(np.tensordot(mask, deck.sums[:2, :2], (1, 2)), 0, 2)
    means, design = divide(total, weight), deck.log.design
    baseline = (
        divide(reward.sum(axis=2), rows.sum(axis=2)) if design is None else (means * design).sum(axis=2)
    )
    change = (means * policies[:, None]).sum(axis=2) - baseline
    return divide((change < -margin - 1e-12).sum(axis=0), np.isfinite(change).sum(axis=0))
