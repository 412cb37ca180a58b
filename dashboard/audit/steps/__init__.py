"""The tabs of the further steps. A step may have a module of its name here, with two functions.

`ask(work)` draws the step's controls. It returns the case that they describe, or a `Finding` that says what
is still to be chosen. The report calls it without drawing, so the report always agrees with the tab.

`draw(work, result, top)` shows the result, with its finding in `top`. A chart in `work.picture` comes
before the controls, so that it fits the first screen. If the module sets `BESIDE`, the controls are beside
that chart instead.
"""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import explained, show, warn
from dashboard.shared.text import literal
from dashboard.shared.waiting import progress_bar
from fairness_core.audit.case import AuditCase
from fairness_core.audit.findings.sheets import rows_sheet
from fairness_core.audit.labels import group_name
from fairness_core.audit.later import CHECK_TIMING, later_columns
from fairness_core.audit.parity import Key
from fairness_core.audit.step import Step
from fairness_core.base.errors import listed
from fairness_core.render.blocks import Block, Chart, Finding, gravity

NEEDS = {
    "score": Finding(
        "This step needs scores.",
        "These data have only decisions. If the file also has the scores, open Data, set “Each row gives” "
        "to “A score” and choose the column.",
    ),
    "label": Finding(
        "This step needs true labels.",
        "If the file records what really happened, open Data and choose the true label column.",
    ),
}


def ask(step: Step, work: Workspace) -> AuditCase | Finding:
    if lacking := step.lacks(work.audited.roles):
        return NEEDS.get(lacking[0], Finding(f"This step needs a column for the {lacking[0]}."))
    if own := _own_layout(step):
        return own.ask(work)
    start, case = step.chosen(work.data.start) or step.options(), work.case.within(step.name)
    with work.row:
        answers = {name: case.field(start, name) for name in start.keywords()}
    return step.added_to(work.audited, start.replaced(answers))


def draw(step: Step, work: Workspace) -> None:
    top = st.container()
    if getattr(_own_layout(step), "BESIDE", False):
        controls, picture = st.columns([2, 3])
    else:
        picture, controls = st.container(), st.container()
    row = controls.container(horizontal=True, vertical_alignment="bottom")
    if step.outcome:
        work = replace(work, more=st.container(horizontal=True, vertical_alignment="bottom"))
    body, foot = st.container(), st.container()
    work = replace(work, picture=picture, row=row, foot=foot)
    work.opened(step.name)
    with top, explained(stop=False):
        asked = ask(step, work)
        if "delta" in step.options.keywords() and not step.lacks(work.audited.roles):
            row.caption("In this step δ sets the confidence, so moving α changes nothing.")
        if isinstance(asked, Finding):
            show(asked)
            return
        with progress_bar() as progress:
            result = step.result(replace(asked, progress=progress))
        with body:
            if work.audited.roles.stratum and "stratum" in step.ignores:
                st.caption("“Compare within” does not apply to this step.")
            if own := _own_layout(step):
                own.draw(work, result, top)
            else:
                show_all(step, work, result, top)


def show_all(step: Step, work: Workspace, result: Any, top: DeltaGenerator) -> None:
    """Shows the step's blocks, and those of its warnings that the audit has not already shown."""
    first, *rest = step.present(result)
    with top:
        show(first)
    if rest and isinstance(rest[0], Chart):
        with work.picture:
            show(rest.pop(0))
    warn_of_more(work, result)
    show(*rest)


def show_grouping(
    work: Workspace, result: Any, blocks: Sequence[Block], each: Mapping[Key, Finding], top: DeltaGenerator
) -> None:
    """Shows the `blocks` of the grouping in view, and mentions any worse finding for another grouping."""
    found, first, *rest = blocks
    by, worst = min(each.items(), key=lambda pair: gravity(pair[1]))
    with top:
        show(found)
        if gravity(worst) < min(gravity([*each.values()][work.place]), 2):
            show(Finding(worst.headline, f"To see the details, compare by {group_name(by)}.", worst.tone))
    with work.picture:
        show(first)
    warn_of_more(work, result)
    show(*rest, rows_sheet(result.rows))


def ask_to_check(audited: AuditCase, features: Sequence[str]) -> None:
    """Warns about features that come after the decision, and names the columns that seem to."""
    later = later_columns(audited)
    if used := [name for name in later if name in features]:
        warn(f"These features seem to come after the decision, so the result may be wrong: {listed(used)}.")
        return
    left_out = f" These columns seem to come later, so they are left out: {listed(later)}." * bool(later)
    st.caption(literal(CHECK_TIMING + left_out))


def warn_of_more(work: Workspace, result: Any) -> None:
    said = work.found.warnings if work.found else ()
    warn(*(warning for warning in getattr(result, "warnings", ()) if warning not in said))


def _own_layout(step: Step) -> ModuleType | None:
    name = f"{__name__}.{step.name}"
    return importlib.import_module(name) if find_spec(name) else None
