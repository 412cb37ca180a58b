"""Makes visitors' runs of a page take turns.

Python runs one thread at a time. When thirty runs compete, most NumPy calls switch to another thread, and the
runs take up to twice as long in total as they do one after another.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Lock, get_ident
from typing import ParamSpec

import streamlit as st

P = ParamSpec("P")
LONGEST_TURN, LONGEST_WAIT = 0.3, 2.0
"""In seconds. After either, the runs continue side by side, so that slow work never blocks other visitors."""


@dataclass(eq=False)
class _Run:
    is_called: Event = field(default_factory=Event)
    called_at: float = 0.0


_guard = Lock()
_line: list[_Run] = []
_threads: set[int] = set()


@contextmanager
def taking_turns() -> Iterator[None]:
    if get_ident() in _threads:  # a fragment within a run of its whole page
        yield
        return
    run, deadline = _Run(), time.monotonic() + LONGEST_WAIT
    try:
        with _guard:
            _threads.add(get_ident())
            _line.append(run)
            _call_next()
        while not run.is_called.wait(LONGEST_TURN) and time.monotonic() < deadline:
            with _guard:
                _call_next()
        yield
    finally:
        with _guard:
            _threads.discard(get_ident())
            if run in _line:
                _line.remove(run)
            _call_next()


def fragment(draw: Callable[P, None]) -> Callable[P, None]:
    """Like `st.fragment`, but the fragment also takes its turn when it reruns alone."""
    return st.fragment(taking_turns()(draw))


def _call_next() -> None:
    """Ends the current turn if it has lasted too long, and starts the next turn if none is in progress."""
    if _line and _line[0].is_called.is_set() and time.monotonic() - _line[0].called_at > LONGEST_TURN:
        del _line[0]
    if _line and not _line[0].is_called.is_set():
        _line[0].called_at = time.monotonic()
        _line[0].is_called.set()
