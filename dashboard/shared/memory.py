"""Remembers results: once for all visitors on a sample, for one visitor alone on an upload."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")
_SHARED_ENTRIES = 64
_guard = Lock()
Results = dict[str, OrderedDict[Hashable, tuple[Lock, list[Any]]]]
_shared: Results = {}


def recall(results: Results, kind: str, key: Hashable, compute: Callable[[], T], most: int) -> T:
    """`compute()`, or what it gave before for this `kind` and `key`. Treat the result as read-only.

    Streamlit's caches will not do: they replay whatever was drawn inside them, so the work could not show
    its progress.
    """
    with _guard:
        entries = results.setdefault(kind, OrderedDict())
        lock, result = entries.setdefault(key, (Lock(), []))
        entries.move_to_end(key)
        while len(entries) > most:
            entries.popitem(last=False)
    with lock:
        if not result:
            result.append(compute())
    return result[0]


def shared(kind: str, key: Hashable, compute: Callable[[], T]) -> T:
    """Computed once for all visitors, and so never from an upload."""
    return recall(_shared, kind, key, compute, _SHARED_ENTRIES)
