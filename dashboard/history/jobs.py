"""Runs that go on in the background. Nothing here calls Streamlit."""

import logging
import threading
import time
from collections.abc import Hashable, Mapping
from contextlib import closing
from weakref import WeakSet

import numpy as np

from fairness_core.base.errors import InputError
from fairness_core.history.records import Records
from fairness_core.history.settings import Training
from fairness_core.history.training import train

MAX_RUNNING = 2
MAX_WAITING = 8

Scores = Mapping[int, np.ndarray]

_guard = threading.RLock()
_line: list["Job"] = []
_shared: dict[Hashable, "Job"] = {}


class _Unwanted(Exception):
    pass


class Job:
    """Trains the windows that `scores` lacks, for as long as any visitor holds a ticket for it."""

    def __init__(self, records: Records, training: Training, scores: Scores) -> None:
        self.records, self.training = records, training
        self.windows = training.windows(records.longest)
        self.scores: Scores = {window: scores[window] for window in self.windows if window in scores}
        self.tickets: WeakSet[Ticket] = WeakSet()
        self.active = len(self.scores) < len(self.windows)
        self.done, self.task = 0.0, "Starting"
        self.error: InputError | None = None
        self._first_done: tuple[float, float] | None = None
        self._ends: float | None = None

    @property
    def seconds_left(self) -> float | None:
        return None if self._ends is None else max(self._ends - time.monotonic(), 0)

    def work(self) -> None:
        missing = [window for window in self.windows if window not in self.scores]
        try:
            while ahead := self._ahead():
                self._report(0, f"Waiting for {ahead} other run{'s' * (ahead > 1)} on this server")
                time.sleep(0.1)
            with closing(train(self.records, self.training, missing, progress=self._report)) as finished:
                for window, scores in finished:
                    self.scores = {**self.scores, window: scores}  # replaced whole, since pages read it
        except _Unwanted:
            pass
        except InputError as error:
            self.error = InputError(error.problem, error.cure)
        except Exception:
            logging.getLogger(__name__).exception("A history run failed.")
            self.error = InputError("The run failed.", "The server's terminal says why.")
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
            if not self.tickets:
                self.active = False  # so that nobody joins it now
                raise _Unwanted
        if done > self.done:
            # The pace is taken from the first model on, since starting the processes is paid for once.
            now = time.monotonic()
            since, done_then = self._first_done = self._first_done or (now, done)
            if done > done_then:
                self._ends = now + (1 - done) * (now - since) / (done - done_then)
        self.done, self.task = done, task


class Ticket:
    """One visitor's hold on a job. It lapses when they cancel, or when their session is thrown away."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._kept: Scores | None = None
        job.tickets.add(self)

    @property
    def active(self) -> bool:
        return self._kept is None and self.job.active

    @property
    def scores(self) -> Scores:
        return self.job.scores if self._kept is None else self._kept

    @property
    def complete(self) -> bool:
        return len(self.scores) == len(self.job.windows)

    def cancel(self) -> None:
        with _guard:
            self._kept = self.scores
            self.job.tickets.discard(self)


def start(records: Records, training: Training, known: Scores, *, share: Hashable = None) -> Ticket:
    """`known` windows need no training. Visitors who give the same `share` have one job, and no queue."""
    with _guard:
        earlier = _shared.get(share)
        if earlier and (earlier.active or len(earlier.scores) == len(earlier.windows)):
            return Ticket(earlier)
        job = Job(records, training, {**known, **(earlier.scores if earlier else {})})
        if share is not None:
            _shared[share] = job
        elif job.active:
            if len(_line) >= MAX_RUNNING + MAX_WAITING:
                raise InputError(f"This server already has {len(_line)} runs in hand.", "Try again shortly.")
            _line.append(job)
        ticket = Ticket(job)
        if job.active:
            threading.Thread(target=job.work, daemon=True).start()
        return ticket
