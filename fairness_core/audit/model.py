"""A model's decisions or scores. Slow results are stored, so that a change of criteria is quick."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from fairness_core.audit.counts import Grid, Tallies
from fairness_core.audit.thresholds import SortedScores, median, median_cut, no_threshold

T = TypeVar("T")


class Model:
    """A column of decisions or scores.

    `sweeping` sorts the scores once, so that the threshold can move quickly.
    """

    def __init__(self, grid: Grid, name: str, *, sweeping: bool = False) -> None:
        self.grid, self.people, self.name, self.sweeping = grid, grid.people, name, sweeping
        self.score = self.people.scores.get(name)
        self._latest: tuple[float | None, Tallies] | None = None
        self._kept: dict[Hashable, Any] = {}

    def kept(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """Returns `compute(model, *arguments)`, which is computed only once."""
        if (key := (compute, arguments)) not in self._kept:
            self._kept[key] = compute(self, *arguments)
        return self._kept[key]

    @cached_property
    def sorted_scores(self) -> SortedScores:
        assert self.score is not None
        return SortedScores(self.grid, self.score)

    def cut(self, threshold: float | str | None) -> float | None:
        if self.score is None:
            return None
        if threshold is None:
            raise no_threshold(self.score)
        return self._median_cut if isinstance(threshold, str) else threshold

    def decisions(self, threshold: float | str | None) -> np.ndarray:
        return self.people.decisions[self.name] if self.score is None else self.score >= self.cut(threshold)

    def sums(self, threshold: float | str | None) -> list[np.ndarray]:
        """Returns an array of cells by the four outcomes for each of the grid's amounts."""
        cut = self.cut(threshold)
        if cut is not None and self.sweeping:
            return self.sorted_scores.sums(cut)
        return self.grid.sums(self.decisions(cut))

    def counts(self, threshold: float | str | None) -> Tallies:
        cut, latest = self.cut(threshold), self._latest
        if latest is None or latest[0] != cut:
            if self.people.person is None:
                self._latest = latest = (cut, self.grid.counts(self.sums(cut)))
            else:  # sums do not show how far a person's rows agree with each other
                self._latest = latest = (cut, self.grid.count(self.decisions(cut)))
        return latest[1]

    @cached_property
    def median(self) -> float:
        assert self.score is not None
        return median(self.score, self.people.mass)

    @cached_property
    def _median_cut(self) -> float:
        assert self.score is not None
        return median_cut(self.score, self.median)
