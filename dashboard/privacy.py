"""Keeps uploads off the disk, and returns their memory to the system. Streamlit has no setting for either."""

import ctypes
import gc
import platform
import threading
import time
from typing import Any

import pyarrow as pa
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import config, runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

SWEEP_SECONDS = 3
# Streamlit deletes a download at its second sweep, and a training run stops only after the first.
_SWEEPS_TO_RELEASE = 3
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_REMOVED = "privacy:removed"

_started = threading.Lock()
_dropped = threading.Event()


def is_serving() -> bool:
    """Returns whether a real server is running, and not a test of a page."""
    return runtime.exists() and not config.get_option("global.appTest")


def guard_uploads() -> None:
    """Called before each run of a page, and so before any page can offer an uploader."""
    MultiPartParser.spool_max_size = 0  # no limit; by default, all over 1 MB goes to a temporary file
    if is_serving() and _started.acquire(blocking=False):
        _limit_malloc()
        threading.Thread(target=_sweep, args=(runtime.get_instance(),), name="sweeper", daemon=True).start()
    if st.session_state.pop(_REMOVED, False):
        _forget_earlier_widgets()


def release_removed_file() -> None:
    """Frees a removed file within a few sweeps.

    Collecting garbage after every rerun would slow the sliders.
    """
    st.session_state[_REMOVED] = True
    _dropped.set()


def _forget_earlier_widgets() -> None:
    """Old widgets' callbacks would keep the file until the session ends. The page re-registers its own."""
    if context := get_script_run_ctx():
        context.session_state._state._new_widget_state.widget_metadata.clear()
        context.fragment_storage.clear()


def _limit_malloc() -> None:
    """After a large file, glibc would keep up to 64 MB for each thread, which no later call gives back."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 4 * 2**20)


def _sweep(server: runtime.Runtime) -> None:
    known: set[str] = set()
    sweeps_left = 0
    while True:
        time.sleep(SWEEP_SECONDS)
        present = _end_expired_sessions(server._session_mgr)
        if known - present or _dropped.is_set():
            _dropped.clear()
            sweeps_left = _SWEEPS_TO_RELEASE
        known = present
        if sweeps_left:
            sweeps_left -= 1
            _release(server)


def _end_expired_sessions(sessions: Any) -> set[str]:
    """Returns the IDs of the remaining sessions.

    Streamlit drops an expired session only when another ends.
    """
    with sessions._storage_lock:
        expired = sessions._session_storage._cache.expire()
        remaining = {info.session.id for info in sessions.list_sessions()}
    for _, info in expired:
        _end(info.session)
    return remaining


def _end(session: AppSession) -> None:
    """The session is also emptied, because the server's main loop keeps a reference to the last one it
    served.
    """
    session.shutdown()
    session.flush_browser_queue()
    session._fragment_storage.clear()
    session._session_state = SessionState()
    _dropped.set()


def _release(server: runtime.Runtime) -> None:
    server.media_file_mgr.remove_orphaned_files()
    gc.collect()
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()  # malloc's free pages, which numpy and Python leave behind
