"""Handles tables of counts that list "Total" among the groups, as published audits do.

Totals that add up exactly have already been removed. The totals here do not add up, because each includes
people of unknown group.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.tables.columns import Column
from fairness_core.tables.sources.non_data import TOTAL, total_labels
from fairness_core.tables.table import Table
from fairness_core.tables.values.spelling import looks_numeric

Masks = Mapping[str, np.ndarray]
"""For each column that has a label such as Total, the rows that have it."""


@dataclass(frozen=True)
class Settled:
    """The result of checking the totals in the `examined` columns. The `spare` rows add no people.

    Other rows with these `labels` are of unknown group in that column. `counts` holds the count columns, with
    each such row reduced to the people that it adds.
    """

    spare: np.ndarray
    examined: Collection[str] = ()
    labels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    counts: dict[str, np.ndarray] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def columns_to_read(table: Table, known: Collection[str]) -> list[str]:
    """Returns the text columns, which label the rows. It returns none unless one of them mentions totals."""
    if table.all_data:
        return []
    head = table.head()
    if not any(total_labels(head[name]).any() for name in table.columns) and not (
        known and TOTAL in head.left_out
    ):
        return []
    return [name for name in table.columns if _is_text(head[name])]


def settle(
    texts: Sequence[Column],
    *,
    others: Sequence[Column],
    counts: Mapping[str, np.ndarray],
    in_use: np.ndarray,
    compared: Collection[str],
    chosen: Collection[str],
    known: Collection[str],
) -> Settled:
    """`counts` has the column of all people in each row, optionally followed by those with some outcome.

    If the user has `chosen` values of a column, its totals are left as they are.
    """
    marked = ((column, total_labels(column, known)) for column in texts)
    totals = {c.name: c.spread(own) for c, own in marked if own.any() and (~own).sum() >= 2}
    free = {name: rows for name, rows in totals.items() if name not in chosen}
    reduced: dict[str, np.ndarray] = {}
    if len(free) == len(totals) > 1 and np.any(list(totals.values()), axis=0).all():
        settled, spare = list(totals), _other_margins(totals, compared)
    else:
        settled, spare, reduced = _reduced(free, counts, in_use, [*texts, *others])
    labels = {column.name: column.take(free[column.name]).values for column in texts if column.name in free}
    notes = [_note(name, labels[name], name in settled) for name in labels]
    return Settled(spare, totals.keys(), {name: labels[name] for name in settled}, reduced, notes)


def _note(column: str, labels: Sequence[str], is_total: bool) -> str:
    where = f"In column {listed([column])}, {listed(labels)}"
    if is_total:
        return Message(
            f"{where} marks totals, not a group, so each person is counted once. If it is a real value, "
            f"name it with {option('known')}."
        )
    return (
        f"{where} is kept as data, because the other rows do not add up to it. If it is a total, remove "
        "those rows, or people will be counted twice."
    )


def _reduced(
    totals: Masks, counts: Mapping[str, np.ndarray], in_use: np.ndarray, described: Sequence[Column]
) -> tuple[list[str], np.ndarray, dict[str, np.ndarray]]:
    """Returns the columns whose totals fit their details, the rows that add no people, and the new counts."""
    amounts, settled = [np.nan_to_num(values) for values in counts.values()], []
    people = np.column_stack([amounts[0] - sum(amounts[1:]), *amounts[1:]])
    for name, rows in totals.items() if (people >= 0).all() else ():
        others = [column for column in described if column.name != name]
        if (less := _less_details(people, rows, in_use, others)) is not None:
            people = less
            settled.append(name)
    if not settled:
        return [], np.zeros_like(in_use), {}
    spare = np.any([totals[name] for name in settled], axis=0) & ~people.any(axis=1)
    return settled, spare, dict(zip(counts, (people.sum(axis=1), people[:, -1]), strict=False))


def _other_margins(totals: Masks, compared: Collection[str]) -> np.ndarray:
    """If every row is a total over some column, returns the rows that count the same people a second time."""
    marks = np.array(list(totals.values()))
    spare = marks[[name in compared for name in totals]].any(axis=0)
    if spare.all() or np.unique(marks[:, ~spare], axis=1).shape[1] > 1:
        raise InputError(
            f"Every row is a total over one of {listed(totals)}, so the file does not say how many people "
            "are in each combination of them.",
            "Audit one of these columns at a time, or add a row for each combination.",
        )
    return np.asarray(spare)


def _less_details(
    people: np.ndarray, is_total: np.ndarray, in_use: np.ndarray, others: Sequence[Column]
) -> np.ndarray | None:
    """Returns `people[row, outcome]`, with each total reduced to the people that its detail rows omit.

    A total's detail rows are those that match it in the `others` columns. "Total" can be a real answer, so
    this returns None unless, for each outcome, every total is between one and two times the sum of its
    details.
    """
    totals, details = is_total & in_use, ~is_total & in_use
    telling = [c.codes for c in others if any(map(str.strip, c.take(totals).values))]
    block = np.unique(np.column_stack([0 * is_total, *telling]), axis=0, return_inverse=True)[1].ravel()
    size, own = block.max() + 1, block[totals]
    parts = np.column_stack([np.bincount(block[details], column[details], size) for column in people.T])[own]
    rows = np.bincount(block[details], minlength=size)[own]
    rest = people[totals] - parts
    is_over = (rest.sum(axis=1) > parts.sum(axis=1)) & (rows > 0)
    is_under = rest < -rows[:, None]  # a count rebuilt from a rate can be wrong by up to one
    if len(set(own)) < len(own) or rows.max(initial=0) < 2 or is_over.any() or is_under.any():
        return None
    reduced = people.copy()
    reduced[totals] = np.maximum(rest, 0)
    return reduced


def _is_text(column: Column) -> bool:
    texts = [text.strip() for text in column.values if text.strip()]
    return bool(total_labels(column).any()) or 2 * sum(map(looks_numeric, texts)) < len(texts)
