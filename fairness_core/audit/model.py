"""A model's decisions or scores. It keeps what is costly, so that each new set of criteria is quick."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from fairness_core.audit.counts import Grid, Tallies
from fairness_core.audit.thresholds import SortedScores, median, median_cut, no_threshold

T = TypeVar("T")


class Model:
    """A column of decisions or of scores. `sweeping` sorts scores once, for a threshold that will move."""

    def __init__(self, grid: Grid, name: str, *, sweeping: bool = False) -> None:
        self.grid, self.people, self.name, self.sweeping = grid, grid.people, name, sweeping
        self.score = self.people.scores.get(name)
        self._latest: tuple[float | None, Tallies] | None = None
        self._kept: dict[Hashable, Any] = {}

    def kept(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(model, *arguments)`, worked out once."""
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
        """For each of the grid's amounts, its cells by the four outcomes."""
        cut = self.cut(threshold)
        if cut is not None and self.sweeping:
            return self.sorted_scores.sums(cut)
        return self.grid.sums(self.decisions(cut))

    def counts(self, threshold: float | str | None) -> Tallies:
        cut, latest = self.cut(threshold), self._latest
        if latest is None or latest[0] != cut:
            if self.people.person is None:
                self._latest = latest = (cut, self.grid.counts(self.sums(cut)))
            else:  # how each person's rows agree cannot be read from sums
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
