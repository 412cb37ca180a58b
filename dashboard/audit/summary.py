"""The Local Law 144 summary on the Report tab: its own fields, and what it still lacks."""

from typing import Any

import streamlit as st

from dashboard.audit.workspace import Data
from dashboard.shared.blocks import explained, show
from dashboard.shared.text import literal
from fairness_core.audit.case import AuditCase
from fairness_core.audit.options import Criteria, Details
from fairness_core.audit.summary.paper import Summary, summary_of
from fairness_core.audit.summary.words import INDEPENDENCE, is_synthetic
from fairness_core.render.blocks import Bullets

# The fields that are side by side when the summary is shown first.
NAMES = (("organisation", "tool"), ("first_use", "audit_date"), ("auditor", "data_period"))
STATEMENTS = ("data_source", "exclusion_reason")
_SHORT = {"title", *(name for row in NAMES for name in row)}


def leads(criteria: Criteria) -> bool:
    return criteria.law_tables and criteria.purpose in (None, "hiring")


def ask_for_texts(data: Data, start: Details, *rows: tuple[str, ...]) -> dict[str, Any]:
    """Each row names fields that stand side by side."""
    case, answers = data.case.within("report"), {}
    for row in rows:
        for name, cell in zip(row, st.columns(len(row)), strict=True):
            with cell:
                widget = st.text_input if name in _SHORT else st.text_area
                hint = Details.keywords()[name].option.help
                answers[name] = case.field(
                    start, name, widget=widget, linked=False, help=None, placeholder=hint
                )
    return answers


def ask_for_statements(data: Data, start: Details) -> dict[str, Any]:
    """Asks about independence and test data. A link cannot adopt the statement for the auditor."""
    st.caption(literal(f"“{INDEPENDENCE}”"))
    answers = {"independent": data.case.within("report").field(start, "independent", linked=False, help=None)}
    is_open = is_synthetic(data.under(data.start.roles)) or any(
        (start.test_data_reason, start.test_data_method, start.independence_statement)
    )
    with st.expander("Test data, or your own statement of independence", expanded=is_open):
        rows = ("test_data_reason", "test_data_method"), ("independence_statement",)
        return answers | ask_for_texts(data, start, *rows)


def ask_for_rates(data: Data) -> dict[str, Any]:
    """Asks for the kind of rate. With a quiet case, any tab can read the answer."""
    labels = Criteria.keywords()["rates"].option.choices
    assert isinstance(labels, dict)
    labels = {"": "The usual kind for these data", **labels}
    help = (
        "Scores usually give scoring rates, and decisions or counts give selection rates. Choose scoring "
        "rates if your decisions or counts mark the people above the median score. Choose selection rates "
        "to apply the threshold to the scores."
    )
    start = data.start.criteria
    look: dict[str, Any] = {"options": list(labels), "format_func": labels.get, "help": help}
    return {"rates": data.case.field(start, "rates", default=start.rates or "", **look) or None}


def show_status(reported: AuditCase) -> None:
    with explained(stop=False):
        summary = summary_of(reported)
        with st.container(border=True):
            show_gaps(summary)
        st.caption(literal(summary.scope))
        if not reported.roles.stratum:
            st.caption("To get separate tables for each job, choose the job column under “Compare within”.")
        if summary.advice:
            show(Bullets(tuple(summary.advice)))


def show_gaps(summary: Summary) -> None:
    if not summary.gaps:
        st.markdown("**Nothing is missing.** The summary is ready for the auditor to check and sign.")
        return
    st.markdown("**Still missing before it can be signed.** Until then, the summary is marked as a draft.")
    show(Bullets(tuple(gap.problem if gap.is_blank else gap.message for gap in summary.gaps)))
