"""Progress bars with a Cancel button: one for work that a page waits for, and one for a background job."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import StopException
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState

from dashboard.shared.memory import reporting_waits_to
from dashboard.shared.text import literal
from fairness_core.base import jobs
from fairness_core.base.progress import Progress

_SECONDS_BEFORE_THE_BAR, _SECONDS_BETWEEN_PAINTS = 0.5, 0.25
_CANCEL_KEY = "waiting:cancel"


class Cancelled(StopException):
    """The visitor cancelled the work. This ends the page's run, unless `explained` catches it."""


@contextmanager
def progress_bar(undo: Callable[[], None] | None = None) -> Iterator[Progress]:
    """Gives a `Progress` that shows a bar and a Cancel button once the work has taken a noticeable time.

    Pressing Cancel stops the run and starts another. That run raises `Cancelled` where it would show the bar,
    unless `undo` has first taken back the change that asked for the work.
    """
    place: DeltaGenerator | None = None  # even an empty one would make the browser repaint
    bar: DeltaGenerator | None = None
    next_paint = time.monotonic() + _SECONDS_BEFORE_THE_BAR

    def progress(done: float, task: str) -> None:
        nonlocal next_paint, place, bar
        if time.monotonic() < next_paint:
            return
        if bar is None:
            if (button := st.session_state.get(_CANCEL_KEY)) and st.session_state.get(button):
                _say_cancelled()
                raise Cancelled
            place = st.empty()
            bar = _bar_with_cancel(place, undo)
        bar.progress(min(max(done, 0.0), 1.0), literal(task))
        next_paint = time.monotonic() + _SECONDS_BETWEEN_PAINTS

    try:
        with reporting_waits_to(progress):
            yield progress
    finally:
        next_paint = math.inf  # a result may keep `progress`, and call it while a download is made
        if place:
            place.empty()


def _bar_with_cancel(place: DeltaGenerator, undo: Callable[[], None] | None) -> DeltaGenerator:
    row = place.container(horizontal=True, vertical_alignment="center")
    bar = row.empty()
    key = st.session_state[_CANCEL_KEY] = f"{_CANCEL_KEY}:{uuid4().hex}"

    def take_back() -> None:
        if undo:
            st.session_state.pop(_CANCEL_KEY, None)  # the press is dealt with, and must stop no later work
            undo()

    # A press on a fragment's own button would wait until the fragment had finished.
    with ThreadState.scoped(fragment_id=None):
        row.button("Cancel", key=key, icon=":material/stop:", on_click=take_back)
    return bar


def _say_cancelled() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info("You cancelled this calculation. Change a setting, or start it again.")
        st.button("Start again", key=f"waiting:again:{uuid4().hex}", icon=":material/play_arrow:")


@st.fragment(run_every=1)
def show_job(hold: jobs.Hold, parts_shown: int, on_cancelling: str) -> None:
    """Shows a job's progress each second, and redraws the whole page when another part of it is finished."""
    job = hold.job
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(job.done, 1.0), literal(f"{job.task}. {time_left(job.seconds_left)}"))
        if st.button("Cancel", icon=":material/stop:", help=on_cancelling):
            hold.cancel()
            st.rerun()
    if not hold.active or len(hold.finished) != parts_shown:
        st.rerun()


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return "Estimating the time left."
    for unit, size in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"About {seconds / size:.0f} {unit} left."
    return f"About {max(seconds, 2):.0f} seconds left."
