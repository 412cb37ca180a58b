"""Rows that are not data: empty rows, repeated headers, totals and the notes under a table."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from fairness_core.base.errors import InputError, listed
from fairness_core.base.prose import counted
from fairness_core.tables.columns import Column, DecimalHints, NumberColumn
from fairness_core.tables.limits import MAX_GROUPS
from fairness_core.tables.values.numbers import parse_values
from fairness_core.tables.values.spelling import fold, looks_numeric, tidy

EMPTY, HEADER, TOTAL, FOOTER = "empty row", "repeated header", "totals row", "footer"
RAGGED = "wrong number of cells"
TAIL_ROWS = 60

_WORDS = "(?:grand |sub[ -]?)?totals?|totale?s?|totaal|totaux|gesamt(?:summe|ergebnis)?|insgesamt|summe|sum"
_TOTAL = rf"(?:{_WORDS})(?: ?[:(].*| (?:of|for|all|general|général|rows|records|count).*)?|.+ (?:sub)?total"
_SUMMARY = re.compile(rf"{_TOTAL}|total .*|(?:all|overall|average|mean|median|count):?")
_LIKELY_TOTAL = rf"(?i)^\s*(?:{_TOTAL}|all|overall)\s*$"
# These are as often real values, so only arithmetic can show that they mark totals.
_PERHAPS_TOTAL = rf"{_LIKELY_TOTAL}|^\s*(?:(?:total|all|both) .*|both|everyone|combined)\s*$"
_EVERY_GROUP = (
    rf"{_LIKELY_TOTAL}|^\s*(?:everyone|combined|(?:all|both|total) (?:races|sexes|genders|ethnicities|groups|"
    r"categories|applicants|applications|candidates|employees|people|persons))\s*$"
)
_REMARK = re.compile(
    r"[#*†©]\D|\(?\d+ (rows?|records?)\b|(source|notes?)\b.*:|(generated|exported|printed|created|end of)\b"
)
_DATE = re.compile(r"\d+[-./]\d+[-./]\d+|\w \d{4}\b")


@dataclass(frozen=True)
class NonData:
    """For each reason, a mask of the rows that it leaves out.

    The masks do not overlap. For `doubts`, see `Rows`.
    """

    masks: dict[str, np.ndarray]
    doubts: dict[str, str]


def find_non_data(
    columns: Sequence[Column],
    header: Sequence[str],
    ragged: np.ndarray,
    known: Collection[str],
    *,
    whole: bool,
    at_end: bool,
) -> NonData:
    """Finds the rows that are not data. `columns` holds either the `whole` table or some rows, which may be
    `at_end` of it.

    A value that is `known` to be real is never treated as the label of a total.
    """
    cells = _Cells(columns, known)
    found = {EMPTY: np.asarray(cells.blank.all(axis=0)), HEADER: _repeats_header(columns, header)}
    data = ~found[EMPTY] & ~found[HEADER]
    found[TOTAL], found[FOOTER] = np.zeros((2, len(data)), dtype=bool)
    if at_end and data.any():
        usual = float(np.median((~cells.blank[:, data][:, :1000]).sum(axis=0)))
        for row in np.flatnonzero(data)[:0:-1][:TAIL_ROWS].tolist():
            reason = _closing_row(cells, row, usual, ragged[row])
            if reason is None:
                break
            found[reason][row], data[row] = True, False
    found[RAGGED] = ragged & data
    doubts = {}
    if whole:
        found[TOTAL] |= _summing_rows(cells, data & ~ragged, found[TOTAL])
        doubts = _doubtful_totals(cells, header, data & ~ragged & ~found[TOTAL])
    return NonData({reason: mask for reason, mask in found.items() if mask.any()}, doubts)


def unchecked_totals(columns: Iterable[Column], known: Collection[str]) -> dict[str, str]:
    """Warns of each value that looks like a total, for a table whose rows were not added up."""
    return {
        f"Column {listed([column.name])} has the value {listed([value])}, which is kept as data. "
        "If it marks totals, remove those rows, or people will be counted twice.": column.name
        for column in columns
        if not isinstance(column, NumberColumn) and len(column.distinct) <= MAX_GROUPS
        for value in column.distinct.filter(pc.match_substring(column.distinct, "total", ignore_case=True))
        if re.fullmatch(_TOTAL, fold(str(value))) and fold(str(value)) not in map(fold, known)
    }


def total_labels(column: Column, known: Collection[str] = (), pattern: str = _EVERY_GROUP) -> np.ndarray:
    """A mask of the column's distinct values that sound like a total, other than those `known` to be real."""
    labels = pc.match_substring_regex(column.distinct, pattern).to_numpy(zero_copy_only=False)
    real = set(map(fold, known))
    for code in np.flatnonzero(labels).tolist() if real else ():
        labels[code] = fold(column.distinct[code].as_py()) not in real
    return labels


class _Cells:
    def __init__(self, columns: Sequence[Column], known: Collection[str]) -> None:
        self.columns, self.known = columns, set(map(fold, known))
        self.blank = np.array([_rows_with(column, "") for column in columns])

    @cached_property
    def amounts(self) -> list[np.ndarray]:
        """The columns that could be added up, with 0 for whatever is not a number."""
        readings = [values for column in filter(_is_numeric, self.columns) for values in _readings(column)]
        return [np.where(np.abs(values) < 1e100, values, 0.0) for values in readings]

    def matching(self, column: Column, pattern: str) -> np.ndarray:
        if isinstance(column, NumberColumn):
            return np.zeros(column.size, dtype=bool)
        return column.spread(total_labels(column, self.known, pattern))

    def towering(self, rows: np.ndarray, others: np.ndarray) -> list[np.ndarray]:
        """Returns the amount columns in which one of `rows` exceeds all the `others`, as a sum would."""
        return [v for v in self.amounts if v[rows].max(initial=0) > v[others].max(initial=1)]


