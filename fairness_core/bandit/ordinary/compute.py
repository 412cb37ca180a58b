"""Judges each learner's policy on rows that it did not learn from."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from fairness_core.bandit.contrasts import RISK, change_limits, why_no_intervals
from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.log import Log
from fairness_core.bandit.ordinary.deck import Deck, held_out
from fairness_core.bandit.ordinary.estimates import Estimate, estimate
from fairness_core.bandit.ordinary.harm import Judged, clear_harm, true_harm
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.ordinary.replay import Replays
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.trials.compute import Trials, affordable_trials, run_trials
from fairness_core.bandit.trials.worlds import World
from fairness_core.base.progress import Progress
from fairness_core.result import Result
from fairness_core.stats.intervals import Limits
from fairness_core.tables import RowAccount

SAFE = "safe"
Remember = Callable[[str, Hashable, Callable[[], Any]], Any]
"""(step, key, compute) -> the result of `compute`, which may have been kept from an earlier call."""


@dataclass(frozen=True)
class Effect(Estimate):
    """What a learner does to one group.

    `harm_share` is the share of runs whose policy costs the group more than the margin. `usual` is the 95%
    interval. The finding uses that interval, so that δ does not change what it says about a bandit.
    """

    harm_share: float
    usual: tuple[float, float] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Performance:
    """What one learner did.

    An ordinary learner's `policy` is the mean over its runs. `steps` is the median length of a run.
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
    `harm_judged_by` says when a bandit's run counts as harmful: by the "true means" where they are known,
    and otherwise only if its whole 95% "interval" shows harm.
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
    harm_judged_by: Judged = "interval"


def _afresh(step: str, key: Hashable, compute: Callable[[], Any]) -> Any:
    return compute()


def compare(
    deck: Deck | None,
    replays: Sequence[Replays],
    safe: SafeResult,
    how: Replaying,
    trials: Trials | None = None,
    *,
    truth: Log | None = None,
    remember: Remember = _afresh,
) -> Comparison:
    """Judges replays that are already made. Without `trials`, the safe learner's harm is not counted.

    `truth` is a log whose cell means are the true means. `remember` keeps what a slider does not change.
    """
    bandits = [_bandit(deck, runs, safe, how, truth, remember) for runs in replays] if deck else []
    key = (safe, trials, how.estimator, how.interval)
    learner = remember("safe learner", key, lambda: _safe_learner(safe, trials, how))
    warnings = list(safe.warnings)
    if why := why_no_intervals(safe.log):
        warnings.append(f"The learners' changes are given without intervals, because {why}.")
    if safe.log.outcomes[1:] or len(safe.log.protected) > 1:
        warnings.append(
            f"The ordinary bandits are judged only on {safe.log.reward.name}, for the groups in "
            f"{safe.log.group_column}. The safety test also covers any other group columns and guardrails."
        )
    return Comparison(
        learners=(*bandits, learner),
        safe=safe,
        safe_trials=trials,
        runs=len(replays[0].policies) if replays else 0,
        with_replacement=any(runs.with_replacement for runs in replays),
        estimator=how.estimator,
        interval=how.interval,
        alpha=safe.safety.delta / len(safe.log.groups),
        rows=safe.rows,
        warnings=tuple(warnings),
        harm_judged_by="true means" if truth else "interval",
    )


def repeat_safely(log: Log, safe: SafeResult, truth: Log | None, progress: Progress) -> Trials | None:
    """Runs the safe learner on simulated logs of this size. Returns None where that would take long.

    The logs are drawn from `truth`, or from this log where the true means are not known.
    """
    trials = affordable_trials(log.shape, safe.safety, log.size)
    if not trials:
        return None
    world = World.of_log(truth or log, safe.shares, logged_shares=log.shares())
    tested = tuple(name for name, test in safe.groups.items() if test.passed is not None)
    safety = replace(safe.safety, protect=tested) if safe.safety.is_thesis else safe.safety
    return run_trials(world, log.size, safety, trials=trials, seed=safe.seed, progress=progress)


