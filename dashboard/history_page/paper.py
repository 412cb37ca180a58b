"""The paper's results, with the choice of window left to the visitor."""

import streamlit as st

import sample_data
from dashboard.history_page.choosing import ask_for_choice
from dashboard.widgets.blocks import show
from dashboard.widgets.controls import Controls
from dashboard.widgets.memory import remembered
from fairness_core.audit.metrics import METRICS
from fairness_core.history.published import FIGURES, TABLES, read_published
from fairness_core.report.history import choice as told
from fairness_core.report.history import paper

_FILES = ("bps_published_tables.csv", "bps_published_comparison.csv")
_FOUR_FIFTHS = {"fpr": 80}


def draw(controls: Controls) -> None:
    published = remembered(
        "history:paper", None, lambda: read_published(*map(sample_data.path, _FILES)), private=False
    )
    headline = st.container()
    side, main = st.columns([1, 3.3], gap="medium")
    with side:
        sliders, folded = st.container(), st.expander("More requirements")
        st.caption("The model sees each person's last few arrest cycles. How many make it least biased?")
    with sliders:
        choice = published.choice(*ask_for_choice(controls, TABLES, folded, _FOUR_FIFTHS))
    with headline:
        show(told.finding(choice, "cycle"))
    with main:
        show(paper.overview(choice))

    names = ["Windows ranked", "Tables 1 to 7", *(f"Figure {number}" for number in FIGURES)]
    ranked, tables, *figures = st.tabs(names, key="paper-view", bind="query-params")
    with ranked:
        if ranked.open:
            show(told.windows_ranked(choice))
    with tables:
        titles = dict(enumerate([*(METRICS[metric].short for metric in TABLES), "Earlier work"], start=1))
        options: dict = {"options": list(titles), "format_func": lambda number: f"{number}. {titles[number]}"}
        number = controls.ask(st.segmented_control, "table", "Table", 3, required=True, **options)
        if tables.open:
            show(paper.table(published, number))
    for number, tab in zip(FIGURES, figures, strict=True):
        if tab.open:
            with tab:
                show(*paper.figure(published, number))
    st.caption(paper.CREDIT)
