"""From one dated file, or a file for each period, to the people of each period."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Annotated, Any

import numpy as np

from fairness_core.audit.case import AuditCase
from fairness_core.audit.counts import Grid
from fairness_core.audit.monitoring.guessing import guess_period
from fairness_core.audit.monitoring.options import Watching
from fairness_core.audit.monitoring.periods import (
    Calendar,
    Moments,
    calendar_of,
    first_period_from,
    moments_in,
)
from fairness_core.audit.reading import ORDER, check_roles, people_in, with_tier
from fairness_core.audit.roles import Roles
from fairness_core.audit.same_people import about_same_people
from fairness_core.audit.unused import no_effect
from fairness_core.base.errors import InputError, Message, listed, marked, option
from fairness_core.base.progress import Progress, portions
from fairness_core.base.prose import counted
from fairness_core.tables import Categories, RowAccount, Table
from fairness_core.tables.columns import look_up
from fairness_core.tables.dataset import Dataset, read_dataset
from fairness_core.tables.options import column
from fairness_core.tables.values.spelling import fold

_NEEDS_INDEPENDENCE = (
    "If a person's decisions depend on one another, a false alarm is more likely than stated. Keep one row "
    "for each person, such as their first."
)


class _OverTime(Roles):
    """A row without a label is kept, since its decision is known."""

    label: Annotated[str | None, column("", "", "classes", gaps=())] = None
    period: Annotated[str | None, column("", "")] = None


@dataclass(frozen=True, eq=False)
class Timeline:
    """A grid for each file, with the `calendar`'s periods as strata. A label of -1 has not arrived yet."""

    grids: tuple[Grid, ...]
    calendar: Calendar
    rows: RowAccount
    warnings: tuple[str, ...]


def series_of(tables: Sequence[Table], names: Iterable[object] = ()) -> dict[str, Table]:
    """Returns the tables by the given names, or else by file name. Duplicate names are numbered."""
    given = list(map(str, names)) or [PurePath(table.name.removesuffix(".gz")).stem for table in tables]
    apart = [f"{name} {place}" if given.count(name) > 1 else name for place, name in enumerate(given, 1)]
    return dict(zip(apart, tables, strict=True))


def read_timeline(case: AuditCase, own: Watching) -> Timeline:
    roles, files = with_tier(case.roles), case.series or {case.table.name: case.table}
    _check(case, roles, own)
    read, shares = {}, portions(case.progress, [1] * len(files))
    for (name, table), progress in zip(files.items(), shares, strict=True):
        try:
            read[name] = _read(case, table, name, roles, own, progress)
        except InputError as error:
            if len(files) == 1:
                raise
            raise InputError(f"In {listed([name])}: {marked(error.problem)}", error.cure) from None
    calendar, places = _calendar([moments for *_, moments in read.values()], own)
    first = _first(calendar, own.start)
    calendar, grids, notes = calendar.starting_at(first), [], list(case.notes)
    if own.start and fold(own.start) != fold(calendar.names[0]):
        notes.append(
            f"The periods are {calendar.unit}s, so they start from {calendar.names[0]}, the first "
            f"{calendar.unit} with no dates before {listed([own.start])}."
        )
    for (name, (its_roles, data, moments)), place in zip(read.items(), places, strict=True):
        period = look_up(np.maximum(place - first, -1).astype(np.int16), moments.codes)
        data.ledger.leave_out(period < 0, f"a period before {calendar.names[0]}")
        if data.ledger.keep.any():
            periods = {"period": Categories("period", calendar.names, period)}
            data = replace(data, columns={**data.columns, "stratum": periods})
            people = people_in(data, its_roles, attributes=tuple(data.columns["group"].values()))
            grids.append(Grid(people))
            where = f"In {listed([name])}: " * (len(files) > 1)
            notes += [Message(where + marked(note)) for note in (*people.warnings, *moments.notes)]
    if roles.person:
        _check_nobody_repeats([data for _, data, _ in read.values()], roles.person)
    notes += about_same_people(case, len(next(iter(read.values()))[1].ledger.keep), _NEEDS_INDEPENDENCE)
    notes += [*calendar.notes, *_about_files(files, places, calendar, own)]
    notes += _idle(own, next(iter(read.values()))[2].kind)
    return Timeline(
        tuple(grids), calendar, _added([d.ledger.account() for _, d, _ in read.values()]), tuple(notes)
    )


def _check(case: AuditCase, roles: Roles, own: Watching) -> None:
    check_roles(roles)
    if not (own.period or case.series):
        likely = guess_period(case.table)
        raise InputError(
            "No column says when each decision was made.",
            f"Give {option('period', likely) if likely else option('period')}, or a file for each period.",
        )
    if roles.weight:
        raise InputError(
            "The alarm's guarantee does not hold with survey weights.",
            f"Leave out {option('weight')} to watch the decisions as they were made. If the column holds "
            f"numbers of people, give it as {option('count')}.",
        )


