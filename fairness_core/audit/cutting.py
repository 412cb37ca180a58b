"""Scores as decisions. A score at or above the threshold is positive."""

import numpy as np

from fairness_core.audit.counts import Counts, Grid
from fairness_core.audit.people import People
from fairness_core.errors import InputError


def median(people: People, score: np.ndarray) -> float:
    """Of everyone, unknown groups included."""
    if people.mass is None:
        return float(np.median(score))
    order = np.argsort(score)
    running = np.cumsum(people.mass[order])
    middle = [np.searchsorted(running, running[-1] / 2, side=side) for side in ("left", "right")]
    return float(score[order[middle]].mean())


def median_cut(score: np.ndarray, middle: float) -> float:
    """The threshold that selects those strictly above the median."""
    lowest_above = float(score.min(where=score > middle, initial=np.inf))
    return lowest_above if np.isfinite(lowest_above) else float(np.nextafter(middle, np.inf))


def no_threshold(score: np.ndarray) -> InputError:
    return InputError(
        f"Scores need a threshold; these run from {score.min():g} to {score.max():g}.",
        "Give --threshold: the lowest score that is positive, or 'median' for those above the median.",
    )


class SortedScores:
    """Sorts the scores once. The counts at any threshold then cost one binary search for each cell.

    `scores`, `slots` and `amounts` hold the rows in order of score.
    """

    def __init__(self, grid: Grid, score: np.ndarray) -> None:
        self.grid = grid
        order = np.argsort(score)
        self.scores = score[order]
        self.slots = slots = grid.slots()[order]
        self.amounts = [None if amount is None else amount[order] for amount in grid.amounts()]
        count = 2 * len(grid.keys)
        ranks = np.argsort(slots.astype(np.min_scalar_type(count)), kind="stable")  # one pass for each byte
        self._origins = np.arange(count + 1) * len(score)
        sizes = np.bincount(slots, minlength=count)
        self._bounds = np.concatenate([[0], np.cumsum(sizes)])
        self._marks = np.repeat(self._origins[:-1], sizes)
        self._marks += ranks
        self._running = [
            None if amount is None else np.concatenate([[0], np.cumsum(amount[ranks])])
            for amount in self.amounts
        ]

    def sums(self, thresholds: float | np.ndarray) -> list[np.ndarray]:
        """For each of the grid's amounts, an array of (thresholds,) cells and the four outcomes."""
        rank = np.searchsorted(self.scores, thresholds)
        cuts = np.searchsorted(self._marks, np.add.outer(rank, self._origins[:-1]))
        edges = np.stack(np.broadcast_arrays(self._bounds[:-1], cuts, self._bounds[1:]), axis=-1)
        return [
            np.diff(edges if running is None else running[edges]).reshape(*np.shape(rank), -1, 4)
            for running in self._running
        ]

    def count(self, threshold: float) -> Counts:
        return self.grid.counts(self.sums(threshold))
