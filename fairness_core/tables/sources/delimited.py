"""Reads delimited text a block at a time, every cell as text."""

import io
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.csv

from fairness_core.base.errors import InputError, Message, option
from fairness_core.tables import limits
from fairness_core.tables.columns import Column, NumberColumn
from fairness_core.tables.layout import Layout
from fairness_core.tables.sources import sniffing
from fairness_core.tables.sources.batches import Batch
from fairness_core.tables.sources.blocks import Block, blocks, plain_lines
from fairness_core.tables.sources.decoding import Decoding
from fairness_core.tables.sources.files import File
from fairness_core.tables.sources.shape import Squared, measure, squared, swallowed_rows
from fairness_core.tables.sources.sniffing import Record
from fairness_core.tables.values.numbers import as_floats, plain_decimal_mark

BLOCK_BYTES = 2**21
_START_BYTES = 2**17


class DelimitedReader:
    def __init__(self, file: File, asked: Layout) -> None:
        self._file, self._asked = file, asked
        decoding = Decoding(file, asked.encoding)
        lines, self.notes = self._first_lines(decoding), decoding.notes
        self._row_bytes = sum(map(len, lines)) // len(lines)
        declared = sniffing.declared_delimiter(lines)
        start = asked.header_row - 1 if asked.header_row else int(bool(declared))
        self._delimiter = asked.delimiter or declared or sniffing.detect_delimiter(lines, start)
        rows = sniffing.records(lines, self._delimiter, start)
        limits.check_columns(file.quoted, max((row.width for row in rows), default=0))
        header, body = self._split_header(rows)
        if sniffing.is_quoted_whole([header, *body] if header else body, lines):
            raise InputError(
                f"The rows of {file.quoted} are each inside one pair of quotation marks, making one cell.",
                "This happens when a spreadsheet opens a CSV file into one column and saves it. Give the "
                "original file, or split that column with Data > Text to Columns and save it again.",
            )
        self._skip = header.last_line if header else body[0].first_line - 1
        self._shape = measure(header.cells if header else [], body)
        self.header = self._shape.header
        header_row = header.first_line if header else 0
        encoding = asked.encoding or decoding.encoding.replace("ascii", "utf-8")
        self.layout = Layout("text", None, encoding, self._delimiter, header_row, asked.decimal)

    def batches(self, wanted: Sequence[int], numeric: Collection[int]) -> Iterator[Callable[[], Batch]]:
        decoding = Decoding(self._file, self._asked.encoding)
        # columns that are plain numbers in the first blocks are read as numbers in later ones
        floats: dict[int, str] = {}

        def batch(block: Block, first: bool, notes: Sequence[str]) -> Batch:
            found = self._batch(block, wanted, floats.copy(), first=first, notes=notes)
            for place, index in enumerate(() if first and block.last else wanted):
                if index in numeric and not isinstance(column := found.columns[place], NumberColumn):
                    mark = plain_decimal_mark(column, self._asked.decimal)
                    if mark and {*floats.values()} <= {mark}:  # Arrow takes one mark for all columns
                        floats[index], found.columns[place] = mark, as_floats(column, mark)
            return found

        for index, block in enumerate(self._blocks(BLOCK_BYTES, self._skip, decoding)):
            yield partial(batch, block, index == 0, tuple(decoding.notes))

    def start(self, rows: int) -> Batch:
        size = min(max(_START_BYTES, 2 * rows * self._row_bytes), 2**24)
        return self._batch(next(self._blocks(size, self._skip)), range(len(self.header)), {})

    def _blocks(self, size: int, skip: int, decoding: Decoding | None = None) -> Iterator[Block]:
        pieces = (decoding or Decoding(self._file, self._asked.encoding)).pieces(size)
        return blocks(self._file.quoted, plain_lines(pieces), self._delimiter, skip)

    def _first_lines(self, decoding: Decoding) -> list[str]:
        text = b""
        for piece, _ in plain_lines(decoding.pieces(_START_BYTES)):
            text += piece
            if text.count(b"\n") > 50 + (self._asked.header_row or 0) or len(text) > limits.MAX_ROW_BYTES:
                break
        whole = text[: text.rfind(b"\n") + 1] or text
        return io.StringIO(whole.decode(errors="replace").replace("\r", ""), newline="\n").readlines()

    def _split_header(self, rows: list[Record]) -> tuple[Record | None, list[Record]]:
        name, asked = self._file.quoted, self._asked.header_row
        if asked and (not rows or rows[0].first_line != asked):
            raise InputError(f"Row {asked:,} of {name} is empty.", "Give the row that names the columns.")
        if not rows:
            raise InputError(f"There is nothing in {name}.", "Give a table with a header and rows of data.")
        index, is_header = sniffing.find_header(rows) if asked is None else (0, asked > 0)
        first = rows[index]
        if index:
            self.notes.append(f"The table starts at row {first.first_line}. The rows above it are ignored.")
        if not is_header and asked is None:
            cure = f"If that row holds the column names, give {option('header_row', first.first_line)}."
            self.notes.append(
                Message(f"Row {first.first_line} looks like data, so the columns are numbered. {cure}")
            )
        if first.last_line > first.first_line:  # refuses a quotation mark that is not closed
            next(self._blocks(_START_BYTES, first.first_line - 1))
        return (first, rows[index + 1 :]) if is_header else (None, rows[index:])

    def _batch(
        self,
        block: Block,
        wanted: Sequence[int],
        floats: Mapping[int, str],
        *,
        first: bool = True,
        notes: Sequence[str] = (),
    ) -> Batch:
        """Tries the fastest way first: Arrow's floats, then text, then text with its rows padded to one
        width.
        """
        even = Squared(block.text, {}, [])
        columns = self._try(even.text, wanted, floats) or (floats and self._try(even.text, wanted, {}))
        if not columns:
            even = squared(block, self._shape, self._delimiter)
            columns = self._parse(even.text, wanted, {})
        if columns[0].size < block.lines - block.last and b'"' in block.text:
            notes = [*notes, *swallowed_rows(block, self._shape, self._delimiter)]
        return Batch(
            [as_floats(c, floats[i]) if i in floats else c for i, c in zip(wanted, columns, strict=True)],
            partial(self._parse, even.text, range(len(self.header)), {}),
            done=block.done,
            first=first,
            last=block.last,
            ragged=even.ragged,
            notes=[*notes, *even.notes],
        )

    def _try(self, text: bytes, wanted: Sequence[int], floats: Mapping[int, str]) -> list[Column] | None:
        """None if a row does not fit the header, or one of `floats` holds something else."""
        try:
            columns = self._parse(text, [*wanted, *range(len(self.header), self._shape.cells)], floats)
        except pa.ArrowInvalid:
            return None
        overflows = any(value.strip() for column in columns[len(wanted) :] for value in column.values)
        return None if overflows or self._delimiter == " " else columns[: len(wanted)]

    def _parse(
        self, text: bytes, wanted: Sequence[int], floats: Mapping[int, str], rows: np.ndarray | None = None
    ) -> list[Column]:
        mark = next(iter(floats.values()), ".")
        types = {str(index): pa.float64() if index in floats else pa.string() for index in wanted}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text or b"\n"),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=len(text) + 1,
                column_names=list(map(str, range(self._shape.cells))),
            ),
            pyarrow.csv.ParseOptions(delimiter=self._delimiter),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=types,
                include_columns=list(types),
                null_values=["", "NA", "N/A", "NULL", "null"],  # of floats alone
                decimal_point=mark,
            ),
        )
        return [
            NumberColumn("", cells.to_numpy(), mark)
            if cells.type == pa.float64()
            else Column.from_arrow("", cells)
            for cells in (table if rows is None else table.take(rows)).columns
        ]
