"""Divides a log for replay, so that each run learns from some rows and is judged on the others.

Each cell (a group and an arm) is shuffled and cut into twenty slices. A run holds out four adjacent ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairness_core.bandit.log import Log, require_every_arm_tried

SLICES, HELD_OUT = 20, 4
FEWEST_RUNS = SLICES // HELD_OUT
Draw = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""(some runs, the cell of each) -> their rewards, and a mask of the runs that have now emptied a cell."""


@dataclass(frozen=True, eq=False)
class Deck:
    """A log's `rows`, sorted by cell. `edges[cell, slice]` counts the cell's rows before that slice."""

    log: Log
    seed: int
    rows: Log
    edges: np.ndarray
    sums: np.ndarray  # as Log.sums_by, for the slices

    @cached_property
    def _twice_over(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Each cell's rewards twice in a row, so that a range of rows can wrap around the cell's end.

        Where propensities vary, also the total of their inverses before each place.
        """

        def twice(values: np.ndarray) -> np.ndarray:
            cells = np.split(values, np.cumsum(self.edges[:-1, -1]))
            return np.concatenate([part for cell in cells for part in (cell, cell)])

        if self.rows.propensity is None:
            return twice(self.rows.reward), None
        return twice(self.rows.reward), np.concatenate(([0.0], np.cumsum(twice(1 / self.rows.propensity))))

    def drawer(self, runs: int, *, replace: bool, rng: np.random.Generator) -> Draw:
        """Returns a function that draws each run's rewards from the rows that the run may learn from."""
        offset = _offsets(runs)[:, None]
        sizes = self.edges[:, -1]
        twice_round = np.hstack([self.edges[:, :-1], self.edges + sizes[:, None]])
        cells = np.arange(sizes.size)
        # All are [run, cell], flattened. A run's rows go from `first` round the end of the cell.
        first = twice_round[cells, offset + HELD_OUT].ravel()
        count = twice_round[cells, offset + SLICES].ravel() - first
        first += np.tile(2 * (np.cumsum(sizes) - sizes), runs)
        rewards, weight_before = self._twice_over
        if weight_before is None and not replace:
            return _without_replacement(rewards, first, count, sizes.size, rng)

        def draw(run: np.ndarray, cell: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            at, never = run * sizes.size + cell, np.zeros(run.size, dtype=bool)
            start, size, lot = first[at], count[at], rng.random(run.size)
            if weight_before is None:
                return rewards[start + (lot * size).astype(np.intp)], never
            # A row that was unlikely to be logged stands for more people, and is drawn that much more often.
            low, high = weight_before[start], weight_before[start + size]
            row = weight_before.searchsorted(low + lot * (high - low), "right") - 1
            return rewards[np.clip(row, start, start + size - 1)], never

        return draw


def deal(log: Log, seed: int = 0) -> Deck:
    require_every_arm_tried(log, times=2)
    order = np.random.default_rng([seed, 2]).permutation(log.size)
    rows = log.take(order[np.argsort(log.cell.astype(np.int16)[order], kind="stable")])
    sizes = log.counts.astype(np.intp).ravel()
    edges = -(-sizes[:, None] * np.arange(SLICES + 1) // SLICES)
    part = np.repeat(np.tile(np.arange(SLICES), sizes.size), np.diff(edges).ravel())
    return Deck(log, seed, rows, edges, rows.sums_by(part, SLICES))


def held_out(runs: int) -> np.ndarray:
    """A mask, [run, slice]. The first five runs hold out every slice between them."""
    return (np.arange(SLICES) - _offsets(runs)[:, None]) % SLICES < HELD_OUT


def _offsets(runs: int) -> np.ndarray:
    run = np.arange(runs)
    return (run * HELD_OUT + run // FEWEST_RUNS) % SLICES


def _without_replacement(
    rewards: np.ndarray, first: np.ndarray, count: np.ndarray, cells: int, rng: np.random.Generator
) -> Draw:
    """Steps through the rows by a stride that is coprime to their count, which visits each row once."""
    place, stride = rng.integers(count), rng.integers(count) + 1
    while (repeats := np.gcd(stride, count) > 1).any():
        stride[repeats] = rng.integers(count[repeats]) + 1
    left = count.copy()

    def draw(run: np.ndarray, cell: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        at = run * cells + cell
        place[at] = here = (place[at] + stride[at]) % count[at]
        left[at] = remaining = left[at] - 1
        return rewards[first[at] + here], remaining == 0

    return draw
