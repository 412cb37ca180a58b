"""History windows: the BPS paper's results, and its experiment on a sample or on the visitor's events."""

import streamlit as st

from dashboard.history import experiment, paper
from dashboard.shared.files import ask_for_table
from dashboard.shared.memory import shared
from dashboard.shared.visit import start_page
from fairness_core.history.options import KEYWORDS
from fairness_core.tables import open_table
from sample_data import histories, path

PAPER, SAMPLE, OWN = "The paper", "Run a sample", "Run your file"
CAPTIONS = {
    PAPER: "US prisoners, from Jain and others, 2020. A window is the number of past arrests (cycles) that "
    "the model sees.",
    SAMPLE: "These criminal histories are synthetic. A window is the number of past events that the model "
    "sees.",
    OWN: "Use any events with dates, such as arrests or loans. A window is the number of past events that "
    "the model sees.",
}
EXAMPLE = path(histories.FILE)

page = start_page("History windows", KEYWORDS | {"keep": "Compare in", "jobs": "jobs"})
with (top := st.container(horizontal=True, vertical_alignment="center")):
    options: dict = {"options": list(CAPTIONS), "required": True, "label_visibility": "collapsed"}
    source = page.choices.ask(st.segmented_control, "choice.histories", "Data", PAPER, **options)
    if not (has_file := source == OWN and page.private().files):
        st.caption(CAPTIONS[source])

if source == PAPER:
    paper.draw(page.sample("history.paper"), page.choices)
elif source == SAMPLE:
    example = shared("history:sample", None, lambda: open_table(EXAMPLE))
    experiment.draw(page.sample("history.sample"), example)
else:
    case = page.upload()
    with top if has_file else st.container():
        table = ask_for_table(case, "Upload a table of events")
    if table:
        experiment.draw(case, table)
    else:
        st.markdown(
            "Give one row for each event, with the **person**, the **time**, a **group** such as sex, a "
            "yes-or-no **label** and any **features**. You can also give one row for each person, with "
            "numbered columns such as `date_1` and `date_2`."
        )
        st.download_button(
            "Download the synthetic example", EXAMPLE.read_bytes, EXAMPLE.name, "text/csv", on_click="ignore"
        )
