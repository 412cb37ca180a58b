"""Warnings about the periods: gaps, an incomplete last period, and labels that have not arrived."""

import statistics
from collections.abc import Iterator, Sequence
from itertools import groupby

from fairness_core.audit.monitoring.counts import Counted
from fairness_core.audit.monitoring.periods import Calendar
from fairness_core.audit.monitoring.result import Period
from fairness_core.base.errors import Message, listed, option
from fairness_core.base.prose import joined


def about_periods(calendar: Calendar, periods: Sequence[Period]) -> Iterator[str]:
    unit, (*earlier, last) = calendar.unit, periods
    if calendar.gaps:
        yield (
            f"There are no rows for {joined(calendar.gaps.values())}. The evidence for an alarm is carried "
            "over unchanged."
        )
    if not last.complete:
        yield Message(
            f"The last {unit}, {last.name}, has no rows after {calendar.stops_on}. It is shown, but it does "
            "not count towards an alarm until it is complete. If it already has all its rows, use "
            f"{option('complete')}."
        )
    elif earlier and 2 * last.n < (usual := statistics.median(period.n for period in earlier)):
        yield (
            f"The last {unit}, {last.name}, has {last.n:,} people, and a usual {unit} has {usual:,.0f}. It "
            "counts towards the alarm. If more of its rows are still to come, leave it out until they "
            "arrive."
        )


def about_labels(periods: Sequence[Period], unit: str, *, is_watched: bool) -> Iterator[str]:
    """`is_watched` says that the alarm uses a metric that needs labels."""
    if periods[0].unlabelled is None:
        return
    runs = [(labelled, list(run)) for labelled, run in groupby(periods, lambda period: period.labelled)]
    if waiting := [run for labelled, run in runs if not labelled]:
        spans = joined(" to ".join(dict.fromkeys([run[0].name, run[-1].name])) for run in waiting)
        lacking = [period for run in waiting for period in run]
        share = sum(period.unlabelled or 0 for period in lacking) / sum(period.n for period in lacking)
        said = f"In {spans}, {share:.0%} of people have no true label yet, so only selection rates are given."
        if is_watched and any(not labelled for labelled, _ in runs[:-1]):
            said += " If those labels arrive, the evidence of later periods will change."
        if share < 1:
            said += f" If those labels will never come, raise {option('unlabelled')}."
        yield Message(said)
    if few := sum(period.unlabelled or 0 for period in periods if period.labelled):
        yield (
            f"In the {unit}s that have true labels, {few:,} people have no label. They count only in "
            "selection rates. If they differ from the other people, the other rates are biased."
        )


def about_people(counted: Counted) -> Iterator[str]:
    everyone, selected = counted.people.sum(), counted.people[:, 1::2].sum()
    if selected in (0, everyone):
        outcome = "positive" if selected else "negative"
        yield f"Every decision is {outcome}, so parity has no meaning here. Check what counts as positive."
    for series in counted.series[: len(counted.attributes)]:
        if unknown := series.unknown.sum():
            yield (
                f"{listed(series.by)} is unknown for {unknown:,.0f} of {everyone:,.0f} people, so they are "
                "not in any of its groups."
            )
