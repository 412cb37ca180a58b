"""The Classes tab: each class compared between the groups of the group column in view."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit import outcomes
from dashboard.audit.steps import show_grouping
from dashboard.audit.workspace import Workspace
from dashboard.shared.text import literal
from fairness_core.audit.case import AuditCase
from fairness_core.audit.classes import words
from fairness_core.audit.classes.compute import ClassAudit
from fairness_core.audit.classes.options import Classifying
from fairness_core.audit.classes.present import one_grouping
from fairness_core.audit.classes.step import CLASSES, counted_classes
from fairness_core.audit.outcomes import without_decisions
from fairness_core.render.blocks import Finding
from fairness_core.tables.values.spelling import fold_number


def ask(work: Workspace) -> AuditCase | Finding:
    own = outcomes.on_the_tab(CLASSES, work)
    if not own.prediction:
        return Finding(
            "Choose the class column.", "Choose several columns if a person can have several classes."
        )
    with work.more:
        severity = _ask_for_severities(work, own)
    return CLASSES.added_to(work.audited, own.replaced({"severity": severity}))


def draw(work: Workspace, result: ClassAudit, top: DeltaGenerator) -> None:
    each = {audit.by: words.findings(result, place)[0] for place, audit in enumerate(result.audits)}
    show_grouping(work, result, one_grouping(result, work.place), each, top)


def _ask_for_severities(work: Workspace, own: Classifying) -> dict[str, float]:
    case = work.case.within("classes")
    help = "Weights each mistake by the severity of its class, and compares the groups' mean severity."
    if not case.ask(st.checkbox, "severities", "Give each class a severity", bool(own.severity), help=help):
        return {}
    names = counted_classes(work.audited.changed(roles=without_decisions(work.audited.roles)), own).rows.names
    saved = {fold_number(name): weight for name, weight in own.severity.items()}
    look: dict[str, Any] = {"min_value": 0.0, "step": 1.0, "format": "%g", "width": 120}
    return {
        name: case.ask(
            st.number_input, f"severity.{name}", literal(name), saved.get(fold_number(name), 1.0), **look
        )
        for name in names
    }
