"""Sums that measure how far the rows of one person vary together."""

from itertools import combinations_with_replacement

import numpy as np

from fairness_core.tables.columns import renumber, tally


class Repeats:
    """Finds once which people have several rows. Each set of decisions then needs one pass for each grouping.

    A person whose rows are in two groups is a separate individual in each of them.
    """

    def __init__(self, person: np.ndarray, cell: np.ndarray, mass: np.ndarray | None) -> None:
        self._persons = int(person.max()) + 1
        self._repeats = repeats = (tally(person, self._persons) > 1)[person]
        mass = np.ones(len(person)) if mass is None else mass
        self._person, self._cell, self._mass = person[repeats], cell[repeats], mass[repeats]
        self._lone_cell, self._lone_squares = cell[~repeats], mass[~repeats] ** 2
        self._individuals: dict[tuple[int, ...], tuple[np.ndarray, np.ndarray]] = {}

    def moments(self, outcome: np.ndarray, by: tuple[int, ...], group: np.ndarray, groups: int) -> np.ndarray:
        """For each group, the sum over its individuals of the outer product of their weights by outcome.

        `outcome` is each row's outcome, from 0 to 3. `group` is each cell's group under `by`, or -1 for none.
        """
        place, size = group + 1, groups + 1
        moments = np.zeros((size, 4, 4))
        lone = np.bincount(
            (4 * place)[self._lone_cell] + outcome[~self._repeats], self._lone_squares, 4 * size
        )
        moments[:, range(4), range(4)] = lone.reshape(size, 4)
        if by not in self._individuals:
            individual, numbers = renumber(
                self._person * np.int64(size) + place[self._cell], self._persons * size
            )
            self._individuals[by] = individual, (numbers % size).astype(np.int32)
        individual, owner = self._individuals[by]
        weights = np.bincount(4 * individual + outcome[self._repeats], self._mass, 4 * len(owner))
        weights, owner = weights.reshape(-1, 4), owner.astype(np.intp)
        for one, other in combinations_with_replacement(range(4), 2):
            moments[:, one, other] += np.bincount(owner, weights[:, one] * weights[:, other], size)
            moments[:, other, one] = moments[:, one, other]
        return moments[1:]
