"""The expensive step, done once: from people to a confusion matrix for each group."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from fairness_core.audit.metrics import Metric, Share
from fairness_core.audit.parity import Estimates
from fairness_core.audit.people import People
from fairness_core.base.errors import InputError, listed
from fairness_core.stats.effective_size import Moments, clustered_size, kish, weighted_size
from fairness_core.stats.intervals import Limits
from fairness_core.tables import Categories

MAX_INTERSECTIONS = 10_000
_DENSE_CELLS = 1 << 16
_MOST_SIZES_KEPT = 100


class WeightedSums(NamedTuple):
    """For each cell and each of the four outcomes: people, their weights, and their squared weights."""

    people: np.ndarray
    weights: np.ndarray
    squares: np.ndarray


@dataclass(frozen=True, eq=False)
class Tally:
    """The confusion matrix of each group of one attribute, or of an intersection.

    `places` ranks each group among all that the file has, so that it keeps its colour when others are
    dropped. `moments` sums, over individuals, the outer product of each one's weights in the four cells;
    it is None where each person has one row. `strata` holds the weights by group and stratum,
    and `strata_people` their numbers of people.
    """

    by: tuple[str, ...]
    keys: tuple[tuple[str, ...], ...]
    places: np.ndarray
    unknown: int
    people: np.ndarray
    weights: np.ndarray
    squares: np.ndarray
    weighted: bool
    moments: np.ndarray | None = None
    strata: np.ndarray | None = None
    strata_people: np.ndarray | None = None
    strata_names: tuple[str, ...] = ()
    _sizes: dict[tuple[Metric, float], np.ndarray] = field(default_factory=dict, init=False, repr=False)

    def sizes(self, metric: Metric, tail: float) -> np.ndarray:
        """By share and group, the effective sample size for limits that miss with chance `tail`."""
        if (sizes := self._sizes.get((metric, tail))) is None:
            if len(self._sizes) > _MOST_SIZES_KEPT:
                self._sizes.clear()
            sizes = self._sizes[metric, tail] = np.array([self._size(share, tail) for share in metric.shares])
        return sizes

    def estimates(self, metric: Metric) -> Estimates:
        def limits(groups: np.ndarray, tail: float, growth: float) -> tuple[Limits, np.ndarray]:
            sizes = self.sizes(metric, tail)[:, groups] * growth
            return metric.limits(self.weights[groups], tail, sizes), sizes.min(axis=0)

        values = metric.value(self.weights)
        return Estimates(self.keys, self.people.sum(axis=1), values, limits, metric.undefined_when)

    def units(self, cells: np.ndarray) -> np.ndarray:
        """Kish's effective number of individuals that each group has in these cells."""
        squares = self.squares @ cells if self.moments is None else cells @ self.moments @ cells
        return kish(self.weights @ cells, squares)

    def _size(self, share: Share, tail: float) -> np.ndarray:
        size = (
            row_size(share, WeightedSums(self.people, self.weights, self.squares), tail)
            if self.weighted
            else self.people @ share.among
        )
        if self.moments is None:
            return size
        of, rest = share.of, share.among - share.of
        products = (left @ self.moments @ right for left, right in ((of, of), (rest, rest), (of, rest)))
        return clustered_size(size, Moments(self.weights @ of, self.weights @ rest, *products), tail)


def row_size(share: Share, sums: WeightedSums, tail: float) -> np.ndarray:
    """The effective sample size of weighted rows that are independent."""
    people, weights, squares = ((part @ share.of, part @ (share.among - share.of)) for part in sums)
    return weighted_size(Moments(*weights, *squares), *people, tail)


@dataclass(frozen=True, eq=False)
class Tallies:
    """A tally for each attribute, then for their intersection; `overall` takes in unknown groups too.

    `sums` are the grid's own, from which any other grouping can be tallied.
    """

    tallies: tuple[Tally, ...]
    overall: Tally
    people: People
    sums: Sequence[np.ndarray]


