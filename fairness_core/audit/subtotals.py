"""Tables of counts in which "Total" stands among the groups, as published audits print them.

Totals that add up exactly are gone before this. These do not, since each leaves out its own unknown people.
"""

from collections.abc import Collection, Mapping

import numpy as np

from fairness_core.errors import InputError, listed
from fairness_core.tables import Column, Table
from fairness_core.tables.extras import total_labels

_LEAST_SHARE_OF_DETAILS = 0.9


def columns_with_totals(table: Table) -> list[str]:
    head = table.head()
    return [name for name in table.columns if total_labels(head[name]).any()]


def find_totals(
    columns: Collection[Column], people: np.ndarray, known: Collection[str]
) -> dict[str, np.ndarray]:
    """For each column that marks totals, a mask of those rows. `known` lists real values.

    Total can be a real answer, so it must also hold about as many people as the rows that it would sum up.
    """
    labels = {column.name: total_labels(column, known) for column in columns}
    marked = {c.name: c.spread(labels[c.name]) for c in columns if labels[c.name].any()}
    times = np.sum(list(marked.values()), axis=0)
    return {
        name: rows
        for name, rows in marked.items()
        if (~labels[name]).sum() >= 2
        and people[rows & (times == 1)].sum() >= _LEAST_SHARE_OF_DETAILS * people[times == 0].sum()
    }


def rows_counted_elsewhere(totals: Mapping[str, np.ndarray], compared: Collection[Column]) -> np.ndarray:
    """The rows to leave out so that each person counts once, when the columns `compared` sort them."""
    names = [column.name for column in compared]
    wanted = ~np.any([rows if name in names else rows & False for name, rows in totals.items()], axis=0)
    if not wanted.any():
        raise InputError(
            f"Every row is a total over {listed(name for name in totals if name in names)}, so the file does "
            "not say how many people are in each combination of them.",
            "Audit one of these columns at a time, or add a row for each combination.",
        )
    kinds = np.unique(np.column_stack([column.codes for column in compared]), axis=0, return_inverse=True)[1]
    for rows in (rows for name, rows in totals.items() if name not in names):
        # A total over another column takes in the people of whom that column is unknown, so it is preferred.
        wanted &= rows if set(kinds[wanted & rows]) == set(kinds[wanted]) else ~rows
    return ~wanted
