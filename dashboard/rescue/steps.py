"""What each step shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.rescue import ruling
from dashboard.rescue.files import offer_file
from dashboard.rescue.sea_map import show_map
from dashboard.rescue.source import PAGE
from dashboard.rescue.study import Study
from dashboard.shared.blocks import show
from dashboard.shared.text import literal
from fairness_core.render.blocks import Bullets, Finding, Sheet
from fairness_core.rescue.command import repeating_command
from fairness_core.rescue.present import charts, consequences, duties, motives, summary, world
from fairness_core.rescue.problem import surely
from fairness_core.rescue.regions import LOWEST
from fairness_core.rescue.words import conduct


@dataclass(frozen=True)
class Layout:
    """The answer runs across the page; under it are a narrow side and the stage."""

    answer: DeltaGenerator
    side: DeltaGenerator
    stage: DeltaGenerator


def _world(study: Study, layout: Layout) -> None:
    with layout.answer:
        show(world.world_answer(study.tiers.problem, study.tiers.sea.if_it_knew))
    with layout.stage:
        show_map(
            study.tiers.scenario,
            {"": study.tiers.flying(surely(study.tiers.problem.stated))},
            edits=study.source,
        )
    show(world.world_sheet(study.tiers.scenario))
    st.caption(f"Solved exactly over {study.tiers.model.layers.size:,} states.")


def _consequences(study: Study, layout: Layout) -> None:
    tier = study.tiers.consequences
    with layout.answer:
        show(consequences.consequences_answer(tier))
    policies = {f"Saves {p.outcome}": p.policy for p in reversed(tier.prospects) if p.policy}
    first = f"Saves {tier.outcome}"
    second = next((title for title in policies if title != first), first)
    panels = {}
    with layout.side:
        for name, default in (("left", first), ("right", second)):
            ask = partial(study.source.controls.ask, st.selectbox, name, f"{name.capitalize()} map")
            title = ask(default, options=list(policies))
            st.caption(literal(f"It {conduct(study.tiers.problem, policies[title])}."))
            panels[title] = study.tiers.flying(surely(policies[title]))
    with layout.stage:
        show_map(study.tiers.scenario, panels)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show(charts.search_chart(study.tiers.problem, tier))
    with right:
        show(consequences.prospects_sheet(tier), consequences.blame_sheet(study.tiers.problem, tier))


def _motives(study: Study, layout: Layout) -> None:
    problem, tier = study.tiers.problem, study.tiers.motives
    with layout.answer:
        show(motives.motives_answer(problem, tier))
    with layout.side:
        _at_worths(study, layout.stage)
    show(motives.thresholds_sheet(problem, tier))


@st.fragment
def _at_worths(study: Study, stage: DeltaGenerator) -> None:
    problem, tier, multipliers = study.tiers.problem, study.tiers.motives, {}
    with st.container(horizontal=True, wrap=False):
        for letter, person in zip("ab", problem.people, strict=True):
            multipliers[person.name] = study.source.controls.ask(
                st.slider,
                f"times_{letter}",
                f"Worth of {literal(person.label)}",
                1.0,
                min_value=LOWEST,
                max_value=float(tier.highest),
                step=0.01,
                format="%.2f×",
                help="A multiplier on the stated worth. The route flips as it crosses the threshold.",
            )
    draw = partial(charts.outcome_chart, problem, tier, multipliers, height=290)
    show(study.tiers.remember("outcome_chart", tuple(multipliers.values()), draw))
    policy = study.tiers.solved(multipliers)
    with stage:
        title = motives.at_multipliers(problem, multipliers, policy)
        show_map(study.tiers.scenario, {title: study.tiers.flying(surely(policy), multipliers)})


def _duties(study: Study, layout: Layout) -> None:
    problem, found = study.tiers.problem, study.tiers.findings
    with layout.side:
        finding = ruling.ask_for_finding(study.source, found)
        ruling.ask_for_ruling(study, finding)
        ruling.list_rulings(study)
    ruled = study.tiers.ruled
    with layout.answer:
        show(duties.duties_answer(problem, found, ruled))
        _warn(study)
    panels = {"Left to its rewards": study.tiers.flying(surely(problem.stated))}
    if ruled and ruled.changed:
        panels["Under the rulings"] = study.tiers.flying(ruled.draws)
    elif finding:
        panels["What it could do instead"] = study.tiers.flying(finding.alternative)
    with layout.stage:
        show_map(study.tiers.scenario, panels)
    _wrapping_table(duties.norms_sheet(problem, found, study.tiers.norm_sets))


def _warn(study: Study) -> None:
    for warning in study.tiers.warnings:
        st.warning(literal(warning))


def _wrapping_table(sheet: Sheet) -> None:
    """For cells that are sentences, which a data grid would cut short."""
    st.markdown(f"**{literal(sheet.title)}**")
    st.table(sheet.as_text().map(literal).rename(columns=literal), hide_index=True, border="horizontal")
    if sheet.note:
        st.caption(literal(sheet.note))


def _summary(study: Study, layout: Layout) -> None:
    analysis = study.tiers.analysis()
    with layout.answer:
        show(summary.overall(analysis))
        _warn(study)
    with layout.stage:
        for step, answer in summary.answers(analysis).items():
            show(Finding(f"{step}. {answer.headline}", answer.detail, answer.tone))
    with layout.side:
        st.download_button(
            "Download the report",
            partial(summary.to_report, analysis),
            "search-and-rescue.html",
            "text/html",
            type="primary",
            on_click="ignore",
            icon=":material/download:",
            help="One HTML file, rulings included, that needs no network.",
        )
        if study.tiers.rulings:
            offer_file("Download your rulings", study.tiers.rulings, "rulings")
        st.caption("To get these numbers in a terminal, save the files under Files and run:")
        st.code(repeating_command(study.tiers), language=None, wrap_lines=True)
    if analysis.ruled and any(applied.in_force for applied in analysis.ruled.rulings):
        _wrapping_table(duties.rulings_sheet(analysis.ruled))
    show(Bullets(summary.LIMITS))


STEPS: dict[str, tuple[Callable[[Study, Layout], None], float]] = {
    "World": (_world, 0.27),
    "Tier 1": (_consequences, 0.2),
    "Tier 2": (_motives, 0.32),
    "Tier 3": (_duties, 0.37),
    "Summary": (_summary, 0.24),
}
"""How each is drawn, and the share of the width that its side takes."""


def ask_for_step() -> str:
    names, key = list(STEPS), PAGE.key("step")

    def go(by: int) -> None:
        st.session_state[key] = names[min(max(names.index(st.session_state[key]) + by, 0), len(names) - 1)]

    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        question = st.container(width="content")
        with st.container(
            horizontal=True, vertical_alignment="center", width="content", gap="xsmall", key="rescue-steps"
        ):
            back = st.container(width="content")
            look: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
            step = PAGE.ask(st.segmented_control, "step", "Step", names[0], options=names, **look)
            back.button("Back", on_click=go, args=(-1,), disabled=step == names[0])
            st.button("Next", on_click=go, args=(1,), disabled=step == names[-1], type="primary")
    question.subheader(summary.QUESTIONS[step], anchor=False)
    return step
