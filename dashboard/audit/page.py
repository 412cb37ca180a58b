"""The audit: data, the roles of its columns, the sliders, and then the step that is open."""

import streamlit as st

from dashboard.audit import certify, criteria, findings, models, report, scores, selection, subgroups
from dashboard.audit.data import PAGE, ask_for_data
from dashboard.audit.roles import ask_for_roles
from dashboard.audit.workspace import Data, Workspace
from dashboard.shared.blocks import explained
from dashboard.shared.controls import page_title

STEPS = {
    "Findings": findings.draw,
    "Selection": selection.draw,
    "Models": models.draw,
    "Scores": scores.draw,
    "Certify": certify.draw,
    "Subgroups": subgroups.draw,
    "Report": report.draw,
}

page_title("Audit a model", PAGE)
data = ask_for_data()
if data is None:
    st.stop()

above = st.container()
side, main = st.columns([1, 3.3], gap="medium")
with above if data.is_upload else st.container():
    roles = ask_for_roles(data)

with main:
    tabs = dict(zip(STEPS, st.tabs(list(STEPS), key="step", bind="query-params"), strict=True))
step = next(name for name, tab in tabs.items() if tab.open)
with tabs["Selection"]:  # drawn on every step, since these settings bear on the report too
    answers = selection.ask(data)
roles = roles.replaced(answers)

with tabs[step], explained():
    everyone = data.grid(roles)
with side:
    place = criteria.ask_for_view(data, everyone)
    sliders = st.container()
    roles = roles.replaced({"keep": criteria.ask_for_groups(data, everyone.people)})
    with st.expander("More settings"):
        way = criteria.ask_for_way(data, roles, everyone.people)
        answers |= criteria.ask_for_the_rest(data, everyone.people)


@st.fragment
def follow_the_sliders(data: Data) -> None:
    with sliders:
        moved = criteria.ask_for_sliders(data, way)
    with explained(stop=False):
        settings, model = data.settings(roles, answers | moved), data.model(roles)
        result = data.audit(model, settings, with_selection=step == "Selection")
        STEPS[step](Workspace(data, settings, model, result, place))


with tabs[step]:
    follow_the_sliders(data)
