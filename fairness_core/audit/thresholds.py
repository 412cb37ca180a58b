"""Scores as decisions. A score at or above the threshold is positive."""

import numpy as np

from fairness_core.audit.counts import Grid, Tallies
from fairness_core.base.errors import InputError, option

_WIDEST_RUNNING_WEIGHTS = 1e4


def median(score: np.ndarray, mass: np.ndarray | None) -> float:
    """Returns the median score, including people of unknown group. Each row is weighted by its `mass`."""
    if mass is None:
        return float(np.median(score))
    order = np.argsort(score)
    running = np.cumsum(mass[order])
    # The sums are rounded, so allow a tiny margin to recognise an exact half at any scale of the weights.
    middle = np.searchsorted(running, running[-1] / 2 * np.array([1 - 5e-14, 1 + 5e-14]))
    return float(score[order[middle]].mean())


def median_cut(score: np.ndarray, middle: float) -> float:
    """The threshold that selects those strictly above the median."""
    lowest_above = float(score.min(where=score > middle, initial=np.inf))
    return lowest_above if np.isfinite(lowest_above) else float(np.nextafter(middle, np.inf))


def no_threshold(score: np.ndarray) -> InputError:
    return InputError(
        f"The scores need a threshold. They run from {score.min():g} to {score.max():g}.",
        f"Give {option('threshold')}: the lowest score that counts as positive, or 'median' for the scores "
        "above the median.",
    )


class SortedScores:
    """Sorts the scores once. The counts at any threshold then cost one binary search for each cell.

    `scores`, `slots`, `amounts` and `persons` hold the rows in order of score.
    """

    def __init__(self, grid: Grid, score: np.ndarray) -> None:
        self.grid, self._score, weight = grid, score, grid.people.weight
        self._is_lopsided = weight is not None and weight.max() > _WIDEST_RUNNING_WEIGHTS * weight.min()
        order = np.argsort(score)
        self.scores = score[order]
        self.slots = slots = grid.slots()[order]
        self.amounts = [None if amount is None else amount[order] for amount in grid.amounts()]
        self.persons = None if grid.people.person is None else grid.people.person[order]
        count = 2 * len(grid.codes)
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

    def sums(self, threshold: float) -> list[np.ndarray]:
        """Returns an array of cells by the four outcomes for each of the grid's amounts."""
        if self._is_lopsided:  # a difference of running sums would lose the lightest rows
            return self.grid.sums(self._score >= threshold)
        cuts = np.searchsorted(self._marks, np.searchsorted(self.scores, threshold) + self._origins[:-1])
        edges = np.column_stack([self._bounds[:-1], cuts, self._bounds[1:]])
        return [np.diff(edges if sums is None else sums[edges]).reshape(-1, 4) for sums in self._running]

    def count(self, threshold: float) -> Tallies:
        if self.persons is not None:  # running sums do not show how far a person's rows agree
            return self.grid.count(self._score >= threshold)
        return self.grid.counts(self.sums(threshold))
