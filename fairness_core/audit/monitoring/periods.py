"""From a column of dates, numbers or names to periods in order, with their gaps."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from fairness_core.audit.monitoring.options import MONTHS_IN
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.prose import joined
from fairness_core.render.labels import exactly
from fairness_core.tables import Column
from fairness_core.tables.values.dates import holds_dates, times
from fairness_core.tables.values.spelling import NO_VALUE, fold, natural_order, tidy

MAX_PERIODS = 400
_YEAR = r"((?:19|20)\d\d)"
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_SERIALS, _SERIAL_OF_1970 = (30_000, 60_000), 25_569
"""A spreadsheet's numbers for the days of 1982 to 2064, and for 1 January 1970."""


@dataclass(frozen=True)
class Moments:
    """The times of one file's rows. Row `i` has the time `values[codes[i]]`; a code of -1 is unknown.

    `values` are days since 1970 for dates, and otherwise numbers or names.
    """

    kind: str
    values: Sequence
    codes: np.ndarray
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Calendar:
    """The periods that have rows, in order. `gaps` maps a period's index to the missing periods before it.

    `stops_on` is the last date, if that is before the end of the last period.
    """

    names: tuple[str, ...]
    unit: str
    gaps: dict[int, str]
    stops_on: str | None = None
    notes: tuple[str, ...] = ()

    def starting_at(self, first: int) -> "Calendar":
        gaps = {place - first: gap for place, gap in self.gaps.items() if place > first}
        return replace(self, names=self.names[first:], gaps=gaps)


def moments_in(column: Column, order: str | None) -> Moments:
    try:
        found = times(_each_once(column), order=order)
    except InputError:
        if holds_dates(column):
            raise
        names = [None if fold(value) in NO_VALUE else tidy(value) for value in column.values]
        codes = np.array([-1 if name is None else place for place, name in enumerate(names)], np.int32)
        return Moments("names", names, column.spread(codes))
    each = found.values
    is_known, kind = np.isfinite(each), "dates" if found.dated else "numbers"
    values, place = np.unique(
        np.floor(each[is_known]) if found.dated else each[is_known], return_inverse=True
    )
    codes = np.full(len(each), -1, np.int32)
    codes[is_known] = place
    if kind == "numbers" and len(values) and all(map(_is_year_and_month, values)):
        months = ((values // 100 - 1970) * 12 + values % 100 - 1).astype(int).astype("datetime64[M]")
        kind, values = "dates", months.astype("datetime64[D]").astype(float)
    notes = found.notes
    if kind == "numbers" and len(values) and _SERIALS[0] <= values[0] and values[-1] <= _SERIALS[1]:
        kind, values = "dates", np.floor(values) - _SERIAL_OF_1970
        notes += (f"The numbers in column {listed([column.name])} are read as a spreadsheet's dates.",)
    return Moments(kind, values.tolist(), column.spread(codes), notes)


def _each_once(column: Column) -> Column:
    """Returns a column with one row for each distinct value, which keeps the original counts."""
    once = Column(column.name, np.arange(len(column.distinct)), column.distinct)
    once.counts, once.marks = column.counts, column.marks
    return once


def _is_year_and_month(number: float) -> bool:
    return re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])", exactly(number)) is not None


def calendar_of(kind: str, values: Sequence, every: str | None) -> tuple[Calendar, np.ndarray]:
    """The periods of these moments, and the place of each moment's period."""
    if kind == "dates":
        calendar, places = _by_date(np.array(values, dtype=np.int64).astype("datetime64[D]"), every)
    else:
        calendar, places = _BY_KIND[kind](values)
    if len(calendar.names) > MAX_PERIODS:
        raise InputError(
            f"There are {len(calendar.names):,} periods; the limit is {MAX_PERIODS}.",
            f"Give a column of dates such as 2024-03-31, and a longer period with {option('every')}.",
        )
    return calendar, places


