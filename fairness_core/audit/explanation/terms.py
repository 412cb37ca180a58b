"""The terms of an additive model: a piecewise linear curve for a number, and indicators for a category."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairness_core.learning.encoding import Encoded

_MOST_KNOTS = 12
_TAIL = 0.005
"""The curve is flat beyond this share of people at each end, so that outliers do not affect it."""
_RARE = 5
_CELLS_AT_ONCE = 1 << 19


@dataclass(frozen=True, eq=False)
class Term:
    """One feature as `width` columns that add up to 1 in each row.

    Each row has `onward` in the column after its `place`, and 1 - `onward` in the column `place`.
    """

    name: str
    width: int
    place: np.ndarray
    onward: np.ndarray | None = None

    def values(self, coefficients: np.ndarray) -> np.ndarray:
        own = coefficients[self.place]
        return own if self.onward is None else own + self.onward * np.diff(coefficients, append=0)[self.place]


def term_of(feature: Encoded, count: np.ndarray | None, people: float) -> Term:
    """Returns the feature's term. A missing value is a separate category. More `people` allow more knots."""
    values, missing = feature.values, np.isnan(feature.values)
    if feature.kind == "category" or missing.all():
        codes = np.where(missing, len(feature.levels), values).astype(np.intp)
        sizes = np.bincount(codes, count)
        merged = np.where(sizes < _RARE, -1, np.arange(len(sizes)))
        kept = np.unique(merged[sizes > 0])
        return Term(feature.name, len(kept), np.searchsorted(kept, merged).astype(np.int16)[codes])
    knots = _knots(values[~missing], None if count is None else count[~missing], people)
    position = np.where(missing, len(knots), np.interp(values, knots, np.arange(len(knots))))
    place = position.astype(np.int16)
    onward = (position - place).astype(np.float32)
    return Term(feature.name, len(knots) + bool(missing.any()), place, onward if onward.any() else None)


def _knots(values: np.ndarray, count: np.ndarray | None, people: float) -> np.ndarray:
    most = int(np.clip(people ** (1 / 3) / 1.5, 2, _MOST_KNOTS))
    distinct = np.unique(values)
    if len(distinct) <= most:
        return distinct
    shares = np.linspace(_TAIL, 1 - _TAIL, most)
    knots = np.unique(np.quantile(values, shares, weights=count, method="inverted_cdf"))
    return knots if len(knots) > 1 else np.unique([distinct[0], *knots, distinct[-1]])


@dataclass(frozen=True, eq=False)
class Design:
    """The columns are the reference's indicator, the group's, the outcome, and then each term's."""

    terms: Sequence[Term]
    in_group: np.ndarray
    outcome: np.ndarray

    @cached_property
    def spans(self) -> list[np.ndarray]:
        """Each term's columns."""
        ends = np.cumsum([3, *(term.width for term in self.terms)])
        return [np.arange(start, start + term.width) for start, term in zip(ends, self.terms, strict=False)]

    @property
    def width(self) -> int:
        return 3 + sum(term.width for term in self.terms)

    def pieces(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yields the `rows` in batches, with their columns, so that the whole matrix is never in memory."""
        step = max(_CELLS_AT_ONCE // self.width, 1)
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            piece = np.zeros((len(some), self.width))
            cells, first = piece.ravel(), np.arange(len(some)) * self.width
            cells[first + self.in_group[some]] = 1
            piece[:, 2] = self.outcome[some]
            for term, span in zip(self.terms, self.spans, strict=True):
                at = first + span[0] + term.place[some]
                onward = np.zeros(1) if term.onward is None else term.onward[some].astype(float)
                cells[at + (onward > 0)] = onward
                cells[at] = 1 - onward
            yield some, piece

    def products(self, mass: np.ndarray) -> np.ndarray:
        """Returns the weighted cross-products of the columns, from which every fit is computed."""
        total = np.zeros((self.width, self.width))
        for rows, piece in self.pieces(np.flatnonzero(mass)):
            piece *= np.sqrt(mass[rows])[:, None]
            total += piece.T @ piece
        return total

    def values(self, coefficients: np.ndarray) -> np.ndarray:
        """The sum of the terms in each row."""
        parts = (term.values(coefficients[span]) for term, span in zip(self.terms, self.spans, strict=True))
        return sum(parts, np.zeros(len(self.outcome)))
