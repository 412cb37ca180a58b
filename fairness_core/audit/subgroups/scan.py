"""Scans combinations of group values for suspected subgroups, which the held-out half must then confirm."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from fairness_core.audit.counts import Grid, combine
from fairness_core.audit.metrics import Metric
from fairness_core.audit.people import People
from fairness_core.base.progress import Progress
from fairness_core.stats.intervals import divide

MOST_ATTRIBUTES_COMBINED = 3
MOST_SUSPECTS = 8
FEWEST_PEOPLE = 10
_COST_OF_A_CONDITION = 0.25  # In standard errors. It makes the shorter of two nearly equal descriptions win.

Where = tuple[tuple[int, int], ...]
"""A subgroup, as pairs of a column's index and the code of a value."""


class Scanner:
    """One half's people, counted by combination of group values. `sign` is 1 if a higher metric is worse."""

    def __init__(self, people: People, metric: Metric, sign: int) -> None:
        grid = Grid(People(people.attributes, label=people.label, count=people.count, weight=people.weight))
        (decision,) = people.decisions.values()
        sums = [part.reshape(-1, 4) for part in grid.sums(decision)]
        heads, weights, squares = sums * (3 // len(sums))
        among, of = np.array([(share.among, share.of) for share in metric.shares]).transpose(1, 2, 0)
        occupied = (heads @ among).any(axis=1)
        unit = squares.sum() / weights.sum()
        self.sign, self.widths = sign, [len(attribute.names) for attribute in people.attributes]
        self.codes = np.ascontiguousarray(grid.codes[occupied].T)
        self.people = heads[occupied] @ among.sum(axis=1)
        self._hits, self._sizes = weights[occupied] @ of / unit, weights[occupied] @ among / unit
        self._squares = squares[occupied] @ among / unit**2

    def members(self, where: Where) -> np.ndarray:
        return np.all([self.codes[place] == code for place, code in where], axis=0)

    def excess(self, where: Where, given: Sequence[Where]) -> float:
        """Returns how many standard errors worse off a subgroup is, controlling for the subgroups `given`."""
        (_, scores, _) = self.scores([self.members(where).astype(np.int8)], [2], self.strata(given))
        return float(scores[-1]) if self.members(where).any() else 0.0

    def strata(self, given: Sequence[Where]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns each cell's stratum (which of `given` it is in), and its residual and variance there."""
        pattern = np.zeros(len(self.people), dtype=np.int64)
        for where in given:
            pattern = 2 * pattern + self.members(where)
        stratum = np.unique(pattern, return_inverse=True)[1]
        residual, variance = np.zeros(len(stratum)), np.zeros(len(stratum))
        for hits, size, squares in zip(self._hits.T, self._sizes.T, self._squares.T, strict=True):
            rate = np.nan_to_num(divide(np.bincount(stratum, hits), np.bincount(stratum, size)))[stratum]
            residual += self.sign * (hits - rate * size)
            variance += squares * np.maximum(rate * (1 - rate), 0)
        return stratum, residual, variance

    def scores(
        self, columns: list[np.ndarray], widths: list[int], strata: tuple[np.ndarray, np.ndarray, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the codes, Mantel-Haenszel score and size of each combination of `columns` that occurs."""
        stratum, residual, variance = strata
        totals = np.bincount(stratum, variance)
        part, keys = combine([*columns, stratum], [*widths, len(totals)])
        people, excess, spread = (np.bincount(part, x, len(keys)) for x in (self.people, residual, variance))
        present = people > 0
        keys, spread = keys[present], spread[present]
        spread *= np.maximum(1 - spread / np.maximum(totals[keys[:, -1]], 1e-300), 0)
        starts = np.flatnonzero(np.concatenate([[True], (keys[1:, :-1] != keys[:-1, :-1]).any(axis=1)]))
        people, excess, spread = (
            np.add.reduceat(x, starts) for x in (people[present], excess[present], spread)
        )
        # Bernstein's term keeps a rare event or two in a tiny subgroup from looking like a great excess.
        scores = np.where(spread > 1e-9, excess / np.sqrt(spread + np.abs(excess) / 3 + 1e-300), 0)
        return keys[starts, :-1], scores, people


def suspects(cells: Scanner, progress: Progress) -> tuple[list[Where], int]:
    """Returns the subgroups worth testing, and the number searched.

    Each is the subgroup that stands out most after controlling for the earlier ones. That stops one finding
    from coming back as each of its smaller parts.
    """
    found: list[Where] = []
    searched, bar = 0, 0.0
    worse: dict[tuple[int, ...], np.ndarray] = {}
    while len(cells.people) and len(found) < MOST_SUSPECTS:
        strata, best, best_score = cells.strata(found), None, bar
        subsets = list(worse if found else _subsets(len(cells.widths)))
        for done, subset in enumerate(subsets):
            progress((len(found) + done / len(subsets)) / MOST_SUSPECTS, "Searching subgroups")
            columns, widths = [cells.codes[p] for p in subset], [cells.widths[p] for p in subset]
            codes, scores, people = cells.scores(columns, widths, strata)
            if not found:
                eligible = (
                    (codes >= 0).all(axis=1) & (people >= FEWEST_PEOPLE) & (people < cells.people.sum())
                )
                searched += int(eligible.sum())
                worse[subset] = eligible & (scores > 0)
            scores = np.where(worse[subset], scores - _COST_OF_A_CONDITION * (len(subset) - 1), -np.inf)
            if scores.max() > best_score:
                best, best_score = (
                    tuple(zip(subset, codes[scores.argmax()].tolist(), strict=True)),
                    scores.max(),
                )
        if best is None:
            break
        found.append(best)
        # Each further suspect makes the test stricter for all, so it must score higher than chance usually
        # would.
        bar = max(1.5, -ndtri(1 / (searched + 1)) - _COST_OF_A_CONDITION)
    return found, searched


def _subsets(attributes: int) -> Iterator[tuple[int, ...]]:
    for size in range(1, MOST_ATTRIBUTES_COMBINED + 1):
        yield from combinations(range(attributes), size)