def _by_date(days: np.ndarray, every: str | None) -> tuple[Calendar, np.ndarray]:
    distinct = np.unique(days)
    months = distinct.astype("datetime64[M]").astype(np.int64)
    stands_for = _months_a_date_stands_for(distinct, months)
    unit = every or {3: "quarter", 12: "year"}.get(stands_for, "month")
    length, name = MONTHS_IN[unit], partial(_period_name, unit)
    numbers, places = np.unique(days.astype("datetime64[M]").astype(np.int64) // length, return_inverse=True)
    next_month = int(numbers[-1] + 1) * length
    if stands_for:
        is_whole = months[-1] + stands_for >= next_month
    else:
        is_whole = _reaches(distinct, np.datetime64(next_month, "M"))
    gaps = _gaps(numbers.tolist(), max(stands_for // length, 1), name)
    stops_on = None if is_whole else str(distinct[-1])
    empty = np.setdiff1d(np.arange(months[0], months[-1], stands_for or 1), months)
    within = [_month_name(month) for month in empty.tolist() if month // length in numbers]
    notes = (f"There are no rows for {joined(within, 6)}, so not every {unit} is complete.",) * bool(within)
    return Calendar(tuple(map(name, numbers.tolist())), unit, gaps, stops_on, notes), places


def _period_name(unit: str, number: int) -> str:
    """Returns the name of a month, quarter or year, counted from the start of 1970."""
    year, month = divmod(number * MONTHS_IN[unit], 12)
    return (
        f"{1970 + year}" + {"month": f"-{month + 1:02}", "quarter": f"-Q{month // 3 + 1}", "year": ""}[unit]
    )


def first_period_from(start: str, unit: str) -> str:
    """Returns the first period of this `unit` that begins at or after the month, quarter or year `start`.

    It never rounds down, since the rows before `start` may come from a model that was replaced. Any other
    text is returned unchanged.
    """
    found = re.fullmatch(rf"{_YEAR}(?:-(0[1-9]|1[0-2])|-?q([1-4]))?", fold(start))
    if not found or unit not in MONTHS_IN:
        return start
    year, month, quarter = found.groups()
    months = (int(year) - 1970) * 12 + (int(month) - 1 if month else 3 * (int(quarter or 1) - 1))
    return _period_name(unit, -(-months // MONTHS_IN[unit]))


def _months_a_date_stands_for(days: np.ndarray, months: np.ndarray) -> int:
    """Returns how many months each date covers, as for "2024-03" or "2024Q1". It is 0 if dates are days."""
    is_first = bool((days == days.astype("datetime64[M]")).all())
    if len(np.unique(months)) < len(days) or not (is_first or len(days) > 2):
        return 0
    return _usual_step(months)


def _reaches(days: np.ndarray, next_month: np.datetime64) -> bool:
    """Returns whether the period's remaining days are all days without rows, such as Sundays or the 31st."""
    left = np.arange(days[-1] + 1, next_month.astype("datetime64[D]"))
    if len(np.unique(days.astype("datetime64[M]"))) > 2:
        in_month = [each - each.astype("datetime64[M]") for each in (left, days)]
        left = left[in_month[0] <= in_month[1].max()]
    return not np.isin(left.astype(np.int64) % 7, days.astype(np.int64) % 7).any()


def _by_number(values: Sequence[float]) -> tuple[Calendar, np.ndarray]:
    numbers, places = np.unique(values, return_inverse=True)
    gaps = {}
    if len(numbers) > 1 and (numbers % 1 == 0).all() and np.abs(numbers).max() < 1e15:
        whole = numbers.astype(np.int64)
        gaps = _gaps(whole.tolist(), int(np.gcd.reduce(np.diff(whole))), str)
    return Calendar(tuple(map(exactly, numbers)), "period", gaps), places


def _by_name(values: Sequence[str]) -> tuple[Calendar, np.ndarray]:
    """Sorts names that differ only in a number by that number, and other names by first appearance."""
    spelling: dict[str, str] = {}
    for value in values:
        spelling.setdefault(fold(value), value)
    keys, notes = list(spelling), tuple[str, ...]()
    if len({re.sub(r"^(\d{4})?(\D*)\d+", r"\2#", key) for key in keys}) == 1:
        keys.sort(key=natural_order)
    else:
        notes = (
            f"The periods are taken in the order in which they first appear: {listed(spelling.values())}.",
        )
    place_of = {key: place for place, key in enumerate(keys)}
    places = np.array([place_of[fold(value)] for value in values])
    return Calendar(tuple(spelling[key] for key in keys), "period", {}, notes=notes), places


def _gaps(numbers: Sequence[int], step: int, name: Callable[[int], str]) -> dict[int, str]:
    return {
        place: " to ".join(dict.fromkeys([name(before + step), name(after - step)]))
        for place, (before, after) in enumerate(pairwise(numbers), 1)
        if after - before > step
    }


def _by_file(names: Sequence[str]) -> tuple[Calendar, np.ndarray]:
    """Keeps the files in the order given, and warns if months in their names contradict that order."""
    calendar, months = Calendar(tuple(names), "period", {}), [month_in(name) for name in names]
    if len(known := [month for month in months if month is not None]) == len(names) > 1:
        if (np.diff(known) < 0).any():
            note = (
                "The files are used in the order given, which differs from the order of the months in their "
                f"names: {listed(names)}."
            )
            calendar = replace(calendar, notes=(note,))
        elif (np.diff(known) > 0).all():
            calendar = replace(calendar, gaps=_gaps(known, _usual_step(known), _month_name))
    return calendar, np.arange(len(names))


def month_in(name: str) -> int | None:
    """Months from 1970, in a name such as `loans_2024-03` or `March 2024`."""
    if found := re.search(rf"(?<!\d){_YEAR}[-_ .]?(0[1-9]|1[0-2])(?!\d)", name):
        return (int(found[1]) - 1970) * 12 + int(found[2]) - 1
    year, words = re.search(rf"(?<!\d){_YEAR}(?!\d)", name), set(re.findall("[a-z]+", name.lower()))
    months = [place for place, month in enumerate(_MONTHS) if words & {month, month[:3]}]
    return (int(year[1]) - 1970) * 12 + months[0] if year and len(months) == 1 else None


def _month_name(month: int) -> str:
    return str(np.datetime64(month, "M"))


def _usual_step(months: Sequence[int] | np.ndarray) -> int:
    """A year, a quarter or a month."""
    step = int(np.gcd.reduce(np.diff(months))) if len(months) > 1 else 1
    return 12 if step % 12 == 0 else 3 if step % 3 == 0 else 1


_BY_KIND: dict[str, Callable[..., tuple[Calendar, np.ndarray]]] = {
    "numbers": _by_number,
    "names": _by_name,
    "files": _by_file,
}
