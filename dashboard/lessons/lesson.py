"""The parts of a lesson."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from fairness_core.lessons.scene import Scene


@dataclass(frozen=True)
class Control:
    """The arguments of `Case.ask`. The tests read them, and try each value that the control offers."""

    widget: Callable[..., Any]
    name: str
    label: str
    default: Any
    options: dict[str, Any]


def control(widget: Callable[..., Any], name: str, label: str, default: Any, **options: Any) -> Control:
    return Control(widget, name, label, default, options)


@dataclass(frozen=True)
class Onward:
    """A button that opens the full tool with the lesson's settings."""

    label: str
    go: Callable[[], None]


@dataclass(frozen=True)
class Lesson:
    """`scene` and `onward` take the values of the controls, in order.

    `question` and `task` are fixed text, so they must not describe the picture. The scene does that.
    `prepare` yields after each of a lesson's slow simulations. They run early, so that a class does not wait.
    """

    question: str
    task: str
    controls: tuple[Control, ...]
    scene: Callable[..., Scene]
    onward: Callable[..., Onward]
    prepare: Callable[[], Iterator[object]] | None = None
