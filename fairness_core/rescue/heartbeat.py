"""Reports progress before every solve, so that any long search can be watched and cancelled.

Visitors share a `Problem`, so it cannot hold one visitor's progress bar. A context variable holds the bar.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fairness_core.base.progress import Progress

_listener: ContextVar[Callable[[], None] | None] = ContextVar("rescue_heartbeat", default=None)


def report_a_solve() -> None:
    if listener := _listener.get():
        listener()


@contextmanager
def reporting_each_solve(progress: Progress) -> Iterator[Progress]:
    """Yields the `Progress` to pass to the work. Each solve inside the block repeats the latest report."""
    latest = (0.0, "Solving")

    def report(done: float, task: str) -> None:
        nonlocal latest
        latest = (done, task)
        progress(done, task)

    token = _listener.set(lambda: progress(*latest))
    try:
        yield report
    finally:
        _listener.reset(token)
