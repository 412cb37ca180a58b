"""A column as points in time: dates in the usual spellings, or plain numbers such as years."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed, marked, option
from fairness_core.base.prose import counted
from fairness_core.tables.columns import Column
from fairness_core.tables.values.numbers import numbers
from fairness_core.tables.values.spelling import NO_VALUE

DATE_ORDERS = {
    "day-first": "Day first: 03/04/20 is 3 April 2020",
    "month-first": "Month first: 03/04/20 is 4 March 2020",
    "year-first": "Year first: 03/04/20 is 20 April 2003",
}
_MONTHS = pa.array(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"])
# Each is a pattern and what it becomes, in this order.
_CLEANING = (
    (r"[\s\p{Z}]+", " "),
    (r"[‐‑–−]", "-"),
    (r"""\p{Cf}|^'|^="|"$""", ""),
    (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* ?", ""),
    (r"(\d)(?:st|nd|rd|th)\b(?: of)?", r"\1"),
    (r" ?[年月] ?", "-"),
    (r"日", ""),
    (r"^(\d{8})t(\d\d)(\d\d)(\d\d)", r"\1t\2:\3:\4"),
)
_CLOCK = (
    r"(?:(?:t|:|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)? ?(?:z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<east>\d\d):?(?P<more>\d\d)?)?)?"
)
_GAP, _LOOSE = r"(?:[-/.] ?| )", r"[-/., ]*"
_NAME = rf"(?P<name>{'|'.join(_MONTHS.to_pylist())})[a-z]*"
_DAY, _MONTH, _YEAR, _FULL_YEAR = (
    r"(?P<day>\d\d?)",
    r"(?P<month>\d\d?)",
    r"(?P<year>\d{4}|\d\d)",
    r"(?P<year>\d{4})",
)
_SPELLINGS = (
    rf"{_FULL_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}\.?",
    rf"(?P<first>\d\d?){_GAP}(?P<middle>\d\d?){_GAP}{_YEAR}\.?",
    r"(?P<year>1[89]\d\d|2[01]\d\d)(?P<month>0\d|1[0-2])(?P<day>\d\d)",
    r"(?P<first>[0-3]?\d)(?P<middle>[0-3]\d)(?P<year>19\d\d|20\d\d)",
    rf"{_DAY}{_LOOSE}{_NAME}{_LOOSE}{_YEAR}",
    rf"{_NAME}{_LOOSE}{_DAY}[-/., ]+{_YEAR}",
    rf"{_FULL_YEAR}{_LOOSE}{_NAME}{_LOOSE}{_DAY}?",
    rf"{_NAME}{_LOOSE}{_FULL_YEAR}",
    rf"{_FULL_YEAR}[-/m]{_MONTH}-?",
    rf"{_MONTH}[-/]{_FULL_YEAR}",
    rf"{_FULL_YEAR}[- ]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[-/ ]?{_FULL_YEAR}",
)
_FIELDS = ("year", "month", "day", "first", "middle", "quarter", "hour", "minute", "second", "east", "more")
Fields = dict[str, np.ndarray]


class DateOrderNeeded(InputError):
    """The user must say whether the day or the month comes first."""


@dataclass(frozen=True)
class Times:
    """`values` is NaN where the cell is `blank` or unreadable. Where `dated`, it is in days from 1970."""

    name: str
    values: np.ndarray = field(repr=False)
    blank: np.ndarray = field(repr=False)
    dated: bool
    notes: tuple[str, ...] = ()


def times(column: Column, *, order: str | None = None) -> Times:
    """`order` is one of `DATE_ORDERS`. It is needed only where the column itself does not tell."""
    if order is not None:
        checks.choice("The order of dates", order, DATE_ORDERS)
    texts, blank = _cleaned(column)
    fields = _fields(texts)
    if not _mostly_dates(column, fields, blank):
        return _from_numbers(column)
    days, notes = _in_order(column, fields, order)
    if (unreadable := np.isnan(days) & ~blank).any():
        rows = counted(int(column.counts[unreadable].sum()))
        notes.append(
            f"Column {listed([column.name])} is not a date in {rows}: {column.examples(unreadable)}."
        )
    return Times(column.name, column.spread(days), column.spread(blank), True, tuple(notes))


def holds_dates(column: Column) -> bool:
    texts, blank = _cleaned(column)
    return _mostly_dates(column, _fields(texts), blank)


def _from_numbers(column: Column) -> Times:
    try:
        found = numbers(column)
    except InputError as error:
        raise InputError(
            f"Column {listed([column.name])} does not hold dates. {marked(error.problem)}",
            f"Give dates such as 2020-04-03, or numbers such as years. {marked(error.cure)}",
        ) from None
    return Times(column.name, found.values, found.blank, False, found.notes)


def _cleaned(column: Column) -> tuple[pa.Array, np.ndarray]:
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(column.distinct))
    blank = pc.is_in(texts, pa.array(sorted(NO_VALUE), texts.type)).to_numpy(zero_copy_only=False)
    for pattern, replacement in _CLEANING:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts, blank


def _mostly_dates(column: Column, fields: Fields, blank: np.ndarray) -> bool:
    """Eight digits are a date only if they could be one: 20,000,000 is a number."""
    dated = ~np.isnan(fields["first"]) | ~np.isnan(_days(fields))
    return bool(2 * column.counts[dated].sum() > column.counts[~blank].sum())


