"""The audit: data, the roles of its columns, the sliders, and then the step that is open."""

import streamlit as st

from dashboard.audit_page import certify, criteria, findings, models, report, scores, selection, subgroups
from dashboard.audit_page.data import PAGE, ask_for_data
from dashboard.audit_page.roles import ask_for_roles
from dashboard.audit_page.workspace import Workspace
from dashboard.widgets.blocks import explained
from dashboard.widgets.controls import page_title

page_title("Audit a model", PAGE)
data = ask_for_data()
if data is None:
    st.stop()

above = st.container()
side, main = st.columns([1, 3.3], gap="medium")
with above if data.is_upload else st.container():
    roles = ask_for_roles(data)

with main:
    problems = st.container()
    steps = ["Findings", "Selection", "Models", "Scores", "Certify", "Subgroups", "Report"]
    tabs = dict(zip(steps, st.tabs(steps, key="step", bind="query-params"), strict=True))
with tabs["Selection"]:
    selection_top = st.container()
    answers = selection.ask(data)
roles = roles.replaced(answers)

with problems, explained():
    everyone = data.grid(roles)
with side:
    place = criteria.ask_for_view(data, everyone)
    sliders, groups, folded = st.container(), st.container(), st.expander("More settings")
with sliders:
    answers |= criteria.ask_for_sliders(data, roles, everyone.people, folded)
with groups:
    roles = roles.replaced({"keep": criteria.ask_for_groups(data, everyone.people)})
with folded:
    answers |= criteria.ask_for_the_rest(data, everyone.people)

with problems, explained():
    settings = data.settings(roles, answers)
    model = data.model(roles)
    result = data.audit(model, settings, with_selection=bool(tabs["Selection"].open))
work = Workspace(data, settings, model, result, place)

for name, draw in {
    "Findings": findings.draw,
    "Selection": lambda work: selection.draw(work, selection_top),
    "Models": models.draw,
    "Scores": scores.draw,
    "Certify": certify.draw,
    "Subgroups": subgroups.draw,
    "Report": report.draw,
}.items():
    if tabs[name].open:
        with tabs[name], explained(stop=False):
            draw(work)
