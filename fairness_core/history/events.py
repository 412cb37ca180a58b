"""Reads the columns that a design names as one row for each event, whichever way the file is laid out."""

from dataclasses import dataclass

from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress
from fairness_core.history.options import Design
from fairness_core.history.wide import WideTable, families, family_meant
from fairness_core.tables import Column, Rows, Table
from fairness_core.tables.columns import NumberColumn


@dataclass(frozen=True)
class Events:
    """`design` spells each column as the file does, and lists the features even where the user did not."""

    design: Design
    rows: Rows
    person: Column
    time: Column
    notes: tuple[str, ...] = ()


def read_events(table: Table, design: Design, progress: Progress) -> Events:
    source = WideTable(table) if design.wide or _names_a_family(table, design) else table
    design = _resolved(source, design)
    roles = (design.person, design.time, design.label, *design.group, *design.feature)
    names = list(dict.fromkeys(name for name in roles if name))
    if isinstance(source, Table):
        assert design.person and design.time
        rows = table.read(names, progress=progress)
        return Events(design, rows, rows[design.person], rows[design.time])
    rows, owner, cycle = source.events(table.read(source.sources(names), progress=progress), names)
    notes = [f"Each numbered cycle that is not blank counts as a row: there are {rows.size:,}."]
    if not design.time:
        notes.append("No time is given, so the cycle with the lowest number is taken to be the earliest.")
    person = rows[design.person] if design.person else NumberColumn("row", owner + 1.0)
    time = rows[design.time] if design.time else NumberColumn("cycle", cycle + 0.0)
    return Events(design, rows, person, time, tuple(notes))


def _names_a_family(table: Table, design: Design) -> bool:
    numbered = families(table.columns)
    lacking = [name for name in (design.time, design.label) if name and not table.has(name)]
    return any(family_meant(name, numbered) for name in lacking)


def _resolved(source: Table | WideTable, design: Design) -> Design:
    wide = isinstance(source, WideTable)
    if not wide and not (design.person and design.time):
        raise InputError(
            f"No column is chosen for the {'time' if design.person else 'person'}.",
            "Choose both (--person, --time), or say that each row is a person with numbered cycles (--wide).",
        )
    if not design.group:
        raise InputError("No group column is chosen.", "Choose at least one (--group), such as sex or race.")
    if not design.label and (design.outcome == "column" or design.last == "drop"):
        raise InputError(
            "No label column is chosen.",
            "Choose one (--label). Or, to predict whether there is another event at all, derive the outcome "
            "(--outcome next) and count last events as negative (--last negative).",
        )
    single = {
        role: source.resolve(name, role)
        for role in ("person", "time", "label")
        if (name := getattr(design, role))
    }
    several = {
        role: [source.resolve(name, role) for name in getattr(design, role)]
        for role in ("group", "feature", "category")
    }
    taken = [*single.values(), *dict.fromkeys(several["group"])]
    if twice := {name for name in taken if taken.count(name) > 1}:
        raise InputError(f"{listed(sorted(twice))} has two roles.", "Give each column one role.")
    features = several["feature"] or _candidates(source, design.replaced(single | several))
    resolved = design.replaced(single | several | {"feature": features + several["category"], "wide": wide})
    if clash := next((name for name in resolved.feature if name in resolved.barred), None):
        hint = " If it says what happened at the event itself, give --outcome next or later."
        raise InputError(
            f"The feature {listed([clash])} is {resolved.barred[clash]}.",
            f"Leave it out of the features.{hint if clash == resolved.label else ''}",
        )
    return resolved


def _candidates(source: Table | WideTable, design: Design) -> list[str]:
    """Of a wide table only the cycles, since its other columns may sum up a person's future."""
    columns = source.families if isinstance(source, WideTable) else source.columns
    return [name for name in columns if name != design.time and name not in design.barred]
