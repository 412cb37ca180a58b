"""The report to sign, the settings that repeat it, and the query for data too big to move."""

from collections.abc import Callable
from datetime import date
from typing import Any, Literal

import streamlit as st

from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import explained, file_name, show, without_flags
from dashboard.shared.text import literal
from fairness_core.audit import counts_query
from fairness_core.audit.certificate.step import CERTIFY
from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.options import Details
from fairness_core.audit.query.sql import DIALECTS, NAME_CASES
from fairness_core.audit.report import audit_report
from fairness_core.audit.scores.step import SCORES
from fairness_core.audit.settings import Settings
from fairness_core.audit.subgroups.step import SUBGROUPS
from fairness_core.render.blocks import Bullets, Code, Finding, Heading
from fairness_core.tables import Table

_STEPS = {
    "selection": "Selection",
    "compare": "Models",
    "scores": "Scores",
    "certify": "Certify",
    "subgroups": "Subgroups",
}
FIELDS = {name: one.option.label for name, one in list(Details.keywords().items())[1:7]}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def draw(work: Workspace) -> None:
    show(
        Finding(
            "One file holds the whole audit, ready to print and sign.",
            "It has the findings, charts and tables for every attribute, the account of rows, the methods "
            "and their "
            "limits, the file's hash and these settings. Its tables come as a workbook too, and its "
            "settings as a file that repeats it.",
        )
    )
    is_asked = st.button("Make the report", type="primary")
    settings, others = _with_steps(work, _details(work))
    if is_asked:
        _downloads(work, settings, others)
    _query(work)


# A download button beside the fields would miss the one that was typed last, so the files come in a dialog.
@st.dialog("Your report")
def _downloads(work: Workspace, settings: Settings, others: list[Table]) -> None:
    with explained(stop=False):
        with st.spinner("Writing the report"):
            dossier = audit_report(work.data.case(settings, others))
        name = file_name(settings.details.title)
        _offer("Download the report", dossier.html, f"{name}.html", "text/html", primary=True)
        _offer("Download its tables", dossier.xlsx, f"{name}.xlsx", _XLSX)
        _offer("Save these settings", settings.to_json().encode, f"{name}-settings.json", "application/json")
        st.caption(
            "The report prints to PDF from any browser. To repeat this audit on new data, upload that and "
            "open "
            "Saved settings, or run `evenhand audit FILE --settings SETTINGS`."
        )


def _offer(label: str, content: Callable[[], bytes], name: str, mime: str, *, primary: bool = False) -> None:
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    st.download_button(
        label, content, name, mime, on_click="ignore", icon=":material/download:", type=kind, width="stretch"
    )


def _details(work: Workspace) -> Details:
    start, answers = work.data.start.details, {}
    defaults = dict(start) | {"audit_date": start.audit_date or date.today().isoformat()}
    short = {"title": "Title"} | {name: label for name, label in FIELDS.items() if name != "data_source"}
    long = {
        "data_source": FIELDS["data_source"],
        "exclusion_reason": "Reason for any groups left out",
        "remarks": "Remarks",
    }
    names = list(short)
    for widget, labels in (
        (st.text_input, names[:3]),
        (st.text_input, names[3:]),
        (st.text_area, list(long)),
    ):
        for cell, name in zip(st.columns(3), labels, strict=True):
            with cell:
                answers[name] = work.controls.ask(
                    widget, f"report.{name}", (short | long)[name], defaults[name], linked=False
                )
    return Details(**answers | {"title": answers["title"].strip() or Details().title})


def _with_steps(work: Workspace, details: Details) -> tuple[Settings, list[Table]]:
    """The settings with the further steps that the auditor wants in, and the other models' files."""
    start = work.data.start
    saved: dict[str, Any] = {
        "selection": start.criteria.selection,
        "compare": COMPARE.chosen(start) and (COMPARE.chosen(start), start.ranking, []),
        "scores": work.model.score is not None,
        "certify": CERTIFY.chosen(start),
        "subgroups": SUBGROUPS.chosen(start),
    }
    steps = {name: step for name, step in (saved | work.taken()).items() if step}
    st.caption("Each further step that you open can go in too.")
    with st.container(horizontal=True):
        for name, label in _STEPS.items():
            wanted = name != "scores" or SCORES.chosen(start) is not None
            if name in steps and not work.controls.ask(
                st.checkbox, f"include.{name}", label, wanted, linked=False
            ):
                del steps[name]
    rivals, ranking, others = steps.get("compare", (None, start.ranking, []))
    changes = {
        "details": details,
        "criteria": work.settings.criteria.replaced({"selection": "selection" in steps}),
        "compare": rivals,
        "ranking": ranking,
        "scores": "scores" in steps or work.model.score is None,
        "certify": steps.get("certify"),
        "subgroups": steps.get("subgroups"),
    }
    return work.settings.model_copy(update=changes), others


def _query(work: Workspace) -> None:
    show(Heading("Data too big to move"))
    st.caption("Run this where the data lives, and audit the counts that it returns in place of the people.")
    first, second, third = st.columns([2, 3, 2], vertical_alignment="bottom")
    ask, settings = work.controls.ask, Settings(roles=work.settings.roles, criteria=work.settings.criteria)
    with first:
        table = ask(st.text_input, "sql.table", "Table", "decisions", linked=False)
    with second:
        engines = {"options": list(DIALECTS), "format_func": lambda name: DIALECTS[name].engines}
        dialect = ask(st.selectbox, "sql.dialect", "Database", "standard", linked=False, **engines)
    with third:
        cases = {"options": list(NAME_CASES), "format_func": str.capitalize}
        name_case = ask(st.selectbox, "sql.case", "Case of names", "exact", linked=False, **cases)
    with st.container(horizontal=True):
        rivals, ranking, _ = work.taken().get("compare") or (None, None, [])
        if rivals and ask(st.checkbox, "sql.rivals", "With this file's other models", False, linked=False):
            settings = settings.model_copy(
                update={"roles": rivals.beside(settings.roles), "ranking": ranking}
            )
        keeps = False
        if settings.roles.score and settings.criteria.threshold not in (None, "median"):
            help_text = "More rows come back, but nothing is lost, and the threshold can still move."
            keeps = ask(st.checkbox, "sql.scores", "Keep each score", False, linked=False, help=help_text)
    with explained(stop=False):
        query = counts_query(
            table, dialect=dialect, keep_scores=keeps, name_case=name_case, settings=settings
        )
        for warning in query.warnings:
            st.warning(literal(without_flags(warning)))
        st.code(query.sql, "sql", height=360 if query.sql.count("\n") > 16 else "content")
        if query.notes:
            show(Bullets(tuple(map(without_flags, query.notes))))
        st.caption(
            "Save the result, with its header, as counts.csv. Upload it here and give its columns the roles "
            "in this command, or run it:"
        )
        show(Code(query.command, "bash"))
