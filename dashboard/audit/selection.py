"""The selection audit: impact ratios, tests, strata and the Local Law 144 tables."""

from typing import Any

import streamlit as st

from dashboard.audit.roles import ask_for_column
from dashboard.audit.workspace import Data, Workspace
from dashboard.shared.blocks import show
from fairness_core.audit.impact import present as told
from fairness_core.audit.impact.law_sheets import law_sheet, law_subject
from fairness_core.audit.impact.local_law_144 import LawTable
from fairness_core.render.blocks import Heading


def ask(data: Data) -> dict[str, Any]:
    start, (first, second, third) = data.start, st.columns(3)
    with first:
        sides = ["The good outcome", "The bad outcome"]
        help_text = (
            "Being hired is good; being rated high-risk is bad. Impact ratios are of the good outcome."
        )
        side = data.controls.ask(
            st.selectbox,
            "outcome",
            "Being selected is",
            sides[start.criteria.adverse],
            options=sides,
            help=help_text,
        )
    with second:
        help_text = "A column such as job or site. Groups are then compared within each of its values too."
        stratum = ask_for_column(data, "stratum", "Compare within", start.roles.stratum, help=help_text)
    with third:
        help_text = "If the tool sorts people into tiers, each tier gets its own Local Law 144 tables."
        tier = ask_for_column(data, "tier", "Tier column", start.roles.tier, help=help_text)
    return {"adverse": side == sides[1], "stratum": stratum, "tier": tier}


def draw(work: Workspace) -> None:
    selection, alpha = work.result.selection, work.result.alpha
    assert selection is not None
    work.taken()["selection"] = True
    impact = selection.impacts[work.place]
    show(told.finding(impact, selection, alpha), *told.chart(impact), key="impact")
    show(*told.impact_sheets(impact, selection, alpha), Heading("Local Law 144"))
    st.caption(
        "New York City asks for three tables: by sex, by race or ethnicity, and by both. Choose those two "
        "as the "
        "group columns. The rule sets no pass mark."
    )
    tables: dict[str, list[LawTable]] = {}
    for table in selection.local_law_144:
        tables.setdefault(law_subject(table), []).append(table)
    subjects = list(tables)
    subject = subjects[0]
    if len(subjects) > 1:
        subject = (
            work.controls.ask(st.selectbox, "law", "Tables of", subject, options=subjects, width=300)
            or subject
        )
    show(*map(law_sheet, tables[subject]))
