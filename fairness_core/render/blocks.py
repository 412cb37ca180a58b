"""Blocks that a page, a terminal and an HTML report can each show. All their text is plain text."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import pandas as pd

from fairness_core.base.errors import Message, Spelling, spelled
from fairness_core.render.theme import Figure, in_plotly

if TYPE_CHECKING:
    import plotly.graph_objects as go

UNDEFINED = "undefined"
EXACT = "-"
"""The format that prints a number without rounding it."""
Tone = Literal["good", "bad", "unsure", "neutral"]
T = TypeVar("T")


def shown(value: Any, spec: str = "") -> str:
    """Formats a cell for reading, with a format such as ".1%". A missing value is shown as "undefined"."""
    if value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value)):
        return UNDEFINED
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value == math.inf:
        return "no limit"
    text = format(value, spec or ("," if isinstance(value, int) else ".3f"))
    return text if text.strip("+-0.%") else text.lstrip("+-")  # a rounded zero has no sign


@dataclass(frozen=True)
class Heading:
    """In print, everything before the first heading with `new_page` is laid out as an opening page."""

    text: str
    level: int = 2
    new_page: bool = False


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


def gravity(finding: Finding) -> int:
    return ("bad", "unsure", "neutral", "good").index(finding.tone)


@dataclass(frozen=True)
class Excerpt:
    """Says in a sentence which rows of a long table are shown, and holds a function that builds the `whole`
    table.
    """

    says: str
    whole: Callable[[], "Sheet"]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table with headers in words. Its numbers stay unrounded for download, and `formats` rounds them for
    display.

    With an `excerpt`, `frame` has only the rows to show, and `whole()` builds the full table for a download.
    """

    title: str
    frame: pd.DataFrame
    formats: Mapping[str, str] = field(default_factory=dict)
    note: str = ""
    excerpt: Excerpt | None = None

    @staticmethod
    def abridged(
        build: Callable[[Sequence[T]], "Sheet"], every: Sequence[T], some: Sequence[T], rule: str, noun: str
    ) -> "Sheet":
        """The table that `build` makes of `some` items. `rule` says how they were chosen from `every` one."""
        if len(some) == len(every):
            return build(every)
        says = f"{len(some):,} of {len(every):,} {noun} are shown: {rule}."
        return replace(build(some), excerpt=Excerpt(says, lambda: build(every)))

    @staticmethod
    def of(title: str, rows: Iterable[Mapping[str, Any]], note: str = "") -> "Sheet":
        """Builds a sheet from rows of cells by header.

        A cell may include its column's format: `(0.25, ".1%")`.
        """
        table, formats = [dict(row) for row in rows], {}
        for row in table:
            for header, cell in row.items():
                if isinstance(cell, tuple):
                    row[header], formats[header] = cell
        return Sheet(title, pd.DataFrame(table), formats, note)

    @staticmethod
    def picked(title: str, frame: pd.DataFrame, headers: Mapping[str, Any], note: str = "") -> "Sheet":
        """Builds a sheet from those of the `headers` that the frame has.

        Each is a header or `(header, format)`.
        """
        pairs = {name: one if isinstance(one, tuple) else (one, "") for name, one in headers.items()}
        columns = {header: frame[name] for name, (header, _) in pairs.items() if name in frame}
        formats = {header: spec for header, spec in pairs.values() if spec}
        return Sheet(title, pd.DataFrame(columns), formats, note)

    def without(self, *headers: str) -> "Sheet":
        excerpt = self.excerpt and Excerpt(self.excerpt.says, lambda: self.whole().without(*headers))
        return replace(self, frame=self.frame.drop(columns=list(headers)), excerpt=excerpt)

    def head(self, most: int) -> "Sheet":
        """Keeps the first rows. Use it for a long table whose rows are equally important."""
        if len(self.frame) <= most:
            return self
        says = f"The first {most:,} of {len(self.frame):,} rows are shown."
        return replace(self, frame=self.frame.head(most), excerpt=Excerpt(says, self.whole))

    def whole(self) -> "Sheet":
        return self.excerpt.whole() if self.excerpt else self

    def footnote(self, source: str) -> str:
        """Returns the note, after a sentence about any rows not shown.

        `source` is where a reader finds those rows.
        """
        return (
            f"{self.excerpt.says} {source} has them all. {self.note}".strip() if self.excerpt else self.note
        )

    def text_columns(self) -> dict[str, list[str]]:
        """The cells as they are shown, by header."""
        columns = zip(self.frame, self.frame.to_numpy(object).T.tolist(), strict=True)
        return {name: [shown(cell, self.formats.get(name, "")) for cell in cells] for name, cells in columns}

    def as_text(self) -> pd.DataFrame:
        return pd.DataFrame(self.text_columns())

    @property
    def numeric(self) -> list[bool]:
        return [name in self.formats or dtype.kind in "iuf" for name, dtype in self.frame.dtypes.items()]


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure with its title, and the alternative text that says what it shows."""

    title: str
    draw: Callable[[], Figure]
    alt: str
    note: str = ""

    @cached_property
    def drawn(self) -> Figure:
        """The figure is drawn on first use, so that output to a terminal never draws it."""
        return self.draw()

    @property
    def figure(self) -> "go.Figure":
        return in_plotly(self.drawn)


Block = Heading | Paragraph | Bullets | Code | Finding | Sheet | Chart


def respelled(block: Block, spelling: Spelling) -> Block:
    """Returns the block with the options in its messages written as one face writes them."""
    changes: dict[str, Any] = {
        name: spelled(text, spelling) for name, text in vars(block).items() if isinstance(text, Message)
    }
    if isinstance(block, Bullets):
        changes["items"] = tuple(spelled(item, spelling) for item in block.items)
    return replace(block, **changes) if changes else block
