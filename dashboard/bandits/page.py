"""Ordinary bandits beside the safe learner."""

from dataclasses import replace

import streamlit as st

from dashboard.bandits import deciding
from dashboard.bandits.columns import LABELS
from dashboard.bandits.controls import ask_for_sliders, ask_for_the_rest, ask_what_to_ship, with_shipping
from dashboard.bandits.sources import INTRODUCTIONS, ask_for_log, choose_source
from dashboard.bandits.tabs import STEPS, ask_for_view, comparison_of
from dashboard.bandits.warming import replay_early, with_early_replays
from dashboard.shared.blocks import explained, show, warn
from dashboard.shared.turns import fragment
from dashboard.shared.visit import start_page
from dashboard.shared.waiting import progress_bar
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.functions import BANDITS
from fairness_core.bandit.ordinary.words import comparison_finding
from fairness_core.bandit.safe.notes import TERMS
from fairness_core.bandit.safe.words import safe_finding
from fairness_core.render.blocks import Bullets, Finding

page = start_page("Bandits and the safe learner", {**BANDITS.keywords, **LABELS})
finding_place = st.container()
side, main = st.columns([1, 3.5], gap="medium")

with side:
    source, case = choose_source(page)
with main, explained():
    opened = ask_for_log(source, case)
if opened is None:
    st.stop()
with side:
    shipping = ask_what_to_ship(case, opened) if opened.is_experiment else {}
    with st.container(key="bandit-sliders"):  # a phone keeps these at the foot of the screen
        sliders, share_place = st.container(), st.container()
    rest, notes = ask_for_the_rest(case, opened, share_place)
with main:
    tab, view_name, view = ask_for_view(case, opened)
is_deciding = view_name in deciding.VIEWS


def finding_of(bandits: BanditCase) -> tuple[Finding, tuple[str, ...]]:
    """Returns the finding for the open view, and its warnings. An upload's detail describes the policy."""
    label = "" if case.private else f"{source}. {INTRODUCTIONS[source]} "
    if is_deciding or view_name == STEPS:
        finding, warnings = safe_finding(bandits.safe), bandits.safe.warnings
    else:
        comparison = comparison_of(bandits)
        finding, warnings = comparison_finding(comparison), comparison.warnings
    detail = safe_finding(bandits.safe).detail if case.private else label + finding.detail
    return replace(finding, detail=detail), warnings


@fragment
def follow_the_sliders(rest: BanditCase) -> None:
    with sliders:
        bandits = ask_for_sliders(case, rest, replays=not is_deciding)
    headline = finding_place.container()
    with explained(stop=False), progress_bar() as progress:
        bandits = replace(with_shipping(with_early_replays(bandits), shipping), progress=progress)
        finding, warnings = finding_of(bandits)
        with headline:
            show(finding)
            for warning in (*warnings, *notes):
                if warning not in finding.detail:
                    warn(warning)
        view(case, bandits)


with tab:
    follow_the_sliders(rest)
with main, st.expander("What the terms mean"):
    show(Bullets(TERMS))
replay_early(rest)
