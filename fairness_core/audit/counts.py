"""Counts people into a confusion matrix for each group. This is the slow step, so it is done once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fairness_core.audit.metrics import Metric, Share
from fairness_core.audit.parity import Estimates
from fairness_core.audit.people import People
from fairness_core.audit.repeats import Repeats
from fairness_core.audit.strata import Pairs, Strata
from fairness_core.base.errors import InputError, listed
from fairness_core.stats.effective_size import Moments, clustered_size, kish, weighted_size
from fairness_core.stats.intervals import Limits
from fairness_core.tables import Categories
from fairness_core.tables.columns import renumber, sum_rows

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

    `places` is each group's position among all the file's groups, so that a group keeps its colour when
    others are dropped. `moments` is the sum, over individuals, of the outer product of their weights in the
    four cells. It is None if each person has one row. `stratified` splits the groups by stratum.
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
    stratified: Strata | None = None
    strata_names: tuple[str, ...] = ()
    _sizes: dict[tuple[Metric, float], np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def strata(self) -> np.ndarray | None:
        """The weights by group, stratum and outcome."""
        return self.stratified.spread(self.stratified.pairs.weights) if self.stratified else None

    def sizes(self, metric: Metric, tail: float) -> np.ndarray:
        """Returns the effective sample sizes by share and group, for limits that miss with chance `tail`."""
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
    """A tally for each group column, then for their intersection. `overall` includes people of unknown group.

    `sums` are the grid's sums, from which any other combination of columns can be tallied.
    """

    tallies: tuple[Tally, ...]
    overall: Tally
    people: People
    sums: Sequence[np.ndarray]


def combine(columns: Sequence[np.ndarray], sizes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Numbers the combinations of codes, which start at -1.

    Returns each row's number and each number's codes.
    """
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
            cell, present = renumber(cell, len(keys) * width)
        keys = np.column_stack([keys[present // width], present % width - 1])
    return cell, keys


class Grid:
    """Puts each row in a `cell`, which is one combination of groups and stratum.

    `codes` describes each cell.
    """

    def __init__(self, people: People) -> None:
        self.people = people
        described = [*people.attributes, *([people.stratum] if people.stratum else [])]
        self.cell, self.codes = combine([c.codes for c in described], [len(c.names) for c in described])

    @cached_property
    def repeats(self) -> Repeats | None:
        people = self.people
        return None if people.person is None else Repeats(people.person, self.cell, people.mass)

    @property
    def groupings(self) -> list[tuple[int, ...]]:
        every = tuple(range(len(self.people.attributes)))
        return [(place,) for place in every] + ([every] if len(every) > 1 else [])

    def slots(self) -> np.ndarray:
        """Each row's cell and label, as 2 * cell + label."""
        slots: np.ndarray = self.cell.astype(np.uint16 if len(self.codes) < _DENSE_CELLS // 4 else np.int64)
        slots *= 2
        if self.people.label is not None:
            np.add(slots, self.people.label, out=slots, casting="unsafe")
        return slots

    def amounts(self) -> list[np.ndarray | None]:
        """Returns what each row adds to the three `WeightedSums`.

        Without weights, one array serves for all three.
        """
        count, weight, mass = self.people.count, self.people.weight, self.people.mass
        return [count] if weight is None or mass is None else [count, mass, mass * weight]

    def outcomes(self, decision: np.ndarray) -> np.ndarray:
        """Each row's place in a confusion matrix."""
        label = self.people.label
        return decision.astype(np.int8) + (0 if label is None else 2 * label.astype(np.int8))

    def sums(self, decision: np.ndarray) -> list[np.ndarray]:
        """Returns a flat array of cells by outcomes for each of the `amounts`."""
        slots = self.slots()
        slots *= 2
        np.add(slots, decision, out=slots, casting="unsafe")
        return [_add_up(slots, amount, 4 * len(self.codes)) for amount in self.amounts()]

    def count(self, decision: np.ndarray) -> Tallies:
        counts = self.counts(self.sums(decision))
        if self.repeats is None:
            return counts
        outcome, tallies = self.outcomes(decision), []
        for by, tally in zip([*self.groupings, ()], [*counts.tallies, counts.overall], strict=True):
            moments = self.repeats.moments(outcome, by, self.group_of_cells(tally, by), len(tally.keys))
            tallies.append(replace(tally, moments=moments))
        return replace(counts, tallies=tuple(tallies[:-1]), overall=tallies[-1])

    def counts(self, sums: Sequence[np.ndarray]) -> Tallies:
        """Returns the tallies for each group column and for their intersection."""
        *tallies, overall = self.tallies(sums, [*self.groupings, ()])
        return Tallies(tuple(tallies), overall, self.people, sums)

    def tallies(self, sums: Sequence[np.ndarray], groupings: Sequence[tuple[int, ...]]) -> list[Tally]:
        """Returns a tally for each grouping, from an array of cells by outcomes for each of the `amounts`.

        Sums do not say which person a row belongs to, so these tallies have no `moments`. If people have
        several rows, use `count` for intervals.
        """
        cells, codes = [np.reshape(part, (-1, 4)).astype(float, copy=False) for part in sums], self.codes
        heads = cells[0] @ np.ones(4)
        if not (occupied := heads > 0).all():
            cells, codes, heads = [part[occupied] for part in cells], codes[occupied], heads[occupied]
        return [self._tally(by, codes, cells, heads) for by in groupings]

    def group_of_rows(self, tally: Tally, by: tuple[int, ...]) -> np.ndarray:
        return self.group_of_cells(tally, by)[self.cell]

    def group_of_cells(self, tally: Tally, by: tuple[int, ...]) -> np.ndarray:
        """Returns each cell's position in `tally`, which is grouped `by` those columns.

        An unknown group gives -1.
        """
        names = [self.people.attributes[place].names for place in by]
        place_of = {key: place for place, key in enumerate(tally.keys)}
        group, codes = self._groups(by, self.codes)
        return np.array([*(place_of.get(_key(names, row), -1) for row in codes.tolist()), -1])[group]

    def _groups(self, by: tuple[int, ...], cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns each cell's group (-1 if unknown) and each group's codes, from the codes of some cells."""
        columns = [cells[:, place] for place in by] or [np.zeros(len(cells), int)]
        number, possible = combine(columns, [len(self.people.attributes[place].names) for place in by] or [1])
        present = (np.bincount(number, minlength=len(possible)) > 0) & (possible >= 0).all(axis=1)
        return np.where(present, np.cumsum(present) - 1, -1)[number], possible[present][:, : len(by)]

    def _tally(
        self, by: tuple[int, ...], cells: np.ndarray, sums: Sequence[np.ndarray], heads: np.ndarray
    ) -> Tally:
        attributes: list[Categories] = [self.people.attributes[place] for place in by]
        group, codes = self._groups(by, cells)
        if len(codes) > MAX_INTERSECTIONS:
            raise InputError(
                f"The intersection of {listed(a.name for a in attributes)} has {len(codes):,} groups. The "
                f"limit is {MAX_INTERSECTIONS:,}.",
                "Choose fewer group columns, merge some of their values, or split numbers into bands.",
            )
        names, stratum = [attribute.names for attribute in attributes], self.people.stratum
        totals = WeightedSums(
            *[sum_rows(group + 1, part, len(codes) + 1)[1:] for part in sums] * (3 // len(sums))
        )
        stratified = None
        if stratum and by:
            weights = WeightedSums(*[*sums] * (3 // len(sums))).weights
            stratified = Strata(len(codes), len(stratum.names), Pairs(cells[:, -1], group, heads, weights))
        return Tally(
            tuple(attribute.name for attribute in attributes),
            tuple(_key(names, row) for row in codes.tolist()),
            codes @ np.cumprod([1, *map(len, names[:0:-1])], dtype=float)[::-1][: len(by)],
            int(heads[group < 0].sum()),
            *totals,
            weighted=self.people.weight is not None,
            stratified=stratified,
            strata_names=stratum.names if stratum else (),
        )


def _key(names: Sequence[Sequence[str]], codes: Sequence[int]) -> tuple[str, ...]:
    return tuple(options[code] for options, code in zip(names, codes, strict=True))


def _add_up(slots: np.ndarray, amount: np.ndarray | None, size: int) -> np.ndarray:
    """Runs `bincount` in pieces to save memory, because it converts its whole input to 64 bits."""
    step = max(1 << 18, size)
    pieces = (slice(start, start + step) for start in range(0, len(slots), step))
    return sum(
        (np.bincount(slots[p], None if amount is None else amount[p], size) for p in pieces), np.zeros(size)
    )
