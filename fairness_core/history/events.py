"""Reads the columns that a design names, from either layout, as one row for each event."""

from dataclasses import replace

from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress
from fairness_core.history.options import Design
from fairness_core.history.wide import WideTable, families, family_meant
from fairness_core.tables import Column, Table
from fairness_core.tables.columns import NumberColumn
from fairness_core.tables.dataset import Dataset, dataset_of
from fairness_core.tables.options import columns_named


def read_events(table: Table, design: Design, progress: Progress) -> tuple[Design, Dataset, Column, Column]:
    """Returns the design with the file's spellings and all its features, the events, and who and when."""
    source = WideTable(table) if design.wide or _names_a_family(table, design) else table
    design = roles = _resolved(source, design)
    names = list(columns_named(design))
    wanted = source.sources(names) if isinstance(source, WideTable) else names
    rows = table.read(wanted, known=design.known, progress=progress)
    if isinstance(source, WideTable):
        rows, owner, cycle = source.events(rows, names)
        notes = [f"Each numbered cycle that is not blank counts as a row. That gives {rows.size:,} rows."]
        if not design.time:
            notes.append("No time is given, so the cycle with the lowest number counts as the earliest.")
        # No column of a file has a name that starts with a space.
        places = {" row": NumberColumn("row", owner + 1.0), " cycle": NumberColumn("cycle", cycle + 0.0)}
        rows = replace(rows, columns={**rows.columns, **places}, notes=(*rows.notes, *notes))
        roles = design.replaced({"person": design.person or " row", "time": design.time or " cycle"})
    assert roles.person and roles.time
    return design, dataset_of(rows, roles), rows[roles.person], rows[roles.time]


def _names_a_family(table: Table, design: Design) -> bool:
    numbered = families(table.columns)
    lacking = [name for name in (design.time, design.label) if name and not table.has(name)]
    return any(family_meant(name, numbered) for name in lacking)


def _resolved(source: Table | WideTable, design: Design) -> Design:
    wide = isinstance(source, WideTable)
    if not wide and not (design.person and design.time):
        raise InputError(
            f"No column is chosen for the {'time' if design.person else 'person'}.",
            f"Give both {option('person')} and {option('time')}, or {option('wide', True)} if each row is a "
            "person with numbered cycles.",
        )
    if not design.group:
        raise InputError("No group column is chosen.", f"Give {option('group')}, such as sex or race.")
    if not design.label and (design.outcome == "column" or design.last == "drop"):
        raise InputError(
            "No label column is chosen.",
            f"Give {option('label')}. Or, to predict whether there is another event at all, give "
            f"{option('outcome', 'next')} and {option('last', 'negative')}.",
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
        hint = f" If it says what happened at the event itself, give {option('outcome', 'next')} or later."
        raise InputError(
            f"The feature {listed([clash])} is {resolved.barred[clash]}.",
            f"Leave it out of the features.{hint if clash == resolved.label else ''}",
        )
    return resolved


def _candidates(source: Table | WideTable, design: Design) -> list[str]:
    """A wide table offers only its numbered columns, because other columns may reveal a person's future."""
    columns = source.families if isinstance(source, WideTable) else source.columns
    return [name for name in columns if name != design.time and name not in design.barred]
