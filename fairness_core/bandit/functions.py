"""From a table to an answer: what `evenhand safe` and `evenhand bandits` call."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, Unpack

from fairness_core.bandit.comparison import Comparison, compare, repeat_safely
from fairness_core.bandit.deck import deal
from fairness_core.bandit.estimates import ESTIMATORS, INTERVALS
from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.reading import read_log, subsample
from fairness_core.bandit.replay import DEFAULT_SETTINGS, checked_setting, checked_size, replay
from fairness_core.bandit.safe import SafeResult, learn_safely
from fairness_core.bandit.safety import split
from fairness_core.bandit.settings import Safety
from fairness_core.base import checks
from fairness_core.base.progress import Progress, silent
from fairness_core.tables import LayoutOptions, Source


def safe_policy(
    source: Source,
    *,
    group: str,
    action: str,
    reward: str,
    reward_range: Sequence[float] = (0, 1),
    propensity: str | None = None,
    min_propensity: float | None = None,
    share: Any = None,
    unknown: Any = (),
    delta: float = 0.05,
    bound: str = "bet",
    margin: float = 0.0,
    per_group: bool = False,
    preset: str = "default",
    protect: Any = (),
    rows: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **layout: Unpack[LayoutOptions],
) -> SafeResult:
    """A policy that costs no group more than `margin`, or None; wrong with probability at most `delta`.

    A group's cost is measured from the baseline: what it would go on getting under the rule that made the
    log. The rows must be independent and the propensities true; without a column they are taken as uniform.
    Student's t, and so the thesis preset, gives no such guarantee.
    """
    safety = Safety(delta, bound, margin, per_group, preset, protect)
    log = read_log(
        source,
        group=group,
        action=action,
        reward=reward,
        reward_range=reward_range,
        propensity=propensity,
        min_propensity=min_propensity,
        unknown=unknown,
        progress=progress,
        **layout,
    )
    safe = learn_safely(split(log if rows is None else subsample(log, rows, seed), seed), safety, share)
    if checks.as_dict("share", share) and (safety.per_group or safety.protect):
        mode = "a policy for each group" if safety.per_group else "the thesis preset and protect"
        unused = f"With {mode}, share has no effect on the policy or its test. It only weighs the gain."
        return replace(safe, warnings=(*safe.warnings, unused))
    return safe


def compare_learners(
    source: Source,
    *,
    share: Any = None,
    epsilon: float = DEFAULT_SETTINGS["epsilon"],
    tau: float = DEFAULT_SETTINGS["tau"],
    runs: int | None = None,
    horizon: int | None = None,
    estimator: str = "self-normalised",
    interval: str = "paired",
    rows: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> Comparison:
    """The ordinary bandits beside the safe learner. It takes every option of `safe_policy` as well."""
    safety = Safety(
        **{field.name: options.pop(field.name) for field in fields(Safety) if field.name in options}
    )
    settings = {"epsilon": checked_setting("epsilon", epsilon), "tau": checked_setting("tau", tau)}
    checks.choice("estimator", estimator, ESTIMATORS)
    checks.choice("interval", interval, INTERVALS)
    log = read_log(source, progress=progress, **options)
    log = log if rows is None else subsample(log, rows, seed)
    runs, horizon = checked_size(log.shape, runs, horizon)
    safe, deck, shares = learn_safely(split(log, seed), safety, share), deal(log, seed), log.shares(share)
    replays = [
        replay(
            deck,
            key,
            shares,
            setting=settings.get(rule.setting),
            runs=runs,
            horizon=horizon,
            progress=progress,
        )
        for key, rule in LEARNERS.items()
    ]
    return compare(
        deck, replays, safe, trials=repeat_safely(log, safe), estimator=estimator, interval=interval
    )
