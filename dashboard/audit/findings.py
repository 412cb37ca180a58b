"""The first screen: the finding, and one view of its evidence at a time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import show
from dashboard.shared.text import bulleted, literal
from dashboard.shared.visit import as_control
from fairness_core.audit.findings import charts, methods, sheets, words
from fairness_core.audit.findings.gate import gate
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.rates import Audit
from fairness_core.base.errors import spelled
from fairness_core.render.blocks import Bullets, Chart, Heading, Paragraph

_MOST_NOTES_ABOVE = 2


def draw(work: Workspace) -> None:
    audit, result, top = work.audit, work.result, st.container()
    with st.container(horizontal=True):
        look: dict[str, Any] = {
            "options": list(VIEWS),
            "required": True,
            "label_visibility": "collapsed",
            "wrap": True,
        }
        view = work.case.ask(st.segmented_control, "view", "View", next(iter(VIEWS)), **look)
        metric = _ask_for_metric(work) if VIEWS[view] is _rates else words.clearest(audit)
    with top:
        required = gate(result) if result.required else None
        found, worse = words.finding(audit, result.alpha, metric), words.elsewhere(result, audit)
        if worse and found.tone == "good":
            found = replace(found, tone="neutral")
        show(*filter(None, [found, words.reversal(result, audit), worse, required]))
        is_brief = work.case.private and len(result.warnings) <= _MOST_NOTES_ABOVE
        if is_brief:  # a few notes on the visitor's own data matter more than the chart
            _notes(work)
        elif work.case.private:
            st.markdown(
                f":orange[:material/warning: **Read the {len(result.warnings)} notes on the data below.**]"
            )
    VIEWS[view](work, metric)
    if not is_brief:
        _notes(work)
    st.caption(literal(words.reading(result)))


def _ask_for_metric(work: Workspace) -> str:
    chosen = work.case.ask(
        st.selectbox,
        "metric",
        "Metric",
        None,
        options=list(work.audit.parity),
        format_func=lambda name: METRICS[name].title,
        placeholder="Choose another metric",
        label_visibility="collapsed",
        width=250,
    )
    return chosen or words.clearest(work.audit)


def _notes(work: Workspace) -> None:
    if warnings := [spelled(warning, as_control) for warning in work.result.warnings]:
        st.warning(bulleted(warnings), title="Notes on the data")


def _overview(work: Workspace, metric: str) -> None:
    audit = work.audit
    show(_kept(work, "main chart", charts.main_chart))
    show(sheets.with_cells_explained(sheets.groups_sheet(audit, work.result.alpha)))
    if audit.purpose and (reasons := words.why_they_lead(audit)):
        st.markdown("**Why these are the main metrics**")
        st.caption(bulleted(reasons))


def _every_metric(work: Workspace, metric: str) -> None:
    if work.result.labelled:
        show(_kept(work, "parity chart", partial(charts.parity_chart, every=True)))
    else:
        st.caption("Without true labels, only selection rates can be compared.")
    show(sheets.parity_sheet(work.audit, work.result.alpha))


def _kept(work: Workspace, kind: str, chart: Callable[[Audit, float], Chart]) -> Chart:
    key = (work.audited.criteria.key, work.place)
    return work.audited.remember(kind, key, lambda: chart(work.audit, work.result.alpha))


def _rates(work: Workspace, metric: str) -> None:
    audit, alpha = work.audit, work.result.alpha
    show(charts.rates_chart(audit, metric, alpha), sheets.rates_sheet(audit, alpha, [metric]))


def _matrices(work: Workspace, metric: str) -> None:
    if not work.result.labelled:
        st.caption(
            "A confusion matrix needs true labels. These data have none, so only the counts are shown."
        )
    elif work.audit.groups:
        show(charts.matrices_chart(work.audit))
    show(sheets.counts_sheet(work.audit))


def _tables(work: Workspace, metric: str) -> None:
    audit, alpha = work.audit, work.result.alpha
    show(sheets.rates_sheet(audit, alpha), *sheets.account_sheets(work.result))


def _guide(work: Workspace, metric: str) -> None:
    show(Heading("Which metric fits which harm?"), Paragraph(methods.TRADE_OFF))
    st.markdown(
        "\n".join(f"- **{m.title}**: {m.meaning}. Use it when {m.matters_when}." for m in METRICS.values())
    )
    show(Heading("How sure is this?"), Bullets(methods.METHODS + methods.LIMITS))


VIEWS = {
    "Overview": _overview,
    "All metrics": _every_metric,
    "Each group": _rates,
    "Confusion matrices": _matrices,
    "Tables": _tables,
    "Which metric?": _guide,
}
