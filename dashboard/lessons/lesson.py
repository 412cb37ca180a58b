"""What a lesson is made of."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

from dashboard.shared.controls import Controls
from dashboard.shared.memory import remembered
from fairness_core.render.blocks import Block

T = TypeVar("T")


@dataclass(frozen=True)
class Onward:
    """The way into the full tool, with the lesson's settings."""

    label: str
    go: Callable[[], None]


Shown = tuple[list[Block], Onward]


@dataclass(frozen=True)
class Lesson:
    question: str
    task: str
    notice: str
    draw: Callable[[Controls], Shown]


def shared(step: str, key: Hashable, compute: Callable[[], T]) -> T:
    return remembered(f"lesson {step}", key, compute, private=False)
