"""Tables as CSV and xlsx, in which no cell of users' text becomes a formula."""

import csv
import io
import math
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from fairness_core.render.blocks import Sheet, shown

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that could run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_defused, frame.columns))
    writer.writerows(zip(*(map(_defused, frame[name].tolist()) for name in frame), strict=True))
    return buffer.getvalue().encode("utf-8-sig")


def to_xlsx(sheets: Sequence[Sheet]) -> bytes:
    import xlsxwriter

    buffer = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(buffer, options) as book:
        bold = book.add_format({"bold": True})
        for place, sheet in enumerate(sheets, start=1):
            page = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", f"{place} {sheet.title}")[:31].strip())
            for column, name in enumerate(sheet.frame):
                page.write_string(2, column, str(name), bold)
                style = book.add_format({"num_format": _excel_format(sheet.formats.get(name, ""))})
                for row, value in enumerate(map(_cell, sheet.frame[name].tolist()), start=3):
                    # `write` would take "{=1+1}" for an array formula, whatever the options.
                    (page.write_string if isinstance(value, str) else page.write)(row, column, value, style)
            page.autofit(420)
            page.write_string(0, 0, sheet.title, bold)
            page.write_string(1, 0, sheet.note)
            page.freeze_panes(3, 0)
    return buffer.getvalue()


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
