"""A run on the sample or on an upload: its settings, its progress and its results so far."""

import streamlit as st

from dashboard.history import results
from dashboard.history.form import SAMPLE_DESIGN, ask_for_design, ask_for_training, records_for
from dashboard.history.runs import Experiment, runs_of, start
from dashboard.shared.blocks import explain, explained
from dashboard.shared.case import Case
from dashboard.shared.waiting import show_job
from fairness_core.base.prose import counted
from fairness_core.history.options import Training
from fairness_core.tables import Table

_PREVIEWED_COLUMNS = 60


def draw(case: Case, table: Table) -> None:
    runs = runs_of(case)
    label = (
        "Check the columns, and choose a model" if case.private else "The outcome, the features and the model"
    )
    # It folds away once there is a run, to leave the first screen to the results.
    form, status = st.expander(label, expanded=case.private and not runs), st.container()
    wanted, running = None, next((experiment for experiment, hold in runs.items() if hold.active), None)
    with status, explained(stop=False):
        with form:
            design, training = ask_for_design(case, table), ask_for_training(case)
            ready = records_for(case, table, design) if design else None
        if ready is None:
            st.info("Answer the questions about the file above to continue.")
        else:
            wanted = Experiment(table.key, ready[0], training, table, ready[1])
            if not running:
                _offer_to_run(case, wanted)
                running = wanted if wanted in runs and runs[wanted].active else None
    # Jobs continue while the page is drawn, so the rest of the page uses this one snapshot.
    finished = {experiment: hold.finished for experiment, hold in runs.items()}
    if running:
        with status:
            show_job(runs[running], len(finished[running]), "The finished windows are kept.")
    if case.private:
        rows = case.remember("preview", table.key, lambda: table.preview(5).iloc[:, :_PREVIEWED_COLUMNS])
        (form if runs else status).dataframe(rows, hide_index=True, alt="The first rows")
    if not runs:
        return
    shown = wanted if wanted and wanted in runs else list(runs)[-1]
    if error := runs[shown].job.error:
        with status:
            explain(error)
    if finished[shown]:
        if shown != wanted:
            st.warning(
                "The settings have changed. The results below are from the last run, which used the old "
                "settings."
            )
        results.draw(case, shown, finished[shown])


def _offer_to_run(case: Case, wanted: Experiment) -> None:
    """The sample's default run starts by itself, and all visitors share it."""
    runs, records, windows = runs_of(case), wanted.records, len(wanted.windows)
    hold = runs.get(wanted)
    if hold and hold.complete:
        return
    is_default = not case.private and (wanted.design, wanted.training) == (SAMPLE_DESIGN, Training())
    if is_default and not hold:
        start(runs, wanted, shared=True)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Resume" if hold else "Run", type="primary", icon=":material/play_arrow:"):
            start(runs, wanted, shared=is_default)
            st.rerun()
        st.markdown(
            f"Stopped with {len(hold.finished)} of {windows} windows finished."
            if hold
            else f"{len(records):,} records of {records.people:,} people are ready. The run will train "
            f"{counted(windows * wanted.training.repeats, 'model')}."
        )
