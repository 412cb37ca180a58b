"""A sheet of a workbook as delimited text, so that it is read by the same rules as its CSV export."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import python_calamine as calamine

from fairness_core.errors import InputError, listed
from fairness_core.tables import limits
from fairness_core.tables.files import File
from fairness_core.tables.spelling import as_text, fold


def sheet_names(file: File) -> tuple[str, ...]:
    with _opened(file) as book:
        return tuple(_worksheets(book))


def sheet_as_text(file: File, asked: str | None) -> tuple[str, bytes]:
    """The name and cells of the sheet `asked` for, or else of the first that looks like a table."""
    with _opened(file) as book:
        names = _worksheets(book)
        name = _first_table(book, names) if asked is None else _find(file, asked, names)
        sheet = book.get_sheet_by_name(name)
        rows, columns = (last + 1 for last in sheet.end or (-1, -1))
        limits.check_columns(file.quoted, columns)
        if rows * columns > limits.MAX_SHEET_CELLS:
            raise InputError(
                f"Sheet {listed([name])} spans {rows * columns:,} cells, and the limit is "
                f"{limits.MAX_SHEET_CELLS:,}.",
                "Save it as CSV.",
            )
        text = io.StringIO()
        # Calamine leaves out the empty columns at the left, but keeps the empty rows at the top.
        csv.writer(text).writerows(map(_cell, row) for row in (sheet.iter_rows() if rows else ()))
        return name, text.getvalue().encode()


def _cell(value: Any) -> str:
    # Spreadsheets show and export 15 digits, so a computed 0.30000000000000004 is 0.3 to their users.
    return as_text(float(f"{value:.15g}") if isinstance(value, float) else value)


@contextmanager
def _opened(file: File) -> Iterator[calamine.CalamineWorkbook]:
    try:
        with file.open() as raw, calamine.CalamineWorkbook.from_filelike(raw) as book:
            yield book
    except calamine.CalamineError:
        raise InputError(
            f"{file.quoted} cannot be opened as a workbook: it is damaged, protected by a password, or another "
            "kind of document.",
            "Save it again as xlsx or CSV, without a password.",
        ) from None


def _worksheets(book: calamine.CalamineWorkbook) -> list[str]:
    """Hidden sheets come last."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if not sheets:
        raise calamine.CalamineError
    return [s.name for s in sorted(sheets, key=lambda s: s.visible != calamine.SheetVisibleEnum.Visible)]


def _first_table(book: calamine.CalamineWorkbook, names: list[str]) -> str:
    """Passes over a cover sheet, which is empty or has a single column or row."""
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
