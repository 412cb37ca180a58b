"""A sheet of a workbook as delimited text, so that it is read by the same rules as its CSV export."""

import csv
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import python_calamine as calamine

from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress
from fairness_core.tables import limits
from fairness_core.tables.layout import Layout
from fairness_core.tables.sources.files import File
from fairness_core.tables.values.spelling import as_text, fold


def sheet_names(file: File) -> tuple[str, ...]:
    with _opened(file) as book:
        return tuple(_worksheets(book))


def sheet_as_text(file: File, asked: Layout, progress: Progress) -> tuple[str, bytes]:
    """The name and cells of the sheet `asked` for, or else of the first that looks like a table."""
    _check_extent(file)
    with _opened(file) as book:
        names = _worksheets(book)
        name = _first_table(book, names) if asked.sheet is None else _find(file, asked.sheet, names)
        sheet = book.get_sheet_by_name(name)
        text = io.StringIO()
        write = csv.writer(text).writerow
        for done, row in enumerate(_rows(sheet)):
            if done % 1000 == 0:
                progress(done / (sheet.total_height + 1), "Opening the workbook")
            write([_cell(value, asked.decimal) for value in row])
        return name, text.getvalue().encode()


def _rows(sheet: calamine.CalamineSheet) -> Iterator[list[Any]]:
    """From the sheet's first row. A name that is merged over several rows belongs to each of them."""
    if sheet.start is None:
        return
    merged = defaultdict(list)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right:
            merged[top].append((left - sheet.start[1], bottom))
    running: list[tuple[int, int, Any]] = []
    for index, row in enumerate(sheet.iter_rows()):
        running = [span for span in running if span[1] >= index]
        for column, _, value in running:
            row[column] = value
        if index in merged and not all(isinstance(value, str) for value in row):  # a header is all text
            spans = [(column, bottom) for column, bottom in merged[index] if 0 <= column < len(row)]
            running += [(column, end, row[column]) for column, end in spans if isinstance(row[column], str)]
        yield row


def _cell(value: Any, decimal: str | None) -> str:
    if not isinstance(value, float):
        return as_text(value)
    # Spreadsheets show and export 15 digits, so a computed 0.30000000000000004 is 0.3 to their users.
    return as_text(float(f"{value:.15g}")).replace(".", decimal or ".")


def _check_extent(file: File) -> None:
    """Calamine sets aside memory for the whole rectangle, so one stray cell far away could exhaust it."""
    with file.open() as raw:
        if not zipfile.is_zipfile(raw):
            return
        try:
            with zipfile.ZipFile(raw) as archive:
                parts = [name for name in archive.namelist() if re.match(r"xl/worksheets/\w+\.xml$", name)]
                extents = [_extent(archive, name) for name in parts]
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
            raise file.damaged("workbook") from None
    for rows, columns in extents:
        if rows * columns > limits.MAX_SHEET_CELLS:
            raise InputError(
                f"A sheet of {file.quoted} spans {rows:,} rows and {columns:,} columns, and the limit is "
                f"{limits.MAX_SHEET_CELLS:,} cells.",
                "Delete any stray cell far from the table, or save the sheet as CSV.",
            )


def _extent(archive: zipfile.ZipFile, name: str) -> tuple[int, int]:
    """Returns the sheet's declared size if it is small.

    Formatting can inflate it, and then the cells are scanned.
    """
    with archive.open(name) as part:
        declared = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
    if declared and int(declared[2]) * _column_number(declared[1]) <= limits.MAX_SHEET_CELLS:
        return int(declared[2]), _column_number(declared[1])
    rows, letters = 0, {b"A"}
    for cell in re.finditer(rb'c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(name)):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    return rows, max(map(_column_number, letters))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


@contextmanager
def _opened(file: File) -> Iterator[calamine.CalamineWorkbook]:
    try:
        with file.open() as raw, calamine.CalamineWorkbook.from_filelike(raw) as book:
            yield book
    except calamine.CalamineError:
        raise InputError(
            f"{file.quoted} cannot be opened as a workbook: it is damaged, protected by a password, or "
            "another kind of document.",
            "Save it again as xlsx or CSV, without a password.",
        ) from None


def _worksheets(book: calamine.CalamineWorkbook) -> list[str]:
    """Hidden sheets come last."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if not sheets:
        raise calamine.CalamineError
    return [s.name for s in sorted(sheets, key=lambda s: s.visible != calamine.SheetVisibleEnum.Visible)]


def _first_table(book: calamine.CalamineWorkbook, names: list[str]) -> str:
    """Skips a cover sheet, which is empty or has a single column or row."""
    if len(names) > 1:
        for name in names:
            sheet = book.get_sheet_by_name(name)
            if sheet.width > 1 and sheet.height > 1:
                return name
    return names[0]


def _find(file: File, asked: str, names: list[str]) -> str:
    by_position = {str(position): name for position, name in enumerate(names, start=1)}
    options = by_position | {fold(name): name for name in names}
    if fold(asked) not in options:
        raise InputError(
            f"{file.quoted} has no sheet {listed([asked])}.", f"Choose one of {listed(names, most=20)}."
        )
    return options[fold(asked)]
