"""How the process writes and how it ends. Nothing slow is imported here, so Ctrl-C is caught early."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

BAD_INPUT = 2
FAILED = 3
INTERRUPTED = 130
PIPE_CLOSED = 141


def run_guarded(name: str, work: Callable[[], int]) -> int:
    """Returns the exit status of `work`. A crash prints one line. It never gives 1, a failed gate."""
    try:
        try:
            _redirect_as_utf8()
            return work()
        finally:
            for stream in _streams():
                stream.flush()
    except SystemExit:
        raise
    except BrokenPipeError:
        return PIPE_CLOSED
    except KeyboardInterrupt:
        _say(f"{name}: interrupted.")
        return INTERRUPTED
    except BaseException as error:  # a panic in a Rust library is not an Exception
        _say(f"{name}: {_cause(error)}")
        return FAILED
    finally:
        _drop_unwritten()


@contextmanager
def quick_imports() -> Iterator[None]:
    """Objects that libraries create on import are never freed, so the garbage collector can skip them."""
    is_first = "pandas" not in sys.modules
    gc.disable()
    try:
        yield
    finally:
        if is_first:
            gc.freeze()
        gc.enable()


def _streams() -> list[TextIO]:
    return [stream for stream in (sys.stdout, sys.stderr) if stream is not None]


def _redirect_as_utf8() -> None:
    """Windows gives a file or a pipe its legacy code page, which lacks α and most of the world's names."""
    for stream in _streams():
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def _cause(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "could not finish: there is not enough memory."
    if isinstance(error, OSError) and error.strerror:
        return f"could not finish: {error.strerror}{f' ({error.filename})' if error.filename else ''}."
    import traceback

    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    place = f"{frame.f_globals.get('__name__')}, line {line}"
    return f"unexpected {type(error).__name__} in {place}: {error}"


def _say(line: str) -> None:
    with suppress(OSError):
        print("".join(mark if mark.isprintable() else " " for mark in line), file=sys.stderr)


def _drop_unwritten() -> None:
    """Discards output that could not be written. Python would retry it at exit, and change the status."""
    for stream in _streams():
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
