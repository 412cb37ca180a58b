"""Reads a case's amounts, actual values and controls, leaving out incomplete rows."""

from dataclasses import dataclass, replace

import numpy as np

from fairness_core.audit.amounts.money import as_money
from fairness_core.audit.amounts.options import Measuring
from fairness_core.audit.case import AuditCase
from fairness_core.audit.outcomes import leaving_out, read_columns
from fairness_core.audit.people import People
from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.learning.encoding import MAX_LEVELS, Encoded, Unfit, encode
from fairness_core.tables import Column, Numbers, numbers
from fairness_core.tables.values.groups import likely_codes
from fairness_core.tables.values.spelling import as_text

MAX_TERMS = 500
MAX_VALUES = 60_000_000
_LARGEST = 1e15


@dataclass(frozen=True, eq=False)
class Amounts:
    """`errors` is the amount minus the actual value, or NaN where that is not known."""

    people: People
    name: str
    values: np.ndarray
    controls: tuple[Encoded, ...] = ()
    actual: str | None = None
    errors: np.ndarray | None = None


def read_amounts(case: AuditCase, own: Measuring) -> Amounts:
    """Reads the amounts. A row without a control is left out of both gaps, so they cover the same people."""
    if not own.amount:
        raise InputError("No column holds the amounts.", f"Give {option('amount')}, such as pay or a price.")
    codes = [case.table.resolve(name, "category") for name in own.category]
    named = dict.fromkeys([*(case.table.resolve(name, "control") for name in own.control), *codes])
    roles = {"amount": [own.amount], "actual": [own.actual] if own.actual else [], "control": list(named)}
    people, columns = read_columns(case, roles)
    amount, *actuals = map(_numbers, columns["amount"] + columns["actual"])
    controls = [_control(column, as_category=column.name in codes) for column in columns["control"]]
    gaps = {
        f"no value in '{amount.name}'": amount.blank,
        f"something other than a number in '{amount.name}'": np.isnan(amount.values),
        **{f"no value in '{control.name}'": np.isnan(control.values) for control in controls},
    }
    people, keep = leaving_out(people, gaps)
    if isinstance(keep, np.ndarray):
        controls = [control.take(keep) for control in controls]
    _check_size(sum(control.width for control in controls), len(people))
    values, *truths = (_scaled(one, keep, log=own.log) for one in (amount, *actuals))
    notes = [note for one in (amount, *actuals) for note in (*one.notes, *_about_codes(one, keep))]
    notes += [note for control in controls for note in control.notes]
    for actual, truth in zip(actuals, truths, strict=True):
        notes += _about_missing(actual.name, truth)
    found = Amounts(
        replace(people, warnings=(*people.warnings, *notes)), amount.name, values, tuple(controls)
    )
    return replace(found, actual=actuals[0].name, errors=values - truths[0]) if actuals else found


def _numbers(column: Column) -> Numbers:
    found = numbers(as_money(column))
    if (np.abs(found.values) > _LARGEST).any():
        raise InputError(f"Column {listed([column.name])} holds numbers over 10^15.", "Use larger units.")
    return found


def _control(column: Column, *, as_category: bool) -> Encoded:
    try:
        return encode(as_money(column), as_category=as_category)
    except Unfit as error:
        cure = f"A control is a number, or has up to {MAX_LEVELS} categories. Recode it, or leave it out."
        raise InputError(error.problem, cure) from None


def _check_size(terms: int, rows: int) -> None:
    if terms > MAX_TERMS or terms * rows > MAX_VALUES:
        raise InputError(
            f"The controls make {terms:,} terms for {rows:,} rows. The limits are {MAX_TERMS} terms, and "
            f"{MAX_VALUES:,} terms times rows.",
            "Use fewer controls, or merge their categories.",
        )


def _scaled(found: Numbers, keep: np.ndarray | slice, *, log: bool) -> np.ndarray:
    values = found.values[keep]
    if log and (values <= 0).any():
        raise InputError(
            f"Column {listed([found.name])} holds {as_text(np.nanmin(values))}, which has no logarithm.",
            f"Turn off {option('log', True)}, or remove those rows from the file.",
        )
    return np.log(values) if log else values


def _about_codes(found: Numbers, keep: np.ndarray | slice) -> list[str]:
    codes = listed(map(as_text, likely_codes(found.values[keep])))
    note = (
        f"In column {listed([found.name])}, {codes} may mean missing, but is counted as an amount. If it "
        "means missing, make those cells blank."
    )
    return [note] * bool(codes)


def _about_missing(name: str, truth: np.ndarray) -> list[str]:
    missing = int(np.isnan(truth).sum())
    if missing == len(truth):
        cure = f"Choose another column for {option('actual')}, or leave that option out."
        raise InputError(f"Column {listed([name])} has no number in the rows used.", cure)
    note = (
        f"{missing:,} of {len(truth):,} rows have no number in {listed([name])}, so they are left out of "
        "the errors."
    )
    return [Message(note)] * bool(missing)
