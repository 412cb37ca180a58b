"""The report to sign, and the settings that repeat it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Literal

import streamlit as st

from dashboard.audit import query, steps
from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import explained, file_name, show, warn
from dashboard.shared.text import literal
from fairness_core.audit.case import AuditCase
from fairness_core.audit.options import Details
from fairness_core.audit.report import audit_report, carried_over
from fairness_core.audit.step import Step
from fairness_core.audit.steps import STEPS
from fairness_core.base.errors import InputError, Message, marked
from fairness_core.render.blocks import Finding

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def draw(work: Workspace) -> None:
    show(
        Finding(
            "One file holds the whole audit, ready to print and sign.",
            "It has the findings, charts and tables for every attribute, the account of rows, the methods "
            "and their limits, the file's hash and these settings. Its tables come as a workbook too, and "
            "its settings as a file that repeats it.",
        )
    )
    is_asked = st.button("Make the report", type="primary")
    reported = _with_steps(replace(work, audited=_with_details(work)))
    if is_asked:
        _downloads(reported)
    query.draw(work, reported)


# A download button beside the fields would miss the one that was typed last, so the files come in a dialog.
@st.dialog("Your report")
def _downloads(reported: AuditCase) -> None:
    with explained(stop=False):
        with st.spinner("Writing the report"):
            report = audit_report(reported)
        name, settings = file_name(report.title), reported.to_save()
        _offer("Download the report", report.html, f"{name}.html", "text/html", "primary")
        _offer("Download its tables", report.xlsx, f"{name}.xlsx", _XLSX)
        _offer("Save these settings", settings.to_json().encode, f"{name}-settings.json", "application/json")
        st.caption(
            "The report prints to PDF from any browser. To repeat this audit on new data, upload that and "
            "open Saved settings, or run `evenhand audit FILE --settings SETTINGS`."
        )


def _offer(
    label: str,
    content: Callable[[], bytes],
    name: str,
    mime: str,
    kind: Literal["primary", "secondary"] = "secondary",
) -> None:
    st.download_button(
        label, content, name, mime, on_click="ignore", icon=":material/download:", type=kind, width="stretch"
    )


def _with_details(work: Workspace) -> AuditCase:
    data, case, notice = work.data, work.case.within("report"), st.container()
    start = data.start.details.replaced(
        {"audit_date": data.start.details.audit_date or date.today().isoformat()}
    )
    cells, answers = [cell for _ in range(3) for cell in st.columns(3)], {}
    for place, (name, cell) in enumerate(zip(Details.keywords(), cells, strict=True)):
        with cell:
            widget = st.text_input if place < 6 else st.text_area
            answers[name] = case.field(start, name, widget=widget, linked=False, help=None)
    details = start.replaced(answers | {"title": answers["title"].strip() or Details().title})
    audited = work.audited.changed(details=details)
    if not (data.is_upload and (carried := data.start.carried_to(details, data.table.digest))):
        return audited
    with notice:
        warning = st.empty()
        if work.case.ask(st.checkbox, "statements_hold", "These statements hold for this file", False):
            return audited
        warning.warning(
            literal(f"{carried_over(carried)} Correct or confirm them, or the report will say so.")
        )
    return replace(audited, carried=carried)


def _with_steps(work: Workspace) -> AuditCase:
    """The case with the further steps that the auditor wants in, each as its tab now stands."""
    st.caption("Further steps in the report, each as its tab now stands. Those that you open are ticked.")
    start, implied = work.data.start, work.audited.implies_selection
    with st.container(horizontal=True):
        selection = _is_wanted(
            work, "selection", "Selection", start.criteria.selection or (implied and start.adverse_impact)
        )
        wanted = {
            step: _is_wanted(work, step.name, step.tab, step.chosen(start) is not None)
            for step in STEPS
            if not step.lacks(work.audited.roles) or (step.chosen(start) and not step.by_default)
        }
    is_named = selection and (start.criteria.selection or not implied)
    criteria = work.audited.criteria.replaced({"selection": is_named})
    reported = work.audited.changed(criteria=criteria, adverse_impact=selection or not implied)
    for step, is_wanted in wanted.items():
        asked = _as_it_stands(step, replace(work.quiet, audited=reported)) if is_wanted else None
        reported = asked or step.added_to(reported, None)
    return reported


def _is_wanted(work: Workspace, name: str, label: str, is_saved: bool) -> bool:
    return work.case.ask(st.checkbox, f"include.{name}", label, is_saved)


def _as_it_stands(step: Step, work: Workspace) -> AuditCase | None:
    try:
        asked = steps.ask(step, work)
    except InputError as error:
        asked = Finding(marked(error.problem))
    if isinstance(asked, Finding):
        warn(Message(f"{step.tab} is left out of the report. {asked.headline}"))
        return None
    return asked
