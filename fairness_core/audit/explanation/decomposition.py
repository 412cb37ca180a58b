"""A gap as a sum of parts: the Oaxaca-Blinder decomposition, from one model that has the group in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from fairness_core.audit.explanation.terms import Design
from fairness_core.audit.people import People
from fairness_core.base.errors import InputError, option

_NOTHING = 1e-9


class Part(NamedTuple):
    """An estimate, with its standard error and degrees of freedom."""

    value: float
    error: float
    freedom: float

    def limits(self, tail: float) -> tuple[float, float]:
        reach = -float(stdtrit(self.freedom, tail)) * self.error
        return self.value - reach, self.value + reach


@dataclass(frozen=True, eq=False)
class Decomposition:
    """`overlaps` has, for each term, the share of its variance that the other features could supply.

    `slopes` are the coefficients of the design's columns, starting with each group's intercept.
    """

    slopes: np.ndarray
    contributions: tuple[Part, ...]
    explained: Part
    unexplained: Part
    overlaps: tuple[float, ...]
    r_squared: float
    coefficients: int


def decompose(design: Design, products: np.ndarray, people: People, used: Sequence[int]) -> Decomposition:
    """Fits the `used` terms by weighted least squares. `products` are the design's cross-products."""
    spans = [design.spans[place] for place in used]
    columns = np.concatenate([np.zeros(0, int), *spans])
    totals = products.diagonal()[:2]
    means = products[:2] / totals[:, None]
    within = products - means.T @ products[:2]
    difference = means[1] - means[0]
    inverse, rank = _inverse(within, products.diagonal(), columns)
    size = float(len(people) if people.count is None else people.count.sum())
    _check_size(size, rank + 2)
    if np.abs(within @ inverse @ difference - difference)[columns].max(initial=0) > 1e-5:
        raise InputError(
            "Together, the features tell the two groups apart exactly, so their part in the gap cannot be "
            "separated from the group's own effect.",
            f"Choose fewer features with {option('feature')}. Leave out those that follow from the group.",
        )
    slopes = inverse @ within[:, 2]
    owns = np.zeros((design.width, len(spans)))
    for place, span in enumerate(spans):
        owns[span, place] = 1
    values = (difference * slopes) @ owns
    # Correct the residuals, which are too small by about this factor. A person's rows count once, because
    # they may share one residual.
    individuals = size if people.person is None else max(people.person.max() + 1, 2 * (rank + 2))
    shrinkage = np.sqrt(1 - (rank + 2) / individuals)
    pulls = _pulls(design, means, totals, slopes, owns, inverse @ (owns * difference[:, None]), shrinkage)
    *parts, explained, unexplained = (
        _part(float(value), pull, people)
        for value, pull in zip([*values, values.sum(), difference[2] - values.sum()], pulls, strict=True)
    )
    hits = products[2, 2]
    spread, left = hits - hits**2 / totals.sum(), max(within[2, 2] - slopes @ within[:, 2], 0)
    r_squared = 1 - left / spread * (size - 1) / (size - rank - 2)
    overlaps = _overlaps(within, products.diagonal(), spans, slopes)
    slopes[:2] = means[:, 2] - means @ slopes
    return Decomposition(
        slopes, tuple(parts), explained, unexplained, overlaps, max(float(r_squared), 0), rank + 2
    )


def _check_size(size: float, coefficients: int) -> None:
    if size < 5 * coefficients:
        raise InputError(
            f"The model has {coefficients:,} coefficients, and the two groups have only {size:,.0f} people.",
            f"Each coefficient needs five people. Choose fewer features with {option('feature')}.",
        )


def _scaled(within: np.ndarray, sizes: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns those columns' part of the matrix, scaled so that rare and common categories are comparable."""
    scale = 1 / np.sqrt(np.where(sizes[columns] > 0, sizes[columns], np.inf))
    return within[np.ix_(columns, columns)] * np.outer(scale, scale), scale


def _inverse(within: np.ndarray, sizes: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, int]:
    """Returns the pseudo-inverse and its rank. With it, copies of a feature share its part equally."""
    matrix, scale = _scaled(within, sizes, columns)
    strengths, directions = np.linalg.eigh(matrix)
    is_real = strengths > _NOTHING
    root = directions[:, is_real] * scale[:, None] / np.sqrt(strengths[is_real])
    inverse = np.zeros_like(within)
    inverse[np.ix_(columns, columns)] = root @ root.T
    return inverse, int(is_real.sum())


def _pulls(
    design: Design,
    means: np.ndarray,
    totals: np.ndarray,
    slopes: np.ndarray,
    owns: np.ndarray,
    levers: np.ndarray,
    shrinkage: float,
) -> np.ndarray:
    """Returns each row's influence on each contribution, on their sum and on the unexplained part.

    A row affects a contribution in two ways: through the coefficients, and through its group's mean.
    """
    outcome, count = np.eye(design.width)[:, 2], owns.shape[1]
    onto = np.column_stack([outcome, outcome - slopes, levers, owns * slopes[:, None]])
    onto[:2] -= means @ onto  # so that each row is measured from its own group's mean
    pulls = np.empty((count + 2, len(design.outcome)), np.float32)
    for rows, piece in design.pieces(np.arange(len(design.outcome))):
        found = (piece @ onto).T
        side = np.array([-1 / totals[0], 1 / totals[1]])[design.in_group[rows]]
        residual = found[1] / shrinkage
        through_slopes, through_means = residual * found[2 : 2 + count], side * found[2 + count :]
        each = through_slopes + through_means
        whole = [each.sum(axis=0), side * residual - through_slopes.sum(axis=0)]
        pulls[:, rows[0] : rows[-1] + 1] = np.vstack([each, *whole]) * totals.sum()
    return pulls


def _part(value: float, pull: np.ndarray, people: People) -> Part:
    """Adds the sandwich standard error. The degrees of freedom fall when few people dominate the variance."""
    mass, count = people.mass, people.count
    total = len(people) if mass is None else mass.sum()
    moves = pull.astype(float) / total
    if people.person is not None:
        moves, count = np.bincount(people.person, moves if mass is None else moves * mass), None
    elif people.weight is not None:
        moves *= people.weight
    squares = moves**2
    counted = squares if count is None else squares * count
    variance = float(counted.sum())
    if variance < _NOTHING**2:
        return Part(value, 0, 1)
    return Part(value, variance**0.5, max(variance**2 / float(counted @ squares), 1))


def _overlaps(
    within: np.ndarray, sizes: np.ndarray, spans: Sequence[np.ndarray], slopes: np.ndarray
) -> tuple[float, ...]:
    """Concurvity: the R² of each fitted term on the other features' columns, within the groups."""
    columns = np.concatenate([np.zeros(0, int), *spans])
    matrix, scale = _scaled(within, sizes, columns)
    precision = np.linalg.inv(matrix + 100 * _NOTHING * np.eye(len(matrix)))
    overlaps = []
    for span in spans:
        own = np.searchsorted(columns, span)
        term = np.divide(slopes[span], scale[own], out=np.zeros(len(own)), where=scale[own] > 0)
        whole = term @ matrix[np.ix_(own, own)] @ term
        alone = term @ np.linalg.solve(precision[np.ix_(own, own)], term)
        overlaps.append(float(np.clip(1 - alone / whole, 0, 1)) if whole > 0 else 0.0)
    return tuple(overlaps)
