"""Groups' means, and their gaps to a reference group in a least-squares fit with any controls.

The errors are HC3, or clustered by person. docs/amounts.md gives the method and its limits.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from fairness_core.stats.effective_size import kish
from fairness_core.stats.intervals import Limits, divide

FEWEST_UNITS = 10
UNITS_PER_SQUARED_SKEW = 6
"""A group needs this many times the squared skewness in people, or its mean has no interval."""
_ROUNDING = 1e-10
_BLOCK = 1 << 14


@dataclass(frozen=True, eq=False)
class Sample:
    """Row `i` is in `group[i]`, one of `groups`, and stands for `count` people who each have `weight`."""

    group: np.ndarray
    groups: int
    count: np.ndarray | None = None
    weight: np.ndarray | None = None
    person: np.ndarray | None = None

    def take(self, rows: np.ndarray | slice) -> "Sample":
        count, weight, person = (
            None if one is None else one[rows] for one in (self.count, self.weight, self.person)
        )
        return Sample(self.group[rows], self.groups, count, weight, person)

    def sums(self, values: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.group, values, self.groups).astype(float)

    @property
    def mass(self) -> np.ndarray | None:
        return self.weight if self.count is None else _times(self.count, self.weight)


@dataclass(frozen=True, eq=False)
class Means:
    """Each group's mean. `units` is the group's effective number of independent people.

    `skews` has the skewness of each mean, estimated first from its own group and then from all groups
    together. A small group's sample often lacks the long tail that the other groups reveal.
    """

    value: np.ndarray
    error: np.ndarray
    units: np.ndarray
    skews: np.ndarray
    clustered: bool

    @property
    def reliable(self) -> np.ndarray:
        is_mild = UNITS_PER_SQUARED_SKEW * (self.skews**2).max(axis=0) <= 1
        return (self.units >= FEWEST_UNITS - _ROUNDING) & is_mild

    def reaches(self, tail: float, growth: float = 1) -> np.ndarray:
        """Returns the distances from a mean to its lower and upper limits, in standard errors. NaN if not
        `reliable`.

        Student's quantile is increased on the side of a long tail, by the Cornish-Fisher term for skewness.
        """
        units = np.where(self.reliable, self.units * growth, np.nan)
        sides = np.maximum([(-self.skews).max(axis=0), self.skews.max(axis=0)], 0) / np.sqrt(growth)
        reach = -stdtrit(units - 1, tail) + sides * (2 * ndtri(tail) ** 2 + 1) / 6
        return reach * np.sqrt(units / (units - 1)) if self.clustered else reach

    def limits(self, tail: float, growth: float = 1) -> Limits:
        down, up = self.reaches(tail, growth) * self.error / np.sqrt(growth)
        return Limits(self.value, self.value - down, self.value + up)


@dataclass(frozen=True, eq=False)
class Gaps:
    """Each group's gap to the `reference`.

    A `value` is NaN if the controls fully determine which of the two groups a row is in.
    """

    value: np.ndarray
    error: np.ndarray
    means: Means
    reference: int

    def limits(self, tail: float) -> Limits:
        """The distances to the limits are a mean of the two groups' own, weighted by their shares of the
        variance.
        """
        reaches, variance = self.means.reaches(tail), self.means.error**2
        share = np.nan_to_num(divide(variance, variance + variance[self.reference]), nan=0.5)
        down, up = np.sqrt(share * reaches**2 + (1 - share) * reaches[::-1, [self.reference]] ** 2)
        return Limits(self.value, self.value - down * self.error, self.value + up * self.error)


def compare_means(
    values: np.ndarray, sample: Sample, reference: int, controls: np.ndarray | None = None
) -> Gaps:
    """`controls` has a row for each term, and is overwritten. The groups need no dummy columns."""
    group, mass, total = sample.group, sample.mass, sample.sums(sample.mass)
    centre, scale = (values[0], np.abs(values).max() or 1.0) if len(values) else (0.0, 1.0)
    residual = (values - centre) / scale
    means = divide(sample.sums(_times(residual, mass)), total)
    residual -= means[group]
    terms, apart, is_known = np.empty((0, len(group))), np.empty((sample.groups, 0)), total > 0
    if controls is not None:
        terms, apart, is_known = _whitened(controls, sample, total, reference)
        slopes = terms @ _times(residual, mass)
        residual -= slopes @ terms
        means -= apart @ slopes
    residual[np.abs(residual) < _ROUNDING] = 0
    by_controls = np.einsum("ij,ij->j", terms, terms)
    if sample.person is None:
        free = 1 - _times(by_controls + divide(1.0, total)[group], sample.weight)
        sums = _independent(_times(residual, sample.weight), free, terms, sample)
    else:
        sums = _clustered(_times(residual, mass), terms, sample, reference)
    own, crossed = divide(sums.squares, total**2), divide(sums.with_terms, total[:, None])
    variance = own + own[reference] - 2 * divide(sums.with_reference, total * total[reference])
    variance += ((apart @ sums.of_terms - 2 * (crossed - crossed[reference])) * apart).sum(axis=1)
    spent = divide(sample.sums(_times(_times(by_controls, sample.weight), mass)), total)
    units = kish(total, sums.mass_squares)
    overall = _skew(*sums.moments.sum(axis=1)) * np.sqrt(kish(total.sum(), sums.mass_squares.sum()))
    skews = np.nan_to_num([_skew(*sums.moments), divide(overall, np.sqrt(units))])
    gaps = np.where(is_known, means - means[reference], np.nan)
    gaps[np.abs(gaps) < _ROUNDING] = 0
    is_clustered = sample.person is not None
    found = Means(centre + scale * means, scale * np.sqrt(own), units * (1 - spent), skews, is_clustered)
    return Gaps(scale * gaps, scale * np.sqrt(np.maximum(variance, 0)), found, reference)


class _Sums(NamedTuple):
    """Sums, over independent units, of products of their scores. All except `of_terms` are by group.

    `moments` are the sums of the scores' squares and cubes, before any small-sample correction.
    """

    squares: np.ndarray
    with_reference: np.ndarray | float
    with_terms: np.ndarray
    of_terms: np.ndarray
    moments: np.ndarray
    mass_squares: np.ndarray


def _independent(score: np.ndarray, free: np.ndarray, terms: np.ndarray, sample: Sample) -> _Sums:
    """`free` is 1 minus each row's leverage.

    A row that is fitted exactly gives no information on the variance.
    """
    plain = _times(score * score, sample.count)
    squares = plain / np.where(free > _ROUNDING, free * free, np.inf)
    with_terms = np.array([sample.sums(squares * term) for term in terms]).reshape(-1, sample.groups).T
    of_terms = sum(
        ((terms[:, rows] * squares[rows]) @ terms[:, rows].T for rows in _blocks(len(score))),
        np.zeros((len(terms), len(terms))),
    )
    mass_squares = sample.count if sample.weight is None else _times(sample.weight**2, sample.count)
    moments = np.array([sample.sums(plain), sample.sums(plain * score)])
    return _Sums(sample.sums(squares), 0.0, with_terms, of_terms, moments, sample.sums(mass_squares))


def _clustered(score: np.ndarray, terms: np.ndarray, sample: Sample, reference: int) -> _Sums:
    """With the usual factor for a small sample, G / (G - 1) times (N - 1) / (N - K)."""
    assert sample.person is not None
    persons, person = np.unique(sample.person, return_inverse=True)
    pairs, pair = np.unique(person * sample.groups + sample.group, return_inverse=True)
    owner, each = pairs // sample.groups, Sample(pairs % sample.groups, sample.groups)
    own, mass = np.bincount(pair, score), np.bincount(pair, sample.mass).astype(float)
    in_reference = np.bincount(owner, own * (each.group == reference))
    by_person = np.array([np.bincount(person, score * term) for term in terms])
    by_person = by_person.reshape(len(terms), len(persons))
    with_terms = np.array([each.sums(own * term[owner]) for term in by_person]).reshape(-1, sample.groups).T
    rows, fitted = sample.sums(sample.count).sum(), len(terms) + np.count_nonzero(each.sums(None))
    factor = len(persons) / max(len(persons) - 1, 1) * (rows - 1) / max(rows - fitted, 1)
    moments = np.array([each.sums(own**2), each.sums(own**3)])
    sums = (moments[0], each.sums(own * in_reference[owner]), with_terms, by_person @ by_person.T)
    squares, with_reference, with_terms, of_terms = (factor * part for part in sums)
    return _Sums(squares, with_reference, with_terms, of_terms, moments, each.sums(mass**2))


def _whitened(
    terms: np.ndarray, sample: Sample, total: np.ndarray, reference: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns the terms centred within groups and made orthonormal, which drops any term that repeats others.

    It also returns each group's distance from the reference in these terms, and whether they account for the
    whole distance. They do not if some combination of the controls is constant within groups and differs
    between them.
    """
    mass, centres = sample.mass, np.empty((sample.groups, len(terms)))
    for place, term in enumerate(terms):
        term -= term[0]
        centres[:, place] = np.nan_to_num(divide(sample.sums(_times(term, mass)), total))
        term -= centres[:, place][sample.group]
    blocks = _blocks(terms.shape[1])
    gram = sum(_times(terms[:, rows], sample.take(rows).mass) @ terms[:, rows].T for rows in blocks)
    apart = centres - centres[reference]
    spread = np.sqrt(np.diag(gram) + total @ apart**2)
    spread[spread == 0] = 1
    sizes, directions = np.linalg.eigh(gram / np.outer(spread, spread))
    varies, directions = sizes > _ROUNDING, directions / spread[:, None]
    turn = directions[:, varies] / np.sqrt(sizes[varies])
    for rows in blocks:
        terms[: turn.shape[1], rows] = turn.T @ terms[:, rows]
    unexplained = np.linalg.norm(apart @ directions[:, ~varies], axis=1) * np.sqrt(total.sum())
    return terms[: turn.shape[1]], apart @ turn, (unexplained < 1e-4) & (total > 0)


def _skew(squares: np.ndarray, cubes: np.ndarray) -> np.ndarray:
    return divide(cubes, squares**1.5)


def _times(values: np.ndarray, factor: np.ndarray | None) -> np.ndarray:
    return values if factor is None else values * factor


def _blocks(rows: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK)]