def _rows_with(column: Column, text: str) -> np.ndarray:
    mask = column.rows_with(text)
    return np.zeros(column.size, dtype=bool) if mask is None else mask


def _is_numeric(column: Column) -> bool:
    start = column.take(slice(200))
    rows = {text.strip(): count for text, count in zip(start.values, start.counts, strict=True)}
    return sum(rows[text] for text in rows if looks_numeric(text)) > 0.6 * (start.size - rows.get("", 0))


def _readings(column: Column) -> list[np.ndarray]:
    """The column's numbers: twice, where the decimal mark is in doubt."""
    if isinstance(column, NumberColumn):
        return [column.floats]
    for attempts in ([DecimalHints()], [DecimalHints(given="."), DecimalHints(given=",")]):
        try:
            return [column.spread(parse_values(column, marks)[0]) for marks in attempts]
        except InputError:
            continue
    return []


def _repeats_header(columns: Sequence[Column], header: Sequence[str]) -> np.ndarray:
    named = [(column, name) for column, name in zip(columns, header, strict=True) if name.strip()]
    repeats = np.full(columns[0].size, not all(looks_numeric(name) for _, name in named))
    for column, name in named:
        if repeats.any():
            repeats &= _rows_with(column, name) & (not isinstance(column, NumberColumn))
    return repeats


def _closing_row(cells: _Cells, row: int, usual: float, ragged: bool) -> str | None:
    """Returns why a row at the end of a table is not data, or nothing. A normal row fills `usual` cells."""
    filled = [column for column, blank in zip(cells.columns, cells.blank[:, row], strict=True) if not blank]
    texts = [fold(column.text_at(row)) for column in filled]
    words = [place for place, text in enumerate(texts) if not looks_numeric(text)]
    if not words or texts[words[0]] in cells.known:
        return None
    label = filled[words[0]]
    if isinstance(label, NumberColumn) or label.counts[label.codes[row]] > 1:
        return None
    incomplete = ragged or len(texts) < usual
    if len(words) == 1 and _SUMMARY.fullmatch(texts[words[0]]):
        own = np.arange(label.size) == row
        could_be_group = texts[words[0]] in ("all", "overall")
        if (incomplete and not could_be_group) or _is_numeric(label) or cells.towering(own, ~own):
            return TOTAL
    if words[0] > 0:
        return None
    out_of_place = any(_is_numeric(filled[place]) for place in words[:3])
    dated = len(texts) == 2 and _DATE.search(texts[1])
    if _REMARK.match(texts[0]) and (incomplete or out_of_place or dated):
        return FOOTER
    sparse = incomplete and len(texts) <= max(1, min(usual / 2, 2))
    prose = re.search(r"[ :]|^\W", texts[0]) and (len(texts) == 1 or ":" in texts[0])
    return FOOTER if sparse and (prose or out_of_place or (ragged and len(texts) == 1)) else None


def _summing_rows(cells: _Cells, data: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Rows labelled as totals, or a last row with no label, whose numbers are the sum of the others'."""
    labelled = [cells.matching(column, _PERHAPS_TOTAL) & (data | found) for column in cells.columns]
    rows = np.flatnonzero(data)
    if len(rows) > 2 and cells.blank[:, rows[-1]].any():
        named = [not _is_numeric(column) for column in cells.columns]
        if cells.blank[named, rows[-1]].all():
            labelled.append(np.arange(len(data)) == rows[-1])
    labels, totals = np.sum(labelled, axis=0), np.zeros_like(data)
    # If every row is a total over some other column, each set adds up to the rest, so none can be removed.
    for mask in filter(np.any, labelled) if (data & (labels == 0)).any() else ():
        if _adds_up(cells, mask & (labels == 1), data & (labels == 0)) or _adds_up(cells, mask, data & ~mask):
            totals |= mask
    return totals


def _adds_up(cells: _Cells, sums: np.ndarray, parts: np.ndarray) -> bool:
    """Subtotals with a grand total under them come to twice the sum of the parts."""
    times = np.array([1, 2][: sums.sum()])
    return parts.sum() > sums.sum() and any(
        np.isclose(values[sums].sum(), times * values[parts].sum(), rtol=1e-9).any()
        for values in cells.towering(sums, parts)
    )


def _doubtful_totals(cells: _Cells, header: Sequence[str], data: np.ndarray) -> dict[str, str]:
    doubts = {}
    for column, name in zip(cells.columns, header, strict=True):
        rows = cells.matching(column, _LIKELY_TOTAL) & data
        if rows.any() and cells.towering(rows, data & ~rows):
            note = (
                f"Column {listed([name])} says {listed([column.text_at(int(rows.argmax()))])} in "
                f"{counted(int(rows.sum()))}, kept as data because the other rows do not add up to that. "
                "If it is a total, remove it, or people will be counted twice."
            )
            doubts[note] = tidy(name)
    return doubts
