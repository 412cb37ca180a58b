"""Monte Carlo cross-validation: for each window, a model on each of several random 80:20 splits."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from multiprocessing import resource_tracker

import numpy as np

from fairness_core.base.errors import InputError
from fairness_core.base.progress import Progress, silent
from fairness_core.history.models import MODELS, fit_and_score
from fairness_core.history.records import Records
from fairness_core.history.settings import Training
from fairness_core.history.timeline import Features

TEST_SHARE = 0.2
_WORTH_A_PROCESS = 250_000  # cells of a logistic fit, under which starting processes costs more than it saves
_WORKERS_BYTES = 6 * 2**30
_BYTES_PER_CELL = 20  # of one window, in a worker: the sums, the matrix, and the model's own copies
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

Task = tuple[int, int]
Fitted = Generator[tuple[Task, np.ndarray] | None, None, None]


def held_out(person: np.ndarray, training: Training, repeat: int) -> np.ndarray:
    """A mask of one repeat's test records. It is the same for every window and model."""
    units = (
        np.unique(person, return_inverse=True)[1] if training.split == "person" else np.arange(len(person))
    )
    count = int(units.max()) + 1
    return (np.random.default_rng([training.seed, repeat]).permutation(count) < round(TEST_SHARE * count))[
        units
    ]


@dataclass(frozen=True, eq=False)
class _Fitter:
    """All that a worker needs. It holds no group and no name."""

    features: Features
    events: np.ndarray
    outcome: np.ndarray
    training: Training

    def __call__(self, window: int, repeat: int) -> np.ndarray:
        test = held_out(self.features.timeline.person[self.events], self.training, repeat)
        train, tested = (self.features.matrix(window, self.events[part]) for part in (~test, test))
        seed = int(np.random.SeedSequence([self.training.seed, repeat, 1]).generate_state(1)[0])
        return fit_and_score(self.training.model, seed, train, self.outcome[~test], tested)


def train(
    records: Records,
    training: Training,
    windows: Sequence[int],
    *,
    jobs: int = 0,
    progress: Progress = silent,
) -> Generator[tuple[int, np.ndarray], None, None]:
    """Each window as it is finished, with the scores of every repeat's test records, end to end.

    `jobs` is the number of processes, or 0 for one a core. `progress` is called several times a second
    while processes work, and an error raised in it stops them at once.
    """
    fitter = _Fitter(Features(records.timeline, records.own), records.events, records.outcome, training)
    longest = records.longest
    reach = {window: min(window, longest) for window in windows}  # past the longest history, all are alike
    waiting: dict[int, dict[int, np.ndarray]] = {window: {} for window in reach.values()}
    tasks = [(window, repeat) for window in waiting for repeat in range(training.repeats)]
    workers = min(_workers(fitter, jobs), len(tasks))
    done = 0
    progress(0, f"Training {len(tasks):,} models")
    with closing(_in_processes(fitter, tasks, workers) if workers else _here(fitter, tasks)) as fits:
        for fit in fits:
            if fit:
                (window, repeat), scores = fit
                waiting[window][repeat] = scores
                done += 1
                if len(waiting[window]) == training.repeats:
                    joined = np.concatenate([part for _, part in sorted(waiting.pop(window).items())])
                    yield from ((asked, joined) for asked in windows if reach[asked] == window)
            if waiting:
                current = min(asked for asked in windows if reach[asked] in waiting)
                progress(done / len(tasks), f"Window {current}: {done:,} of {len(tasks):,} models trained")


def _workers(fitter: _Fitter, jobs: int) -> int:
    """0 where the work is to be done in this process."""
    from joblib import cpu_count

    cells = len(fitter.features.own) * fitter.features.width(1)
    if jobs:
        return jobs if jobs > 1 else 0
    if cells * MODELS[fitter.training.model].cost < _WORTH_A_PROCESS:
        return 0
    return max(1, min(cpu_count(), _WORKERS_BYTES // (cells * _BYTES_PER_CELL)))


def _here(fitter: _Fitter, tasks: Sequence[Task]) -> Fitted:
    import sklearn.linear_model  # noqa: F401 - the limit reaches only the libraries that are loaded
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # as in a worker, so that both give the same numbers
        for task in tasks:
            yield task, fitter(*task)


def _in_processes(fitter: _Fitter, tasks: Sequence[Task], workers: int) -> Fitted:
    """The records go to the workers through pipes, never through a file. None is yielded while they work."""
    from joblib.externals.loky import ProcessPoolExecutor

    start, one_thread = pickle.dumps(_Start(fitter)), dict.fromkeys(_THREADS, "1")
    pool = ProcessPoolExecutor(workers, initializer=pickle.loads, initargs=(start,), env=one_thread)
    try:
        queue = list(reversed(tasks))
        pending: dict[Future, Task] = {}
        while queue or pending:
            while queue and len(pending) <= workers:
                task = queue.pop()
                with _ctrl_c_deferred():
                    pending[pool.submit(_fit_in_worker, *task)] = task
            finished = wait(pending, timeout=0.1, return_when=FIRST_COMPLETED).done
            yield from ((pending.pop(future), future.result()) for future in finished)
            yield None
    except (BrokenExecutor, MemoryError):
        raise InputError(
            "A process that was training a model was stopped, most likely for want of memory.",
            "Use fewer features or fewer people, or fewer processes (--jobs).",
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Workers that start meanwhile never hear it, so they print no traceback. Their parent stops them."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would undo the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@dataclass(frozen=True)
class _Start:
    """Starts the worker that unpickles it.

    A worker takes plain bytes at once. Given an object, it would hold up the next worker while it imports.
    """

    fitter: _Fitter

    def __reduce__(self) -> tuple:
        return _start_worker, (self.fitter, os.getpid())


_fitter: _Fitter


def _start_worker(fitter: _Fitter, parent: int) -> None:
    global _fitter
    _fitter = fitter

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()


def _fit_in_worker(window: int, repeat: int) -> np.ndarray:
    return _fitter(window, repeat)
