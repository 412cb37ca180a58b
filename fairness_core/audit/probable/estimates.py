"""The slow step: computes both estimates of each group's confusion matrix, and their covariance.

Both are weighted sums of the rows. Weighting counts a row towards each group by its probability. Regression
fits each cell of the matrix on the probabilities by least squares, and reads off the fit at probability 1.
The covariance is the sandwich estimate: HC3 for independent rows, and its clustered form for repeated people.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fairness_core.audit.people import People
from fairness_core.stats.intervals import divide

_ROWS_AT_A_TIME = 1 << 14
_MOST_LEVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class Fit:
    """`cells[group, cell]` is the share of a group in each cell, and NaN where it cannot be estimated.

    `row_squares[group, cell]` adds up the squares of the rows' weights in that estimate. `person_squares` is
    the same over individuals, as an outer product, where they repeat. `freedom` is the number of independent
    units that each group's variance rests on.
    """

    cells: np.ndarray
    covariance: np.ndarray
    row_squares: np.ndarray
    person_squares: np.ndarray | None
    freedom: np.ndarray


class Fits(NamedTuple):
    """`counts[group, cell]` is the expected weight of people, by their probabilities."""

    weighting: Fit
    regression: Fit
    counts: np.ndarray


@dataclass(frozen=True)
class _Piece:
    """Some rows. `starts` has the first row of each person, where people repeat."""

    chances: np.ndarray
    outcomes: np.ndarray
    count: np.ndarray
    weight: np.ndarray
    starts: np.ndarray | None


_Terms = tuple[np.ndarray, np.ndarray, np.ndarray]
"""By row and group: the weight in the estimate, the leverage, and each cell's residual."""


def both_fits(people: People, outcome: np.ndarray) -> Fits:
    """`outcome` is each row's place in a confusion matrix."""
    assert people.chances is not None
    groups, width = people.chances.shape[1], 2 if people.label is None else 4
    order = None if people.person is None else np.argsort(people.person, kind="stable")

    def pieces() -> Iterator[_Piece]:
        return _pieces(people, outcome, width, order)

    products, counts = np.zeros((groups, groups)), np.zeros((groups, width))
    for piece in pieces():
        shared_out = (piece.chances * (piece.count * piece.weight)).T
        products += shared_out @ piece.chances
        counts += shared_out @ piece.outcomes
    totals = counts.sum(axis=1)
    inverse, is_identified = _inverse(products)
    means, slopes = counts / totals[:, None], inverse @ counts

    def by_weighting(piece: _Piece) -> _Terms:
        pull = piece.chances * piece.weight / totals
        return pull, pull, piece.outcomes[:, None, :] - means

    def by_regression(piece: _Piece) -> _Terms:
        pull = piece.chances @ inverse * piece.weight
        leverage = (pull * piece.chances).sum(axis=1, keepdims=True)
        return pull, leverage, (piece.outcomes - piece.chances @ slopes)[:, None, :]

    return Fits(
        _fit(means, pieces(), by_weighting),
        _fit(np.where(is_identified[:, None], slopes.round(13), np.nan), pieces(), by_regression),
        _four_cells(counts, 1),
    )


def _inverse(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the inverse, and which groups a regression can tell apart.

    Equal probabilities for all give none.
    """
    scale = np.outer(*[np.sqrt(np.diag(products))] * 2)
    inverse = np.linalg.pinv(products / scale, 1e-10, hermitian=True)
    return inverse / scale, np.diag(inverse @ (products / scale)) > 1 - 1e-5


def _pieces(people: People, outcome: np.ndarray, width: int, order: np.ndarray | None) -> Iterator[_Piece]:
    """Yields the rows in pieces, keeping each person's rows together."""
    assert people.chances is not None
    starts = None
    if people.person is not None:
        starts = np.flatnonzero(np.diff(people.person[order].astype(np.int64), prepend=-1))
    edges = np.arange(0, len(outcome), _ROWS_AT_A_TIME)
    if starts is not None:
        edges = np.unique(starts[np.searchsorted(starts, edges, "right") - 1])
    for first, end in zip(edges, [*edges[1:], len(outcome)], strict=True):
        rows = slice(first, end) if order is None else order[first:end]
        count, weight = (
            np.ones((end - first, 1)) if amount is None else amount[rows][:, None]
            for amount in (people.count, people.weight)
        )
        own = (
            None
            if starts is None
            else starts[slice(*np.searchsorted(starts, np.array([first, end])))] - first
        )
        yield _Piece(people.chances[rows], np.eye(width)[outcome[rows]], count, weight, own)


def _fit(cells: np.ndarray, pieces: Iterator[_Piece], terms: Callable[[_Piece], _Terms]) -> Fit:
    groups, width = cells.shape
    covariance, row_squares = np.zeros((cells.size, cells.size)), np.zeros(cells.shape)
    person_squares, powers, repeats = np.zeros((groups, width, width)), np.zeros((2, groups)), False
    for piece in pieces:
        pull, leverage, residuals = terms(piece)
        row_squares += (piece.count * pull**2).T @ piece.outcomes
        units, parts = piece.count, pull[:, :, None] * residuals
        if piece.starts is not None:
            each = piece.count[:, :, None]
            by_cell = np.add.reduceat(each * pull[:, :, None] * piece.outcomes[:, None, :], piece.starts)
            person_squares += np.einsum("pgc,pgd->gcd", by_cell, by_cell)
            parts = np.add.reduceat(each * parts, piece.starts)
            leverage = np.add.reduceat(piece.count * leverage, piece.starts)
            pull, units, repeats = by_cell.sum(axis=2), np.ones((len(parts), 1)), True
        parts *= (np.sqrt(units) / (1 - np.minimum(leverage, _MOST_LEVERAGE)))[:, :, None]
        flat, squares = parts.reshape(len(parts), -1), pull * pull
        covariance += flat.T @ flat
        powers += [units[:, 0] @ squares, units[:, 0] @ (squares * squares)]
    return Fit(
        _four_cells(cells, 1),
        _four_cells(covariance.reshape(groups, width, groups, width), 1, 3),
        _four_cells(row_squares, 1),
        _four_cells(person_squares, 1, 2) if repeats else None,
        np.fmax(divide(powers[0] ** 2, powers[1]) - 1, 1),
    )


def _four_cells(values: np.ndarray, *axes: int) -> np.ndarray:
    """Without true labels, the last two cells are empty."""
    return np.pad(values, [(0, 4 - size if axis in axes else 0) for axis, size in enumerate(values.shape)])
