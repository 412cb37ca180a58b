"""The ordinary audit of one period, in which some labels may be missing."""

from dataclasses import replace

import numpy as np

from fairness_core.audit.counts import Tally
from fairness_core.audit.monitoring.counts import Counted
from fairness_core.audit.options import Criteria
from fairness_core.audit.people import People
from fairness_core.audit.rates import Audit, assess, reference_of
from fairness_core.base.errors import InputError


def check_reference(counted: Counted, criteria: Criteria) -> None:
    for series in counted.series:
        whole = replace(series, slots=series.slots.sum(axis=0, keepdims=True))
        reference_of(whole.tally(0, whole.cells(labelled=False)), People(counted.attributes), criteria)


def audits_of(counted: Counted, period: int, criteria: Criteria, labelled: bool) -> tuple[Audit, ...]:
    """Returns a period's audits. Selection rates cover everyone; other metrics cover people with a label."""

    def audit(tally: Tally, *, with_labels: bool) -> Audit:
        people, own = People(counted.attributes, label=np.zeros(0) if with_labels else None), criteria
        if not with_labels:
            require = {name: bps for name, bps in own.require.items() if name == "selection_rate"}
            own = own.model_copy(update={"require": require, "lead": ("selection_rate",) * bool(own.lead)})
        try:
            reference_of(tally, people, own)
        except InputError:  # the reference group has nobody in this period
            own = own.model_copy(update={"reference": {}})
        return assess(tally, people, own)

    def of_everyone(place: int) -> Audit:
        series = counted.series[place]
        return audit(series.tally(period, series.cells(labelled=False)), with_labels=False)

    if not labelled:
        return tuple(map(of_everyone, range(len(counted.series))))
    audits = [audit(one.tally(period, one.cells(labelled=True)), with_labels=True) for one in counted.series]
    if not counted.people[period, :2].any():
        return tuple(audits)
    return tuple(_with_selection(one, of_everyone(place)) for place, one in enumerate(audits))


def _with_selection(labelled: Audit, everyone: Audit) -> Audit:
    groups = tuple(
        replace(whole, counts=some.counts, metrics={**some.metrics, **whole.metrics})
        for some, whole in zip(labelled.groups, everyone.groups, strict=True)
    )
    return replace(
        labelled,
        groups=groups,
        parity={**labelled.parity, **everyone.parity},
        good_outcome=everyone.good_outcome,
        flags=everyone.flags,
    )
