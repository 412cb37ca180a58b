"""Chooses the least biased of several models, among those that are accurate enough."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from fairness_core.audit.four_fifths import ImpactRatio
from fairness_core.audit.metrics import JUDGED_METRICS, with_good_outcome
from fairness_core.audit.parity import Key, Verdict, verdict_of

DEFAULT_METRICS = ("accuracy", "selection_rate", "fpr", "fnr", "tpr", "tnr")
"""The metrics in the tables of the BPS paper."""


@dataclass(frozen=True)
class Score:
    """A BPS with its interval. A published figure has no interval, so `low` and `high` equal `bps`.

    `groups` are the lowest and the highest group of the columns `by`. If a very small group sets the BPS,
    `without_small` is the BPS of the other groups.
    """

    bps: float
    low: float
    high: float
    complete: bool = True
    by: tuple[str, ...] = ()
    groups: tuple[Key, ...] = ()
    without_small: float | None = None

    def verdict(self, target: float) -> Verdict:
        verdict = verdict_of(self.low, self.high, target)
        return verdict if self.complete or verdict == "below" else "inconclusive"


@dataclass(frozen=True)
class Entry:
    """A model to choose from. `scores` has each metric's BPS, or None where it is undefined.

    `constant` says that everyone gets the same decision. `flag` is the lowest impact ratio, if it is under
    four-fifths, and `flag_by` has its group columns. `useless` says that the model is no more accurate than
    always predicting the most common label.
    """

    name: str
    accuracy: float | None
    scores: Mapping[str, Score | None]
    constant: bool = False
    threshold: float | None = None
    flag: ImpactRatio | None = None
    useless: bool = False
    flag_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Standing:
    """A model's place in the ranking. `worst` is its lowest ranked BPS, on the metric `worst_metric`."""

    name: str
    accuracy: float | None
    scores: Mapping[str, Score | None]
    worst: Score | None
    worst_metric: str | None
    mean: float | None
    on_front: bool
    ruled_out: tuple[str, ...]
    threshold: float | None
    flag: ImpactRatio | None
    useless: bool
    flag_by: tuple[str, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Choice:
    """The ranking. `tied` are the qualifying models that are not significantly worse than the `selected` one.

    The models in `paired` are compared with it row by row. Any other is tied if the intervals overlap.
    """

    selected: str | None
    tied: tuple[str, ...]
    metrics: tuple[str, ...]
    required: Mapping[str, float]
    tolerance: float
    standings: tuple[Standing, ...]
    target: float
    paired: tuple[str, ...] = ()


def ranked_on(
    metrics: Sequence[str], require: Mapping[str, float], measured: Collection[str], adverse: bool
) -> tuple[str, ...]:
    chosen = metrics or require or [metric for metric in DEFAULT_METRICS if metric in measured]
    return tuple(with_good_outcome(dict.fromkeys(chosen), adverse))


def choose(
    candidates: Sequence[Entry],
    *,
    metrics: Sequence[str] = (),
    require: Mapping[str, float],
    tolerance: float,
    target: float = 80.0,
    adverse: bool = False,
) -> Choice:
    """The highest worst BPS wins, then the highest mean, then the most accurate."""
    metrics = ranked_on(metrics, require, candidates[0].scores, adverse)
    best = max((c.accuracy for c in candidates if c.accuracy is not None and not c.constant), default=None)
    defined = [{m: score for m in metrics if (score := c.scores.get(m))} for c in candidates]
    worsts = [lowest(list(scores.values())) for scores in defined]
    points = [
        (c.accuracy or 0, worst.bps) if worst else None for c, worst in zip(candidates, worsts, strict=True)
    ]
    standings = tuple(
        Standing(
            candidate.name,
            candidate.accuracy,
            candidate.scores,
            worst,
            min(scores, key=lambda metric: scores[metric].bps, default=None),
            fmean(score.bps for score in scores.values()) if scores else None,
            point is not None and not any(_dominates(other, point) for other in points if other),
            tuple(_objections(candidate, worst, best, with_good_outcome(require, adverse), tolerance)),
            candidate.threshold,
            candidate.flag,
            candidate.useless,
            candidate.flag_by,
        )
        for candidate, scores, worst, point in zip(candidates, defined, worsts, points, strict=True)
    )
    eligible = [(s.worst, s) for s in standings if s.worst and not s.ruled_out]
    if not eligible:
        return Choice(None, (), metrics, require, tolerance, standings, target)
    top, winner = max(eligible, key=lambda pair: (pair[0].bps, pair[1].mean, pair[1].accuracy or 0))
    tied = tuple(other.name for worst, other in eligible if other is not winner and worst.high >= top.low)
    return Choice(winner.name, tied, metrics, require, tolerance, standings, target)


def lowest(scores: Sequence[Score]) -> Score | None:
    if not scores:
        return None
    return replace(
        min(scores, key=lambda score: score.bps),
        low=min(score.low for score in scores),
        high=min(score.high for score in scores),
        complete=all(score.complete for score in scores),
    )


def _dominates(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return one != other and one[0] >= other[0] and one[1] >= other[1]


def _objections(
    candidate: Entry,
    worst: Score | None,
    best: float | None,
    require: Mapping[str, float],
    tolerance: float,
) -> list[str]:
    objections = []
    if candidate.constant:
        objections.append("it gives everyone the same decision")
    if best is not None and candidate.accuracy is not None and best - candidate.accuracy > tolerance + 1e-12:
        objections.append(f"its accuracy is {100 * (best - candidate.accuracy):.1f} points below the best")
    for metric, target in require.items():
        score, name = candidate.scores.get(metric), f"its {JUDGED_METRICS[metric].in_text} BPS"
        if score is None:
            objections.append(f"{name} is undefined")
        elif (verdict := score.verdict(target)) != "meets":
            objections.append(f"{name} {'is' if verdict == 'below' else 'may be'} below {target:g}")
    return objections or ([] if worst else ["its BPS is undefined"])
