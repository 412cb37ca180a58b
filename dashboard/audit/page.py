"""The audit: the data, the path with the step that is open, and the sliders beside it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from dashboard.audit import (
    criteria,
    findings,
    intake,
    outcomes,
    path,
    probable,
    reading,
    report,
    selection,
    standing,
    steps,
    summary,
    unaudited,
)
from dashboard.audit.data import ask_for_data
from dashboard.audit.roles import NO_DECISION, warn_of_lacking
from dashboard.audit.steps.compare import follow_the_model
from dashboard.audit.workspace import Data, Workspace
from dashboard.shared.blocks import explained
from dashboard.shared.turns import fragment
from dashboard.shared.visit import start_page
from fairness_core.audit import COMMANDS
from fairness_core.audit.steps import STEPS, standing_in

DRAW: dict[str, Callable[[Workspace], None]] = {
    path.FINDINGS: findings.draw,
    path.SELECTION: selection.draw,
    **{step.tab: partial(steps.draw, step) for step in STEPS},
    path.REPORT: report.draw,
}

with st.container(horizontal=True, vertical_alignment="center", key="audit-top"):
    title = st.container(width="content")
    row = st.container(horizontal=True, vertical_alignment="center")
    reset = st.container(width="content")
keywords = {name: one for command in COMMANDS for name, one in command.keywords.items()}
# The share to approve is asked for only after this control is set.
page = start_page("Audit a model", keywords | {"approve": "Optimise for"}, (title, reset))
data = ask_for_data(page, row)
if data is None:
    st.stop()

sentence = st.container()
main, side = st.columns([3.5, 1], gap="medium")
with main:
    warn_of_lacking(data)
    foreseen = intake.foreseen(data)
    offered = probable.STAGES if probable.is_on(foreseen) else standing.stages_for(foreseen)
    stages, stage, wanted = path.draw_stages(page.choices, offered)
with stages[path.DATA]:
    taken = intake.draw(data, page.choices)
data, roles, answers = taken.data, taken.roles, taken.criteria
here = taken.notices if stage == path.DATA else stages[stage]
if taken.waits:
    with sentence:
        reading.draw_so_far(data, roles)
    if stage != path.DATA:
        here.info("There are no findings yet. Answer the questions under Data first.")
    st.stop()
if data.case.answer("kind") == NO_DECISION:
    with here:
        unaudited.draw(data, roles, answers, page.choices, stage, side)
    st.stop()
if lead := standing_in(data.under(roles).settings):
    standing.draw(lead, data, roles, page.choices, path.Place(stage, wanted, sentence, here, side))
    st.stop()
if probable.is_on(data):
    probable.draw(data, roles, answers, page.choices, path.Place(stage, wanted, sentence, here, side))
    st.stop()

with side:
    view, sliders, groups, within = (
        st.container(),
        path.room_for_sliders(stage),
        st.container(),
        st.container(),
    )
    with within:
        roles = roles.replaced({"stratum": data.ask_for_column("stratum", data.start.roles.stratum)})
    with here, explained():
        everyone = data.people(roles)
    follow_the_model(data, roles)
    with groups:
        roles = roles.replaced({"keep": criteria.ask_for_groups(data, everyone)})
    with view:
        place = criteria.ask_for_view(data, everyone, data.under(roles, answers))
        probable.offer(data, page.choices)
    with st.expander("More settings"):
        ask_for_threshold = criteria.ask_for_way(data, roles, everyone)
        answers |= criteria.ask_for_the_rest(data, everyone)
answers |= summary.ask_for_rates(data.quiet)
with here:
    every = data.case.answer("every_step", False)
    body, step = path.draw_steps(
        page.choices, stage, wanted, data.under(roles, answers), outcomes.not_offered(data), every=every
    )
    if stage != path.DATA:
        path.offer_next(page.choices, stage)


def ask_for_sliders(data: Data) -> dict[str, Any]:
    return {"threshold": ask_for_threshold(data)} | criteria.ask_for_sliders(data)


@fragment
def follow_the_sliders(data: Data) -> None:
    audited, work = data.under(roles, answers | ask_for_sliders(data.quiet)), None
    with explained(stop=False):  # before anything is drawn, so that the browser repaints once
        data.people(roles)
        if step in DRAW:
            may_reverse = step == path.FINDINGS and bool(roles.stratum)
            result = data.audit(audited, selection=step == path.SELECTION or may_reverse)
            work = Workspace(data, audited, result, place)
    with sliders:
        ask_for_sliders(data)
    with sentence:
        reading.draw(data, audited)
    if work:
        with explained(stop=False):
            DRAW[step](work)


with body:
    follow_the_sliders(data)