def _read(
    case: AuditCase, table: Table, name: str, roles: Roles, own: Watching, progress: Progress
) -> tuple[Roles, Dataset, Moments]:
    wanted: dict[str, Any] = dict(roles) | {"period": own.period, "stratum": None, "tier": None, "fold": None}
    if roles.label and table is not case.table and not table.has(roles.label):
        wanted |= {"label": None, "blank": {c: m for c, m in roles.blank.items() if table.has(c)}}
    its_roles = _OverTime.model_construct(**wanted)
    data = read_dataset(table, its_roles, join=case.second, first=ORDER, progress=progress)
    if own.period:
        when = data.one("period")
        moments = moments_in(when, own.dates)
        data.ledger.leave_out(moments.codes < 0, reason := f"no date or period in '{when.name}'")
        data = replace(data, gaps=data.gaps | {reason})
    else:
        moments = Moments("files", [name], np.zeros(len(data.ledger.keep), np.int8))
    if not data.ledger.keep.any():
        account = data.ledger.account()
        problem = f"Nobody is left to audit in the {account.read:,} rows read.{account.reasons}"
        raise InputError(problem, "Check the choice of columns and of groups.")
    return its_roles, data, _in_use(moments, data.ledger.keep)


def _in_use(moments: Moments, keep: np.ndarray) -> Moments:
    """Drops the times that occur only in rows that are left out."""
    if keep.all():
        return moments
    is_used = np.bincount(moments.codes[keep], minlength=len(moments.values)) > 0
    codes = np.where(keep, (np.cumsum(is_used) - 1)[moments.codes], 0)
    values = [value for value, used in zip(moments.values, is_used, strict=True) if used]
    return replace(moments, values=values, codes=codes)


def _calendar(each: Sequence[Moments], own: Watching) -> tuple[Calendar, list[np.ndarray]]:
    """Returns the calendar and, for each file, the period of each of its times."""
    if len(kinds := {moments.kind for moments in each}) > 1:
        problem = (
            f"Column {listed([own.period])} holds {' in one file and '.join(sorted(kinds)[:2])} in another."
        )
        raise InputError(problem, "Write the periods in one way, such as 2024-03.")
    calendar, places = calendar_of(each[0].kind, [v for moments in each for v in moments.values], own.every)
    return calendar, np.split(places, np.cumsum([len(moments.values) for moments in each])[:-1])


def _first(calendar: Calendar, start: str | None) -> int:
    if not start:
        return 0
    names, first = list(map(fold, calendar.names)), fold(first_period_from(start, calendar.unit))
    if first not in names:
        raise InputError(
            f"There is no period {listed([start])} to start from.",
            f"The periods run from {listed(calendar.names[:1])} to {listed(calendar.names[-1:])}.",
        )
    return names.index(first)


def _check_nobody_repeats(each: Sequence[Dataset], person: str) -> None:
    cure = (
        "Keep one row for each person, such as their first. If each row is a separate decision that does not "
        f"depend on the person's others, leave out {option('person')}."
    )
    if len(each) > 1:
        raise InputError(
            "People cannot be matched between files, and the alarm needs each person to appear only once.",
            cure,
        )
    people = each[0].one("person")[each[0].ledger.keep]
    if repeats := len(people) - len(np.unique(people)):
        problem = f"Column {listed([person])} repeats a person in {counted(repeats)}"
        raise InputError(f"{problem}, and the alarm's guarantee needs each person to appear only once.", cure)


def _about_files(
    files: Mapping[str, Table], places: Sequence[np.ndarray], calendar: Calendar, own: Watching
) -> Iterator[str]:
    twice = "Anyone who is counted twice makes a false alarm more likely."
    if len(files) == 1:
        return
    if own.period and (shared := sum(n > 1 for n in Counter(p for one in places for p in set(one)).values())):
        yield f"More than one file has rows for {counted(shared, calendar.unit)}. They are added up. {twice}"
    copies = Counter(table.digest for table in files.values())
    if same := [name for name, table in files.items() if copies[table.digest] > 1]:
        yield f"The files {listed(same)} are copies of one another. {twice}"


def _idle(own: Watching, kind: str) -> list[str]:
    why = "each file is a period" if kind == "files" else f"{listed([own.period])} holds {kind}, not dates"
    return [no_effect(name, why) for name in ("every", "dates") if getattr(own, name) and kind != "dates"]


def _added(accounts: Sequence[RowAccount]) -> RowAccount:
    left_out = sum((Counter(account.left_out) for account in accounts), Counter[str]())
    return RowAccount(sum(one.read for one in accounts), sum(one.used for one in accounts), dict(left_out))
