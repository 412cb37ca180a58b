"""How long work reports its progress."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[float, str], None]
"""Called with the share that is done, from 0 to 1, and what is being done.

Long work has stages, such as reading and then comparing, and the share starts again from 0 at each.
"""


def silent(done: float, task: str) -> None:
    """The default `Progress`, which reports nothing."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Returns a `Progress` for one piece of work, which moves the whole from the share `start` to `end`."""
    return lambda done, task: progress(start + done * (end - start), task)


def watched(items: Sequence[T], progress: Progress, task: str) -> Iterator[T]:
    """Yields the items, and reports progress before each."""
    for done, item in enumerate(items):
        progress(done / len(items), task)
        yield item


def portions(progress: Progress, costs: Sequence[float]) -> list[Progress]:
    """Returns a `Progress` for several pieces of work that run in turn, with these relative costs."""
    ends = [0, *accumulate(costs)]
    return [portion(progress, start / ends[-1], end / ends[-1]) for start, end in pairwise(ends)]
