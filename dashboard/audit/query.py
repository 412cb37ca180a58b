"""The query for data too big to move."""

import streamlit as st

from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import explained, show, warn
from fairness_core.audit import counts_query
from fairness_core.audit.case import AuditCase
from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.query.compute import Querying
from fairness_core.audit.query.sql import DIALECTS
from fairness_core.audit.settings import Settings
from fairness_core.render.blocks import Bullets, Code, Heading


def draw(work: Workspace, reported: AuditCase) -> None:
    show(Heading("Data too big to move"))
    st.caption(
        "Run this query in your database. Then audit the counts that it returns, in place of the individual "
        "rows."
    )
    first, second, third = st.columns([2, 3, 2], vertical_alignment="bottom")
    case, settings = work.case.within("sql"), Settings(roles=reported.roles, criteria=work.audited.criteria)
    with first:
        table = case.ask(st.text_input, "table", "Table", "decisions", linked=False)
    with second:
        dialect = case.field(
            Querying, "dialect", linked=False, format_func=lambda name: DIALECTS[name].engines
        )
    with third:
        name_case = case.field(Querying, "name_case", linked=False, format_func=str.capitalize)
    with st.container(horizontal=True):
        rivals = COMPARE.chosen(reported.settings)
        if rivals and case.ask(st.checkbox, "rivals", "With this file's other models", False, linked=False):
            both = {"roles": rivals.beside(settings.roles), "ranking": reported.settings.ranking}
            settings = settings.model_copy(update=both)
        is_cut = settings.roles.score and settings.criteria.threshold not in (None, "median")
        keeps = bool(is_cut) and case.field(Querying, "keep_scores", linked=False)
    with explained(stop=False):
        query = counts_query(
            table, dialect=dialect, keep_scores=keeps, name_case=name_case, settings=settings
        )
        warn(*query.warnings)
        st.code(query.sql, "sql", height=360 if query.sql.count("\n") > 16 else "content")
        if query.notes:
            show(Bullets(query.notes))
        st.caption(
            "Save the result, with its header, as counts.csv. Then run this command, or upload the file "
            "here and choose the same columns:"
        )
        show(Code(query.command, "bash"))
