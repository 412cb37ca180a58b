"""Prepares results that a class will soon ask for, using only the time when the server is idle."""

import threading
import time
from collections.abc import Iterable

from dashboard.privacy import is_serving

# Streamlit keeps a thread with this name for as long as a page or a fragment is running.
_PAGE_THREAD = "ScriptRunner.scriptThread"
_started: set[str] = set()
_guard = threading.Lock()


def prepare_once(name: str, steps: Iterable[object]) -> None:
    """Works through `steps` in the background, once for each server and `name`.

    Give a generator whose steps are short. The work pauses between steps while any visitor waits for a page.
    """
    if not is_serving():
        return
    with _guard:
        if name not in _started:
            _started.add(name)
            threading.Thread(target=_work_when_idle, args=(steps,), name=name, daemon=True).start()


def _work_when_idle(steps: Iterable[object]) -> None:
    _wait_until_idle()
    for _ in steps:
        _wait_until_idle()


def _wait_until_idle() -> None:
    while _is_visitor_waiting():
        time.sleep(0.1)


def _is_visitor_waiting() -> bool:
    return any(thread.name == _PAGE_THREAD for thread in threading.enumerate())
