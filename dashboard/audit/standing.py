"""A file with no yes-or-no decision. The step for its amount or its classes replaces the findings."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit import criteria, outcomes, path, reading, report, steps
from dashboard.audit.workspace import Data, Workspace
from dashboard.shared.blocks import explained
from dashboard.shared.case import Case
from dashboard.shared.turns import fragment
from fairness_core.audit.features import with_features
from fairness_core.audit.roles import Roles
from fairness_core.audit.step import Step
from fairness_core.audit.steps import OUTCOMES


def closer_steps(data: Data) -> list[Step]:
    """The other steps that need no decision, where the data have columns for them."""
    lacking = outcomes.not_offered(data)
    return [step for step in OUTCOMES if step.name != data.start.stands_in and step not in lacking]


def stages_for(data: Data) -> Sequence[str]:
    if not data.start.stands_in:
        return path.STAGES
    return (path.DATA, path.FINDINGS, *[path.CLOSER] * bool(closer_steps(data)), path.REPORT)


def draw(lead: Step, data: Data, roles: Roles, choices: Case, place: path.Place) -> None:
    with place.side:
        view, sliders, groups = st.container(), path.room_for_sliders(place.stage), st.container()
        with place.here, explained():
            everyone = data.people(with_features(roles, ()))
        with groups:
            roles = roles.replaced({"keep": criteria.ask_for_groups(data, everyone)})
        with view:
            grouping = criteria.ask_for_view(data, everyone)
        with st.expander("More settings"):
            answers = criteria.ask_for_sizes(data)
            answers["reference"] = criteria.ask_for_references(data, everyone, "The largest")
    with place.here:
        if place.stage == path.CLOSER:
            tabs = {one.tab: one for one in closer_steps(data)}
            step = tabs.get(place.wanted, next(iter(tabs.values())))
            body = choices.row_of_tabs("step", [*tabs], step.tab, ":outcomes")[step.tab]
        else:
            step, body = lead, st.container()
        if place.stage != path.DATA:
            path.offer_next(choices, place.stage, stages=stages_for(data))

    @fragment
    def follow_the_sliders() -> None:
        with sliders:
            judged: dict[str, Any] = answers | criteria.ask_for_sliders(data)
        work = Workspace(data, data.under(roles, judged), None, grouping)
        _read_back(lead, work, place.sentence)
        with explained(stop=False):
            if place.stage == path.REPORT:
                report.draw(work)
            elif place.stage != path.DATA:
                steps.draw(step, work)

    with body:
        follow_the_sliders()


def _read_back(step: Step, work: Workspace, sentence: DeltaGenerator) -> None:
    with sentence:
        reading.draw_outcome(work.data, work.audited.roles, OUTCOMES[step], outcomes.on_the_tab(step, work))