def _fields(texts: pa.Array) -> Fields:
    """Each text's parts as numbers, NaN where its spelling lacks them."""
    fields = {name: np.full(len(texts), np.nan) for name in (*_FIELDS, "half", "sign")}
    left = np.arange(len(texts))
    for spelling in _SPELLINGS:
        found = pc.extract_regex(texts.take(left), f"^{spelling}{_CLOCK}$")
        matched = found.is_valid().to_numpy(zero_copy_only=False)
        rows, left, found = left[matched], left[~matched], found.filter(matched)
        for part in found.type:
            text = found.field(part.name)
            if part.name == "name":
                fields["month"][rows] = _place(text, _MONTHS) + 1
            elif part.name in _FIELDS:
                digits = pc.if_else(pc.equal(text, ""), None, pc.replace_substring(text, ",", "."))
                fields[part.name][rows] = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
            else:
                fields[part.name][rows] = _place(
                    text, pa.array(["a", "p"] if part.name == "half" else ["+", "-"])
                )
    fields["month"] = np.where(np.isnan(fields["quarter"]), fields["month"], 3 * fields["quarter"] - 2)
    return fields


def _place(texts: pa.Array, among: pa.Array) -> np.ndarray:
    return pc.index_in(texts, among.cast(texts.type)).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _in_order(column: Column, fields: Fields, order: str | None) -> tuple[np.ndarray, list[str]]:
    readings = {name: _arranged(fields, name) for name in DATE_ORDERS}
    days = {name: _days(reading) for name, reading in readings.items()}
    fits = {name: ~np.isnan(values) for name, values in days.items()}
    notes, name = [], listed([column.name])
    if order is None:
        order = _evident_order(column, days, fits)
        if (swappable := ~np.isnan(fields["first"])).any():
            how = order.replace("-", " ")
            notes.append(f"Dates in column {name}, such as {column.examples(swappable, 1)}, are read {how}.")
    elif (against := ~fits[order] & np.any(list(fits.values()), axis=0) & ~np.isnan(fields["first"])).any():
        raise DateOrderNeeded(
            f"Column {name} holds {column.examples(against)}, which cannot be {order.replace('-', ' ')}.",
            f"Give another order with {option('dates')}, or write the dates all one way.",
        )
    years = readings[order]["year"]
    if (years < 100).any():
        full = _full_years(years)[years < 100]
        notes.append(f"Two-digit years in column {name} are read as {full.min():.0f} to {full.max():.0f}.")
    return days[order], notes


def _evident_order(column: Column, days: Fields, fits: Fields) -> str:
    day, month, name = fits["day-first"], fits["month-first"], listed([column.name])
    if (
        column.counts[fits["year-first"] & ~day & ~month].sum()
        and not (~fits["year-first"] & (day | month)).any()
    ):
        return "year-first"
    if (day & ~month).any() and (month & ~day).any():
        raise InputError(
            f"Column {name} mixes dates with the day first ({column.examples(day & ~month, 2)}) and with "
            f"the month first ({column.examples(month & ~day, 2)}).",
            "Write them all one way, such as 2020-04-03.",
        )
    if (month & ~day).any():
        return "month-first"
    if not (day & ~month).any() and (doubtful := day & (days["day-first"] != days["month-first"])).any():
        raise DateOrderNeeded(
            f"Column {name} holds {column.examples(doubtful)}, in which day and month could be swapped.",
            f"Say which comes first: {option('dates', 'day-first')} or {option('dates', 'month-first')}.",
        )
    return "day-first"


def _arranged(fields: Fields, order: str) -> Fields:
    first, middle, last = fields["first"], fields["middle"], fields["year"]
    parts = {
        "day-first": (last, middle, first),
        "month-first": (last, first, middle),
        "year-first": (first, middle, last),
    }[order]
    named = zip(("year", "month", "day"), parts, strict=True)
    return fields | {name: np.where(np.isnan(first), fields[name], part) for name, part in named}


def _full_years(years: np.ndarray) -> np.ndarray:
    """Two-digit years take the centuries that keep the column's dates closest together."""
    short = years < 100
    if not short.any():
        return years
    if (years >= 100).any():
        start = np.median(years[years >= 100]).round() - 50
    else:
        seen = np.unique(years[short])
        earliest = seen[np.diff(seen, prepend=seen[-1] - 100).argmax()]
        start = earliest + (1900 if earliest >= 40 else 2000)
    return np.where(short, start + (years - start) % 100, years)


def _days(fields: Fields) -> np.ndarray:
    """NaN where there is no such date or time of day."""
    year, month, day = _full_years(fields["year"]), fields["month"], np.nan_to_num(fields["day"], nan=1)
    hour, minute, second, east, more = (np.nan_to_num(fields[name]) for name in _FIELDS[-5:])
    months = np.nan_to_num((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    start, end = ((months + ahead).astype("datetime64[D]").astype(np.int64) for ahead in (0, 1))
    is_date = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    is_time = (hour <= np.where(np.isnan(fields["half"]), 24, 12)) & (minute < 60) & (second < 61)
    hour = np.where(np.isnan(fields["half"]), hour, hour % 12 + 12 * fields["half"])
    zone = np.where(fields["sign"] == 1, -1, 1) * (60 * east + more)
    seconds = (start + day - 1) * 86_400 + (60 * hour + minute - zone) * 60 + second
    return np.where(is_date & is_time, seconds / 86_400, np.nan)
