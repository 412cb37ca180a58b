"""Remembers results: once for all visitors on a sample, for one visitor alone on an upload."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")
_SHARED_ENTRIES = 64
_guard = Lock()
_shared: dict[str, OrderedDict[Hashable, tuple[Lock, list[Any]]]] = {}


def remembered(step: str, key: Hashable, compute: Callable[[], T], *, private: object, most: int = 2) -> T:
    """`compute()`, or what it gave before for this `step` and `key`. Treat the result as read-only.

    `key` must hold everything that the result depends on, an upload's digest included. A `private`
    result lives in the visitor's session, which keeps the `most` latest. Streamlit's caches will not do:
    they replay whatever was drawn inside them, so the work could not show its progress.
    """
    store = st.session_state.setdefault("remembered", {}) if private else _shared
    with _guard:
        entries = store.setdefault(step, OrderedDict())
        lock, result = entries.setdefault(key, (Lock(), []))
        entries.move_to_end(key)
        while len(entries) > (most if private else _SHARED_ENTRIES):
            entries.popitem(last=False)
    with lock:
        if not result:
            result.append(compute())
    return result[0]


def forget_private() -> None:
    st.session_state.pop("remembered", None)
