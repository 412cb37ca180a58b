"""The slow step, which reads the rows: each group's confusion matrix in each period."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.counts import Grid, Tally
from fairness_core.audit.model import Model
from fairness_core.audit.monitoring.reading import Timeline
from fairness_core.audit.parity import Key
from fairness_core.base.errors import InputError, listed, option
from fairness_core.tables import Categories
from fairness_core.tables.values.spelling import fold_number

MAX_GROUPS = 60
_SLOTS = 6
"""Three states of the label (missing, negative, positive) times two decisions."""


@dataclass(frozen=True, eq=False)
class Series:
    """One grouping's counts by period, group and slot. `unknown` counts each period's people in no group."""

    by: tuple[str, ...]
    keys: tuple[Key, ...]
    slots: np.ndarray
    unknown: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return self.slots.sum(axis=-1)

    def cells(self, *, labelled: bool) -> np.ndarray:
        """Returns confusion matrices of the people with a label, or else of everyone with labels ignored."""
        if labelled:
            return self.slots[..., 2:]
        decided = self.slots.reshape(*self.slots.shape[:2], 3, 2).sum(axis=2)
        return np.concatenate([decided, 0 * decided], axis=-1)

    def tally(self, period: int, cells: np.ndarray) -> Tally:
        """Returns the tally of the groups that have people in the period."""
        places = np.flatnonzero(self.slots[period].any(axis=-1))
        keys, own = tuple(self.keys[place] for place in places), cells[period, places]
        return Tally(self.by, keys, places, int(self.unknown[period]), own, own, own, weighted=False)


@dataclass(frozen=True, eq=False)
class Counted:
    """`attributes` name the groups of all the files, and have no rows. `people` is by period and slot."""

    attributes: tuple[Categories, ...]
    series: tuple[Series, ...]
    people: np.ndarray


def count_periods(timeline: Timeline, threshold: float | str | None) -> Counted:
    grids, periods = timeline.grids, len(timeline.calendar.names)
    sums = np.concatenate([_sums(grid, threshold) for grid in grids])
    occupied = sums.any(axis=1)
    sums, period = sums[occupied], np.concatenate([grid.codes[:, -1] for grid in grids])[occupied]
    attributes, columns = zip(
        *(_merged(grids, place) for place in range(len(grids[0].people.attributes))), strict=True
    )
    codes, people = np.column_stack(columns)[occupied], np.zeros((periods, _SLOTS))
    np.add.at(people, period, sums)

    def series(by: tuple[int, ...]) -> Series:
        known, names = (codes[:, by] >= 0).all(axis=1), [attributes[place].name for place in by]
        present, group = np.unique(codes[known][:, by], axis=0, return_inverse=True)
        _check_groups(names, len(present))
        slots = np.zeros((periods, len(present), _SLOTS))
        np.add.at(slots, (period[known], group.ravel()), sums[known])
        keys = [tuple(attributes[p].names[code] for p, code in zip(by, row, strict=True)) for row in present]
        return Series(tuple(names), tuple(keys), slots, people.sum(axis=1) - slots.sum(axis=(1, 2)))

    return Counted(attributes, tuple(map(series, grids[0].groupings)), people)


def _sums(grid: Grid, threshold: float | str | None) -> np.ndarray:
    people = grid.people
    slots = grid.cell.astype(np.intp) * _SLOTS
    slots += Model(grid, [*people.decisions, *people.scores][0]).decisions(threshold)
    if people.label is not None:
        slots += 2 * (people.label + 1)
    return np.bincount(slots, people.count, _SLOTS * len(grid.codes)).reshape(-1, _SLOTS).astype(float)


def _merged(grids: Sequence[Grid], place: int) -> tuple[Categories, np.ndarray]:
    """Returns one column's groups over all the files, with spellings merged, and the group of each cell."""
    known: dict[str, tuple[int, str]] = {}
    codes = []
    for grid in grids:
        names = grid.people.attributes[place].names
        own = [known.setdefault(fold_number(name), (len(known), name))[0] for name in names]
        codes.append(np.array([*own, -1])[grid.codes[:, place]])
    names = tuple(name for _, name in known.values())
    return Categories(grids[0].people.attributes[place].name, names, np.zeros(0, int)), np.concatenate(codes)


def _check_groups(by: Sequence[str], groups: int) -> None:
    if not groups:
        problem = f"Nobody has a known value of {listed(by)}{' together' * (len(by) > 1)}."
        raise InputError(problem, "Choose another group column, or count fewer values as unknown.")
    if groups > MAX_GROUPS:
        raise InputError(
            f"There are {groups:,} groups by {listed(by)}, and the limit is {MAX_GROUPS}.",
            f"Choose fewer group columns, or merge their values with {option('rename')}.",
        )
