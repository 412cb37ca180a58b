"""The audit: data, the roles of its columns, the sliders, and then the tab that is open."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dashboard.audit import criteria, findings, report, selection, steps
from dashboard.audit.data import ask_for_data
from dashboard.audit.roles import ask_for_roles
from dashboard.audit.steps.compare import follow_the_model
from dashboard.audit.workspace import Data, Workspace
from dashboard.shared.blocks import explained
from dashboard.shared.visit import start_page
from fairness_core.audit import COMMANDS
from fairness_core.audit.steps import STEPS

TABS: dict[str, Callable[[Workspace], None]] = {
    "Findings": findings.draw,
    "Selection": selection.draw,
    **{step.tab: partial(steps.draw, step) for step in STEPS},
    "Report": report.draw,
}

page = start_page("Audit a model", {name: one for c in COMMANDS for name, one in c.keywords.items()})
data = ask_for_data(page)
if data is None:
    st.stop()

above = st.container()
side, main = st.columns([1, 3.3], gap="medium")
with above if data.is_upload else st.container():
    roles = ask_for_roles(data)

with main:
    tabs, tab = page.choices.tabs("step", list(TABS))
with tabs["Selection"]:  # drawn on every tab, since these settings bear on the others too
    answers = selection.ask(data)
roles = roles.replaced(answers)

with tabs[tab], explained():
    everyone = data.people(roles)
follow_the_model(data, roles)
with side:
    place = criteria.ask_for_view(data, everyone)
    sliders = st.container()
    roles = roles.replaced({"keep": criteria.ask_for_groups(data, everyone)})
    with st.expander("More settings"):
        ask_for_threshold = criteria.ask_for_way(data, roles, everyone)
        answers |= criteria.ask_for_the_rest(data, everyone)


@st.fragment
def follow_the_sliders(data: Data) -> None:
    with sliders:
        moved = {"threshold": ask_for_threshold()} | criteria.ask_for_sliders(data)
    with explained(stop=False):
        data.people(roles)
        audited = data.under(roles, answers | moved)
        TABS[tab](Workspace(data, audited, audited.audit(selection=tab == "Selection"), place))


with tabs[tab]:
    follow_the_sliders(data)
