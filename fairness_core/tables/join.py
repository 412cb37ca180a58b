"""Takes the columns that the main file lacks from a second file, by ID."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from fairness_core.base.errors import InputError, Message, listed, marked
from fairness_core.base.progress import Progress
from fairness_core.tables.columns import Column, Rows
from fairness_core.tables.table import Table


@dataclass(frozen=True)
class JoinAccount:
    """`matched`, `unmatched` and `conflicting` count rows of the main file. The other fields count IDs."""

    matched: int
    unmatched: int
    conflicting: int
    repeated_in_main: int
    repeated_in_second: int
    unused_in_second: int


def joined(
    rows: Rows, key: str, second: Table, wanted: Mapping[str, str], progress: Progress, *, may_repeat: bool
) -> tuple[Rows, JoinAccount]:
    """`wanted` maps each new column to its name in the second file.

    With `may_repeat`, IDs may repeat in `rows`.
    """
    its_key = second.resolve(key, "ID in the second file")
    others = second.read(dict.fromkeys([its_key, *wanted.values()]), progress=progress)
    columns, account = _join(rows[key], others[its_key], {name: others[its] for name, its in wanted.items()})
    notes = [*map(marked, others.notes)]
    notes += [f"{count:,} rows left out ({reason})." for reason, count in others.left_out.items()]
    notes = [
        *rows.notes,
        *(Message(f"Second file: {note}") for note in notes),
        *_describe(account, may_repeat),
    ]
    return replace(rows, columns={**rows.columns, **columns}, notes=tuple(notes)), account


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
            "IDs must be spelled the same in both files, including leading zeros and letter case.",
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


def _describe(account: JoinAccount, may_repeat: bool) -> list[str]:
    notes = {
        "Rows with no match in the second file, counted as unknown": account.unmatched,
        "Rows whose ID the second file gives twice with different answers, counted as unknown where they "
        "differ": account.conflicting,
        "IDs on more than one row of the main file (if these are the same people, also choose the ID as the "
        "person column)": 0 if may_repeat else account.repeated_in_main,
    }
    return [f"{note}: {count:,}." for note, count in notes.items() if count]
