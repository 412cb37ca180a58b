"""The Amounts tab: the gaps in an amount between the groups of the group column in view."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit import outcomes
from dashboard.audit.criteria import SEVERAL
from dashboard.audit.steps import show_grouping
from dashboard.audit.workspace import Workspace
from fairness_core.audit.amounts import words
from fairness_core.audit.amounts.present import one_grouping
from fairness_core.audit.amounts.result import AmountAudit
from fairness_core.audit.amounts.step import AMOUNTS
from fairness_core.audit.case import AuditCase
from fairness_core.render.blocks import Finding


def ask(work: Workspace) -> AuditCase | Finding:
    data, roles, case = work.data, work.audited.roles, work.case.within("amounts")
    own = outcomes.on_the_tab(AMOUNTS, work, width=180)
    taken = data.present(filter(None, [*roles.group, roles.count, roles.weight, roles.person]))
    columns = [name for name in data.table.columns if name not in (*taken, own.amount, own.actual)]
    several = {"widget": st.multiselect, "placeholder": "None", **SEVERAL}
    saved = data.present([*own.control, *own.category])
    with work.row:
        controls = case.field(own, "control", default=saved, options=columns, **several)
    with work.more:
        answers = {
            "control": controls,
            "max_gap": case.within(own.amount or "").field(own, "max_gap", width=200),
            "category": case.field(
                own, "category", default=data.present(own.category), options=controls, **several
            ),
            "log": case.field(own, "log"),
        }
        if not case.is_quiet:
            limit = own.keywords()["max_gap"].option.label
            st.caption(f"The gaps are judged by “{limit}”. The BPS target applies only where a BPS is shown.")
    if not own.amount:
        return Finding(
            "Choose the amount column.", "It may be a price, pay, a limit or a model's prediction."
        )
    return AMOUNTS.added_to(work.audited, own.replaced(answers))


def draw(work: Workspace, result: AmountAudit, top: DeltaGenerator) -> None:
    each = {audit.by: words.findings(result, audit)[0] for audit in result.audits}
    show_grouping(work, result, one_grouping(result, result.audits[work.place]), each, top)
