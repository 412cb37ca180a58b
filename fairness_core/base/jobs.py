"""Long work that runs in the background until it finishes or no visitor wants it any more."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from contextlib import closing
from typing import Generic, TypeVar
from weakref import WeakSet

from fairness_core.base.errors import InputError
from fairness_core.base.progress import Progress

MAX_RUNNING = 2
MAX_WAITING = 8

K = TypeVar("K")
V = TypeVar("V")
Work = Callable[[Sequence[K], Progress], Generator[tuple[K, V], None, None]]
"""Yields each part that it is given, with that part's result.

It calls `Progress` often, which raises an error to stop it.
"""

_guard = threading.RLock()
_line: list["Job"] = []
_shared: dict[Hashable, "Job"] = {}


class _Unwanted(Exception):
    pass


class Job(Generic[K, V]):
    """Computes the `parts` that are not yet `finished`. It runs while any visitor has a `Hold` on it."""

    def __init__(self, work: Work[K, V], parts: Sequence[K], known: Mapping[K, V]) -> None:
        self._work, self.parts = work, parts
        self.finished: Mapping[K, V] = {part: known[part] for part in parts if part in known}
        self.holds: WeakSet[Hold] = WeakSet()
        self.active = len(self.finished) < len(parts)
        self.done, self.task = 0.0, "Starting"
        self.error: InputError | None = None
        self._first_done: tuple[float, float] | None = None
        self._ends: float | None = None

    @property
    def seconds_left(self) -> float | None:
        return None if self._ends is None else max(self._ends - time.monotonic(), 0)

    def run(self) -> None:
        missing = [part for part in self.parts if part not in self.finished]
        try:
            while ahead := self._ahead():
                self._report(0, f"Waiting for {ahead} other run{'s' * (ahead > 1)} on this server")
                time.sleep(0.1)
            with closing(self._work(missing, self._report)) as results:
                for part, result in results:
                    # replaced and never changed, because pages read it from other threads
                    self.finished = {**self.finished, part: result}
        except _Unwanted:
            pass
        except InputError as error:
            # the traceback would keep the user's data in memory
            self.error = InputError(error.problem, error.cure)
        except Exception:
            logging.getLogger(__name__).exception("A run failed.")
            self.error = InputError(
                "The run failed.", "The reason is printed in the terminal where the server runs."
            )
        finally:
            with _guard:
                self.active = False
                if self in _line:
                    _line.remove(self)

    def _ahead(self) -> int:
        with _guard:
            return max(_line.index(self) + 1 - MAX_RUNNING, 0) if self in _line else 0

    def _report(self, done: float, task: str) -> None:
        with _guard:
            if not self.holds:
                self.active = False  # so that no visitor joins a job that is stopping
                raise _Unwanted
        if done > self.done:
            # Speed is measured from the first step on, because the start-up cost is paid only once.
            now = time.monotonic()
            since, done_then = self._first_done = self._first_done or (now, done)
            if done > done_then:
                self._ends = now + (1 - done) * (now - since) / (done - done_then)
        self.done, self.task = done, task


class Hold(Generic[K, V]):
    """One visitor's interest in a job. It ends when they cancel, or when their session is deleted."""

    def __init__(self, job: Job[K, V]) -> None:
        self.job = job
        self._kept: Mapping[K, V] | None = None
        job.holds.add(self)

    @property
    def active(self) -> bool:
        return self._kept is None and self.job.active

    @property
    def finished(self) -> Mapping[K, V]:
        return self.job.finished if self._kept is None else self._kept

    @property
    def complete(self) -> bool:
        return len(self.finished) == len(self.job.parts)

    def cancel(self) -> None:
        with _guard:
            self._kept = self.finished
            self.job.holds.discard(self)


def start(
    work: Work[K, V], parts: Sequence[K], known: Mapping[K, V], *, share: Hashable = None
) -> Hold[K, V]:
    """Starts a job, skipping the `known` parts.

    Visitors who give the same `share` get the same job, and it does not wait in the queue.
    """
    with _guard:
        earlier = _shared.get(share)
        if earlier and (earlier.active or len(earlier.finished) == len(earlier.parts)):
            return Hold(earlier)
        job = Job(work, parts, {**known, **(earlier.finished if earlier else {})})
        if share is not None:
            _shared[share] = job
        elif job.active:
            if len(_line) >= MAX_RUNNING + MAX_WAITING:
                raise InputError(
                    f"This server already has {len(_line)} runs in progress or waiting.", "Try again shortly."
                )
            _line.append(job)
        hold = Hold(job)
        if job.active:
            threading.Thread(target=job.run, daemon=True).start()
        return hold
