"""Ordinary bandits beside the safe learner."""

from dataclasses import replace

import streamlit as st

from dashboard.bandits.controls import ask_for_sliders, ask_for_the_rest
from dashboard.bandits.sources import LABELS, ask_for_log, choose_source
from dashboard.bandits.tabs import ask_for_view, comparison_of
from dashboard.shared.blocks import explained, show, warn
from dashboard.shared.visit import start_page
from dashboard.shared.waiting import progress_bar
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.functions import BANDITS
from fairness_core.bandit.ordinary.words import comparison_finding
from fairness_core.bandit.safe.words import safe_finding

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
    sliders = st.container()
    rest, notes = ask_for_the_rest(case, opened)
with main:
    tab, view = ask_for_view(case)


@st.fragment
def follow_the_sliders(rest: BanditCase) -> None:
    with sliders:
        bandits = ask_for_sliders(case, rest)
    headline = finding_place.container()
    with explained(stop=False), progress_bar() as progress:
        bandits = replace(bandits, progress=progress)
        comparison = comparison_of(bandits)
        finding = comparison_finding(comparison)
        # A class wants the contrast between the learners; an analyst wants the policy.
        detail = safe_finding(bandits.safe).detail if case.private else f"Synthetic study. {finding.detail}"
        with headline:
            show(replace(finding, detail=detail))
            for warning in (*comparison.warnings, *notes):
                if warning not in detail:
                    warn(warning)
        view(case, bandits)


with tab:
    follow_the_sliders(rest)
