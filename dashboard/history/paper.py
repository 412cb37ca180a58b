"""The paper's results. The visitor sets the requirements that choose a window."""

import streamlit as st

import sample_data
from dashboard.history.choosing import ask_for_error_rates, ask_for_the_rest
from dashboard.shared.blocks import show
from dashboard.shared.case import Case
from dashboard.shared.memory import shared
from dashboard.shared.turns import fragment
from fairness_core.audit.metrics import METRICS
from fairness_core.history.present import choice as told
from fairness_core.history.present import paper
from fairness_core.history.present.figures import TERMS
from fairness_core.history.published import FIGURES, TABLES, read_published
from fairness_core.render.blocks import Block

_FILES = ("bps_published_tables.csv", "bps_published_comparison.csv")
_FOUR_FIFTHS = {"fpr": 80}


def draw(case: Case, choices: Case) -> None:
    published = shared("history:paper", None, lambda: read_published(*map(sample_data.path, _FILES)))
    headline = st.container()
    side, main = st.columns([1, 3.3], gap="medium")
    with side:
        sliders = st.container()
        with st.expander("More requirements"):
            rest, ranking = ask_for_the_rest(case, TABLES)

    names = ["Windows ranked", "Tables 1 to 7", *(f"Figure {number}" for number in FIGURES)]
    tabs, opened = choices.tabs("paper-view", names)
    ranked, tables, *figures = tabs.values()

    @fragment
    def follow_the_sliders() -> None:
        criteria = ask_for_error_rates(case, rest, _FOUR_FIFTHS)

        def judge() -> tuple[Block, ...]:
            choice = published.choice(criteria, ranking)
            return told.finding(choice, "cycle"), paper.overview(choice), *told.ranking_with_reasons(choice)

        finding, chart, *standings = case.remember("judged", (criteria.key, ranking.key), judge)
        with headline:
            show(finding)
        with main:
            show(chart)
            st.caption(f"The model predicts reconviction. {TERMS}")
        if tabs[opened] is ranked:
            with ranked:
                show(*standings)

    with sliders:
        follow_the_sliders()
    with tables:
        titles = dict(enumerate([*(METRICS[metric].short for metric in TABLES), "Earlier work"], start=1))
        options: dict = {"options": list(titles), "format_func": lambda number: f"{number}. {titles[number]}"}
        number = case.ask(st.segmented_control, "table", "Table", 3, required=True, **options)
        if tabs[opened] is tables:
            show(paper.table(published, number))
    for number, tab in zip(FIGURES, figures, strict=True):
        if tabs[opened] is tab:
            with tab:
                show(*paper.figure(published, number))
    st.caption(paper.CREDIT)
