"""Opens any source as a table."""

import hashlib
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeAlias, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

from fairness_core.base.checks import as_list
from fairness_core.base.errors import InputError, Message, listed, marked, option, option_name
from fairness_core.base.progress import Progress, silent
from fairness_core.tables import limits
from fairness_core.tables.columns import Column, DecimalHints, NumberColumn, Rows
from fairness_core.tables.layout import Layout, LayoutOptions, asked_layout
from fairness_core.tables.sources.batches import Reader, assemble
from fairness_core.tables.sources.delimited import DelimitedReader
from fairness_core.tables.sources.files import File, Upload
from fairness_core.tables.sources.frames import Arrays, FrameReader, as_pandas, is_arrow
from fairness_core.tables.sources.json_lines import JsonLinesReader
from fairness_core.tables.sources.sniffing import column_names
from fairness_core.tables.sources.stata import StataReader
from fairness_core.tables.values.numbers import decimal_evidence
from fairness_core.tables.values.spelling import as_text, bare, fold, looks_numeric

HEAD_ROWS = 2000
_NO_USE_FOR = {
    "text": ("sheet",),
    "workbook": ("encoding", "delimiter"),
    "jsonl": ("sheet", "delimiter", "header_row"),
    **dict.fromkeys(
        ("parquet", "stata", "frame", "arrays"), ("sheet", "encoding", "delimiter", "header_row")
    ),
}


