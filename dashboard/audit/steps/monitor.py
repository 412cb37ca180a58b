"""The Over time tab: parity in each period of one dated file, or of a file for each period."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.steps import warn_of_more
from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import show
from dashboard.shared.files import ask_for_tables
from fairness_core.audit.case import AuditCase
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.monitoring import present, words
from fairness_core.audit.monitoring.options import MONTHS_IN, Watching
from fairness_core.audit.monitoring.reading import series_of
from fairness_core.audit.monitoring.result import Monitoring
from fairness_core.audit.monitoring.step import MONITOR, likely_period
from fairness_core.render.blocks import Finding
from fairness_core.tables.values.dates import DATE_ORDERS

_NEEDS_DATES = "This step needs to know when each decision was made."


def ask(work: Workspace) -> AuditCase | Finding:
    data, audited, case = work.data, work.audited, work.case.within("monitor")
    start = MONITOR.chosen(data.start) or Watching()
    saved = [name for name in data.present(start.period) if name in data.table.columns]

    def pick(name: str, default: str | None, options: dict[str, str], none: str, width: int) -> str | None:
        labels, look = (
            {"": none} | options,
            {"widget": st.selectbox, "default": default or "", "width": width},
        )
        return case.field(start, name, options=list(labels), format_func=labels.get, **look) or None

    with work.row:
        columns = {name: name for name in data.table.columns}
        period = pick("period", saved[0] if saved else likely_period(audited), columns, "(none)", 200)
        every = pick("every", start.every, {name: name.capitalize() for name in MONTHS_IN}, "Automatic", 150)
        first = case.field(start, "start", default=start.start or "", placeholder="First period", width=130)
    with work.foot:
        dates = pick("dates", start.dates, DATE_ORDERS, "Automatic", 340)
        complete = case.field(start, "complete")
        unlabelled = start.unlabelled
        if audited.roles.label:
            unlabelled = case.field(start, "unlabelled", step=0.05, width=240)
        label, layout = "Add the files of later periods, with the same columns", audited.settings.layout
        later = ask_for_tables(work.case, label, "period", layout) if data.is_upload else []
    if not (period or later):
        how = (
            ", or add the files of later periods below."
            if data.is_upload
            else ", or try the loan book sample."
        )
        return Finding(_NEEDS_DATES, f"Choose a column of dates or periods{how}")
    own = {"period": period, "every": every, "dates": dates, "start": first.strip() or None}
    series = series_of([data.table, *later]) if later else {}
    chosen = Watching().replaced(own | {"complete": complete, "unlabelled": unlabelled})
    return MONITOR.added_to(replace(audited, series=series), chosen)


def draw(work: Workspace, result: Monitoring, top: DeltaGenerator) -> None:
    """The finding covers every watch, and the charts show the grouping in view."""
    in_view = {watch.metric: watch for watch in result.watches if watch.by == work.audit.by}
    metric = result.worst_watch.metric
    if len(in_view) > 1:
        look: dict = {
            "options": list(in_view),
            "format_func": lambda name: JUDGED_METRICS[name].short,
            "width": 170,
        }
        with work.row:
            metric = work.case.ask(st.selectbox, "monitor.metric", "Metric shown", metric, **look)
    with top:
        show(words.finding(result, in_view[metric]))
    for place, chart in enumerate(present.charts(result, in_view[metric])):
        show(chart, key=f"monitor:{place}")
    warn_of_more(work, result)
    show(*present.details(result, in_view[metric]))