def combine(columns: Sequence[np.ndarray], sizes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Numbers the combinations of codes (each from -1): every row's number, and every number's codes."""
    cell: np.ndarray = np.zeros(len(columns[0]), dtype=np.uint16)
    keys = np.zeros((1, 0), dtype=np.int64)
    for codes, size in zip(columns, sizes, strict=True):
        width = size + 1
        is_dense = len(keys) * width < _DENSE_CELLS
        cell = cell.astype(np.uint16 if is_dense else np.int64, copy=False)
        cell *= width
        np.add(cell, codes, out=cell, casting="unsafe")
        cell += 1
        if is_dense:
            present = np.arange(len(keys) * width)
        else:
            cell, present = pd.factorize(cell, sort=True)
        keys = np.column_stack([keys[present // width], present % width - 1])
    return cell, keys


class Grid:
    """Places each row in a cell: one combination of its groups, stratum and person."""

    def __init__(self, people: People) -> None:
        self.people = people
        described = [*people.attributes, *([people.stratum] if people.stratum else [])]
        columns, sizes = [c.codes for c in described], [len(c.names) for c in described]
        if people.person is not None:
            columns, sizes = [*columns, people.person], [*sizes, int(people.person.max()) + 1]
        self.cell, self.keys = combine(columns, sizes)

    @property
    def groupings(self) -> list[tuple[int, ...]]:
        every = tuple(range(len(self.people.attributes)))
        return [(place,) for place in every] + ([every] if len(every) > 1 else [])

    def slots(self) -> np.ndarray:
        """Each row's cell and label, as 2 * cell + label."""
        slots: np.ndarray = self.cell.astype(np.uint16 if len(self.keys) < _DENSE_CELLS // 4 else np.int64)
        slots *= 2
        if self.people.label is not None:
            np.add(slots, self.people.label, out=slots, casting="unsafe")
        return slots

    def amounts(self) -> list[np.ndarray | None]:
        """What each row adds to the three `WeightedSums`: one array where they are all the same."""
        count, weight, mass = self.people.count, self.people.weight, self.people.mass
        return [count] if weight is None or mass is None else [count, mass, mass * weight]

    def sums(self, decision: np.ndarray) -> list[np.ndarray]:
        """For each of `amounts`, a flat array of cells by outcomes."""
        slots = self.slots()
        slots *= 2
        np.add(slots, decision, out=slots, casting="unsafe")
        return [_add_up(slots, amount, 4 * len(self.keys)) for amount in self.amounts()]

    def count(self, decision: np.ndarray) -> Tallies:
        return self.counts(self.sums(decision))

    def counts(self, sums: Sequence[np.ndarray]) -> Tallies:
        """From a flat array of cells by outcomes for each of `amounts`."""
        *tallies, overall = self.tallies(sums, [*self.groupings, ()])
        return Tallies(tuple(tallies), overall, self.people, sums)

    def tallies(self, sums: Sequence[np.ndarray], groupings: Sequence[tuple[int, ...]]) -> list[Tally]:
        shaped = [np.reshape(part, (-1, 4)).astype(float) for part in sums]
        occupied = shaped[0].any(axis=1)
        cells = WeightedSums(*[part[occupied] for part in shaped] * (3 // len(shaped)))
        keys = self.keys[occupied]
        return [self._tally(by, keys, cells) for by in groupings]

    def group_of_rows(self, tally: Tally, by: tuple[int, ...]) -> np.ndarray:
        return self.group_of_cells(tally, by)[self.cell]

    def group_of_cells(self, tally: Tally, by: tuple[int, ...]) -> np.ndarray:
        """Each cell's place in `tally`, which is of the attributes `by`; -1 where its group is unknown."""
        names = [self.people.attributes[place].names for place in by]
        place_of = {key: place for place, key in enumerate(tally.keys)}
        distinct, inverse = np.unique(self.keys[:, by], axis=0, return_inverse=True)
        places = [place_of.get(_key(names, codes), -1) if min(codes) >= 0 else -1 for codes in distinct]
        return np.array(places)[inverse]

    def _tally(self, by: tuple[int, ...], keys: np.ndarray, cells: WeightedSums) -> Tally:
        attributes: list[Categories] = [self.people.attributes[place] for place in by]
        known = (keys[:, by] >= 0).all(axis=1)
        unknown = int(cells.people[~known].sum())
        keys, cells = keys[known], WeightedSums(*(part[known] for part in cells))
        sizes = [len(attribute.names) for attribute in attributes]
        numbered, possible = combine(
            [keys[:, place] for place in by] or [np.zeros(len(keys), int)], sizes or [1]
        )
        present, group = np.unique(numbered, return_inverse=True)
        codes = possible[present][:, : len(by)]
        if len(codes) > MAX_INTERSECTIONS:
            raise InputError(
                f"Together {listed(a.name for a in attributes)} make {len(codes):,} groups; the limit is "
                f"{MAX_INTERSECTIONS:,}.",
                "Choose fewer group columns, or merge their values or cut them into bands.",
            )
        moments = strata = strata_people = None
        if self.people.person is not None:
            individual, owners = combine(
                [group, keys[:, -1]], [len(codes), int(keys[:, -1].max(initial=0)) + 1]
            )
            vectors = _by(individual, cells.weights, len(owners))
            products = (vectors[:, :, None] * vectors[:, None, :]).reshape(-1, 16)
            moments = _by(np.maximum(owners[:, 0], 0), products, len(codes) or 1)[: len(codes)].reshape(
                -1, 4, 4
            )
        if self.people.stratum and by:
            stratum, width = keys[:, len(self.people.attributes)], len(self.people.stratum.names)
            placed = (group * width + stratum)[stratum >= 0]
            strata = _by(placed, cells.weights[stratum >= 0], len(codes) * width).reshape(
                len(codes), width, 4
            )
            heads = cells.people[stratum >= 0].sum(axis=1)
            strata_people = np.bincount(placed, heads, len(codes) * width).reshape(len(codes), width)
        return Tally(
            tuple(attribute.name for attribute in attributes),
            tuple(_key([attribute.names for attribute in attributes], row) for row in codes.tolist()),
            codes @ np.cumprod([1, *sizes[:0:-1]], dtype=float)[::-1][: len(by)],
            unknown,
            *WeightedSums(*(_by(group, part, len(codes)) for part in cells)),
            weighted=self.people.weight is not None,
            moments=moments,
            strata=strata,
            strata_people=strata_people,
            strata_names=self.people.stratum.names if self.people.stratum else (),
        )


def _key(names: Sequence[Sequence[str]], codes: Sequence[int]) -> tuple[str, ...]:
    return tuple(options[code] for options, code in zip(names, codes, strict=True))


def _by(index: np.ndarray, rows: np.ndarray, size: int) -> np.ndarray:
    return np.column_stack([np.bincount(index, column, size) for column in rows.T]).astype(float)


def _add_up(slots: np.ndarray, amount: np.ndarray | None, size: int) -> np.ndarray:
    """`bincount` in pieces, since it widens its whole input to 64 bits."""
    step = max(1 << 18, size)
    pieces = (slice(start, start + step) for start in range(0, len(slots), step))
    return sum(
        (np.bincount(slots[p], None if amount is None else amount[p], size) for p in pieces), np.zeros(size)
    )
