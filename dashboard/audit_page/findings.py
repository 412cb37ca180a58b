"""The first screen: the finding, every metric's BPS, and each group's rates."""

import streamlit as st
from streamlit.elements.lib.mutable_expander_container import ExpanderContainer

from dashboard.audit_page.workspace import Workspace
from dashboard.widgets.blocks import show
from dashboard.widgets.text import literal
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import AuditResult
from fairness_core.report.audit import methods, overview, sheets, words
from fairness_core.report.document import Bullets, Paragraph


def draw(work: Workspace) -> None:
    audit, result, alpha = work.audit, work.result, work.result.alpha
    top = st.container()
    metric = work.controls.ask(
        st.selectbox,
        "metric",
        "Look closer at",
        None,
        options=list(audit.parity),
        format_func=lambda name: METRICS[name].title,
        placeholder="The clearest gap",
        width=360,
    ) or words.clearest(audit)
    parity, rates = work.remember(
        "charts",
        (work.settings.criteria.model_dump_json(), work.place, metric),
        lambda: (overview.parity_chart(audit, alpha), overview.rates_chart(audit, metric, alpha)),
    )
    with top:
        show(words.finding(audit, alpha, metric), *([words.gate(result)] if result.required else []))
        if work.controls.private:  # a visitor's own notes matter more than the picture
            _notes(result)
        show(parity, key="parity")
        if not work.controls.private:
            _notes(result)
    show(rates, key="rates")
    if (fold := _fold("Confusion matrices" if result.labelled else "Counts")).open:
        with fold:
            show(
                *([overview.matrices_chart(audit)] if result.labelled and audit.groups else []),
                sheets.counts_sheet(audit),
            )
    if (fold := _fold("Tables of every score and rate")).open:
        with fold:
            show(sheets.parity_sheet(audit, alpha), sheets.rates_sheet(audit, alpha))
    if (fold := _fold("The account of rows")).open:
        with fold:
            show(*sheets.account_sheets(result))
    if (fold := _fold("Which metric fits which harm?")).open:
        with fold:
            st.markdown(
                "\n".join(
                    f"- **{m.title}**: {m.meaning}. Use it when {m.matters_when}." for m in METRICS.values()
                )
            )
            show(Paragraph(methods.TRADE_OFF))
    if (fold := _fold("How sure is this?")).open:
        with fold:
            show(Bullets(methods.METHODS + methods.LIMITS))


def _notes(result: AuditResult) -> None:
    st.caption(literal(words.reading(result)))
    if result.warnings:
        st.warning("\n".join(f"- {literal(note)}" for note in result.warnings), title="Notes on the data")


def _fold(label: str) -> ExpanderContainer:
    return st.expander(label, key=f"audit-fold:{label}", on_change="rerun")
