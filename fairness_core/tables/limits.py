"""Limits on size. A file that exceeds one is refused at once."""

from fairness_core.base.errors import InputError

MAX_BYTES = 8 * 2**30  # of text, after decompression
MAX_WORKBOOK_BYTES = 2**30  # of a workbook, after decompression
MAX_WHOLE_BYTES = 2**30  # of what is held in memory whole: JSON Lines, Stata, or Parquet in a zip archive
MAX_JSON_CELLS = 100_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_ROW_BYTES = 8 * 2**20
MAX_ROWS = 200_000_000
MAX_COLUMNS = 10_000
MAX_GROUPS = 500

REDUCE = "Reduce the data to counts in your database. `evenhand query` writes the SQL for that."
_PIECEMEAL = "Give it as CSV, or as Parquet that is not zipped. Those are read a part at a time."


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} holds more than {MAX_BYTES / 2**30:g} GB, which is the limit.", REDUCE)


def check_whole(name: str, size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_WHOLE_BYTES / 2**30:g} GB, which is the limit for this type "
            "of file.",
            _PIECEMEAL,
        )


def check_cells(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_JSON_CELLS:
        raise InputError(
            f"{name} has more than {MAX_JSON_CELLS:,} cells, which is the limit for JSON Lines.", _PIECEMEAL
        )


def check_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has more than {MAX_ROWS:,} rows, which is the limit.", REDUCE)


def check_columns(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.",
            "Save it again with only the columns that you need.",
        )
