"""Reads the columns that the roles name, taking those that the main file lacks from a second file by ID."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from fairness_core.audit.roles import Roles
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress
from fairness_core.tables import Column, Rows, Table


@dataclass(frozen=True)
class JoinAccount:
    """Rows of the main file are `matched`, `unmatched` or `conflicting`. The rest count IDs."""

    matched: int
    unmatched: int
    conflicting: int
    repeated_in_main: int
    repeated_in_second: int
    unused_in_second: int


def read_joined(
    table: Table, second: Table | None, roles: Roles, progress: Progress, also: Sequence[str] = ()
) -> tuple[Rows, dict[str, Column], JoinAccount | None, list[str]]:
    """The main file's rows, with the columns `also`, and each role's column under the role's name for it."""
    if (second is None) != (roles.join_on is None):
        raise InputError(
            "A join needs a second file and an ID column.",
            f"Give both {option('join')} and {option('join_on')}.",
        )
    wanted = columns_named(roles)
    borrowed = {}
    if second is not None:
        describing = {*roles.group, *roles.keep, *roles.bands, *roles.rename, roles.stratum or ""} & set(
            wanted
        )
        borrowed = {name: second.resolve(name, wanted[name]) for name in describing if not table.has(name)}
    own = {name: table.resolve(name, role) for name, role in wanted.items() if name not in borrowed}
    if len({own.get(name, borrowed.get(name)) for name in roles.group}) < len(roles.group):
        raise InputError(f"The group columns {listed(roles.group)} repeat one another.", "Name each once.")
    numeric = [own[name] for name in (*roles.score, roles.weight) if name]
    few = {own[name] for name in roles.group if name in own} - {own.get(name) for name in roles.bands}
    names = list(dict.fromkeys([*own.values(), *also]))
    rows = table.read(names, numeric=numeric, groups=few, progress=progress)
    columns = {name: rows[actual] for name, actual in own.items()}
    if second is None or roles.join_on is None:
        return rows, columns, None, []
    key = second.resolve(roles.join_on, "the ID in the second file")
    others = second.read(list(dict.fromkeys([key, *borrowed.values()])), progress=progress)
    joined, account = _join(columns[roles.join_on], others[key], {n: others[a] for n, a in borrowed.items()})
    notes = [f"Second file: {note}" for note in others.notes]
    notes += [
        f"Second file: {count:,} rows left out ({reason})." for reason, count in others.left_out.items()
    ]
    return rows, columns | joined, account, notes + _describe(account, repeats_declared=bool(roles.person))


def columns_named(roles: Roles) -> dict[str, str]:
    """Each column with its role."""
    several = ("rename", "bands", "keep", "score", "prediction", "group")
    single = ("label", "count", "weight", "selected", "total", "tier", "stratum", "fold", "person", "join_on")
    named = {name: role for role in several for name in getattr(roles, role)}
    return named | {getattr(roles, role): role for role in single if getattr(roles, role)}


def _folded(column: Column) -> np.ndarray:
    return pd.Series(column.values, dtype="str").str.strip().str.casefold().to_numpy(dtype=object)


def _join(
    own_ids: Column, other_ids: Column, others: dict[str, Column]
) -> tuple[dict[str, Column], JoinAccount]:
    texts = [pd.Series(ids.values, dtype="str").str.strip() for ids in (own_ids, other_ids)]
    codes, ids = pd.factorize(pd.concat(texts))
    own, other = codes[: len(texts[0])][own_ids.codes], codes[len(texts[0]) :][other_ids.codes]
    named = np.asarray(ids != "")
    in_own, in_other = (np.bincount(side, minlength=len(ids)) * named for side in (own, other))
    if not (in_own * in_other).any():
        raise InputError(
            f"No ID is in both files: one has {listed(texts[0], 3)}, the other {listed(texts[1], 3)}.",
            "IDs must be spelled alike, leading zeros and letter case included.",
        )
    joined, any_conflict = {}, np.zeros(len(ids), dtype=bool)
    for name, column in others.items():
        folded = _folded(column)
        meaning = pd.factorize(folded)[0][column.codes]
        said = np.flatnonzero((folded != "")[column.codes] & named[other])
        witness = np.full(len(ids), -1)
        witness[other[said]] = said
        conflict = np.zeros(len(ids), dtype=bool)
        conflict[other[said[meaning[said] != meaning[witness[other[said]]]]]] = True
        any_conflict |= conflict
        row = np.where(conflict, -1, witness)[own]
        codes = np.ma.masked_array(column.codes[row], mask=row < 0)
        joined[name] = Column.from_arrow(column.name, column.distinct.take(pa.array(codes)))
        joined[name].marks = column.marks
    unmatched, conflicting = int((in_other[own] == 0).sum()), int(any_conflict[own].sum())
    return joined, JoinAccount(
        matched=len(own) - unmatched - conflicting,
        unmatched=unmatched,
        conflicting=conflicting,
        repeated_in_main=int((in_own > 1).sum()),
        repeated_in_second=int((in_other > 1).sum()),
        unused_in_second=int(((in_other > 0) & (in_own == 0)).sum()),
    )


def _describe(account: JoinAccount, *, repeats_declared: bool) -> list[str]:
    notes = {
        "Rows with no match in the second file, counted as unknown": account.unmatched,
        "Rows whose ID the second file gives twice with different answers, counted as unknown where they "
        "differ": account.conflicting,
        "IDs on more than one row of the main file (if these are the same people, also choose the ID as the "
        "person column)": 0 if repeats_declared else account.repeated_in_main,
    }
    return [f"{note}: {count:,}." for note, count in notes.items() if count]
