"""The audit's path: five stages, two of which hold steps. The link's `step` names a stage or a step."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.shared.case import Case
from fairness_core.audit.case import AuditCase
from fairness_core.audit.step import Step
from fairness_core.audit.steps import STEPS
from fairness_core.base.prose import joined

DATA, FINDINGS, CLOSER, IMPROVE, REPORT = STAGES = "Data", "Findings", "Look closer", "Improve", "Report"
SELECTION = "Selection"
_STAGE_OF = {SELECTION: CLOSER} | {step.tab: step.stage for step in STEPS} | {name: name for name in STAGES}
_NEEDS = {"score": "scores", "label": "true labels"}


class Place(NamedTuple):
    """The open `stage`, the step or stage that is `wanted`, and the parts of the page."""

    stage: str
    wanted: str
    sentence: DeltaGenerator
    here: DeltaGenerator
    side: DeltaGenerator


def room_for_sliders(stage: str) -> DeltaGenerator:
    """Returns the sliders' container. At a stage with charts, a phone keeps it at the foot of the screen."""
    return st.container(key=None if stage in (DATA, REPORT) else "audit-sliders")


def open_step(choices: Case, name: str) -> None:
    choices.set("step", name)


def leave_data(choices: Case) -> None:
    """Makes new data open on their findings, unless the visitor is at a later step."""
    if choices.answer("step") == DATA:
        choices.forget("step")


def draw_stages(choices: Case, stages: Sequence[str]) -> tuple[Mapping[str, DeltaGenerator], str, str]:
    """The tabs of the stages, the open stage, and the step or stage that was asked for."""
    wanted = choices.quiet.ask(st.radio, "step", "Step", FINDINGS, options=list(_STAGE_OF))
    wanted = wanted if _STAGE_OF[wanted] in stages else FINDINGS
    # Tabs whose labels change would open at the first tab, so each set of labels gets its own key.
    row = "" if len(stages) == len(STAGES) else f":{len(stages)}"
    with st.container(key="path"):
        return choices.row_of_tabs("step", stages, _STAGE_OF[wanted], row), _STAGE_OF[wanted], wanted


def draw_steps(
    choices: Case,
    stage: str,
    wanted: str,
    case: AuditCase,
    lacking_columns: Mapping[Step, str],
    *,
    every: bool,
) -> tuple[DeltaGenerator, str]:
    """Returns the container of the open step, and its name. A step that a link asks for is always offered."""
    steps = [name for name, its in _STAGE_OF.items() if its == stage and name != stage]
    if not steps:
        return st.container(), stage
    reasons = _not_offered(case, steps, every=every)
    reasons |= {step.tab: reason for step, reason in lacking_columns.items() if step.tab in steps}
    offered = [name for name in steps if name not in reasons or name == wanted]
    opened = wanted if wanted in offered else offered[0]
    place = choices.row_of_tabs("step", offered, opened, f":{stage}")[opened]
    if lacking := [f"“{name}” {reason}." for name, reason in reasons.items() if name not in offered]:
        st.caption(" ".join(["Some steps are not offered.", *lacking]))
    return place, opened


def _not_offered(case: AuditCase, names: Sequence[str], *, every: bool) -> dict[str, str]:
    reasons = {
        step.tab: f"needs {joined(_NEEDS.get(role, f'a column for the {role}') for role in lacking)}"
        for step in STEPS
        if (lacking := step.lacks(case.roles))
    }
    for step in () if every else STEPS:
        if step.tab in names and not step.chosen(case.settings) and (what := step.missing(case)):
            reasons[step.tab] = f"needs {what} (see Data)"
    if case.criteria.purpose and not (every or case.criteria.selection or case.implies_selection):
        reasons[SELECTION] = (
            "compares selection rates, which are not a main metric for this purpose (see Data)"
        )
    return {name: reason for name, reason in reasons.items() if name in names}


def offer_next(choices: Case, stage: str, *, stages: Sequence[str] = STAGES, disabled: bool = False) -> None:
    if stage != REPORT:
        following = stages[stages.index(stage) + 1]
        st.button(
            "Show the findings" if stage == DATA else f"Next: {following}",
            on_click=open_step,
            args=(choices, following),
            type="primary" if stage == DATA else "secondary",
            icon=":material/arrow_forward:",
            icon_position="right",
            disabled=disabled,
        )
