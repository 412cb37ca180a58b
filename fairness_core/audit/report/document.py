"""A report as a file."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fairness_core.base.progress import Progress, silent
from fairness_core.base.saving import write_file
from fairness_core.render.blocks import Block, Bullets, Finding, Heading, Paragraph, Sheet
from fairness_core.render.spreadsheets import to_xlsx

SUFFIXES = (".html", ".htm", ".xlsx")


@dataclass(frozen=True)
class Report:
    """A report's title and blocks. `tables` returns the workbook's tables, which are more than the page has.

    `tables` is a function, so that writing the HTML file does not compute them.
    """

    title: str
    blocks: Sequence[Block]
    tables: Callable[[], Iterable[Sheet]]

    @property
    def workbook_cells(self) -> int:
        return sum(sheet.whole().frame.size for sheet in self.tables())

    def html(self) -> bytes:
        from fairness_core.render.html import to_html  # imported late, because its templates are slow to load

        return to_html(self.title, self.blocks).encode()

    def xlsx(self, progress: Progress = silent) -> bytes:
        lines = []
        for block in self.blocks:
            match block:
                case Finding():
                    lines.append(f"{block.headline} {block.detail}".strip())
                case Heading() | Paragraph():
                    lines.append(block.text)
                case Bullets():
                    lines += block.items
        return to_xlsx([Sheet("In words", pd.DataFrame({self.title: lines})), *self.tables()], progress)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.xlsx() if Path(path).suffix.lower() == ".xlsx" else self.html())
