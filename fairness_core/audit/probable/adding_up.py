"""Turns a file's columns of probabilities into rows that add up to 1."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.base.prose import counted, joined
from fairness_core.tables.ledger import Ledger
from fairness_core.tables.values.numbers import Numbers

REMAINDER = "Everyone else"
MOST_MISFITS_KEPT = 1_000
_MOST_NAMED = 10
_EXACT = 1e-6
_NONE = "no probabilities of the groups"
_IMPOSSIBLE = "a probability that is not a number from 0 to 1"
_NOT_ADDING_UP = "probabilities that do not add up to 1"


@dataclass(frozen=True)
class Misfit:
    """A row that is left out for its probabilities. The first row of data is `row` 1."""

    row: int
    total: float | None
    reason: str


@dataclass(frozen=True, eq=False)
class Chances:
    """`values[row, group]`. If `has_remainder`, the last group holds the probability that is left over."""

    groups: tuple[str, ...]
    values: np.ndarray
    has_remainder: bool
    misfits: tuple[Misfit, ...]
    notes: tuple[str, ...]


def added_up(columns: Mapping[str, Numbers], ledger: Ledger) -> Chances:
    """`columns` are by group. Rows that cannot be used are left out in the `ledger`, and named."""
    blank = np.column_stack([column.blank for column in columns.values()])
    values = np.column_stack([column.values for column in columns.values()])
    values[blank] = 0
    slack = rounding_slack(len(columns))
    has_none, in_use = blank.all(axis=1) & ledger.keep, ledger.keep
    given = in_use & ~has_none
    written = values.sum(axis=1)
    percent = _are_percentages(written, given, slack, len(columns))
    values[percent] /= 100
    total = values.sum(axis=1)
    impossible = given & ~((values >= 0) & (values <= 1 + slack)).all(axis=1)
    possible, has_blank = given & ~impossible, blank.any(axis=1)
    short, over = possible & (total < 1 - slack), possible & (total > 1 + slack)
    has_remainder = len(columns) == 1 or _lacks_a_column(total[possible & ~has_blank], slack)
    # A blank may stand for any part of what is left over, so such a row has no known remainder.
    wrong = over | (short & has_blank if has_remainder else short)
    good = possible & ~wrong
    if 2 * good.sum() < given.sum() or (in_use.any() and not given.any()):
        raise _unusable(columns, written, impossible | wrong, given)
    faults = {_NOT_ADDING_UP: wrong, _IMPOSSIBLE: impossible, _NONE: has_none}
    notes = [_left_out(rows, reason, written) for reason, rows in faults.items() if rows.any()]
    for reason, rows in faults.items():
        ledger.leave_out(rows, reason)
    if has_remainder:
        values = np.column_stack([values, np.where(total < 1 - _EXACT, 1 - total, 0)])
        notes += [_about_remainder(good & (total < 1 - _EXACT), total)] * (len(columns) > 1)
    total = values.sum(axis=1)
    notes += _about_corrections(good & percent, good & has_blank, good & (abs(total - 1) > _EXACT), slack)
    values /= np.where(good, total, 1)[:, None]
    groups = (*columns, *[_free_name(columns)] * has_remainder)
    return Chances(groups, values, has_remainder, _misfits(faults, written), tuple(notes))


def rounding_slack(columns: int) -> float:
    """How far from 1 this many probabilities can add up when each is rounded to two decimals."""
    return min(0.005 * columns, 0.05) + _EXACT


def _are_percentages(total: np.ndarray, given: np.ndarray, slack: float, columns: int) -> np.ndarray:
    """Marks rows of percentages: row by row if most add up to 1 or 100, or else for the whole file."""
    hundred, one = (given & (abs(total / whole - 1) <= slack) for whole in (100, 1))
    if columns > 1 and 2 * (hundred | one).sum() > given.sum():
        return given & ~one if hundred.sum() > one.sum() else hundred
    return given & (10 * (given & (total > 2)).sum() > given.sum())


def _lacks_a_column(total: np.ndarray, slack: float) -> bool:
    """Rounding takes a total above 1 as often as below it, but a missing column only lowers it."""
    return bool(4 * (total < 1 - slack).sum() > len(total) or 2 * (total < 0.999).sum() > len(total))


def _free_name(taken: Mapping[str, object]) -> str:
    name = REMAINDER
    while name in taken:
        name += " (the remainder)"
    return name


def _named(rows: np.ndarray, totals: np.ndarray | None = None) -> str:
    """Such as "data rows 3 (total 0.8) and 17 (total 1.4)"."""
    places = np.flatnonzero(rows)
    names = [
        f"{place + 1}" + ("" if totals is None else f" (total {totals[place]:.4g})")
        for place in places[:_MOST_NAMED]
    ]
    more = [f"{len(places) - len(names):,} more"] * (len(places) > len(names))
    return f"data {'row' if len(places) == 1 else 'rows'} {joined([*names, *more], _MOST_NAMED + 1)}"


def _left_out(rows: np.ndarray, reason: str, totals: np.ndarray) -> str:
    count, named = int(rows.sum()), _named(rows, totals if reason == _NOT_ADDING_UP else None)
    bias = " If those people differ from the rest, every rate is biased." * (20 * count > len(rows))
    return f"{counted(count)} {'is' if count == 1 else 'are'} left out for {reason}: {named}.{bias}"


def _about_remainder(rows: np.ndarray, total: np.ndarray) -> str:
    return Message(
        f"The probabilities add up to less than 1 in {counted(int(rows.sum()))}: {_named(rows, total)}. "
        f"A group's column seems to be missing, so the rest is counted as '{REMAINDER}', which is shown but "
        f"not compared. To compare that group too, add its column to {option('probable')}."
    )


def _about_corrections(
    percent: np.ndarray, blank: np.ndarray, rounded: np.ndarray, slack: float
) -> list[str]:
    notes = {
        "The probabilities in {} are read as percentages: 50 is 0.5.": percent,
        "In {}, a blank probability is read as 0, because the others add up to 1.": blank,
        f"In {{}}, the probabilities add up to within {slack:.2g} of 1, probably because of rounding. "
        "They are scaled to add up to 1.": rounded,
    }
    return [note.format(counted(int(rows.sum()))) for note, rows in notes.items() if rows.any()]


def _misfits(faults: Mapping[str, np.ndarray], totals: np.ndarray) -> tuple[Misfit, ...]:
    """Rows with wrong probabilities come before those with none, which may be very many."""
    found = [
        Misfit(int(place) + 1, None if reason == _NONE or np.isnan(total) else round(float(total), 9), reason)
        for reason, rows in faults.items()
        for place in np.flatnonzero(rows)[:MOST_MISFITS_KEPT]
        for total in [totals[place]]
    ]
    return tuple(found[:MOST_MISFITS_KEPT])


def _unusable(
    columns: Mapping[str, Numbers], totals: np.ndarray, bad: np.ndarray, given: np.ndarray
) -> InputError:
    names = listed(column.name for column in columns.values())
    if not given.any():
        return InputError(f"No row in use has a probability in {names}.", "Check the choice of columns.")
    return InputError(
        f"In {bad.sum():,} of {counted(int(given.sum()))}, the values in {names} are not probabilities that "
        f"add up to 1: {_named(bad, totals)}.",
        f"In {option('probable')}, give one column for each group, with values from 0 to 1 or percentages. "
        "The groups must not overlap, so do not mix the probabilities of race with those of sex.",
    )
