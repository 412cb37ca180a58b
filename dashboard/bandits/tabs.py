"""The page's views. Only the open one is worked out."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import sample_data
from dashboard.bandits import deciding
from dashboard.bandits.sources import STUDY, OpenLog
from dashboard.shared.blocks import show, side_by_side
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from dashboard.shared.visit import as_control
from fairness_core.bandit import HARD_WORLDS, Comparison, compare_learners
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.ordinary import present, thesis_tables
from fairness_core.bandit.ordinary.charts import changes_chart, policies_chart
from fairness_core.bandit.ordinary.run_charts import time_charts
from fairness_core.bandit.safe import notes
from fairness_core.bandit.safe.present import bounds_chart, tests
from fairness_core.bandit.trials.compute import affordable_trials
from fairness_core.bandit.trials.present import NOTE, in_units, size_charts, size_sheet
from fairness_core.render.blocks import Block, Bullets, Heading, respelled
from fairness_core.render.html import to_html
from fairness_core.stats.bounds import BOUNDS
from sample_data import tutoring

STEPS = "Safe steps"
_ONLY_PLAIN = (
    "This view can simulate only one reward and one group column, compared with the logged mix of arms. "
    "If a group fails the safety test, “Ship or not” estimates how many rows it needs. You can still "
    "choose a synthetic world above."
)
_TOO_FEW = "The ordinary bandits are not shown, because they need two rows for each arm in each group."


def ask_for_view(
    case: Case, opened: OpenLog
) -> tuple[DeltaGenerator, str, Callable[[Case, BanditCase], None]]:
    """Returns the open tab, its name, and the function that draws it."""
    views = {
        **(deciding.VIEWS if opened.is_experiment else {}),
        "Harm and help": _overview,
        STEPS: _steps,
        "Over time": _over_time,
        "Data size": _data_size,
        "Tables": _tables,
        **({"The thesis": _thesis} if opened.source == STUDY else {}),
    }
    if opened.is_experiment:  # the ordinary bandits come next after the decision
        views = {name: views[name] for name in (deciding.SHIP, "Harm and help")} | views
    tabs, name = case.tabs("view", list(views))
    return tabs[name], name, views[name]


def comparison_of(bandits: BanditCase, *, repeated: bool = False) -> Comparison:
    """Returns the comparison. If the log is too small to replay, only the safe learner is in it."""
    return bandits.comparison(bandits=bandits.log.counts.min() >= 2, repeated=repeated)


def _overview(case: Case, bandits: BanditCase) -> None:
    comparison = comparison_of(bandits)
    pair = bandits.remember(
        "overview", lambda: (changes_chart(comparison), policies_chart(comparison, bandits.regions()))
    )
    side_by_side(*pair, key="overview", widths=(1.25, 1))
    if not comparison.runs:
        st.caption(_TOO_FEW)
    st.caption(literal(notes.log_note(bandits.safe)))


def _steps(case: Case, bandits: BanditCase) -> None:
    safe, steps = bandits.safe, notes.steps(bandits.safe)
    for number, (column, title) in enumerate(zip(st.columns(3, border=True), steps, strict=True), 1):
        column.markdown(f"**{number}. {title}**  \n{literal(steps[title])}")
    show(
        *bandits.remember("bounds", lambda: [bounds_chart(safe, outcome) for outcome in safe.log.results]),
        tests(safe),
        Heading("What δ covers", 3),
        Bullets(notes.what_delta_covers(safe)),
    )


def _over_time(case: Case, bandits: BanditCase) -> None:
    if (comparison := comparison_of(bandits)).runs:
        side_by_side(*bandits.remember("time", lambda: time_charts(comparison)), key="time", widths=(1.4, 1))
    else:
        st.info(_TOO_FEW)


def _data_size(case: Case, bandits: BanditCase) -> None:
    safety, own = bandits.safety, "The study" if bandits.simulates else "This log"
    hard = {world.name: key for key, world in HARD_WORLDS.items()}
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        options: dict[str, Any] = {"options": [own, *hard], "required": True, "label_visibility": "collapsed"}
        world = hard.get(case.ask(st.segmented_control, "world", "World", own, **options))
        every_bound = case.ask(st.toggle, "all_bounds", "Compare bounds", False, disabled=safety.is_thesis)
    trials = affordable_trials((2, 3) if world else bandits.log.shape, safety)
    if not (world or bandits.is_plain):
        st.info(_ONLY_PLAIN)
        return
    if not trials:
        st.info("This log has too many arms and groups to simulate here. Choose a synthetic world above.")
        return
    # The hard worlds are there to show where Student's t fails.
    bounds = [key for key in BOUNDS if every_bound or key == safety.bound or (world and key in ("bet", "t"))]
    named = {"The thesis's test": "t"} if safety.is_thesis else {BOUNDS[key].name: key for key in bounds}
    span = 1 if world else bandits.log.about.reward.span
    curves = {name: in_units(bandits.curve(world, bound, trials), span) for name, bound in named.items()}
    side_by_side(*size_charts(curves), key="size")
    about = (
        f"In this synthetic world, the minority is 25% of the people. {HARD_WORLDS[world].catch}"
        if world
        else "Synthetic logs are drawn from this log's rewards, with the minority's share that you set."
    )
    each = (
        f"Each point summarises {trials} logs, judged by the true means of the simulation. The vertical "
        "lines are 95% confidence intervals."
    )
    if not safety.is_thesis:
        each += f" A bound, such as “{next(iter(named))}”, is the formula that the safety test uses."
    st.caption(literal(f"{about} {each} {NOTE}"))
    show(size_sheet(curves))


def _tables(case: Case, bandits: BanditCase) -> None:
    comparison = comparison_of(bandits, repeated=True)
    blocks = present.report(comparison, bandits.log, bandits.regions())
    name = deciding.source_name(case, bandits)
    report = partial(to_html, "Safe learning", [respelled(one, as_control) for one in blocks], subtitle=name)
    result = partial(json.dumps, comparison, default=Comparison.to_dict, indent=2)
    with st.container(horizontal=True):
        st.download_button("Download the report", report, "bandits.html", "text/html", on_click="ignore")
        st.download_button("Download as JSON", result, "bandits.json", "application/json", on_click="ignore")
    show(*present.tables(comparison), present.cells(bandits.log))


def _thesis(case: Case, bandits: BanditCase) -> None:
    def blocks() -> list[Block]:
        options = tutoring.ROLES | thesis_tables.SETTINGS | {"progress": bandits.progress}
        ours = compare_learners(sample_data.path(tutoring.FILE), **options)
        return thesis_tables.beside_thesis(pd.read_csv(sample_data.path("tutoring_thesis_tables.csv")), ours)

    show(*case.remember("thesis", (), blocks))
