"""Finds the separator and the header row from the start of a file."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high

from fairness_core.tables.layout import DELIMITERS
from fairness_core.tables.limits import MAX_ROW_BYTES
from fairness_core.tables.values.spelling import NO_VALUE, fold, looks_numeric, tidy

_SAMPLE_ROWS = 300
_TITLE_ROWS = 100
_RIVAL_ROWS = 20
_TELLING_COLUMNS = 50

csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))


@dataclass(frozen=True)
class Record:
    first_line: int
    last_line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, up to the last that is filled."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def records(lines: Sequence[str], delimiter: str, start: int = 0) -> list[Record]:
    """The first rows after line `start`, without the empty ones."""
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    found, previous = [], start
    for cells in reader:
        record = Record(previous + 1, start + reader.line_num, cells)
        previous = record.last_line
        if record.width:
            found.append(record)
        if len(found) == _SAMPLE_ROWS:
            break
    return found


def declared_delimiter(lines: Sequence[str]) -> str | None:
    """The separator that a first line such as `sep=;` gives."""
    declared = re.fullmatch(r'"?sep=([^\w"])"?[,;\t ]*\n?', lines[0], re.IGNORECASE) if lines else None
    return declared[1] if declared and declared[1].isascii() and declared[1] != "\n" else None


def detect_delimiter(lines: Sequence[str], start: int) -> str:
    usual = [mark for mark in DELIMITERS.values() if mark != " "]
    for marks in (usual, [" ", ":", "~", "^", "\x1f", "\x01"]):
        scores = {mark: _regularity(records(lines, mark, start)) for mark in marks}
        best = max(marks, key=scores.__getitem__)
        if scores[best][0] > 0 and (marks is usual or scores[best][0] == len(records(lines, best, start))):
            return best
    return max(usual[::-1], key=lambda mark: (sum(mark in line for line in lines[:50]), mark == ","))


def _regularity(rows: Sequence[Record]) -> tuple[float, int]:
    """How well the rows agree on a number of cells, and that number."""
    widths = Counter(len(row.cells) for row in rows if row.width > 1)
    if not widths:
        return 0, 0
    width = max(widths, key=lambda count: (widths[count], count))
    fits = [row.width <= width <= len(row.cells) or len(row.cells) == width - 1 > 1 for row in rows]
    table = fits[fits.index(True) :]
    # A row of another width just under the supposed header is probably the real header, with another
    # separator.
    early = table[: min(10, len(table) // 2)].count(False)
    return (sum(table) - 0.5 * early * min(4, sum(table) / 3)) * (2 * sum(table) >= len(table)), width


def is_quoted_whole(rows: Sequence[Record], lines: Sequence[str]) -> bool:
    """Whether most rows are one quoted cell that holds the real cells, as many as the first row has.

    A spreadsheet saves this when it has opened a CSV file into a single column.
    """
    wrapped = sum(row.width == 1 and lines[row.first_line - 1].startswith('"') for row in rows)
    if wrapped <= max(1, len(rows) / 2) or looks_numeric(rows[0].cells[0]):
        return False
    for mark in ",;\t|":
        widths = [len(row.cells) if row.width > 1 else _cells_within(row.cells[0], mark) for row in rows]
        if widths[0] > 1 and widths.count(widths[0]) > 0.8 * len(widths):
            return True
    return False


def _cells_within(text: str, delimiter: str) -> int:
    return len(next(csv.reader([text.replace("\n", " ")], delimiter=delimiter)))


def find_header(rows: Sequence[Record]) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row names the columns."""
    usual = median_high(row.filled for row in rows[len(rows) // 3 :])
    wide = [i for i, row in enumerate(rows[:_TITLE_ROWS]) if row.filled > usual / 2 or row.filled > 2]
    uncommented = [i for i in wide if not rows[i].cells[0].startswith("#") or rows[i].filled >= usual]
    first, *later = uncommented or wide or [0]
    sample = _Sample(rows)
    for index in later[:_RIVAL_ROWS]:
        if sample.is_better_header(index, first):
            first = index
        elif rows[index].filled >= usual and sample.is_data(index):
            break
    return first, not sample.is_data(first)


class _Sample:
    """Tells a row of names from a row of data, by the cells beneath it."""

    def __init__(self, rows: Sequence[Record]) -> None:
        self.rows = rows
        self.cells = [[fold(cell) for cell in row.cells[:_TELLING_COLUMNS]] for row in rows]

    def _under(self, index: int) -> list[tuple[str, list[str]]]:
        """Each filled cell of a row, with the values below it."""
        own = self.cells[index]
        has_names = not any(map(looks_numeric, own))
        below = [row for row in self.cells[index + 1 :] if row != own or not has_names]
        return [
            (cell, [row[column] for row in below if column < len(row) and row[column] not in NO_VALUE])
            for column, cell in enumerate(own)
            if cell
        ]

    def _names(self, index: int) -> int:
        return sum(not looks_numeric(cell) and cell not in below for cell, below in self._under(index))

    def _heads_numbers(self, index: int) -> bool:
        return any(
            cell not in NO_VALUE and not looks_numeric(cell) and _are_numbers(below)
            for cell, below in self._under(index)
        )

    def is_better_header(self, index: int, earlier: int) -> bool:
        """Whether the `earlier` row, though it is about as wide as the table, is only a title above this."""
        row, title = self.rows[index], self.rows[earlier]
        names, rival = self._names(index), self._names(earlier)
        if names < 0.75 * min(row.filled, _TELLING_COLUMNS) or self.cells[index] == self.cells[earlier]:
            return False
        if names > rival and len(title.cells) < row.width:
            return True
        opening = self.cells[earlier][0]
        marked = opening.startswith("#") or opening.endswith(":") or ": " in opening
        set_apart = row.first_line > self.rows[index - 1].last_line + 1
        if self._heads_numbers(index):
            return names > rival or (names == rival and (marked or set_apart))
        heads_groups = any(0 < len(set(below)) <= len(below) / 2 for _, below in self._under(index))
        return (marked or heads_groups) if names > rival else (names == rival and marked and heads_groups)

    def is_data(self, index: int) -> bool:
        cells = self._under(index)
        if self._heads_numbers(index) or [cell for cell, _ in cells[:4]] in (list("012"), list("0123")):
            return False  # pandas numbers the columns that have no names
        numbers = [cell for cell, below in cells if looks_numeric(cell) and _are_numbers(below)]
        if all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers):
            numbers = []  # years are plausible column names
        like_data = sum(cell in below or cell in numbers for cell, below in cells)
        return 2 * like_data + bool(numbers) > len(cells)


def _are_numbers(cells: Sequence[str]) -> bool:
    return sum(map(looks_numeric, cells[:30])) > 0.6 * len(cells[:30])


def column_names(header: Sequence[str]) -> tuple[tuple[str, ...], dict[str, str]]:
    """A different name for each column, and for each name that comes twice, what the second is called."""
    given = [tidy(cell) for cell in header]
    taken, names, repeated = set(given), dict[str, None](), dict[str, str]()
    for position, text in enumerate(given, start=1):
        name = stem = text or f"Column {position}"
        copy = 1
        while name in names or (name != text and name in taken):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
        if text and name != text:
            repeated.setdefault(text, name)
    return tuple(names), repeated
