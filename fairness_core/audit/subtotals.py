"""Tables of counts in which "Total" stands among the groups, as published audits print them.

Totals that add up exactly are gone before this. These do not, since each takes in its own unknown people.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from fairness_core.base.errors import InputError, listed
from fairness_core.tables import Column, Table
from fairness_core.tables.sources.non_data import total_labels
from fairness_core.tables.values.spelling import looks_numeric


def columns_to_read(table: Table) -> list[str]:
    """The columns of text, which say what each row is about; none unless one of them speaks of totals."""
    head = table.head()
    if not any(total_labels(head[name]).any() for name in table.columns):
        return []
    return [name for name in table.columns if _is_text(head[name])]


def rows_called_totals(columns: Sequence[Column], known: Collection[str]) -> dict[str, np.ndarray]:
    """For each column that has such a label beside two other values, a mask of its rows."""
    labels = ((column, total_labels(column, known)) for column in columns)
    return {c.name: c.spread(own) for c, own in labels if own.any() and (~own).sum() >= 2}


def other_margins(totals: Mapping[str, np.ndarray], compared: Collection[str]) -> np.ndarray:
    """Where every row is a total over some column: the rows that count the same people another way."""
    marks = np.array(list(totals.values()))
    spare = marks[[name in compared for name in totals]].any(axis=0)
    if spare.all() or np.unique(marks[:, ~spare], axis=1).shape[1] > 1:
        raise InputError(
            f"Every row is a total over one of {listed(totals)}, so the file does not say how many people "
            "are in each combination of them.",
            "Audit one of these columns at a time, or add a row for each combination.",
        )
    return np.asarray(spare)


def less_details(
    people: np.ndarray, is_total: np.ndarray, in_use: np.ndarray, others: Sequence[Column]
) -> np.ndarray | None:
    """`people[row, outcome]`, with each total cut down to those whom its own details leave out.

    A total's details are the rows that agree with it in the `others`. Total can be a real answer, so this
    is None unless every total holds its details' people of each outcome, and at most as many again.
    """
    totals, details = is_total & in_use, ~is_total & in_use
    telling = [c.codes for c in others if any(map(str.strip, c.take(totals).values))]
    block = np.unique(np.column_stack([0 * is_total, *telling]), axis=0, return_inverse=True)[1].ravel()
    size, own = block.max() + 1, block[totals]
    parts = np.column_stack([np.bincount(block[details], column[details], size) for column in people.T])[own]
    rows = np.bincount(block[details], minlength=size)[own]
    rest = people[totals] - parts
    is_over = (rest.sum(axis=1) > parts.sum(axis=1)) & (rows > 0)
    is_under = rest < -rows[:, None]  # counts rebuilt from rates are each out by up to one
    if len(set(own)) < len(own) or rows.max(initial=0) < 2 or is_over.any() or is_under.any():
        return None
    reduced = people.copy()
    reduced[totals] = np.maximum(rest, 0)
    return reduced


def _is_text(column: Column) -> bool:
    texts = [text.strip() for text in column.values if text.strip()]
    return bool(total_labels(column).any()) or 2 * sum(map(looks_numeric, texts)) < len(texts)
