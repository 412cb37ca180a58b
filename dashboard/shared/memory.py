"""Remembers results. All visitors share the results of a sample, but an upload's results are private."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any, TypeVar

from fairness_core.base.progress import Progress, silent

T = TypeVar("T")
_SHARED_ENTRIES = 64
_guard = Lock()
Results = dict[str, OrderedDict[Hashable, tuple[Lock, list[Any]]]]
_shared: Results = {}
_progress: ContextVar[Progress] = ContextVar("progress", default=silent)


def recall(results: Results, kind: str, key: Hashable, compute: Callable[[], T], most: int) -> T:
    """Returns `compute()`, or its earlier result for this `kind` and `key`. Treat the result as read-only.

    Streamlit's caches replay whatever was drawn inside them, so with them the work could not show progress.
    """
    with _guard:
        entries = results.setdefault(kind, OrderedDict())
        lock, result = entries.setdefault(key, (Lock(), []))
        entries.move_to_end(key)
        while len(entries) > most:
            entries.popitem(last=False)
    while not lock.acquire(timeout=0.5):
        _progress.get()(0.0, "Waiting for the same calculation, which is already running")
    try:
        if not result:
            result.append(compute())
    finally:
        lock.release()
    return result[0]


@contextmanager
def reporting_waits_to(progress: Progress) -> Iterator[None]:
    """Lets a visitor see, and cancel, a wait for a result that another visitor is computing."""
    token = _progress.set(progress)
    try:
        yield
    finally:
        _progress.reset(token)


def shared(kind: str, key: Hashable, compute: Callable[[], T]) -> T:
    """Computes a result once for all visitors. Never use it for an upload."""
    return recall(_shared, kind, key, compute, _SHARED_ENTRIES)
