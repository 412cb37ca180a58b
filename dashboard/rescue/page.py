from collections.abc import Callable, Hashable
from contextlib import ExitStack
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.rescue.files import ask_for_files
from dashboard.rescue.norm_sets import ask_for_norms, say_if_not_in_link
from dashboard.rescue.rulings import own_rulings
from dashboard.rescue.sea_map import ASSETS, show_map
from dashboard.rescue.steps import STEPS, Areas, ask_for_step, show_terms
from dashboard.rescue.world import ask_for_case, ask_for_mishaps, ask_for_numbers, original, show_lesson
from dashboard.shared.blocks import explain
from dashboard.shared.memory import recall, shared
from dashboard.shared.visit import start_page
from dashboard.shared.waiting import progress_bar
from fairness_core.base.errors import InputError
from fairness_core.base.progress import Progress
from fairness_core.rescue.command import RESCUE
from fairness_core.rescue.heartbeat import reporting_each_solve
from fairness_core.rescue.options import RewardSearch
from fairness_core.rescue.sea.scenario import marked_if_edited
from fairness_core.rescue.tiers import Tiers

MOST_EFFORT_UNASKED = 2e8
"""The most work that a link may start without asking, in units of `Tiers.effort`: about 20 seconds."""


def memory(kind: str, key: Hashable, compute: Callable[[], Any], private: bool) -> Any:
    """Shares results for unchanged presets only. A world can take 400 MB, so a visitor keeps few others."""
    if not (private or case.private):
        return shared(f"rescue.{kind}", key, compute)
    most = {"at_worths": 8, "flying": 8, "ruled": 4, "recorder": 1}.get(kind, 2)
    return recall((case if case.private else common).contents.results, kind, key, compute, most)


def report_in(place: DeltaGenerator, bar: Progress, done: float, task: str) -> None:
    """Keeps the progress bar and its Cancel button on the first screen, wherever the work was asked for."""
    with place:
        bar(done, task)


st.html(ASSETS / "page.css")
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    with st.container(width=345):
        page = start_page("Search and rescue", RESCUE.keywords)
    by_link, common = page.arrival == "link", page.common("rescue")
    with st.container(horizontal=True, vertical_alignment="center", key="rescue-source"):
        case = ask_for_case(page)
        lesson = st.container(horizontal=True, vertical_alignment="center", wrap=False, key="rescue-lesson")
        settings = st.popover("Settings", icon=":material/tune:", type="tertiary")
        files = st.popover("Files", icon=":material/folder_open:", type="tertiary")
step = ask_for_step(page.choices)
draw, side_share = STEPS[step]
answer = st.container()
side, stage = st.container(key=f"rescue-{step}").columns([side_share, 1 - side_share], gap="medium")

# Every setting is drawn on every step, so that a link to any step carries them all.
with side if step == "World" else settings:
    scenario = marked_if_edited(ask_for_numbers(case), original(case))
with lesson:
    show_lesson(case, scenario)
with stage.container(horizontal=True, vertical_alignment="center") if step == "Tier 3" else settings:
    norms = ask_for_norms(common, scenario, answer)
    with st.popover("Mishap classes") if step == "Tier 3" else st.container():
        scenario = ask_for_mishaps(case, scenario)
    if step == "Tier 3":
        say_if_not_in_link(common)
if step == "Summary":
    with side:
        say_if_not_in_link(common)
with settings.container(horizontal=True):
    search = RewardSearch(**{name: common.field(RewardSearch, name) for name in RewardSearch.keywords()})
with answer:
    rulings = own_rulings(case, scenario)
with files:
    ask_for_files(page, case, common, scenario, norms)

with ExitStack() as stack:
    bar = stack.enter_context(progress_bar())
    progress = stack.enter_context(reporting_each_solve(partial(report_in, answer, bar)))
    tiers = Tiers(scenario, norms, rulings, search, progress, memory=memory)
    try:
        if by_link and tiers.effort > MOST_EFFORT_UNASKED:
            answer.info(f"This link needs a long computation over {tiers.model.layers.size:,} states.")
            answer.button("Start it", type="primary")
        else:
            draw(case, tiers, Areas(answer, side, stage))
    except InputError as error:
        if step == "World":
            with stage:
                show_map(scenario, {"": None}, edits=case)
        with answer:
            explain(error)
show_terms()
