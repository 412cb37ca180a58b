"""Ordinary bandits beside the safe learner."""

from dataclasses import replace

import streamlit as st

from dashboard.bandits.settings import ask_for_sliders, ask_for_the_rest
from dashboard.bandits.sources import PAGE, Loaded, ask_for_source, load
from dashboard.bandits.tabs import ask_for_view
from dashboard.bandits.work import Work
from dashboard.shared.blocks import explained, show
from dashboard.shared.controls import page_title
from dashboard.shared.text import literal
from dashboard.shared.waiting import progress_bar
from fairness_core.bandit.ordinary.words import comparison_finding
from fairness_core.bandit.safe.words import safe_finding

page_title("Bandits and the safe learner", PAGE)
finding_place = st.container()
side, main = st.columns([1, 3.5], gap="medium")

with side:
    source = ask_for_source()
with main, explained():
    loaded = load(source)
if loaded is None:
    st.stop()
with side:
    sliders = st.container()
    rest = ask_for_the_rest(loaded)
with main:
    tab, view = ask_for_view(loaded)


@st.fragment
def follow_the_sliders(loaded: Loaded) -> None:
    with sliders:
        settings = ask_for_sliders(loaded, rest)
    headline = finding_place.container()
    with explained(stop=False), progress_bar() as progress:
        work = Work(loaded, settings, progress)
        comparison = work.comparison()
        finding = comparison_finding(comparison)
        # A class wants the contrast between the learners; an analyst wants the policy.
        detail = f"Synthetic study. {finding.detail}" if loaded.is_study else safe_finding(work.safe).detail
        with headline:
            show(replace(finding, detail=detail))
            for warning in (*comparison.warnings, *settings.unused):
                if warning not in detail:
                    st.warning(literal(warning))
        view(work)


with tab:
    follow_the_sliders(loaded)
