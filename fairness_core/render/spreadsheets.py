"""Tables as CSV and xlsx, in which no cell of users' text becomes a formula."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from fairness_core.base.progress import Progress, portions, silent, watched
from fairness_core.render.blocks import Sheet, shown

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_HEAD_ROWS = 3
MAX_ROWS = 1_048_576 - _HEAD_ROWS
_ROWS_MEASURED = 200
_WIDEST = 60
_TASK = "Writing the workbook"


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the byte order mark that Excel needs.

    Text that could run as a formula gets an apostrophe first.
    """
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_defused, frame.columns))
    writer.writerows(zip(*(map(_defused, frame[name].tolist()) for name in frame), strict=True))
    return buffer.getvalue().encode("utf-8-sig")


def to_xlsx(sheets: Sequence[Sheet], progress: Progress = silent) -> bytes:
    """Writes every table in full.

    A table with more rows than Excel allows continues on further worksheets.
    """
    import xlsxwriter

    buffer = io.BytesIO()
    book = xlsxwriter.Workbook(buffer, {"in_memory": True})
    parts = [part for sheet in sheets for part in _parts(sheet.whole())]
    sizes = [sheet.frame.size + 1 for sheet in parts]
    filling, saving = (portions(stage, sizes) for stage in portions(progress, (1, 3)))
    for place, sheet in enumerate(parts):
        name = re.sub(r"[\[\]:*?/\\']", " ", f"{place + 1} {sheet.title}")[:31].strip()
        page = book.add_worksheet(name)
        _write(sheet, page, book, filling[place])
        _watch_saving(page, len(sheet.frame) + _HEAD_ROWS, saving[place])
    book.close()
    return buffer.getvalue()


def _parts(sheet: Sheet) -> list[Sheet]:
    starts = range(0, len(sheet.frame), MAX_ROWS)
    if len(starts) <= 1:
        return [sheet]
    return [
        replace(sheet, title=f"{sheet.title}, part {part} of {len(starts)}", frame=rows)
        for part, rows in enumerate((sheet.frame.iloc[start : start + MAX_ROWS] for start in starts), 1)
    ]


def _write(sheet: Sheet, page: Any, book: Any, progress: Progress) -> None:
    bold = book.add_format({"bold": True})
    page.write_string(0, 0, sheet.title, bold)
    page.write_string(1, 0, sheet.note)
    page.freeze_panes(_HEAD_ROWS, 0)
    for column, name in enumerate(watched(list(sheet.frame), progress, _TASK)):
        spec, values = sheet.formats.get(name, ""), sheet.frame[name].tolist()
        # Excel's own way to fit a column reads every cell, which doubles the time.
        widest = max(map(len, [str(name), *(shown(value, spec) for value in values[:_ROWS_MEASURED])]))
        page.set_column(column, column, min(widest + 3, _WIDEST))
        page.write_string(_HEAD_ROWS - 1, column, str(name), bold)
        style = book.add_format({"num_format": _excel_format(spec)})
        for row, value in enumerate(map(_cell, values), start=_HEAD_ROWS):
            # `write` would take "=1+1" for a formula.
            (page.write_string if isinstance(value, str) else page.write_number)(row, column, value, style)


def _watch_saving(page: Any, rows: int, progress: Progress) -> None:
    """XlsxWriter does most of its work when the workbook is closed, and has no public way to report on it."""
    write_row = page._write_row

    def report_and_write(row: int, *more: Any) -> None:
        if row % 1000 == 0:
            progress(row / rows, _TASK)
        write_row(row, *more)

    page._write_row = report_and_write


def _cell(value: Any) -> Any:
    is_plain_number = type(value) in (int, float) and math.isfinite(value)
    return value if is_plain_number else shown(value)


def _defused(value: Any) -> Any:
    cell = _cell(value)
    is_risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_risky else cell


def _excel_format(spec: str) -> str:
    found = re.search(r"\.(\d)([f%])", spec)
    if not found:
        return "General"
    return f"0.{'0' * int(found[1])}".rstrip(".") + ("%" if found[2] == "%" else "")
