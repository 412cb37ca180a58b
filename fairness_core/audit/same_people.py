"""Warns of a file that seems to have several rows for each person, when no person ID is given."""

import numpy as np

from fairness_core.audit.case import AuditCase
from fairness_core.base.errors import Message, listed, marked, option
from fairness_core.tables import Column
from fairness_core.tables.guessing.profiles import in_words, says

_FEWEST_PEOPLE = 20
_FEWEST_ROWS_EACH = 1.2
_MOST_IN_TWO_GROUPS = 0.05
_MOST_READ_WHOLE = 200_000
"""With more rows, reading the IDs takes longer than the audit, so only the first rows are checked."""


def is_called_an_id(name: str) -> bool:
    return says(in_words(name), "id|uuid|idcode|caseid|pid")


def marks_people(ids: Column, group: Column, rows_each: float = _FEWEST_ROWS_EACH) -> bool:
    """Says whether the IDs repeat and each stays in one group.

    A person's ID does so, but a branch's ID does not.
    """
    is_given = ids.spread(np.array([bool(value.strip()) for value in ids.values], dtype=bool))
    codes, groups = ids.codes[is_given].astype(np.int64), len(group.distinct)
    rows = np.bincount(codes)
    people, repeated = np.count_nonzero(rows), np.count_nonzero(rows > 1)
    if groups < 2 or repeated < _FEWEST_PEOPLE or len(codes) < rows_each * people:
        return False
    pairs = len(np.unique(codes * groups + group.codes[is_given]))
    return bool(pairs - people <= _MOST_IN_TWO_GROUPS * repeated)


def about_same_people(
    case: AuditCase, rows: int, consequence: str, rows_each: float = _FEWEST_ROWS_EACH
) -> list[str]:
    """Warns if an ID column has at least `rows_each` rows for each ID, on average."""
    table, roles = case.table, case.roles
    names = [name for name in table.columns if is_called_an_id(name)]
    groups = [table.resolve(name) for name in roles.group if table.has(name)]
    if roles.person or not (names and groups):
        return []

    def find() -> list[str]:
        wanted = list(dict.fromkeys([*names, groups[0]]))
        columns = table.read(wanted) if rows <= _MOST_READ_WHOLE else table.head()
        ids, group = (one for one in names if one not in groups), columns[groups[0]]
        return [one for one in ids if marks_people(columns[one], group, rows_each)]

    return [
        Message(
            f"The IDs in the column {listed([name])} repeat, so people may have several rows each. But "
            f"every row is counted as a different person. {marked(consequence)}"
        )
        for name in case.remember("repeated people", (*groups, rows_each), find)[:1]
    ]


def about_unnamed_person(case: AuditCase, rows: int) -> list[str]:
    """Returns that warning for a step that can allow for several rows for one person."""
    cure = (
        "The intervals are then too narrow, and can show a gap that is not there. Give the column as "
        f"{option('person')}."
    )
    return about_same_people(case, rows, Message(cure))
