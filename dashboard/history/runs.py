"""A visitor's runs: starting, watching and cancelling them. They outlast a visit to another page."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from dashboard.history.data import Data
from dashboard.shared.controls import Controls
from fairness_core.base import jobs
from fairness_core.base.jobs import Hold as Ticket
from fairness_core.history.comparison import RECORD_SPLIT_NOTE
from fairness_core.history.models import MODELS
from fairness_core.history.options import MAX_REPEATS, SPLITS, Design, Training
from fairness_core.history.records import Records
from fairness_core.history.training import train

_KEPT = 4
Key = tuple[Design, Training]


@dataclass
class Runs:
    """The latest runs on one table, oldest first."""

    table: str
    tickets: dict[Key, Ticket] = field(default_factory=dict)
    records: dict[Key, Records] = field(default_factory=dict)

    @property
    def active(self) -> Ticket | None:
        return next((ticket for ticket in self.tickets.values() if ticket.active), None)

    def start(self, key: Key, records: Records, *, shared: bool) -> None:
        """Windows that an earlier run finished under the same settings are not trained again."""
        known: dict = {}
        for (design, training), ticket in self.tickets.items():
            if (design, training.replaced({"window": key[1].window})) == key:
                known |= ticket.finished
        ticket = jobs.start(
            partial(train, records, key[1]),
            key[1].windows(records.longest),
            known,
            share=(self.table, key) if shared else None,
        )
        others = [(other, held) for other, held in self.tickets.items() if other != key]
        self.tickets = dict([*others, (key, ticket)][-_KEPT:])
        self.records = {one: self.records.get(one, records) for one in self.tickets}


def runs_on(data: Data) -> Runs:
    slot = _slot(own=not data.sample)
    if slot not in st.session_state or st.session_state[slot].table != data.table.key:
        forget_runs(own=not data.sample)
        st.session_state[slot] = Runs(data.table.key)
    return st.session_state[slot]


def forget_runs(*, own: bool) -> None:
    if (runs := st.session_state.pop(_slot(own=own), None)) and runs.active:
        runs.active.cancel()


def ask_for_training(controls: Controls) -> dict[str, object]:
    ask, start = controls.ask, Training()
    cells = st.columns([3, 3, 2, 3, 2])
    with cells[0]:
        titles = {name: learner.title.capitalize() for name, learner in MODELS.items()}
        meaning = "The network has two layers of 127 units, and takes far longer than the others."
        model = ask(
            st.selectbox,
            "model",
            "Model",
            start.model,
            options=list(titles),
            format_func=titles.get,
            help=meaning,
        )
    with cells[1]:
        meaning = "How many past events each model sees. Empty gives the paper's, as far as histories go."
        window = ask(
            st.text_input, "window", "Windows", "", placeholder="The paper's: 0, 1, 3, 5 … 100", help=meaning
        )
    with cells[2]:
        meaning = "Each is a new random split: 80% to train on and 20% to test."
        repeats = ask(
            st.number_input,
            "repeats",
            "Repeats",
            start.repeats,
            min_value=1,
            max_value=MAX_REPEATS,
            help=meaning,
        )
    with cells[3]:
        meaning = "By person, nobody is both trained on and tested. By record, they are, which flatters."
        split = ask(
            st.selectbox,
            "split",
            "Split",
            start.split,
            options=list(SPLITS),
            format_func=SPLITS.get,
            help=meaning,
        )
    with cells[4]:
        meaning = "The same seed gives the same splits and models."
        seed = ask(st.number_input, "seed", "Seed", start.seed, min_value=0, max_value=10**9, help=meaning)
    if split == "record":
        st.caption(RECORD_SPLIT_NOTE)
    return {"model": model, "window": window, "repeats": repeats, "split": split, "seed": seed}


@st.fragment(run_every=1)
def show_progress(ticket: Ticket, windows_shown: int) -> None:
    """Redraws itself each second, and the whole page when another window is finished."""
    job = ticket.job
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.done, f"{job.task}. {time_left(job.seconds_left)}")
        if st.button("Cancel", icon=":material/stop:", help="Windows that are finished are kept."):
            ticket.cancel()
            st.rerun()
    if not ticket.active or len(ticket.finished) != windows_shown:
        st.rerun()


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return "Working out the time left."
    for unit, size in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"About {seconds / size:.0f} {unit} left."
    return f"About {max(seconds, 2):.0f} seconds left."


def _slot(*, own: bool) -> str:
    """Outside the page's settings, so that Reset loses no run."""
    return f"history-runs:{'own' if own else 'sample'}"
