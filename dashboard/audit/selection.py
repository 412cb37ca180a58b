"""The selection audit: impact ratios, tests, strata and the Local Law 144 tables."""

from collections.abc import Sequence

import streamlit as st

from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import show
from fairness_core.audit.impact import present as told
from fairness_core.audit.impact.local_law_144 import LawTable
from fairness_core.audit.impact.sheets import impact_sheets, law_sheet, law_subject
from fairness_core.render.blocks import Heading


def draw(work: Workspace) -> None:
    selection, alpha = work.result.selection, work.result.alpha
    assert selection is not None
    work.opened("selection")
    impact = selection.impacts[work.place]
    found = [told.finding(impact, selection, alpha), *told.flagged_elsewhere(impact, selection, alpha)]
    show(*found, *told.chart(impact), key="impact")
    show(*impact_sheets(impact, selection, alpha))
    if selection.local_law_144:
        _law_tables(work, selection.local_law_144)


def _law_tables(work: Workspace, found: Sequence[LawTable]) -> None:
    show(Heading("Local Law 144"))
    st.caption(
        "New York City asks for three tables: by sex, by race or ethnicity, and by both. The tables below "
        "follow your group columns. The rule sets no minimum impact ratio."
    )
    tables: dict[str, list[LawTable]] = {}
    for table in found:
        tables.setdefault(law_subject(table), []).append(table)
    subjects = list(tables)
    subject = subjects[0]
    if len(subjects) > 1:
        subject = work.case.ask(st.selectbox, "law", "Tables of", subject, options=subjects, width=300)
    show(*map(law_sheet, tables[subject]))
