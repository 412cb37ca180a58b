"""A score's AUC, calibration and BPS at every threshold, for each group column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fairness_core.audit.counts import Tally
from fairness_core.audit.halves import approximations
from fairness_core.audit.metrics import JUDGED_METRICS, METRICS, check_measurable, with_good_outcome
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import Key
from fairness_core.audit.rates import optional
from fairness_core.audit.scores.curves import Curves, Histogram, Sweep
from fairness_core.audit.scores.options import Scoring, first_metric, movable
from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress, portion, silent, watched
from fairness_core.result import Result
from fairness_core.stats.intervals import Limits, divide
from fairness_core.tables import RowAccount


@dataclass(frozen=True)
class Interval:
    """An estimate with its confidence interval. A part is None where it is undefined or not reported."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Band:
    """A group's `n` people in one band of score: their mean `score`, and the `rate` truly positive."""

    n: int
    score: float
    rate: Interval


@dataclass(frozen=True)
class GroupScores:
    """One group's results. The fields after `mean_score` need true labels.

    `expected_rate` is the `base_rate` that the group would have if its true labels followed those of all
    people with similar scores.
    """

    key: Key
    n: int
    compared: bool
    mean_score: float
    mean_if_negative: float | None = None
    mean_if_positive: float | None = None
    auc: Interval | None = None
    auc_error: float | None = None
    base_rate: Interval | None = None
    expected_rate: float | None = None
    calibration: tuple[Band, ...] = ()


@dataclass(frozen=True, eq=False)
class ParityCurve:
    """One metric's BPS and its interval, at each threshold."""

    bps: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class ScoresBy:
    """A score's results for the groups of the columns `by`.

    `ranked_better` is the pair of groups whose AUCs differ most significantly, with the higher AUC first.
    `miscalibrated` is the group whose true labels differ most significantly from those of people with similar
    scores. `parity` has the metric's BPS at each of `thresholds`. `at_deciles` has every metric's BPS at each
    of `deciles`.
    """

    by: tuple[str, ...]
    groups: tuple[GroupScores, ...]
    ranked_better: tuple[Key, Key] | None
    miscalibrated: Key | None
    thresholds: np.ndarray
    parity: Mapping[str, ParityCurve]
    deciles: np.ndarray
    at_deciles: Mapping[str, np.ndarray]
    sweep: Sweep = field(repr=False)
    histogram: Histogram = field(repr=False)
    in_use: Tally | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class ScoreAudit(Result):
    """A score's results over all thresholds. `threshold` is the threshold in use, if one was given."""

    audits: tuple[ScoresBy, ...]
    model: str
    metric: str
    target: float
    threshold: float | None
    alpha: float
    labelled: bool
    probabilities: bool
    approximate: bool
    rows: RowAccount | None
    warnings: tuple[str, ...]


def audit_scores(
    model: Model, criteria: Criteria, scoring: Scoring, progress: Progress = silent
) -> ScoreAudit:
    people, labelled = model.people, model.people.label is not None
    metric = scoring.metric or first_metric(criteria, labelled=labelled)
    check_measurable([metric, *criteria.require], labelled)
    if metric not in movable(labelled=labelled):
        raise InputError("No threshold can change the base rate.", "Choose another metric.")
    places = range(len(model.grid.groupings if scoring.intersection else people.attributes))
    curves = [
        model.kept(Curves, place) for place in watched(places, portion(progress, 0, 0.4), "Sorting scores")
    ]
    cut = None if criteria.threshold is None else model.cut(criteria.threshold)
    in_use = [None if cut is None else model.counts(cut).tallies[place] for place in places]
    traced = watched(places, portion(progress, 0.4, 1), "Working out score curves")
    return ScoreAudit(
        audits=tuple(_scores_by(curves[place], in_use[place], criteria, metric) for place in traced),
        model=model.name,
        metric=metric,
        target=criteria.target_for(metric),
        threshold=cut,
        alpha=criteria.alpha,
        labelled=labelled,
        probabilities=curves[0].are_probabilities,
        approximate=people.is_approximate,
        rows=people.rows,
        warnings=(*people.warnings, *_unknown(curves), *approximations(people, "each interval")),
    )


def _unknown(curves: Sequence[Curves]) -> list[str]:
    return [
        f"{listed(one.tally.by)} is unknown for {one.tally.unknown:,} {one.people.unit}, so they are not in "
        "any of its groups."
        for one in curves
        if one.tally.unknown and len(one.tally.by) == 1
    ]


def _scores_by(curves: Curves, in_use: Tally | None, criteria: Criteria, metric: str) -> ScoresBy:
    sweep, keys, compared = curves.sweep, curves.tally.keys, curves.compared(criteria)
    labelled = curves.people.label is not None
    pair = curves.ranked_better(criteria) if labelled else None
    astray = curves.miscalibrated(criteria) if labelled else None
    followed = {name: JUDGED_METRICS[name] for name in with_good_outcome({metric: None}, criteria.adverse)}
    deciles = np.searchsorted(sweep.thresholds, curves.quantiles(np.arange(1, 10) / 10), side="right") - 1
    deciles = np.arange(len(sweep.thresholds)) if len(sweep.thresholds) <= 10 else np.unique(deciles)
    return ScoresBy(
        by=curves.tally.by,
        groups=_groups(curves, compared, criteria.alpha),
        ranked_better=None if pair is None else (keys[pair[0]], keys[pair[1]]),
        miscalibrated=None if astray is None else keys[astray],
        thresholds=sweep.thresholds,
        parity={
            name: ParityCurve(sweep.bps(one, compared), *sweep.band(one, compared, criteria.alpha))
            for name, one in followed.items()
        },
        deciles=sweep.thresholds[deciles],
        at_deciles={name: sweep.bps(METRICS[name], compared)[deciles] for name in movable(labelled=labelled)},
        sweep=sweep,
        histogram=curves.histogram,
        in_use=in_use,
    )


def _groups(curves: Curves, compared: np.ndarray, alpha: float) -> tuple[GroupScores, ...]:
    tally, bands, base_rate = curves.tally, curves.calibration, METRICS["base_rate"]
    sizes = tally.people.sum(axis=1).astype(np.int64)
    columns: list[Sequence] = [tally.keys, sizes.tolist(), compared.tolist(), bands.mean_score.tolist()]
    if curves.people.label is not None:
        rates, scores = bands.rates(alpha), bands.score
        columns += [
            *map(optional, divide(bands.totals.sum(axis=0), bands.weights.sum(axis=0)).T),
            _intervals(curves.area_limits(alpha)._replace(value=curves.areas[0])),
            optional(curves.areas[1]),
            _intervals(base_rate.limits(tally.weights, alpha / 2, tally.sizes(base_rate, alpha / 2))),
            optional(curves.expected),
            [
                _bands(people, scores[:, group], Limits(*(part[:, group] for part in rates)))
                for group, people in enumerate(bands.people.T)
            ],
        ]
    return tuple(GroupScores(*fields) for fields in zip(*columns, strict=True))


def _intervals(limits: Limits) -> list[Interval]:
    return [Interval(*parts) for parts in zip(*map(optional, limits), strict=True)]


def _bands(people: np.ndarray, scores: np.ndarray, rates: Limits) -> tuple[Band, ...]:
    parts = zip(people.tolist(), scores.tolist(), _intervals(rates), strict=True)
    return tuple(Band(int(size), score, rate) for size, score, rate in parts if size)
