"""How many cells the rows of a delimited file should have, and what to do with those that do not."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fairness_core.base.prose import counted
from fairness_core.tables.sources.blocks import Block
from fairness_core.tables.sources.sniffing import Record
from fairness_core.tables.values.spelling import fold, looks_numeric


@dataclass(frozen=True)
class Shape:
    header: list[str]
    cells: int  # in a usual row; more than the header has, where rows end in separators
    fewest: int  # a row may leave off the columns after these


@dataclass(frozen=True)
class Squared:
    """Text in which every row has the usual number of cells. `ragged` says why some did not fit."""

    text: bytes
    ragged: dict[int, str]
    notes: list[str]


def measure(header: list[str], body: Sequence[Record]) -> Shape:
    """From the header, which may be empty, and the first rows under it."""
    usual = Counter(len(row.cells) for row in body).most_common(1)[0][0] if body else len(header)
    if header and usual == len(header) + 1 and _has_row_numbers(body):
        header = ["", *header]
    # A column with no name counts if it holds something and the header has a place for it.
    filled = [row.width for row in body if row.width <= (len(header) or usual)]
    width = fewest = max([1, Record(0, 0, header).width, *filled])
    while fewest > 2 and _may_be_left_off(body, fewest - 1):
        fewest -= 1
    return Shape([*header, *[""] * width][:width], max(width, usual), fewest)


def _has_row_numbers(body: Sequence[Record]) -> bool:
    """R writes row names with no header above them, so the header is one cell short."""
    numbered = all(row.cells[0] == str(number) for number, row in enumerate(body, start=1))
    return numbered and all(row.width == len(row.cells) and not row.cells[-1].isspace() for row in body)


def _may_be_left_off(body: Sequence[Record], column: int) -> bool:
    """Some programs drop the blanks at the end of a row. A stray short row may have lost any of its cells."""
    short = [fold(row.cells[-1]) for row in body if len(row.cells) == column]
    before = {fold(row.cells[column - 1]) for row in body if len(row.cells) > column}
    own = {fold(row.cells[column]) for row in body if len(row.cells) > column}
    if sum(row.width <= column for row in body) <= len(body) / 2 and len(short) < 3:
        return False
    kinds = set(map(looks_numeric, before))
    shifted = [cell not in before and (cell in own or looks_numeric(cell) not in kinds) for cell in short]
    return not before or sum(shifted) <= len(short) / 10


def squared(block: Block, shape: Shape, delimiter: str) -> Squared:
    width, ragged, notes = len(shape.header), dict[int, str](), list[str]()
    source, target = io.StringIO(block.text.decode(), newline=""), io.StringIO()
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=delimiter == " ")
    writer = csv.writer(target, delimiter=delimiter)
    for index, cells in enumerate(row for row in reader if row[1:] or "".join(row).strip(" \t\x1a\0")):
        # If the last column is often blank, an extra blank cell may mean that the row's cells have shifted.
        overflows = "".join(cells[width:]).strip() or (shape.fewest < width and len(cells) > shape.cells)
        if overflows or len(cells) < shape.fewest:
            line = block.line + reader.line_num - 1
            ragged[index] = f"line {line:,}, which has {counted(len(cells), 'cell')} for {width:,} columns"
        elif len(cells) < width and not notes:
            notes.append("Some rows lack the last columns. Those cells are read as blank.")
        writer.writerow(cells[:width] + [""] * (shape.cells - min(len(cells), width)))
    return Squared(target.getvalue().encode(), ragged, notes)


def swallowed_rows(block: Block, shape: Shape, delimiter: str) -> list[str]:
    """A note if a quoted cell holds what look like whole rows, as when two stray marks pair off."""
    mark = delimiter.encode()
    for match in re.finditer(rb'(?<![^%s\n])"(?:[^"]++|"")*+"' % re.escape(mark), block.text):
        breaks = match[0].count(b"\n")
        if breaks and match[0].count(mark) == breaks * (shape.cells - 1):
            line = block.line + block.text.count(b"\n", 0, match.start())
            return [
                f"Lines {line:,} to {line + breaks:,} are read as one row, as quotation marks join them. "
                "If they are separate rows, remove the marks."
            ]
    return []