class Table:
    """A source whose layout is known. Its rows are read only when they are asked for."""

    def __init__(
        self, origin: File | pd.DataFrame | Arrays, asked: Layout, progress: Progress = silent
    ) -> None:
        self._origin, self.asked = origin, asked
        self.all_data = isinstance(origin, Arrays)
        if isinstance(origin, File):
            self.name, self._quoted = origin.name, origin.quoted
        else:
            self.name, self._quoted = (
                ("arrays", "the arrays") if self.all_data else ("DataFrame", "the table")
            )
        self.sheets: tuple[str, ...] = ()
        self._reader = self._open(progress)
        self.columns, self._repeated = column_names(self._reader.header)
        limits.check_columns(self._quoted, len(self.columns))
        if not self.columns:
            raise InputError(f"There are no columns in {self._quoted}.", "Give a table with some data.")
        self.notes = tuple(dict.fromkeys(self._notes()))

    @cached_property
    def layout(self) -> Layout:
        """The layout that the user gave, with the rest as it was detected."""
        try:
            return replace(self._reader.layout, decimal=self._marks.given or self._marks.seen)
        except InputError:  # the rows cannot be read, and the user needs to see the layout to correct it
            return self._reader.layout

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the file. For a DataFrame, that of its names and cells."""
        if isinstance(self._origin, File):
            return self._origin.digest()
        digest = hashlib.sha256(repr(self.columns).encode())
        for column in self._reader.start(limits.MAX_ROWS).columns:
            dense = isinstance(column, NumberColumn)
            digest.update(np.ascontiguousarray(column.floats if dense else column.codes).data)  # type: ignore[attr-defined]
            digest.update(b"" if dense else repr(column.values).encode())
        return digest.hexdigest()

    @cached_property
    def key(self) -> str:
        """A cache key. Even its first characters change when the content or the layout changes."""
        return hashlib.sha256(repr((self.digest, astuple(self._reader.layout))).encode()).hexdigest()

    def resolve(self, name: Any, role: str = "") -> str:
        """The column that a user means by `name`. `role` says what it is wanted for."""
        text = as_text(name)
        for same in (str, fold, bare):
            found = [column for column in self.columns if same(column) == same(text)]
            if len(found) == 1:
                return found[0]
            if found and same(text):
                raise InputError(f"{listed([text])} could be any of {listed(found)}.", "Spell it exactly.")
        close = get_close_matches(fold(text), {fold(column): column for column in self.columns}, n=1)
        hints = [f"Did you mean {listed([self.resolve(match)])}?" for match in close if self._is_one(match)]
        hints.append(f"The columns are {listed(self.columns, most=30)}.")
        if len(self.columns) == 1 and self._reader.layout.kind == "text":
            hints.append(f"If that is several columns, give {option('delimiter')}.")
        raise InputError(
            f"There is no column {listed([text])}{f' for the {role}' if role else ''} in {self._quoted}.",
            " ".join([*hints, *map(marked, self.notes)]),
        )

    def has(self, name: Any) -> bool:
        try:
            self.resolve(name)
        except InputError:
            return False
        return True

    def preview(self, rows: int = 8) -> pd.DataFrame:
        head = self.head(max(rows, HEAD_ROWS))
        return pd.DataFrame(
            {name: head[name].take(slice(rows)).texts() for name in self.columns}, dtype="str"
        )

    def head(self, rows: int = HEAD_ROWS) -> Rows:
        """Every column of the first rows."""
        head = self._head if rows <= HEAD_ROWS else self._start(rows)
        columns = {name: column.take(slice(rows)) for name, column in head.columns.items()}
        return self._finished(replace(head, columns=columns, size=min(head.size, rows)))

    def read(
        self,
        columns: Iterable[Any],
        *,
        numeric: Iterable[Any] = (),
        groups: Iterable[Any] = (),
        known: Collection[str] = (),
        progress: Progress = silent,
    ) -> Rows:
        """Reads these columns. `numeric` names those that may hold millions of different numbers, whose
        spelling may be lost.

        `groups` names the group columns, so that an ID column given as one is refused before the whole file
        is read. `known` has values such as "Total" that are real, so that their rows are kept.
        """
        numeric = as_list(numeric)
        names = {name: self.resolve(name) for name in [*as_list(columns), *numeric]}
        wanted = {name: self.columns.index(name) for name in names.values() or self.columns[:1]}
        work = self._reader.batches(list(wanted.values()), {wanted[names[name]] for name in numeric})
        few = set(map(self.resolve, as_list(groups)))
        header = self._reader.header
        rows = self._finished(
            assemble(self._quoted, header, wanted, work, progress, few, known, all_data=self.all_data)
        )
        return replace(rows, columns={**rows.columns, **{asked: rows[name] for asked, name in names.items()}})

    def _open(self, progress: Progress) -> Reader:
        origin, asked = self._origin, self.asked
        if not isinstance(origin, File):
            return FrameReader(origin, asked)
        kind = origin.kind()
        if kind == "text":
            return DelimitedReader(origin, asked)
        if kind == "jsonl":
            return JsonLinesReader(origin, asked)
        if kind == "stata":
            return StataReader(origin, asked)
        if kind == "parquet":  # these two are slow to import
            from fairness_core.tables.sources.parquet import ParquetReader

            return ParquetReader(origin, asked)
        from fairness_core.tables.sources import workbooks

        self.sheets = workbooks.sheet_names(origin)
        sheet, text = workbooks.sheet_as_text(origin, asked, progress)
        cells = File(Upload(origin.name, text))
        cells.quoted = self._quoted = f"sheet {listed([sheet])} of {origin.quoted}"
        reader = DelimitedReader(cells, replace(asked, encoding="utf-8", delimiter=","))
        reader.layout = replace(reader.layout, kind=kind, sheet=sheet, encoding=None, delimiter=None)
        return reader

    def _notes(self) -> Sequence[str]:
        notes = list(self._reader.notes)
        if len(self.sheets) > 1 and self.asked.sheet is None:
            sheet = self._reader.layout.sheet
            others = listed(name for name in self.sheets if name != sheet)
            notes.append(f"Sheet {listed([sheet])} is read. The workbook also has {others}.")
        if self._repeated:
            notes.append(
                f"More than one column is named {listed(self._repeated)}. The name means the first of them; "
                f"the next is {listed(self._repeated.values())}."
            )
        kind = self._reader.layout.kind
        if idle := [name for name in _NO_USE_FOR[kind] if getattr(self.asked, name) is not None]:
            names = listed(map(option_name, idle))
            notes.append(Message(f"{names} had no effect, because this type of source has no such setting."))
        return notes

    def _is_one(self, folded: str) -> bool:
        return sum(fold(column) == folded for column in self.columns) == 1

    def _start(self, rows: int) -> Rows:
        wanted = {name: index for index, name in enumerate(self.columns)}
        work = [lambda: self._reader.start(rows)]
        return assemble(self._quoted, self._reader.header, wanted, work, silent, all_data=self.all_data)

    @cached_property
    def _head(self) -> Rows:
        return self._start(HEAD_ROWS)

    @cached_property
    def _marks(self) -> DecimalHints:
        if self.asked.decimal or self._reader.layout.kind != "text":
            return DecimalHints(self.asked.decimal)
        numeric = [column.distinct for column in self._head.columns.values() if _holds_numbers(column)]
        seen = decimal_evidence(pa.concat_arrays(numeric)) if numeric else set()
        delimiter = self._reader.layout.delimiter
        # Between commas, "1,5" is as likely to be a list as a number, and says little about other columns.
        telling = len(seen) == 1 and delimiter not in seen
        return DecimalHints(seen=min(seen) if telling else None, doubt_point=delimiter == ";" or "," in seen)

    def _finished(self, rows: Rows) -> Rows:
        if not rows.size:
            raise InputError(
                f"There are no rows of data in {self._quoted}, only the header {listed(self.columns)}.",
                " ".join(["Give a table with data under its header.", *map(marked, self.notes + rows.notes)]),
            )
        for column in rows.columns.values():
            column.marks = self._marks
        return replace(rows, notes=tuple(dict.fromkeys([*self.notes, *rows.notes])))


class ArrowStream(Protocol):
    """A Polars or Arrow table, or any other that can hand over its rows as Arrow does."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source: TypeAlias = str | os.PathLike | pd.DataFrame | ArrowStream | Upload | Table


def open_table(source: Source, **layout: Unpack[LayoutOptions]) -> Table:
    """Opens a source, and detects whatever `layout` does not give. A Table is returned as it is."""
    asked = asked_layout(layout)
    if isinstance(source, Table):
        changes = {name: value for name, value in vars(asked).items() if value not in (None, "")}
        return Table(source._origin, replace(source.asked, **changes)) if changes else source
    source = as_pandas(source) if is_arrow(source) else source
    if isinstance(source, pd.DataFrame):
        return Table(source, asked)
    if isinstance(source, Upload):
        return Table(File(source), asked)
    if isinstance(source, str | os.PathLike):
        return Table(File(Path(os.path.expanduser(source))), asked)  # noqa: PTH111 - never raises
    raise InputError(
        "No data is given." if source is None else f"The source is a {type(source).__name__}.",
        "Give a file's path, or a pandas, Polars or Arrow table. Or give no source, and an array in place of "
        "each column's name.",
    )


def _holds_numbers(column: Column) -> bool:
    texts = [text.strip() for text in column.distinct[:50].to_pylist()]
    return sum(map(looks_numeric, texts)) > 0.8 * sum(map(bool, texts))
