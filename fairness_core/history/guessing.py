"""A first guess at the design, from the columns' names and first rows. The user has the last word."""

import re
from collections.abc import Callable
from contextlib import suppress

from fairness_core.base.errors import InputError
from fairness_core.base.prose import words_of
from fairness_core.history.encoding import encode
from fairness_core.history.options import Design
from fairness_core.history.wide import WideTable, families
from fairness_core.tables import Column, Table, binary
from fairness_core.tables.values.dates import holds_dates

_WORDS = {
    "person": "person id idcode pid caseid subject patient customer client offender borrower student member",
    "time": "date time timestamp year yr month day wave period when",
    "group": "race ethnicity ethnic sex gender group religion disability nationality",
    "outcome": "label outcome target y reoffended recid recidivism reconvicted rearrested readmitted",
    "flag": "convicted conviction cnv default defaulted union flag event",
}


def looks_wide(table: Table) -> bool:
    """Most columns are numbered, and the time is among them or else nowhere."""
    numbered, head = families(table.columns), table.head()
    inside = {column for cycles in numbered.values() for column in cycles.values()}
    if any(_is_time(head[next(iter(cycles.values()))]) for cycles in numbered.values()):
        return True
    others = [name for name in table.columns if name not in inside]
    return len(inside) > len(others) and not any(_is_time(head[name]) for name in others)


def first_rows(table: Table, wide: bool) -> dict[str, Column]:
    """Each column that a role may name; of a numbered family, its first cycle."""
    head = table.head()
    if not wide:
        return dict(head.columns)
    source = WideTable(table)
    return {name: head[source.sources([name])[0]] for name in source.columns}


def guess_design(table: Table, wide: bool) -> Design:
    columns = first_rows(table, wide)
    cycled = set(WideTable(table).families) if wide else set(columns)
    free = dict(columns)

    def claim(*tests: Callable[[Column], bool], only_cycled: bool = False) -> str | None:
        names = [name for name in free if name in cycled or not only_cycled]
        found = next((name for fits in tests for name in names if fits(free[name])), None)
        if found:
            del free[found]
        return found

    time = claim(holds_dates, _is_time, only_cycled=True)
    group = claim(lambda column: _is_called(column, "group"))
    person = claim(
        lambda column: _is_called(column, "person") and (wide or len(column.distinct) < column.size),
        lambda column: _is_called(column, "person"),
    )
    outcome = claim(lambda column: _is_called(column, "outcome") and _is_flag(column), only_cycled=True)
    features = [name for name, column in free.items() if name in cycled and _can_serve(column)]
    label = outcome or claim(lambda c: _is_called(c, "flag") and _is_flag(c), _is_flag, only_cycled=True)
    roles = {"person": person, "time": time, "group": group, "label": label, "feature": features}
    return Design().replaced(roles | {"wide": wide, "outcome": "column" if outcome else "next"})


def _is_called(column: Column, role: str) -> bool:
    return not set(words_of(column.name)).isdisjoint(_WORDS[role].split())


def _is_time(column: Column) -> bool:
    return _is_called(column, "time") or holds_dates(column)


def _is_flag(column: Column) -> bool:
    with suppress(InputError):
        return bool(binary(column).positive)
    return False


def _can_serve(column: Column) -> bool:
    """Other protected attributes and identifiers are not offered by default."""
    with suppress(InputError):
        encode(column)
        return not _is_called(column, "group") and not re.search(r"(?i)(\b|_)id$", column.name)
    return False
