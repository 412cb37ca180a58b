"""A progress bar that appears only when the work is long."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from dashboard.shared.text import literal
from fairness_core.base.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place = st.empty()
    next_paint = time.monotonic() + 0.3

    def progress(done: float, task: str) -> None:
        nonlocal next_paint
        if time.monotonic() >= next_paint:
            place.progress(min(max(done, 0.0), 1.0), literal(task))
            next_paint = time.monotonic() + 0.1

    try:
        yield progress
    finally:
        place.empty()
