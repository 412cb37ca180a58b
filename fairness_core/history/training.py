"""Monte Carlo cross-validation: for each window, a model on each of several random 80:20 splits."""

from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from fairness_core.base.errors import InputError, option
from fairness_core.base.processes import in_processes
from fairness_core.base.progress import Progress, silent
from fairness_core.history.options import Training
from fairness_core.history.records import Records
from fairness_core.history.timeline import Features
from fairness_core.learning.models import MODELS, fit_and_score

TEST_SHARE = 0.2
_WORTH_A_PROCESS = 250_000  # cells of a logistic fit, under which starting processes costs more than it saves
_WORKERS_BYTES = 6 * 2**30
_BYTES_PER_CELL = 20  # of one window, in a worker: the sums, the matrix, and the model's own copies

Task = tuple[int, int]
"""A window and a repeat."""
Fits = Generator[dict[Task, np.ndarray], None, None]


def held_out(person: np.ndarray, training: Training, repeat: int) -> np.ndarray:
    """Returns a mask of one repeat's test records. It is the same for every window and model."""
    by_person = training.split == "person"
    units = np.unique(person, return_inverse=True)[1] if by_person else np.arange(len(person))
    places = np.random.default_rng([training.seed, repeat]).permutation(int(units.max()) + 1)
    is_tested = places < round(TEST_SHARE * len(places))
    return is_tested[units]


@dataclass(frozen=True, eq=False)
class _Fitter:
    """All that a worker needs. It holds no groups and no names."""

    features: Features
    events: np.ndarray
    outcome: np.ndarray
    training: Training

    def __call__(self, task: Task) -> np.ndarray:
        window, repeat = task
        test = held_out(self.features.timeline.person[self.events], self.training, repeat)
        train, tested = (self.features.matrix(window, self.events[part]) for part in (~test, test))
        seed = int(np.random.SeedSequence([self.training.seed, repeat, 1]).generate_state(1)[0])
        return fit_and_score(self.training.model, seed, train, self.outcome[~test], tested)


def train(
    records: Records,
    training: Training,
    windows: Sequence[int],
    progress: Progress = silent,
    *,
    jobs: int = 0,
) -> Generator[tuple[int, np.ndarray], None, None]:
    """Yields each window when it is finished, with the test scores of all its repeats in one array.

    `jobs` is the number of processes, or 0 for one for each core. `progress` is called several times a second
    while processes work, and an error raised in it stops them at once.
    """
    fitter = _Fitter(Features(records.timeline, records.own), records.events, records.outcome, training)
    longest = records.longest
    reach = {window: min(window, longest) for window in windows}  # longer windows give the same model
    waiting: dict[int, dict[int, np.ndarray]] = {window: {} for window in reach.values()}
    tasks = [(window, repeat) for window in waiting for repeat in range(training.repeats)]
    workers = min(_workers(fitter, jobs), len(tasks))
    done = 0
    progress(0, f"Training {len(tasks):,} models")
    with closing(_apart(fitter, tasks, workers) if workers else _here(fitter, tasks)) as fits:
        for finished in fits:
            for (window, repeat), scores in finished.items():
                waiting[window][repeat] = scores
                done += 1
                if len(waiting[window]) == training.repeats:
                    joined = np.concatenate([part for _, part in sorted(waiting.pop(window).items())])
                    yield from ((asked, joined) for asked in windows if reach[asked] == window)
            if waiting:
                current = min(asked for asked in windows if reach[asked] in waiting)
                progress(done / len(tasks), f"Window {current}: {done:,} of {len(tasks):,} models trained")


def _workers(fitter: _Fitter, jobs: int) -> int:
    """Returns the number of worker processes, or 0 to train in this process."""
    from joblib import cpu_count

    cells = len(fitter.features.own) * fitter.features.width(1)
    if jobs:
        return jobs if jobs > 1 else 0
    if cells * MODELS[fitter.training.model].cost < _WORTH_A_PROCESS:
        return 0
    return max(1, min(cpu_count(), _WORKERS_BYTES // (cells * _BYTES_PER_CELL)))


def _here(fitter: _Fitter, tasks: Sequence[Task]) -> Fits:
    import sklearn.linear_model  # noqa: F401 - the limit reaches only the libraries that are loaded
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # as in a worker, so that both give the same numbers
        yield from ({task: fitter(task)} for task in tasks)


def _apart(fitter: _Fitter, tasks: Sequence[Task], workers: int) -> Fits:
    try:
        yield from in_processes(fitter, tasks, workers)
    except (BrokenExecutor, MemoryError):
        raise InputError(
            "A process that was training a model was stopped, probably because it ran out of memory.",
            "Use fewer features or fewer people. In Python or a terminal, you can also train in one process, "
            f"with {option('jobs', 1)}.",
        ) from None
