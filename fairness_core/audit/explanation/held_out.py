"""Measures how well features predict the group or the outcome for held-out people."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fairness_core.audit.explanation.terms import Design
from fairness_core.audit.people import People
from fairness_core.stats.auc import delong

GROUP, OUTCOME = 1, 2
"""The design's columns that can be predicted."""
_SPLIT = 20_240_613
_STEPS = 4_096


class Halves:
    """Predicts each half of the people from the other half, and averages the two AUCs.

    A person's rows stay in one half. The people in a row of counts are assigned to halves one by one.
    """

    def __init__(self, design: Design, people: People) -> None:
        random, ones = np.random.default_rng(_SPLIT), np.ones(len(people))
        count = ones if people.count is None else people.count
        if people.person is None:
            first = random.binomial(count.astype(np.int64), 0.5).astype(float)
        else:
            first = count * (random.random(people.person.max() + 1) < 0.5)[people.person]
        weight = ones if people.weight is None else people.weight
        self._design, self._masses = design, (first * weight, (count - first) * weight)
        self._products = [design.products(mass) for mass in self._masses]
        self._one_person = float(count @ weight / count.sum())

    @property
    def products(self) -> np.ndarray:
        """The design's cross-products over both halves."""
        return self._products[0] + self._products[1]

    def alone(self, place: int, target: int) -> float | None:
        """The AUC of one term."""
        term, span = self._design.terms[place], self._design.spans[place]
        return self._auc(span, target, lambda slopes: term.values(slopes[span]))

    def together(self, places: list[int], target: int) -> float | None:
        """Returns the AUC of these terms. For the outcome, the group is included, as in the decomposition."""
        spans = [self._design.spans[place] for place in places]
        columns = np.concatenate([np.arange(2 * (target == OUTCOME)), *spans])
        return self._auc(columns, target, partial(_with_group, self._design))

    def _auc(
        self, columns: np.ndarray, target: int, predict: Callable[[np.ndarray], np.ndarray]
    ) -> float | None:
        """Least squares, with a ridge of one person on each column."""
        truth = self._design.in_group if target == GROUP else self._design.outcome
        areas = []
        for products, mass in zip(self._products, self._masses[::-1], strict=True):
            sums = products[0] + products[1]
            if not (total := sums[:2].sum()):
                return None
            centred, slopes = products - np.outer(sums, sums) / total, np.zeros(len(sums))
            ridge = max(self._one_person, 1e-9 * total) * np.eye(len(columns))
            matrix = centred[np.ix_(columns, columns)] + ridge
            slopes[columns] = np.linalg.solve(matrix, centred[columns, target])
            areas.append(_area(predict(slopes), truth, mass))
        return None if np.isnan(areas).any() else float(np.mean(areas))


def _with_group(design: Design, slopes: np.ndarray) -> np.ndarray:
    return design.values(slopes) + slopes[design.in_group]


def _area(predicted: np.ndarray, truth: np.ndarray, mass: np.ndarray) -> float:
    """Returns the AUC. Predictions are rounded to fine steps, so that they need no sorting."""
    low, reach = predicted.min(), max(np.ptp(predicted), 1e-9)
    steps = ((predicted - low) * ((_STEPS - 1) / reach)).astype(np.intp)
    slots = np.arange(2 * _STEPS)
    return delong(slots // 2, slots % 2, np.bincount(2 * steps + truth, mass, 2 * _STEPS)).value
