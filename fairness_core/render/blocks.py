"""Blocks that a page, a terminal and an HTML report can each show. All their text is plain text."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from fairness_core.base.errors import Message, Spelling, spelled
from fairness_core.render.theme import Figure

UNDEFINED = "undefined"
EXACT = "-"
"""The format that keeps every digit of a number that matters."""
Tone = Literal["good", "bad", "unsure", "neutral"]


def shown(value: Any, spec: str = "") -> str:
    """A cell as people read it, by a format such as ".1%". What is undefined says so."""
    if value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value)):
        return UNDEFINED
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value == math.inf:
        return "no limit"
    return format(value, spec or ("," if isinstance(value, int) else ".3f"))


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Code:
    """Text whose lines and spaces matter."""

    text: str
    language: str = "text"


@dataclass(frozen=True)
class Finding:
    """An answer in one sentence, then its evidence."""

    headline: str
    detail: str = ""
    tone: Tone = "neutral"


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table with headers in words. It keeps its numbers whole for download; `formats` rounds for show."""

    title: str
    frame: pd.DataFrame
    formats: Mapping[str, str] = field(default_factory=dict)
    note: str = ""

    def as_text(self, most: int | None = None) -> pd.DataFrame:
        frame = self.frame if most is None else self.frame.head(most)
        return pd.DataFrame(
            {name: [shown(v, self.formats.get(name, "")) for v in frame[name].tolist()] for name in frame}
        )

    @property
    def numeric(self) -> list[bool]:
        return [name in self.formats or self.frame[name].dtype.kind in "iuf" for name in self.frame]


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure with its title, and the alternative text that says what it shows."""

    title: str
    draw: Callable[[], Figure]
    alt: str
    note: str = ""

    @cached_property
    def figure(self) -> Figure:
        """Drawn on first use, so that a terminal never pays for it."""
        return self.draw()


Block = Heading | Paragraph | Bullets | Code | Finding | Sheet | Chart


def respelled(block: Block, spelling: Spelling) -> Block:
    """With the options that any `Message` in it mentions written as one face writes them."""
    changes: dict[str, Any] = {
        name: spelled(text, spelling) for name, text in vars(block).items() if isinstance(text, Message)
    }
    if isinstance(block, Bullets):
        changes["items"] = tuple(spelled(item, spelling) for item in block.items)
    return replace(block, **changes) if changes else block
