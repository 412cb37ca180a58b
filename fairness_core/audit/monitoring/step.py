"""Declares the step `monitor`."""

from collections.abc import Mapping
from typing import Any

from fairness_core.audit.case import AuditCase
from fairness_core.audit.monitoring.compute import targets_of, watch_periods
from fairness_core.audit.monitoring.counts import count_periods
from fairness_core.audit.monitoring.guessing import guess_period
from fairness_core.audit.monitoring.options import Watching
from fairness_core.audit.monitoring.periods import month_in
from fairness_core.audit.monitoring.present import present
from fairness_core.audit.monitoring.reading import read_timeline
from fairness_core.audit.monitoring.result import Monitoring
from fairness_core.audit.step import Step
from fairness_core.audit.unused import no_effect
from fairness_core.base.errors import InputError, option


def _run(case: AuditCase, own: Watching) -> Monitoring:
    criteria, labelled = case.criteria, bool(case.roles.label)
    targets_of(criteria, labelled=labelled)  # any refusal comes before the rows are read
    if criteria.threshold == "median" and case.roles.score:
        raise InputError(
            "The median changes as periods are added, which would change the earlier evidence.",
            f"Give a number for {option('threshold')}.",
        )
    key = (own.period, own.every, own.dates, own.start)
    timeline = case.remember("timeline", key, lambda: read_timeline(case, own))
    counted = case.remember(
        "periods", (key, criteria.threshold), lambda: count_periods(timeline, criteria.threshold)
    )
    return watch_periods(timeline, counted, criteria, own, labelled=labelled, progress=case.progress)


def likely_period(case: AuditCase) -> str | None:
    return case.memory("period column", [case.table], None, lambda: guess_period(case.table))


def _missing(case: AuditCase) -> str:
    """Returns what the file lacks, unless its name has a month and so suggests a series of files."""
    if likely_period(case) or month_in(case.table.name) is not None:
        return ""
    return "a column of dates. If you have a file for each period, tick “Every step”"


def _idle(case: AuditCase, own: Watching, given: Mapping[str, Any]) -> list[str]:
    criteria, reasons = case.criteria, {}
    if not case.roles.label:
        reasons["unlabelled"] = "there are no true labels"
    if criteria.require and {*criteria.lead} <= {*criteria.require} and "report" not in given:
        reasons["target"] = "the alarm watches only the required metrics"
    return [no_effect(name, why) for name, why in reasons.items() if name in given]


MONITOR = Step(
    name="monitor",
    function_name="monitor",
    tab="Over time",
    heading="Over time",
    purpose="the BPS in each period, and an alarm if it falls below its target",
    options=Watching,
    run=_run,
    present=present,
    heeds=(
        *("threshold", "alpha", "target", "require", "purpose", "lead"),
        *("adverse", "reference", "min_share", "min_size"),
    ),
    idle=_idle,
    takes_series=True,
    missing=_missing,
    status=lambda result: int(result.alarm is not None),
    epilog="The exit status is 1 if there is an alarm.",
    doc="""Reports the Bias Parity Score (BPS) in each period, with an alarm if it falls below its target.

    Give one file with a `period` column, or a list or dict of files in order, one for each period. If the
    target is met in every period, the chance of ever getting an alarm is at most `alpha`, however long the
    monitoring runs. It watches the metrics in `require` and `lead`, or else the purpose's main metrics. The
    limits are 400 periods and 60 groups.

    Returns
    -------
    Monitoring
        `alarm` is None, or has the `period`, the `metric` and the `lowest` and `highest` groups. Each of the
        `periods` has a `name` and its own `audits`. `mix` says whether the groups' shares changed.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.monitor(
    ...     evenhand.sample("loan_book_synthetic.csv"),
    ...     group="ethnicity",
    ...     prediction="approved",
    ...     period="application_date",
    ...     every="quarter",
    ... )
    >>> len(result.periods), result.alarm.lowest
    (12, ('Black',))
    """,
)
