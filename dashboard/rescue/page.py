from contextlib import ExitStack

import streamlit as st

from dashboard.rescue.ruling import ask_for_norms, own_rulings, ruling_files
from dashboard.rescue.sea_map import ASSETS, show_map
from dashboard.rescue.source import PAGE, ask_for_mishaps, ask_for_numbers, ask_for_source, scenario_files
from dashboard.rescue.steps import STEPS, Layout, ask_for_step
from dashboard.rescue.study import Study, memory
from dashboard.shared.blocks import explained
from dashboard.shared.controls import page_title
from dashboard.shared.waiting import progress_bar
from fairness_core.base.errors import InputError
from fairness_core.rescue.options import RewardSearch
from fairness_core.rescue.tiers import Tiers

st.html(ASSETS / "page.css")
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    with st.container(width=345):
        page_title("Search and rescue", "rescue")
    with st.container(horizontal=True, vertical_alignment="center", key="rescue-source"):
        source = ask_for_source()
        settings = st.popover("Settings", icon=":material/tune:", type="tertiary")
        files = st.popover("Files", icon=":material/folder_open:", type="tertiary")
step = ask_for_step()
draw, side_share = STEPS[step]
answer = st.container()
side, stage = st.container(key=f"rescue-{step}").columns([side_share, 1 - side_share], gap="medium")

# Every setting is drawn on every step, so that a link to any step carries them all.
with side if step == "World" else settings:
    scenario = ask_for_numbers(source)
tools = stage.container(horizontal=True) if step == "Tier 3" else settings
with tools:
    norms = ask_for_norms()
    with st.popover("Mishap classes") if step == "Tier 3" else st.container():
        scenario = ask_for_mishaps(source, scenario)
with settings.container(horizontal=True):
    tries = "The most sets of rewards that tier 1's search tries."
    budget = PAGE.ask(st.number_input, "budget", "Search budget", 30, min_value=1, max_value=500, help=tries)
    luck = "For the search and the simulated flights. The exact figures do not depend on it."
    seed = PAGE.ask(st.number_input, "seed", "Seed", 0, min_value=0, max_value=10**6, help=luck)
with answer:
    rulings = own_rulings(source)
with files:
    scenario_files(scenario)
    ruling_files(source, rulings, norms)

with ExitStack() as stack:
    with answer:
        progress = stack.enter_context(progress_bar())
    try:
        given = (norms if norms.rulings else None, rulings if rulings.rulings else None)
        tiers = Tiers(scenario, *given, RewardSearch(budget=budget, seed=seed), progress, memory=memory)
        draw(Study(source, tiers), Layout(answer, side, stage))
    except InputError:
        if step == "World":
            with stage:
                show_map(scenario, {"": None}, edits=source)
        with answer, explained():
            raise
