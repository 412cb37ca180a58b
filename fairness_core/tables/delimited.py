"""Reads delimited text a block at a time, every cell as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.csv

from fairness_core.errors import InputError
from fairness_core.tables import limits, sniffing
from fairness_core.tables.blocks import Block, blocks, unix_lines
from fairness_core.tables.columns import Column, Marks, NumberColumn
from fairness_core.tables.decoding import WESTERN_NOTE, detect_encoding, utf8_pieces
from fairness_core.tables.files import File
from fairness_core.tables.layout import Layout
from fairness_core.tables.numeric import decimal_evidence, parse_values
from fairness_core.tables.parts import Part
from fairness_core.tables.spelling import counted

BLOCK_BYTES = 2**21
_START_BYTES = 2**20
_TEXT = pa.dictionary(pa.int32(), pa.string())


class DelimitedReader:
    def __init__(self, file: File, asked: Layout) -> None:
        self._file, self._asked = file, asked
        self._encoding = asked.encoding or detect_encoding(file, file.start(_START_BYTES))
        self.notes = [WESTERN_NOTE] if self._encoding == "cp1252" and not asked.encoding else []
        lines = self._first_lines()
        declared = sniffing.declared_delimiter(lines)
        start = asked.header_row - 1 if asked.header_row else int(bool(declared))
        self._delimiter = asked.delimiter or declared or sniffing.detect_delimiter(lines, start)
        rows = sniffing.records(lines, self._delimiter, start)
        limits.check_columns(file.quoted, max((row.width for row in rows), default=0))
        header, body = self._split_header(rows)
        self._skip = header.last_line if header else body[0].first_line - 1
        self._measure(header.cells if header else [], body)
        self.layout = replace(
            asked,
            kind="text",
            sheet=None,
            encoding=self._encoding,
            delimiter=self._delimiter,
            header_row=header.first_line if header else 0,
        )

    def parts(self, wanted: Sequence[int], numeric: Collection[int]) -> Iterator[Callable[[], Part]]:
        notes: list[str] = []
        floats: dict[int, str] = {}
        for index, block in enumerate(self._blocks(BLOCK_BYTES, notes)):
            if index == 0 and not block.last:
                floats = self._plain_number_columns(numeric)
            yield partial(self._part, block, index == 0, wanted, floats, notes)

    def start(self, rows: int) -> Part:
        size = min(max(2**16, 4 * rows * self._row_bytes), 8 * BLOCK_BYTES)
        return self._part(next(self._blocks(size, [])), True, range(len(self.header)), {}, [])

    def _blocks(self, size: int, notes: list[str]) -> Iterator[Block]:
        return blocks(self._file.quoted, self._pieces(size, notes), self._delimiter, self._skip)

    def _pieces(self, size: int, notes: list[str]) -> Iterator[tuple[bytes, float]]:
        return unix_lines(
            utf8_pieces(self._file, self._encoding, size, None if self._asked.encoding else notes)
        )

    def _first_lines(self) -> list[str]:
        text = b""
        for piece, _ in self._pieces(2**17, self.notes):
            text += piece
            if text.count(b"\n") > 50 + (self._asked.header_row or 0) or len(text) > limits.MAX_ROW_BYTES:
                break
        whole = text[: text.rfind(b"\n") + 1] or text
        lines = io.StringIO(whole.decode(errors="replace").replace("\r", ""), newline="\n").readlines()
        self._row_bytes = len(whole) // len(lines)
        return lines

    def _split_header(
        self, rows: list[sniffing.Record]
    ) -> tuple[sniffing.Record | None, list[sniffing.Record]]:
        name, asked = self._file.quoted, self._asked.header_row
        if asked and (not rows or rows[0].first_line != asked):
            raise InputError(
                f"Row {asked:,} of {name} is empty.", "Give the row that holds the columns' names."
            )
        index, is_header = (
            (0, bool(asked)) if asked is not None and rows else sniffing.find_header(name, rows)
        )
        if asked is None and not is_header:
            self.notes.append(
                "The first row looks like data, so the columns are numbered. If it names them, set the header row."
            )
        if asked is None and index:
            self.notes.append(
                f"The table starts at row {rows[index].first_line}; what is above it is not read."
            )
        if not is_header:
            return None, rows[index:]
        if (
            rows[index].last_line > rows[index].first_line + 10
            or not rows[index + 1 :]
            and rows[index].last_line > rows[index].first_line
        ):
            next(blocks(name, self._pieces(_START_BYTES, []), self._delimiter, rows[index].first_line - 1))
        return rows[index], rows[index + 1 :]

    def _measure(self, header: list[str], body: list[sniffing.Record]) -> None:
        """Settles the header, the usual number of cells in a row, and the fewest that a row may have."""
        lengths = Counter(len(row.cells) for row in body)
        usual = lengths.most_common(1)[0][0] if body else len(header)
        width = sniffing.Record(0, 0, header).width
        if (
            usual == width + 1 == len(header) + 1
            and all(row.cells[0] == str(n) for n, row in enumerate(body, 1))
            and any(row.width == usual for row in body)
        ):
            header, width = ["", *header], usual  # R writes no name above its row numbers
        # A column with no name counts if it holds something, and the header has a place for it.
        reach = len(header) or usual
        width = max([width, 1, *(row.width for row in body if row.width <= reach)]) if header else usual
        self.header = [*header, *[""] * width][:width]
        self._cells = max(width, usual) if len(header) <= usual or usual >= width else width
        self._fewest = width
        while self._fewest > 2 and _is_optional(body, self._fewest - 1):
            self._fewest -= 1

    def _plain_number_columns(self, numeric: Collection[int]) -> dict[int, str]:
        """Those of `numeric` that Arrow can turn straight into floats, each with its decimal mark."""
        found = {}
        sample = self.start(2000).columns if numeric else []
        for index in numeric:
            column = sample[index]
            marks = {self._asked.decimal} if self._asked.decimal else decimal_evidence(column.distinct)
            if len(marks) == 1 and len(column.values) > min(column.size / 4, 1000):
                mark = marks.pop()
                plain = re.compile(rf"\s*[+-]?\d*[{mark}]?\d*([eE][+-]?\d+)?\s*")
                if sum(not plain.fullmatch(text) for text in column.values) <= 5:
                    found[index] = mark
        return found

    def _part(
        self, block: Block, first: bool, wanted: Sequence[int], floats: dict[int, str], notes: list[str]
    ) -> Part:
        text, ragged = block.text, dict[int, str]()
        columns = self._parse(text, wanted, floats) or (self._parse(text, wanted, {}) if floats else None)
        if columns is None:
            text, ragged, padded = self._squared(block)
            columns = self._parse(text, wanted, {})
            notes = [*notes, *["Some rows stop short of the last columns, which are read as blank."] * padded]
        assert columns is not None
        columns = [
            _as_floats(c, floats[i]) if i in floats else c for i, c in zip(wanted, columns, strict=True)
        ]

        def every_cell(rows: np.ndarray) -> list[Column]:
            cells = self._parse(text, range(len(self.header)), {}, rows)
            assert cells is not None
            return cells

        return Part(columns, every_cell, block.done, first, block.last, ragged, list(notes))

    def _parse(
        self, text: bytes, wanted: Sequence[int], floats: dict[int, str], rows: np.ndarray | None = None
    ) -> list[Column] | None:
        """None if some row has another number of cells, or one of `floats` holds something else."""
        if len(set(floats.values())) > 1:
            return None
        beyond = range(len(self.header), self._cells)
        text_type = _TEXT if rows is None else pa.string()
        types = {str(index): pa.float64() if index in floats else text_type for index in [*wanted, *beyond]}
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(text or b"\n"),
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=len(text) + 1,
                    column_names=list(map(str, range(self._cells))),
                ),
                pyarrow.csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=types,
                    include_columns=list(types),
                    null_values=["", "NA", "N/A", "NULL", "null"],
                    decimal_point=next(iter(floats.values()), "."),
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = [
            NumberColumn("", cells.to_numpy()) if cells.type == pa.float64() else Column.from_arrow("", cells)
            for cells in (table if rows is None else table.take(rows)).columns
        ]
        if any(value.strip() for column in columns[len(wanted) :] for value in column.values):
            return None
        return columns[: len(wanted)]

    def _squared(self, block: Block) -> tuple[bytes, dict[int, str], bool]:
        """The block with every row at the usual length, the rows that do not fit, and whether any was padded."""
        width, ragged, padded = len(self.header), {}, False
        source = io.StringIO(block.text.decode(), newline="")
        reader = csv.reader(source, delimiter=self._delimiter, skipinitialspace=self._delimiter == " ")
        squared = io.StringIO()
        writer = csv.writer(squared, delimiter=self._delimiter)
        for index, cells in enumerate(
            row for row in reader if len(row) > 1 or (row and row[0].strip(" \t\x1a\0"))
        ):
            if len(cells) < self._fewest or "".join(cells[width:]).strip():
                line = block.line + reader.line_num - 1
                ragged[index] = (
                    f"line {line:,}, which has {counted(len(cells), 'cell')} for {width:,} columns"
                )
            elif len(cells) < width:
                padded = True
            writer.writerow(cells[:width] + [""] * (self._cells - min(len(cells), width)))
        return squared.getvalue().encode(), ragged, padded


def _is_optional(body: Sequence[sniffing.Record], column: int) -> bool:
    """Whether rows may leave off this column, as some programs do with a blank at the end of a row."""
    absent = sum(len(row.cells) <= column for row in body)
    return absent > len(body) / 2 or any(len(row.cells) > column >= row.width > 2 for row in body[:-3])


def _as_floats(column: Column, mark: str) -> NumberColumn:
    if isinstance(column, NumberColumn):
        return column
    column.marks = Marks(given=mark)
    return NumberColumn(column.name, column.spread(parse_values(column)[0]))
