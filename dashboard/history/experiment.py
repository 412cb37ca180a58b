"""Run it yourself: the settings, the run, and what it has found so far."""

import streamlit as st

from dashboard.history import results
from dashboard.history.data import Data, ask_for_design, records_for, show_first_rows
from dashboard.history.runs import Key, Runs, ask_for_training, runs_on, show_progress
from dashboard.shared.blocks import explained
from fairness_core.history.options import Training
from fairness_core.history.records import Records


def draw(data: Data) -> None:
    runs = runs_on(data)
    label = (
        "The outcome, the features and the model" if data.sample else "Check the columns, and choose a model"
    )
    # It folds away once there is a run, to leave the first screen to the results.
    form = st.expander(label, expanded=not data.sample and not runs.tickets)
    with form, explained():
        design = ask_for_design(data)
        answers = ask_for_training(data.controls)
    status, running, key = st.container(), runs.active, None
    finished = {key: ticket.finished for key, ticket in runs.tickets.items()}
    with status, explained(stop=False):
        training = Training().replaced(answers)
        with form:
            ready = records_for(data, design)
        if ready is None:
            st.info("The file leaves one thing open. Answer the question above to go on.")
        else:
            key = (ready[0], training)
            if not running:
                _offer_to_run(data, runs, key, ready[1])
    if running:
        with status:
            show_progress(running, next(len(finished[k]) for k, t in runs.tickets.items() if t is running))
    if not data.sample:
        with form if runs.tickets else status:
            show_first_rows(data)
    shown = key if key in finished else next(reversed(finished), None)
    if shown is None:
        return
    ticket, scores = runs.tickets[shown], finished[shown]
    if ticket.job.error:
        with status, explained(stop=False):
            raise ticket.job.error.with_traceback(None)
    if scores:
        results.draw(data, shown, runs.records[shown], dict(scores), is_current=shown == key)


def _offer_to_run(data: Data, runs: Runs, key: Key, records: Records) -> None:
    """The sample's default run starts by itself, and is one run for all visitors."""
    ticket, is_default = runs.tickets.get(key), key == (data.sample, Training())
    if ticket and ticket.complete:
        return
    if ticket or not is_default:
        windows = key[1].windows(records.longest)
        with st.container(horizontal=True, vertical_alignment="center"):
            pressed = st.button("Resume" if ticket else "Run", type="primary", icon=":material/play_arrow:")
            st.markdown(
                f"Stopped with {len(ticket.finished)} of {len(windows)} windows finished."
                if ticket
                else f"{len(records):,} records of {records.people:,} people are ready, for "
                f"{len(windows) * key[1].repeats:,} models."
            )
        if not pressed:
            return
    runs.start(key, records, shared=is_default)
    st.rerun()
