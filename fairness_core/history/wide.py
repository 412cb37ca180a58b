"""The wide layout: one row for each person, and a numbered set of columns for each cycle."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from fairness_core.base.errors import InputError, listed
from fairness_core.tables import Column, Rows, Table
from fairness_core.tables.columns import NumberColumn
from fairness_core.tables.values.spelling import NO_VALUE, fold

Cycles = Mapping[int, str]


def families(columns: Sequence[str]) -> dict[str, Cycles]:
    """Finds columns that differ only in a number, and gives them a shared name: "date" or "J#CNV".

    If a name has several numbers, the cycle is the number whose values the most other families share.
    """
    found: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for column in columns:
        for number in re.finditer(r"[0-9]{1,9}", column):
            found[column[: number.start()], column[number.end() :]].setdefault(int(number[0]), column)
    shapes: dict[frozenset[int], set[str]] = defaultdict(set)
    for before, after in found:
        shapes[frozenset(found[before, after])].add(re.sub(r"[0-9]+", "", f"{before}#{after}"))
    taken: set[str] = set()
    named: dict[str, Cycles] = {}
    for parts in sorted(found, key=lambda p: (-len(shapes[frozenset(found[p])]), -len(found[p]))):
        if len(cycles := found[parts]) > 1 and taken.isdisjoint(cycles.values()):
            taken.update(cycles.values())
            short = "".join(parts).strip(" _.-") if "" in parts else ""
            is_free = short and short not in columns and short not in named
            named[short if is_free else "#".join(parts)] = dict(sorted(cycles.items()))
    places = {column: place for place, column in enumerate(columns)}
    return dict(sorted(named.items(), key=lambda family: min(map(places.__getitem__, family[1].values()))))


class WideTable:
    """Offers a family of numbered columns as if it were one column of a table of events."""

    def __init__(self, table: Table) -> None:
        self.table, self.families = table, families(table.columns)
        if not self.families:
            raise InputError(
                f"No columns are numbered by cycle among {listed(table.columns)}.",
                "Name them like date_1, date_2, or read the file as one row for each event.",
            )
        numbered = {column for cycles in self.families.values() for column in cycles.values()}
        self.columns = (*(column for column in table.columns if column not in numbered), *self.families)

    def resolve(self, name: str, role: str = "") -> str:
        if not self.table.has(name) and (family := family_meant(name, self.families)):
            return family
        try:
            return self.table.resolve(name, role)
        except InputError as error:
            cure = f"With numbered cycles, the columns are {listed(self.columns, most=30)}."
            raise InputError(error.problem, cure) from None

    def sources(self, names: Sequence[str]) -> list[str]:
        return [column for name in names for column in self.families.get(name, {0: name}).values()]

    def events(self, rows: Rows, names: Sequence[str]) -> tuple[Rows, np.ndarray, np.ndarray]:
        """Returns one row for each cycle that is not blank, with the row and the cycle that it came from."""
        used = {name: self.families[name] for name in names if name in self.families}
        if not used:
            raise InputError(
                "None of the chosen columns is numbered by cycle.", f"Choose from {listed(self.families)}."
            )
        cycles = sorted({cycle for family in used.values() for cycle in family})
        owners = [
            np.flatnonzero(np.any([_filled(rows[f[cycle]]) for f in used.values() if cycle in f], axis=0))
            for cycle in cycles
        ]
        owner = np.concatenate(owners)
        if not owner.size:
            raise InputError(f"Every cycle of {listed(used)} is blank.", "Choose other columns.")
        columns = {name: rows[name].take(owner) for name in names if name not in used}
        for name, family in used.items():
            parts = [
                _texts(rows[family[cycle]], filled)
                if cycle in family
                else pa.nulls(len(filled), pa.large_string())
                for cycle, filled in zip(cycles, owners, strict=True)
            ]
            columns[name] = Column.from_arrow(name, pa.concat_arrays(parts))
            columns[name].marks = rows[next(iter(family.values()))].marks
        left_out = dict(rows.left_out)
        if empty := rows.size - len(np.unique(owner)):
            left_out["a person whose every cycle is blank"] = empty
        cycle_of = np.repeat(cycles, [len(filled) for filled in owners])
        return replace(rows, columns=columns, size=len(owner), left_out=left_out), owner, cycle_of


def family_meant(name: str, among: Mapping[str, Cycles]) -> str | None:
    def bare(text: str) -> str:
        return re.sub(r"[\s_.#-]", "", fold(text))

    return name if name in among else next((family for family in among if bare(family) == bare(name)), None)


def _filled(column: Column) -> np.ndarray:
    if isinstance(column, NumberColumn):
        return ~np.isnan(column.floats)
    return column.spread(np.array([fold(value) not in NO_VALUE for value in column.values]))


def _texts(column: Column, rows: np.ndarray) -> pa.Array:
    return column.distinct.take(column.codes[rows]).cast(pa.large_string())
