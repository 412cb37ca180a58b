"""Counts by group and stratum. With many of both, most pairs are empty, so empty pairs are not stored."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fairness_core.tables.columns import renumber, sum_rows


class Pairs(NamedTuple):
    """The pairs of a stratum and a group that are not empty, in sorted order. `weights` are by outcome."""

    stratum: np.ndarray
    group: np.ndarray
    people: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Strata:
    """A grid's `cells`, which are added up into pairs on first use.

    A pair may repeat, and -1 means unknown.
    """

    groups: int
    strata: int
    cells: Pairs

    @cached_property
    def pairs(self) -> Pairs:
        stratum, group, people, weights = self.cells
        number = np.where((stratum < 0) | (group < 0), 0, stratum * np.int64(self.groups) + group + 1)
        pair, numbers = renumber(number, self.strata * self.groups + 1)
        size, known = len(numbers), slice(int(numbers.searchsorted(1)), None)
        stratum, group = np.divmod((numbers[known] - 1), max(self.groups, 1))
        return Pairs(
            stratum, group, np.bincount(pair, people, size)[known], sum_rows(pair, weights, size)[known]
        )

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Arranges a value for each of the `pairs` in a table of groups by strata. Empty pairs are zero."""
        table = np.zeros((self.groups, self.strata, *values.shape[1:]))
        table[self.pairs.group, self.pairs.stratum] = values
        return table
