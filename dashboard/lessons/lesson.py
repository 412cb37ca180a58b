"""The parts of a lesson."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from threading import Thread
from typing import Any

from streamlit import config, runtime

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
    `prepare` runs a lesson's slow simulations for every setting, so that a class does not wait for them.
    """

    question: str
    task: str
    controls: tuple[Control, ...]
    scene: Callable[..., Scene]
    onward: Callable[..., Onward]
    prepare: Callable[[], object] | None = None


@cache
def prepare_in_background(prepare: Callable[[], object]) -> None:
    """Runs once for each lesson. A visitor who needs a result sooner waits only for that result."""
    if runtime.exists() and not config.get_option("global.appTest"):
        Thread(target=prepare, name="lesson", daemon=True).start()
