"""Rows that are not data: empty rows, repeated headers, totals and the notes under a table."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from fairness_core.errors import InputError
from fairness_core.tables.columns import Column, NumberColumn
from fairness_core.tables.numeric import parse_values
from fairness_core.tables.spelling import fold, looks_numeric

EMPTY, HEADER, TOTAL, FOOTER = "empty row", "repeated header", "totals row", "footer"
RAGGED = "wrong number of cells"
TAIL_ROWS = 60

_WORDS = "(?:grand |sub[ -]?)?totals?|totale?s?|totaal|totaux|gesamt(?:summe|ergebnis)?|insgesamt|summe|sum"
_TOTAL = rf"(?:{_WORDS})(?: ?[:(].*| (?:of|for|all|general|général|rows|records|count)\b.*)?|.+ (?:sub)?total"
# These are as often real values, so only arithmetic can show that they mark totals.
_PERHAPS_TOTAL = rf"(?i)^\s*(?:{_TOTAL}|total .*|(?:all|both)(?: .*)?|overall|everyone|combined)\s*$"
_REMARK = re.compile(
    r"[#*†©]\D|\(?\d+ (rows?|records?)\b|(source|notes?)\b.*:|(generated|exported|printed|created|end of)\b"
)


def is_total_label(folded: str) -> bool:
    return re.fullmatch(_TOTAL, folded) is not None


def find_extras(
    columns: Sequence[Column], header: Sequence[str], ragged: np.ndarray, *, whole: bool, at_end: bool
) -> dict[str, np.ndarray]:
    """A mask for each reason. `columns` holds every cell of the rows in question.

    The rows are the `whole` table or a part, which is `at_end` if it finishes with the table's last rows.
    """
    size = columns[0].size
    blank = np.array([_or_none(column.rows_with(""), size) for column in columns])
    found = {EMPTY: blank.all(axis=0), HEADER: _repeats_header(columns, header)}
    data = ~(found[EMPTY] | found[HEADER])
    found[FOOTER], found[TOTAL] = np.zeros((2, size), dtype=bool)
    if at_end:
        _mark_tail(columns, blank, ragged, data, found)
    found[RAGGED] = ragged & data
    data &= ~ragged
    if whole:
        found[TOTAL] |= _summing_rows(columns, blank, data)
    return {reason: mask for reason, mask in found.items() if mask.any()}


def _or_none(mask: np.ndarray | None, size: int) -> np.ndarray:
    return np.zeros(size, dtype=bool) if mask is None else mask


def _repeats_header(columns: Sequence[Column], header: Sequence[str]) -> np.ndarray:
    named = [(column, name) for column, name in zip(columns, header, strict=True) if name.strip()]
    repeats = np.full(columns[0].size, not all(looks_numeric(name) for _, name in named))
    for column, name in named:
        if repeats.any():
            repeats &= _or_none(column.rows_with(name), column.size)
    return repeats


def _mark_tail(
    columns: Sequence[Column], blank: np.ndarray, ragged: np.ndarray, data: np.ndarray, found: dict
) -> None:
    """Walks up from the last row, moving rows from `data` to `found`, until one looks like data."""
    usual = np.median((~blank[:, data][:, :1000]).sum(axis=0)) if data.any() else 0
    for row in np.flatnonzero(data)[:0:-1][:TAIL_ROWS]:
        filled = [columns[index] for index in np.flatnonzero(~blank[:, row])]
        cells = [fold(column.take(slice(row, row + 1)).values[0]) for column in filled]
        words = [index for index, cell in enumerate(cells) if not looks_numeric(cell)]
        if not words or not _is_rare(filled[words[0]], row):
            return
        sparse = len(cells) <= max(1, min(usual / 2, 3)) and len(cells) < usual
        prose = words[0] == 0 and (ragged[row] or re.search(r"[ :]|^\W", cells[0]) or _is_numeric(filled[0]))
        if (
            is_total_label(cells[words[0]])
            and len(words) == 1
            and (ragged[row] or _is_summary(columns, blank, row))
        ):
            found[TOTAL][row] = True
        elif (sparse and prose) or (
            _REMARK.match(cells[0])
            and (
                ragged[row]
                or len(words) == len(cells) > 1
                and any(map(_is_numeric, filled))
                or len(cells) < usual
            )
        ):
            found[FOOTER][row] = True
        else:
            return
        data[row] = False


def _is_rare(column: Column, row: int) -> bool:
    return not isinstance(column, NumberColumn) and column.counts[column.codes[row]] == 1


def _is_numeric(column: Column) -> bool:
    start = column.take(slice(200))
    return bool(start.counts[[looks_numeric(text) for text in start.values]].sum() > 0.7 * start.size)


def _is_summary(columns: Sequence[Column], blank: np.ndarray, row: int) -> bool:
    """Whether a row that says "Total" has gaps, or a number above any other in its column."""
    if (blank[:, row] & (blank.mean(axis=1) < 0.5)).any():
        return True
    for amounts in _amounts(columns):
        others = np.delete(amounts, row)
        if amounts[row] > max(others.max(), 1):
            return True
    return False


def _amounts(columns: Sequence[Column]) -> list[np.ndarray]:
    """The columns that could be added up, with 0 for whatever is not a number."""
    found = []
    for column in filter(_is_numeric, columns):
        try:
            values = (
                column.floats if isinstance(column, NumberColumn) else column.spread(parse_values(column)[0])
            )
        except InputError:
            continue
        found.append(np.where(np.abs(values) < 1e100, values, 0.0))
    return found


def _summing_rows(columns: Sequence[Column], blank: np.ndarray, data: np.ndarray) -> np.ndarray:
    """Rows labelled as totals, or a last row with no label, whose numbers are the sum of the others'."""
    totals = np.zeros_like(data)
    labelled = []
    for column in columns:
        if not isinstance(column, NumberColumn):
            hits = pc.match_substring_regex(column.distinct, _PERHAPS_TOTAL)
            if hits.true_count:
                labelled.append(column.spread(hits.to_numpy(zero_copy_only=False)) & data)
    rows = np.flatnonzero(data)
    if len(rows) > 2 and blank[:, rows[-1]].any():
        named = [index for index, column in enumerate(columns) if not _is_numeric(column.take(rows[:200]))]
        if named and blank[named, rows[-1]].all():
            labelled.append(np.arange(len(data)) == rows[-1])
    if not labelled:
        return totals
    amounts, marked = _amounts(columns), np.sum(labelled, axis=0)
    for mask in labelled:
        if _adds_up(amounts, mask & (marked == 1), data & (marked == 0)) or _adds_up(
            amounts, mask, data & ~mask
        ):
            totals |= mask
    return totals


def _adds_up(amounts: Sequence[np.ndarray], sums: np.ndarray, parts: np.ndarray) -> bool:
    """Subtotals with a grand total under them come to twice the sum of the parts."""
    if not sums.any() or parts.sum() <= sums.sum():
        return False
    return any(
        values[sums].max() > max(values[parts].max(), 1)
        and np.isclose(
            values[sums].sum(), values[parts].sum() * np.array([1, 2][: sums.sum()]), rtol=1e-9
        ).any()
        for values in amounts
    )
