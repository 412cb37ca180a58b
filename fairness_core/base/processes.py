"""Runs one function on many tasks, in worker processes that can be stopped at once.

`joblib.Parallel` is not used because its calls share one pool, so cancelling one visitor's run would end
everyone's.
"""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import resource_tracker
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def in_processes(
    function: Callable[[T], R], tasks: Sequence[T], workers: int
) -> Generator[dict[T, R], None, None]:
    """Yields the results that have arrived, at least ten times a second. Closing the generator ends the
    workers.

    `function` is sent to each worker once, through a pipe and never through a file.
    """
    from joblib.externals.loky import ProcessPoolExecutor

    start, one_thread = pickle.dumps(_Start(function)), dict.fromkeys(_THREADS, "1")
    pool = ProcessPoolExecutor(workers, initializer=pickle.loads, initargs=(start,), env=one_thread)
    try:
        queue = list(reversed(tasks))
        pending: dict[Future, T] = {}
        while queue or pending:
            while queue and len(pending) <= workers:
                task = queue.pop()
                with _ctrl_c_deferred():
                    pending[pool.submit(_in_worker, task)] = task
            finished = wait(pending, timeout=0.1, return_when=FIRST_COMPLETED).done
            yield {pending.pop(future): future.result() for future in finished}
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Workers that start inside this block never receive Ctrl-C, so they print no traceback.

    Their parent stops them.
    """
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting the tracker later would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@dataclass(frozen=True)
class _Start:
    """Starts the worker that unpickles it.

    The function is sent as plain bytes, which a worker accepts at once. Unpickling an object would run
    imports, and the next worker could not start until they were done.
    """

    function: Callable

    def __reduce__(self) -> tuple:
        return _start_worker, (self.function, os.getpid())


_function: Callable


def _start_worker(function: Callable, parent: int) -> None:
    global _function
    _function = function

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()


def _in_worker(task: object) -> object:
    return _function(task)
