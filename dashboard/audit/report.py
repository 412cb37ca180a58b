"""The Report stage: the report, the Local Law 144 summary, and the settings that repeat them."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, Literal

import streamlit as st

from dashboard.audit import outcomes, query, steps, summary
from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import explained, file_name, show, warn
from dashboard.shared.text import literal
from dashboard.shared.waiting import progress_bar
from fairness_core.audit.case import AuditCase
from fairness_core.audit.options import Details
from fairness_core.audit.report import Report, audit_report, carried_over
from fairness_core.audit.step import Step
from fairness_core.audit.steps import STEPS
from fairness_core.audit.summary.missing import for_the_report
from fairness_core.audit.summary.paper import summary_of
from fairness_core.base.errors import InputError, Message, marked
from fairness_core.render.blocks import Finding, Heading, Paragraph

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_CELLS_WITHOUT_PROGRESS = 200_000
_SUMMARY = Finding(
    "The Local Law 144 summary is the short document that an employer must publish.",
    "It has the three tables that New York City asks for, the auditor's statements and a line to sign. "
    "Fill in the fields below, or make a draft now.",
)
_REPORT = Finding(
    "One file holds the whole audit, ready to print and sign.",
    "The report has the findings, the evidence, the methods and their limits. You can also download its "
    "tables as a workbook, and its settings as a file that repeats the audit.",
)
_REPORT_FIELDS = (
    ("title", "organisation", "tool"),
    ("auditor", "audit_date", "first_use"),
    (*summary.STATEMENTS, "remarks"),
)


def draw(work: Workspace) -> None:
    saved = work.data.start.details
    start = saved.replaced({"audit_date": saved.audit_date or date.today().isoformat()})
    ask = partial(summary.ask_for_texts, work.data, start)
    first, notice, fields, second = (st.container() for _ in range(4))
    if work.found is None:  # with no decisions, or no known groups, there is neither a summary nor a query
        with first:
            show(_REPORT)
            wants_report = st.button("Make the report", type="primary")
        with fields:
            details = _titled(start, ask(*_REPORT_FIELDS, ("data_period",)))
            with notice:
                audited = _confirmed(work, work.audited.changed(details=details))
            reported = _with_outcomes(replace(work, audited=audited))
        if wants_report:
            _downloads(reported)
        return
    if summary.leads(work.audited.criteria):
        with first:
            show(_SUMMARY)
            wants_summary = st.button("Make the summary", type="primary")
        own, status = fields.columns([3, 2], gap="medium")
        with own:
            answers = ask(*summary.NAMES, summary.STATEMENTS) | summary.ask_for_statements(work.data, start)
            with st.expander(
                "Title and remarks, for the summary and the report", expanded=bool(start.remarks)
            ):
                answers |= ask(("title",), ("remarks",))
        with second:
            show(Heading("The full report"), Paragraph(_REPORT.detail))
            wants_report = st.button("Make the report")
        choice_of_steps = second
    else:
        with first:
            show(_REPORT)
            wants_report = st.button("Make the report", type="primary")
        with fields:
            answers = ask(*_REPORT_FIELDS)
        with second.expander("The Local Law 144 summary, for hiring in New York City"):
            st.caption(_SUMMARY.detail)
            wants_summary = st.button("Make the summary")
            own, status = st.columns([3, 2], gap="medium")
        with own:
            answers |= ask(("data_period",)) | summary.ask_for_statements(work.data, start)
        choice_of_steps = fields
    with status:
        criteria = work.audited.criteria.replaced(summary.ask_for_rates(work.data))
    details = _titled(start, answers)
    with notice:
        audited = _confirmed(work, work.audited.changed(details=details, criteria=criteria))
    with choice_of_steps:
        reported = _with_steps(replace(work, audited=audited))
    with status:
        summary.show_status(reported)
    if wants_summary:
        _summary_downloads(reported)
    elif wants_report:
        _downloads(reported)
    with st.expander("A SQL query that counts the people in your database"):
        query.draw(work, reported)


def _titled(start: Details, answers: dict[str, Any]) -> Details:
    return start.replaced(answers | {"title": answers["title"].strip() or Details().title})


# A download button beside the fields would miss the field that was typed last, so downloads are in a dialog.
@st.dialog("Your report")
def _downloads(reported: AuditCase) -> None:
    with explained(stop=False):
        with st.spinner("Writing the report"), progress_bar() as progress:
            report = audit_report(replace(for_the_report(reported), progress=progress))
        name = file_name(report.title)
        _offer("Download the report", report.html, f"{name}.html", "text/html", "primary")
        _offer_workbook(report, name)
        _offer_settings(reported, name)
        st.caption(
            "You can print the report to PDF from any browser. To repeat this audit on new data, upload "
            "the new file and open Saved settings, or run `evenhand "
            f"{reported.settings.stands_in or 'audit'} FILE --settings SETTINGS`."
        )


@st.dialog("Your Local Law 144 summary")
def _summary_downloads(reported: AuditCase) -> None:
    with explained(stop=False):
        with progress_bar() as progress:
            paper = summary_of(replace(reported, progress=progress))
        name = "local-law-144-summary"
        _offer(
            "Download the summary",
            paper.html,
            f"{name}{'-draft' * bool(paper.gaps)}.html",
            "text/html",
            "primary",
        )
        _offer_settings(reported, name)
        summary.show_gaps(paper)
        st.caption("Publish the file as it is, or print it to PDF from any browser and sign it.")


def _offer_workbook(report: Report, name: str) -> None:
    """A download button cannot show progress, so a large workbook is written before it is offered."""
    offer = partial(_offer, "Download its tables", name=f"{name}.xlsx", mime=_XLSX)
    if report.workbook_cells <= _CELLS_WITHOUT_PROGRESS:
        offer(report.xlsx)
    elif st.button("Prepare its tables, which are large", width="stretch"):
        with progress_bar() as progress:
            written = report.xlsx(progress)
        offer(lambda: written)


def _offer_settings(reported: AuditCase, name: str) -> None:
    settings = reported.to_save()
    _offer("Save these settings", settings.to_json().encode, f"{name}-settings.json", "application/json")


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


def _confirmed(work: Workspace, audited: AuditCase) -> AuditCase:
    """Statements that were saved for another file stay marked until the auditor confirms them."""
    data, details = work.data, audited.settings.details
    if not (data.is_upload and (carried := data.start.carried_to(details, data.table.digest))):
        return audited
    warning = st.empty()
    if work.case.ask(st.checkbox, "statements_hold", "These statements hold for this file", False):
        return audited
    warning.warning(
        literal(
            f"{carried_over(carried)} Correct or confirm the text. Until you do, the report and the summary "
            "mark it as unconfirmed."
        )
    )
    return replace(audited, carried=carried)


def _with_steps(work: Workspace) -> AuditCase:
    """Asks which further steps the report includes, and returns the case with their current settings."""
    st.caption(
        "Choose the further steps to include in the report. Each uses the current settings of its tab. A "
        "step is ticked when you open it."
    )
    start, implied = work.data.start, work.audited.implies_selection
    lacking_columns = outcomes.not_offered(work.data)
    with st.container(horizontal=True):
        selection = _is_wanted(
            work, "selection", "Selection", start.criteria.selection or (implied and start.adverse_impact)
        )
        wanted = {
            step: _is_wanted(work, step.name, step.tab, step.chosen(start) is not None)
            for step in STEPS
            if step not in lacking_columns
            and (not step.lacks(work.audited.roles) or (step.chosen(start) and not step.by_default))
            and (
                step.chosen(start)
                or work.case.answer(f"include.{step.name}")
                or not step.missing(work.audited)
            )
        }
    is_named = selection and (start.criteria.selection or not implied)
    criteria = work.audited.criteria.replaced({"selection": is_named})
    reported = work.audited.changed(criteria=criteria, adverse_impact=selection or not implied)
    for step, is_wanted in wanted.items():
        asked = _as_it_stands(step, replace(work.quiet, audited=reported)) if is_wanted else None
        reported = asked or step.added_to(reported, None)
    return reported


def _with_outcomes(work: Workspace) -> AuditCase:
    """Like `_with_steps`, for data with no decisions. Steps that need a decision are left out."""
    reported, lacking_columns = work.audited, outcomes.not_offered(work.data)
    for step in STEPS:
        asked = None
        if step.name == reported.settings.stands_in:
            if isinstance(found := steps.ask(step, replace(work.quiet, audited=reported)), Finding):
                raise InputError(found.headline, "Open Data to choose it.")
            asked = found
        elif step.outcome and step not in lacking_columns and not reported.roles.probable:
            is_saved = step.chosen(work.data.start) is not None
            if _is_wanted(work, step.name, f"Include {step.tab}, with its current settings", is_saved):
                asked = _as_it_stands(step, replace(work.quiet, audited=reported))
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