def _bandit(
    deck: Deck, runs: Replays, safe: SafeResult, how: Replaying, truth: Log | None, remember: Remember
) -> Performance:
    mean_policy, baseline = runs.policies.mean(axis=0), _baseline(safe)

    def estimates(risk: float) -> list[Estimate]:
        # A slice of the rows is judged under the mean policy of the runs that held it out.
        judges = held_out(len(runs.policies)).T
        by_slice = judges @ runs.policies / judges.sum(axis=1, keepdims=True)
        limits = change_limits(safe.log, deck.log.sums, mean_policy, baseline, fitted=True, risk=risk)
        return _estimates(safe, how, deck.sums, by_slice[:, None], limits, risk)

    def at(risk: float) -> list[Estimate]:
        key = (runs, safe.baseline, how.estimator, how.interval, risk)
        return remember(f"estimates {runs.learner}", key, lambda: estimates(risk))

    def harm() -> np.ndarray:
        if truth and baseline is not None:
            return true_harm(truth, runs.policies, baseline, safe.margin)
        return clear_harm(deck.log, runs.policies, baseline, safe.margin)

    def performance() -> Performance:
        shares = remember(f"harm {runs.learner}", (runs, safe.baseline, safe.margin), harm)
        effects = _effects(safe, at, shares)
        policy = dict(zip(safe.log.actions, mean_policy.tolist(), strict=True))
        name, steps, gain = LEARNERS[runs.learner].name, float(np.median(runs.steps)), _gain(safe, effects)
        return Performance(runs.learner, name, runs.setting, policy, gain, effects, steps, runs)

    key = (runs, safe.baseline, safe.margin, safe.safety.delta, how.estimator, how.interval)
    return remember(f"performance {runs.learner}", key, performance)


def _baseline(safe: SafeResult) -> np.ndarray | None:
    mixes = safe.baseline_mix
    return None if mixes is None else np.array([list(mix.values()) for mix in mixes.values()])


def _safe_learner(safe: SafeResult, trials: Trials | None, how: Replaying) -> Performance:
    @cache
    def at(risk: float) -> list[Estimate]:
        sums, policies = safe.safety_sums, safe.candidates
        limits = change_limits(safe.log, sums, policies, _baseline(safe), fitted=False, risk=risk)
        return _estimates(safe, how, sums, policies, limits, risk)

    harm = np.array(trials.harm_by_group) if trials else np.full(len(safe.log.groups), np.nan)
    effects = _effects(safe, at, harm)
    for place, (name, served) in enumerate(zip(safe.log.groups, safe.served, strict=True)):
        test, harm_share = safe.groups[name], effects[name].harm_share
        if served and safe.rivals:  # a rule's effect does not follow from the arms' means
            own = safe.rivals[0].groups[place]
            change, *ends = (figure / safe.log.reward.scale for figure in (own.change, own.low, own.high))
            low, high = sorted(ends)
            effects[name] = Effect(test.baseline + change, change, low, high, np.nan, harm_share, (low, high))
        elif not served:
            effects[name] = Effect(test.baseline, 0.0, 0.0, 0.0, test.rows, harm_share, usual=(0.0, 0.0))
    return Performance(SAFE, "Safe learner", None, safe.policy, _gain(safe, effects), effects)


def _estimates(
    safe: SafeResult, how: Replaying, sums: np.ndarray, policies: np.ndarray, limits: Limits, risk: float
) -> list[Estimate]:
    """Returns each group's estimate. The intervals are shown together, so they share the `risk`.

    Each t interval is widened to contain `limits`. A t interval alone misses too often on small logs, with
    rare rewards, and for a policy that was fitted to the same log.
    """
    against = None if safe.baseline is None else _baseline(safe)
    found = estimate(sums, policies, risk / len(safe.log.groups), how.estimator, how.interval, against)
    return [
        replace(each, low=float(np.minimum(each.low, low)), high=float(np.maximum(each.high, high)))
        for each, low, high in zip(found, limits.low, limits.high, strict=True)
    ]


def _effects(safe: SafeResult, at: Callable[[float], list[Estimate]], harm: np.ndarray) -> dict[str, Effect]:
    return {
        name: Effect(**vars(each), harm_share=float(share), usual=(usual.low, usual.high))
        for name, each, share, usual in zip(
            safe.log.groups, at(safe.safety.delta), harm, at(RISK), strict=True
        )
    }


def _gain(safe: SafeResult, effects: dict[str, Effect]) -> float:
    return float(safe.shares @ [effect.change for effect in effects.values()])
