"""History windows: the BPS paper's results, and its experiment on a sample or on the visitor's events."""

import streamlit as st

from dashboard.history import experiment, paper
from dashboard.history.data import Data
from dashboard.history.runs import forget_runs
from dashboard.shared.controls import Controls, page_title
from dashboard.shared.memory import remembered
from dashboard.shared.upload import ask_for_table, held_table
from fairness_core.history.options import Design
from fairness_core.tables import open_table
from sample_data import histories, path

PAGE = "history"
PAPER, SAMPLE, OWN = "The paper", "Run a sample", "Run your file"
CAPTIONS = {
    PAPER: "Reconviction of US prisoners, as published by Jain and others, 2020.",
    SAMPLE: "Synthetic criminal histories of invented people, since the paper's data is restricted.",
    OWN: "Any dated events: arrests, loans, admissions.",
}

page_title("History windows", PAGE)
with (top := st.container(horizontal=True, vertical_alignment="center")):
    options: dict = {"options": list(CAPTIONS), "required": True, "label_visibility": "collapsed"}
    # Outside the page's own settings, so that Reset keeps the data in view.
    source = Controls("choice").ask(st.segmented_control, "histories", "Data", PAPER, **options)
    if not (has_file := source == OWN and held_table(PAGE)):
        st.caption(CAPTIONS[source])

if source == PAPER:
    paper.draw(Controls(PAGE).within("paper"))
elif source == SAMPLE:
    sample = remembered("history:sample", None, lambda: open_table(path(histories.FILE)), private=False)
    experiment.draw(Data(sample, Controls(PAGE).within("sample"), Design().replaced(histories.ROLES)))
else:
    with top if has_file else st.container():
        table = ask_for_table(PAGE, "Upload a table of events")
    if table:
        experiment.draw(Data(table, Controls(PAGE, table.key)))
    else:
        forget_runs(own=True)
        st.markdown(
            "Give one row for each event, with the **person**, the **time**, a protected **group**, a "
            "yes-or-no **label** and any **features**. One row for each person will do too, with numbered "
            "columns such as `date_1` and `date_2`."
        )
        example = path(histories.FILE)
        st.download_button(
            "Download the synthetic example", example.read_bytes, example.name, "text/csv", on_click="ignore"
        )
