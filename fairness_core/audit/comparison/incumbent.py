"""Compares pairs of models: each other model with the current one, and the winner with the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fairness_core.audit.comparison.choice import Choice, Score, Standing
from fairness_core.audit.comparison.paired import Pair, Side, can_pair, tail_for
from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress, watched
from fairness_core.tables.values.spelling import bare

Outcome = Literal["alternative", "less accurate", "more biased", "inconclusive", "constant", "undefined"]


@dataclass(frozen=True)
class Difference:
    """Another model's figure minus the current model's, with its interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Rival:
    """Another model's changes from the current one: in its worst `bps`, its `accuracy` and each metric's BPS.

    If it is not `paired`, the intervals are built from each model's own interval, and are much wider.
    """

    name: str
    verdict: Outcome
    bps: Difference | None
    accuracy: Difference | None
    metrics: Mapping[str, Difference | None]
    paired: bool


def model_named(name: str, models: Sequence[str]) -> str | None:
    """Returns the model with this name, matched as loosely as a column name. None if that is ambiguous."""
    alike = [model for model in models if model == name] or [m for m in models if bare(m) == bare(name)]
    return alike[0] if len(alike) == 1 else None


def checked_incumbent(name: str, models: Sequence[str]) -> str:
    if (found := model_named(name, models)) is None:
        raise InputError(
            f"The current model, {listed([name])}, is not among the models compared.",
            f"Use one of {listed(models)}.",
        )
    if len(models) < 2:
        raise InputError(
            f"There is no model to compare {listed([found])} with.", "Give another column or file."
        )
    return found


def with_paired_ties(choice: Choice, sides: Mapping[str, Side], alpha: float, progress: Progress) -> Choice:
    """Updates the ties. A model on the winner's rows is tied unless the paired test separates them."""
    if choice.selected is None:
        return choice
    winner, tied, paired = sides[choice.selected], [], []
    others = [s.name for s in choice.standings if not s.ruled_out and s.name != choice.selected]
    for name in watched(others, progress, "Comparing with the best model"):
        is_tied = name in choice.tied
        if can_pair(winner, sides[name]) and not winner.lacks_what(sides[name], choice.metrics):
            is_tied = (
                Pair.of(winner, sides[name], tail_for(alpha, len(sides))).least_gain(choice.metrics) <= 0
            )
            paired.append(name)
        tied += [name] * is_tied
    return replace(choice, tied=tuple(tied), paired=tuple(paired))


def rivals_of(
    incumbent: str,
    choice: Choice,
    sides: Mapping[str, Side],
    constant: Sequence[str],
    alpha: float,
    progress: Progress,
) -> tuple[Rival, ...]:
    old = next(standing for standing in choice.standings if standing.name == incumbent)
    return tuple(
        _rival(new, old, choice, sides, new.name in constant, alpha)
        for new in watched(choice.standings, progress, "Comparing with the current model")
        if new is not old
    )


def _rival(
    new: Standing, old: Standing, choice: Choice, sides: Mapping[str, Side], is_constant: bool, alpha: float
) -> Rival:
    ours, theirs = sides[new.name], sides[old.name]
    pair = Pair.of(ours, theirs, tail_for(alpha, len(sides))) if can_pair(ours, theirs) else None

    def change(after: Score | None, before: Score | None, metrics: Sequence[str]) -> Difference | None:
        if after is None or before is None:
            return None
        if pair:
            low, high = pair.least_gain(metrics), -pair.reversed.least_gain(metrics)
        else:
            low = (after.low if after.complete else 0) - before.high
            high = after.high - (before.low if before.complete else 0)
        return Difference(after.bps - before.bps, low, high)

    accuracy = None
    if new.accuracy is not None and old.accuracy is not None:
        if pair:
            low, high = pair.least_accuracy_gain(), -pair.reversed.least_accuracy_gain()
        else:
            after, before = (side.accuracy.limits(alpha / (2 * len(sides)))[0] for side in (ours, theirs))
            low, high = float(after.low[0] - before.high[0]), float(after.high[0] - before.low[0])
        accuracy = Difference(new.accuracy - old.accuracy, low, high)
    metrics = {name: change(new.scores[name], old.scores[name], [name]) for name in choice.metrics}
    bps = change(new.worst, old.worst, choice.metrics)
    lacks_a_metric = any(old.scores[name] and not new.scores[name] for name in choice.metrics)
    verdict: Outcome
    if is_constant:
        verdict = "constant"
    elif bps is not None and bps.high < 0:
        verdict = "more biased"
    elif bps is None or lacks_a_metric or (pair and ours.lacks_what(theirs, choice.metrics)):
        verdict = "undefined"
    elif bps.low <= 0:
        verdict = "inconclusive"
    else:
        verdict = (
            "less accurate" if accuracy and -accuracy.value > choice.tolerance + 1e-12 else "alternative"
        )
    return Rival(new.name, verdict, bps, accuracy, metrics, pair is not None)
