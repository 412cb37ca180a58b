"""The quick step, which reruns when a slider moves: from counts to intervals, evidence and the alarm."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fairness_core.audit.metrics import (
    GOOD_OUTCOME,
    JUDGED_METRICS,
    METRICS,
    check_measurable,
    with_good_outcome,
)
from fairness_core.audit.monitoring import cautions
from fairness_core.audit.monitoring.audits import audits_of, check_reference
from fairness_core.audit.monitoring.counts import Counted, Series
from fairness_core.audit.monitoring.evidence import weigh
from fairness_core.audit.monitoring.mix import Shift, clearest_shift
from fairness_core.audit.monitoring.options import Watching
from fairness_core.audit.monitoring.points import points_of
from fairness_core.audit.monitoring.reading import Timeline
from fairness_core.audit.monitoring.result import Alarm, Monitoring, Period, Watch
from fairness_core.audit.options import Criteria, about_fractions
from fairness_core.base.errors import InputError
from fairness_core.base.progress import Progress, silent, watched
from fairness_core.stats.intervals import divide

_WITHOUT_LABELS = ("selection_rate", GOOD_OUTCOME)
_USUAL = ("selection_rate", "fpr", "fnr")
_LARGEST_LOG = 690.0
"""Evidence is capped at about 1e300, so that it stays finite."""


def targets_of(criteria: Criteria, *, labelled: bool) -> dict[str, float]:
    """Returns each watched metric's target. It depends only on the options, never on the rows."""
    check_measurable(named := [*criteria.require, *criteria.lead], labelled)
    if unfit := [METRICS[name].name for name in named if not METRICS[name].is_plain_share]:
        raise InputError(
            f"The {unfit[0]} cannot be watched over time, because it is not a simple share of people.",
            "Watch the false positive and false negative rates instead.",
        )
    names = named or criteria.leading(labelled=labelled) or (_USUAL if labelled else _USUAL[:1])
    return with_good_outcome({name: criteria.target_for(name) for name in names}, criteria.adverse)


def watch_periods(
    timeline: Timeline,
    counted: Counted,
    criteria: Criteria,
    own: Watching,
    *,
    labelled: bool,
    progress: Progress = silent,
) -> Monitoring:
    calendar, targets = timeline.calendar, targets_of(criteria, labelled=labelled)
    check_reference(counted, criteria)
    people, lacking = counted.people.sum(axis=1), counted.people[:, :2].sum(axis=1)
    has_labels = (lacking <= own.unlabelled * people) & (lacking < people)
    is_complete = np.arange(len(people)) < len(people) - (bool(calendar.stops_on) and not own.complete)
    level = len(targets) * len(counted.series) / criteria.alpha
    wanted = [(series, name, target) for series in counted.series for name, target in targets.items()]
    watches = [
        _watch(series, name, target, calendar.names, has_labels, is_complete, criteria, level)
        for series, name, target in watched(wanted, progress, "Testing each period")
    ]
    periods = [
        Period(
            name,
            int(people[place]),
            bool(is_complete[place]),
            bool(has_labels[place]),
            int(lacking[place]) if labelled else None,
            max((e for watch in watches if (e := watch.points[place].evidence) is not None), default=None),
            calendar.gaps.get(place),
            partial(audits_of, counted, place, criteria, bool(has_labels[place])),
        )
        for place, name in enumerate(calendar.names)
    ]
    alarms = [watch.alarm for watch in watches if watch.alarm]
    first = min(alarms, key=lambda alarm: (calendar.names.index(alarm.period), -alarm.evidence), default=None)
    warnings = (
        *cautions.about_periods(calendar, periods),
        *cautions.about_labels(periods, calendar.unit, is_watched=bool(targets.keys() - {*_WITHOUT_LABELS})),
        *timeline.warnings,
        *cautions.about_people(counted),
        *about_fractions(targets.values()),
    )
    mix = tuple(_shifts(counted, calendar.names, criteria.alpha))
    return Monitoring(
        timeline.rows,
        warnings,
        first,
        level,
        criteria.alpha,
        calendar.unit,
        tuple(watches),
        mix,
        tuple(periods),
    )


def _watch(
    series: Series,
    name: str,
    target: float,
    periods: Sequence[str],
    has_labels: np.ndarray,
    is_complete: np.ndarray,
    criteria: Criteria,
    level: float,
) -> Watch:
    metric, needs_labels = JUDGED_METRICS[name], name not in _WITHOUT_LABELS
    cells = series.cells(labelled=needs_labels)
    people, is_shown = cells.sum(axis=-1), (has_labels | (not needs_labels))[:, None] & (series.sizes > 0)
    shares = divide(people, people.sum(axis=1, keepdims=True))
    is_compared = is_shown & (people >= criteria.min_size) & (shares >= criteria.min_share)
    points = list(
        points_of(name, cells, is_compared, series.keys, periods, alpha=criteria.alpha, target=target)
    )
    share, counts = metric.shares[0], cells * (is_compared & is_complete[:, None])[..., None]
    hits, sizes = counts @ share.of, counts @ share.among
    evidence = weigh(hits, sizes, target / 100)
    for place in np.flatnonzero(evidence.tested).tolist():
        points[place] = replace(points[place], evidence=math.exp(min(evidence.logs[place], _LARGEST_LOG)))
    alarm = None
    if (last := evidence.crossing(level)) is not None:
        pair, since = [evidence.lowest[last], evidence.highest[last]], evidence.since[last]
        low, high = _mean_rates(hits[since : last + 1, pair], sizes[since : last + 1, pair])
        groups = series.keys[pair[0]], series.keys[pair[1]]
        amount = points[last].evidence or level
        alarm = Alarm(periods[last], series.by, name, target, amount, *groups, periods[since], low, high)
    return Watch(series.by, name, target, tuple(points), alarm)


def _mean_rates(hits: np.ndarray, sizes: np.ndarray) -> list[float]:
    """Returns two groups' mean rates, with the same period weights so that changing sizes create no gap."""
    hits, sizes = (part[sizes.all(axis=1)] for part in (hits, sizes))
    return np.average(hits / sizes, axis=0, weights=1 / (1 / sizes).sum(axis=1)).tolist()


def _shifts(counted: Counted, periods: Sequence[str], alpha: float) -> Iterator[Shift]:
    columns = counted.series[: len(counted.attributes)]
    for one in columns:
        if shift := clearest_shift(one.by, one.keys, periods, one.sizes, alpha / len(columns)):
            yield shift
