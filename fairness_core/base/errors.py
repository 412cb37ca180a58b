"""The error that bad input raises, and messages that name options in the style of each interface.

The three interfaces, called faces in this code, are Python, the command line and the dashboard.
"""

import re
from collections.abc import Callable, Iterable
from typing import Self

Spelling = Callable[[str, str | None], str]
"""Writes an option as one face does, from its name and value.

The value is "" for any value, and None to write the name alone.
"""

# Unicode reserves these three characters for internal use, so users' text does not contain them.
_MENTION = re.compile("\ufdd0([a-z_0-9]+)(?:\ufdd1([^\ufdd2]*))?\ufdd2")


def option(name: str, value: object = "") -> str:
    """Names an option in a `Message` or an `InputError`.

    It appears as `label=`, `--label` or a control's label.
    """
    return f"\ufdd0{name}\ufdd1{value}\ufdd2"


def option_name(name: str) -> str:
    """Like `option`, for the subject of a sentence: `alpha is '2'`."""
    return f"\ufdd0{name}\ufdd2"


def as_keyword(name: str, value: str | None) -> str:
    if value is None:
        return name
    return f"`{name}={value if value in ('', 'True', 'False') or value.isdigit() else repr(value)}`"


def as_flag(name: str, value: str | None) -> str:
    flag = f"--{'no-' * (value == 'False')}{name.replace('_', '-')}"
    return flag if value in (None, "", "True", "False") else f"{flag} {value}"


class Message(str):
    """Text that mentions options.

    It reads correctly in Python, and `spelled` adapts it to the other faces.
    """

    marked: str

    def __new__(cls, text: str) -> Self:
        message = super().__new__(cls, _MENTION.sub(lambda found: as_keyword(*found.groups()), text))
        message.marked = marked(text)
        return message


def marked(text: str) -> str:
    """Returns a message's text with its option markers kept, so that it can go inside another message."""
    return getattr(text, "marked", text)


def spelled(text: str, spelling: Spelling) -> str:
    return _MENTION.sub(lambda found: spelling(*found.groups()), marked(text))


class InputError(ValueError):
    """Says what is wrong with the input and where (`problem`), and how to fix it (`cure`)."""

    def __init__(self, problem: str, cure: str = "") -> None:
        self.problem: str = Message(problem)
        self.cure: str = Message(cure)
        super().__init__(self.problem, self.cure)

    def __str__(self) -> str:
        return f"{self.problem} {self.cure}".strip()


def listed(values: Iterable[object], most: int = 8) -> str:
    """Users' values, quoted for a message and cut short where there are many."""
    texts = [str(value) for value in values]
    shown = ", ".join(f"'{text if len(text) <= 60 else text[:57] + '...'}'" for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"
