"""The first screen: the finding, and one view of its evidence at a time."""

from typing import Any

import streamlit as st

from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import show
from dashboard.shared.text import bulleted, literal
from dashboard.shared.visit import as_control
from fairness_core.audit.findings import charts, methods, sheets, words
from fairness_core.audit.metrics import METRICS
from fairness_core.base.errors import spelled
from fairness_core.render.blocks import Bullets, Heading, Paragraph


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
        gate = words.gate(result) if result.required else None
        show(
            *filter(None, [words.finding(audit, result.alpha, metric), words.elsewhere(result, audit), gate])
        )
        if work.case.private:  # a visitor's own notes matter more than the picture
            _notes(work)
    VIEWS[view](work, metric)
    if not work.case.private:
        _notes(work)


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
    st.caption(literal(words.reading(work.result)))
    if warnings := [spelled(warning, as_control) for warning in work.result.warnings]:
        st.warning(bulleted(warnings), title="Notes on the data")


def _parity(work: Workspace, metric: str) -> None:
    key, alpha = (work.audited.criteria.key, work.place), work.result.alpha
    show(work.audited.remember("parity chart", key, lambda: charts.parity_chart(work.audit, alpha)))


def _rates(work: Workspace, metric: str) -> None:
    audit, alpha = work.audit, work.result.alpha
    show(charts.rates_chart(audit, metric, alpha), sheets.rates_sheet(audit, alpha, [metric]))


def _matrices(work: Workspace, metric: str) -> None:
    if not work.result.labelled:
        st.caption("A confusion matrix needs true labels. These are the counts without them.")
    elif work.audit.groups:
        show(charts.matrices_chart(work.audit))
    show(sheets.counts_sheet(work.audit))


def _tables(work: Workspace, metric: str) -> None:
    audit, alpha = work.audit, work.result.alpha
    show(
        sheets.parity_sheet(audit, alpha),
        sheets.rates_sheet(audit, alpha),
        *sheets.account_sheets(work.result),
    )


def _guide(work: Workspace, metric: str) -> None:
    show(Heading("Which metric fits which harm?"), Paragraph(methods.TRADE_OFF))
    st.markdown(
        "\n".join(f"- **{m.title}**: {m.meaning}. Use it when {m.matters_when}." for m in METRICS.values())
    )
    show(Heading("How sure is this?"), Bullets(methods.METHODS + methods.LIMITS))


VIEWS = {
    "All metrics": _parity,
    "Each group": _rates,
    "Confusion matrices": _matrices,
    "Tables": _tables,
    "Which metric?": _guide,
}
