"""The page's views. Only the open one is worked out."""

import json
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import sample_data
from dashboard.bandits.sources import PAGE, Loaded
from dashboard.bandits.work import Work
from dashboard.shared.blocks import show
from dashboard.shared.memory import remembered
from dashboard.shared.text import literal
from fairness_core.bandit import HARD_WORLDS, compare_learners
from fairness_core.bandit.ordinary import present
from fairness_core.bandit.ordinary import thesis_tables as thesis
from fairness_core.bandit.safe import present as safe
from fairness_core.bandit.safe import words
from fairness_core.bandit.safe.outlook import regions
from fairness_core.bandit.trials import present as sizes
from fairness_core.bandit.trials.compute import affordable_trials
from fairness_core.render.blocks import Block, Bullets, Heading
from fairness_core.render.html import to_html
from fairness_core.stats.bounds import BOUNDS
from sample_data import tutoring

_TOO_FEW = "The bandits are not replayed: that needs two rows for each arm in each group."


def ask_for_view(loaded: Loaded) -> tuple[DeltaGenerator, Callable[[Work], None]]:
    """The tab that is open, and what draws it."""
    views = {
        "Harm and help": _overview,
        "Safe steps": _steps,
        "Over time": _over_time,
        "Data size": _data_size,
        "Tables": _tables,
        **({"The thesis": _thesis} if loaded.is_study else {}),
    }
    key = loaded.controls.key("view")
    st.session_state.setdefault("defaults", {})[key] = next(iter(views))
    tabs = st.tabs(list(views), key=key, on_change="rerun", bind="query-params" if loaded.is_study else None)
    return next((tab, view) for tab, view in zip(tabs, views.values(), strict=True) if tab.open)


def _side_by_side(*blocks: Block, key: str, widths: tuple[float, ...] = ()) -> None:
    for place, (column, block) in enumerate(zip(st.columns(widths or len(blocks)), blocks, strict=True)):
        with column:
            show(block, key=f"{key} {place}")


def _overview(work: Work) -> None:
    comparison = work.comparison()
    pair = work.shown(
        "overview",
        lambda: (present.changes_chart(comparison), present.policies_chart(comparison, _regions(work))),
    )
    _side_by_side(*pair, key="overview", widths=(1.25, 1))
    if not work.can_replay:
        st.caption(_TOO_FEW)
    st.caption(literal(f"{words.rows_note(comparison.rows)} {words.baseline_note(work.log.about)}"))


def _steps(work: Work) -> None:
    steps = words.steps(work.safe)
    for number, (column, title) in enumerate(zip(st.columns(3, border=True), steps, strict=True), 1):
        column.markdown(f"**{number}. {title}**  \n{literal(steps[title])}")
    show(work.shown("test", lambda: safe.bounds_chart(work.safe)), safe.tests(work.safe))
    show(Heading("What δ covers", 3), Bullets(words.what_delta_covers(work.safe)))


def _over_time(work: Work) -> None:
    if not work.can_replay:
        st.info(_TOO_FEW)
        return
    comparison = work.comparison()
    _side_by_side(*work.shown("time", lambda: present.time_charts(comparison)), key="time", widths=(1.4, 1))


def _data_size(work: Work) -> None:
    controls, safety = work.loaded.controls, work.settings.safety
    own = "The study" if work.loaded.is_study else "This log"
    hard = {world.name: key for key, world in HARD_WORLDS.items()}
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        options: dict[str, Any] = {"options": [own, *hard], "required": True, "label_visibility": "collapsed"}
        world = hard.get(controls.ask(st.segmented_control, "world", "World", own, **options))
        every_bound = controls.ask(
            st.toggle, "all_bounds", "Compare bounds", False, disabled=safety.is_thesis
        )
    trials = affordable_trials((2, 3) if world else work.log.shape, safety)
    if not trials:
        st.info("This log has too many arms and groups to simulate here. The hard worlds are still open.")
        return
    if safety.is_thesis:
        asked = {"The thesis's test": safety}
    else:
        # The hard worlds are there to show where Student's t fails.
        bounds = [
            key for key in BOUNDS if every_bound or key == safety.bound or (world and key in ("bet", "t"))
        ]
        asked = {BOUNDS[key].name: safety.replaced({"bound": key}) for key in bounds}
    curves = {name: work.curves(world, each, trials) for name, each in asked.items()}
    _side_by_side(*sizes.size_charts(curves), key="size")
    about = (
        f"A synthetic world with a 25% minority. {HARD_WORLDS[world].catch}"
        if world
        else "Synthetic logs are drawn from these rewards, at the minority's share that is set."
    )
    st.caption(
        literal(
            f"{about} Each point is {trials} logs, judged on the truth. Lines on harm are 95% intervals. "
            "No Solution Found counts as no gain and no harm."
        )
    )
    show(sizes.size_sheet(curves))


def _tables(work: Work) -> None:
    comparison, log, name = work.comparison(repeated=True), work.log, work.loaded.name

    def report() -> str:
        finding, *rest = present.present(comparison)
        warnings: list[Block] = (
            [Heading("Warnings"), Bullets(comparison.warnings)] if comparison.warnings else []
        )
        pictures = [present.changes_chart(comparison), present.policies_chart(comparison, _regions(work))]
        return to_html(
            "Safe learning", [finding, *warnings, *pictures, *rest, present.cells(log)], subtitle=name
        )

    def result() -> str:
        return json.dumps(comparison.to_dict(), indent=2)

    with st.container(horizontal=True):
        st.download_button("Download the report", report, f"{PAGE}.html", "text/html", on_click="ignore")
        st.download_button("Download as JSON", result, f"{PAGE}.json", "application/json", on_click="ignore")
    chosen = safe.policy_sheet(present.all_policies(comparison), work.safe)
    show(chosen, present.effects(comparison), present.cells(log))


def _thesis(work: Work) -> None:
    def blocks() -> list[Block]:
        ours = compare_learners(sample_data.path(tutoring.FILE), **tutoring.ROLES, **thesis.SETTINGS)
        return thesis.beside_thesis(pd.read_csv(sample_data.path("tutoring_thesis_tables.csv")), ours)

    show(*remembered("bandit thesis", (), blocks, private=False))


def _regions(work: Work) -> Any:
    tested = [test.passed is not None for test in work.safe.groups.values()]
    return regions(work.log, work.safe.safety, tested) if work.log.shape[1] == 3 else None
