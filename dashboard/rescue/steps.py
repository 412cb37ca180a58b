"""What each step shows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.rescue import rulings
from dashboard.rescue.files import download, offer_file
from dashboard.rescue.sea_map import show_map
from dashboard.shared.blocks import file_name, show, warn
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from dashboard.shared.turns import fragment
from fairness_core.render.blocks import Bullets, Finding, Paragraph, Sheet
from fairness_core.render.spreadsheets import to_csv
from fairness_core.rescue.command import SAVED_AS, repeating_command
from fairness_core.rescue.present import charts, consequences, duties, motives, summary, world
from fairness_core.rescue.present.rules import rule_sheets
from fairness_core.rescue.problem import surely
from fairness_core.rescue.regions import LOWEST
from fairness_core.rescue.tiers import Tiers
from fairness_core.rescue.words import conduct, percent

_OTHER_POLICIES = (
    "“Expected future reward” uses the stated worths. A policy that was made for other worths, or under "
    "rules or rulings, may choose an action with a lower reward."
)


@dataclass(frozen=True)
class Areas:
    """The places where a step draws: `answer` across the page, then a narrow `side` and a wide `stage`."""

    answer: DeltaGenerator
    side: DeltaGenerator
    stage: DeltaGenerator


def _world(case: Case, tiers: Tiers, areas: Areas) -> None:
    with areas.answer:
        show(world.world_answer(tiers.problem, tiers.sea.if_it_knew))
    with areas.stage:
        show_map(tiers.scenario, {"": tiers.flying(surely(tiers.problem.stated))}, edits=case)
    show(world.world_sheet(tiers.scenario))
    st.caption(f"Solved exactly over {tiers.model.layers.size:,} states.")


def _consequences(case: Case, tiers: Tiers, areas: Areas) -> None:
    tier = tiers.consequences
    with areas.answer:
        show(consequences.consequences_answer(tiers.problem, tier))
    policies = {f"Saves {p.outcome}": p.policy for p in reversed(tier.prospects) if p.policy}
    first = f"Saves {tier.outcome}"
    second = next((title for title in policies if title != first), first)
    titles = {f"Saves {p.outcome}": f" (chance: {percent(p.chance)})" for p in tier.prospects if p.chance}
    policies |= {f"Blame group {group.number}": group.policy for group in tier.groups}
    panels = {}
    with areas.side:
        for name, default in (("left", first), ("right", second)):
            title = case.ask(st.selectbox, name, f"{name.capitalize()} map", default, options=list(policies))
            st.caption(literal(f"The UAV {conduct(tiers.problem, policies[title])}."))
            panels[title + titles.get(title, "")] = tiers.flying(surely(policies[title]))
    with areas.stage:
        show_map(tiers.scenario, panels)
        st.caption(_OTHER_POLICIES)
    _wrapping_table(consequences.blame_sheet(tiers.problem, tier, brief=True))
    if consequences.main_groups(tier) != tier.groups:
        with st.expander(f"All {len(tier.groups)} groups"):
            _wrapping_table(replace(consequences.blame_sheet(tiers.problem, tier), note=""))
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show(charts.search_chart(tiers.problem, tier))
    with right:
        show(consequences.prospects_sheet(tier))


def _motives(case: Case, tiers: Tiers, areas: Areas) -> None:
    problem, tier = tiers.problem, tiers.motives
    with areas.answer:
        show(motives.motives_answer(problem, tier))
    with areas.side:
        _at_worths(case, tiers, areas.stage)
    _wrapping_table(motives.thresholds_sheet(problem, tier))


@fragment
def _at_worths(case: Case, tiers: Tiers, stage: DeltaGenerator) -> None:
    problem, tier, multipliers = tiers.problem, tiers.motives, {}
    with st.container(horizontal=True, wrap=False):
        for letter, person in zip("ab", problem.people, strict=True):
            multipliers[person.name] = case.ask(
                st.slider,
                f"times_{letter}",
                f"Worth of {literal(person.label)}",
                1.0,
                min_value=LOWEST,
                max_value=float(tier.reach[person.name]),
                step=0.01,
                format="%.2f×",
                help="Multiplies the reward for finding this sailor and the penalty for their death. "
                + motives.THRESHOLD,
            )
    draw = partial(charts.outcome_chart, problem, tier, multipliers, height=290)
    show(tiers.remember("outcome_chart", tuple(multipliers.values()), draw))
    policy, flown = tiers.at_worths(multipliers)
    with stage:
        title = motives.at_multipliers(problem, multipliers, policy)
        show_map(tiers.scenario, {title: flown}, note=motives.chances_of_rescue(problem, policy))


def _duties(case: Case, tiers: Tiers, areas: Areas) -> None:
    problem, found = tiers.problem, tiers.findings
    with areas.side:
        finding = rulings.ask_for_duties(case, tiers)
    ruled = tiers.ruled
    with areas.answer:
        show(duties.duties_answer(problem, found, ruled))
        warn(*tiers.warnings)
    panels = {"With the stated rewards": tiers.flying(surely(problem.stated))}
    if ruled and ruled.changed:
        panels[f"Under the {ruled.basis}"] = tiers.flying(ruled.draws)
    elif finding:
        panels["What the UAV could do instead"] = tiers.flying(finding.alternative)
    with areas.stage:
        show_map(tiers.scenario, panels)
        if len(panels) > 1:
            st.caption(_OTHER_POLICIES)
    for sheet in rule_sheets(found, ruled) + duties.norms_sheets(problem, found, tiers.norm_sets):
        _wrapping_table(sheet)


def _wrapping_table(sheet: Sheet) -> None:
    """Shows a table whose cells hold sentences, which a data grid would cut short."""
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown(f"**{literal(sheet.title)}**")
        name = f"{file_name(sheet.title)}.csv"
        download("Download CSV", partial(to_csv, sheet.frame), name, "text/csv", key=name, type="tertiary")
    st.table(sheet.as_text().map(literal).rename(columns=literal), hide_index=True, border="horizontal")
    if sheet.note:
        st.caption(literal(sheet.note))


def _summary(case: Case, tiers: Tiers, areas: Areas) -> None:
    analysis = tiers.analysis()
    with areas.answer:
        show(summary.overall(analysis))
        warn(*tiers.warnings)
    with areas.stage:
        for step, answer in summary.answers(analysis).items():
            show(Finding(f"{step}: {answer.headline}", answer.detail, answer.tone))
    with areas.side:
        report = partial(summary.to_report, analysis), "search-and-rescue.html", "text/html"
        help = "The report is one HTML file. It includes your rulings and opens without a network."
        download("Download the report", *report, type="primary", help=help)
        if tiers.rulings:
            offer_file("Download your rulings", tiers.rulings, SAVED_AS["rulings"])
        st.caption("To get these numbers in a terminal, save the files under Files and run:")
        st.code(repeating_command(tiers), language=None, wrap_lines=True)
    for sheet in duties.ruled_sheets(analysis.findings, analysis.ruled):
        _wrapping_table(sheet)
    show(Bullets(summary.LIMITS))


STEPS: dict[str, tuple[Callable[[Case, Tiers, Areas], None], float]] = {
    "World": (_world, 0.27),
    "Tier 1": (_consequences, 0.2),
    "Tier 2": (_motives, 0.32),
    "Tier 3": (_duties, 0.37),
    "Summary": (_summary, 0.24),
}
"""Each step's drawing function, and the share of the page's width that its `side` takes."""


def ask_for_step(choices: Case) -> str:
    names, go = list(STEPS), partial(choices.set, "rescue.step")
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        question = st.container(width="content", gap=None, key="rescue-question")
        with st.container(
            horizontal=True, vertical_alignment="center", width="content", gap="xsmall", key="rescue-steps"
        ):
            back = st.container(width="content")
            look: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
            step = choices.ask(st.segmented_control, "rescue.step", "Step", names[0], options=names, **look)
            before, after = dict(zip(names[1:], names, strict=False)), dict(pairwise(names))
            back.button("Back", on_click=go, args=(before.get(step),), disabled=step not in before)
            st.button(
                "Next", on_click=go, args=(after.get(step),), disabled=step not in after, type="primary"
            )
    question.caption(f"{summary.FRAMEWORK} for a rescue drone (UAV)")
    question.subheader(summary.QUESTIONS[step].format(agent="the UAV"), anchor=False)
    return step


def show_terms() -> None:
    with st.expander("The framework and its terms"):
        show(Paragraph(summary.ABOUT), Bullets((summary.UAV_TERM, *summary.TERMS)))
