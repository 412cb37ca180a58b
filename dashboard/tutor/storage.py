"""Keeps a student's sitting in their session and in their browser. storage.js is the browser's half.

The server keeps nothing between sessions and the URL holds nothing. A reload or a restart of the server
therefore loses nothing, and a copied link gives nothing away.
"""

import time
from pathlib import Path

import streamlit as st

from dashboard.shared.case import Case
from dashboard.tutor import room
from fairness_core.tutor.sittings import Sitting, resumed

COMPONENT = "tutor-storage"
_SCRIPT = Path(__file__).with_name("storage.js").read_text("utf-8")


def current(case: Case) -> Sitting | None:
    return case.answer("sitting")


def keep(case: Case, sitting: Sitting) -> None:
    case.set("sitting", sitting)


def is_blocked() -> bool:
    """Returns whether the browser has refused to store the sitting."""
    return bool(_report().get("blocked"))


def restore(case: Case) -> None:
    """Takes the copy that the browser has just reported, unless the session's own copy is newer."""
    text, own = _report().get("stored"), current(case)
    if text is None or text == case.answer("seen"):
        return
    case.set("seen", text)
    if (stored := Sitting.read(text)) and (own is None or stored.revision >= own.revision):
        keep(case, resumed(stored, room.current.log_id, room.current.policy, time.time()))
        for place, answer in enumerate(stored.answers):
            case.set(f"quiz.{stored.attempt.id}.{place}", answer)


def save(case: Case) -> None:
    """Sends the sitting to the browser, which stores it or reports a newer copy."""
    sitting = current(case)
    data = {
        "text": sitting and sitting.model_dump_json(),
        "seen": case.answer("seen"),
        "isBlocked": is_blocked(),
    }
    component = st.components.v2.component("tutor_storage", js=_SCRIPT)
    component(data=data, key=COMPONENT, on_stored_change=lambda: None, on_blocked_change=lambda: None)


def _report() -> dict:
    return st.session_state.get(COMPONENT) or {}
