"""Uploads of the small JSON files. Each is read at once and kept in the visitor's session alone."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from dashboard.shared.blocks import explained
from fairness_core.base.errors import InputError
from fairness_core.base.stored import Stored

T = TypeVar("T")


def ask_for_file(slot: str, label: str, read: Callable[[bytes], T], keep: Callable[[T], object]) -> None:
    """Hands a good file to `keep` before the page runs. A bad one is explained here, and changes nothing."""
    count, fault = f"upload:rescue:{slot}", f"upload:rescue:{slot}:fault"
    key = f"{count}:{st.session_state.get(count, 0)}"

    def receive() -> None:
        st.session_state.pop(fault, None)
        if file := st.session_state[key]:
            try:
                keep(read(file.getvalue()))
            except InputError as error:
                st.session_state[fault] = error.args
            else:
                st.session_state[count] = st.session_state.get(count, 0) + 1

    st.file_uploader(label, type="json", key=key, on_change=receive, max_upload_size=5)
    if fault in st.session_state and st.session_state.get(key):
        with explained(stop=False):
            raise InputError(*st.session_state[fault])


def offer_file(label: str, stored: Stored, name: str) -> None:
    st.download_button(
        label,
        stored.to_json,
        f"{name}.json",
        "application/json",
        on_click="ignore",
        icon=":material/download:",
    )
