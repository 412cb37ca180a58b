"""What a lesson is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from dashboard.shared.case import Case
from fairness_core.render.blocks import Block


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
    draw: Callable[[Case], Shown]
