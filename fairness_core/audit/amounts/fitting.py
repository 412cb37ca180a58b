"""The slow step, which does not depend on α or the targets: from rows to each grouping's fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.amounts.reading import Amounts
from fairness_core.audit.counts import Grid, Tally
from fairness_core.audit.options import Criteria
from fairness_core.audit.outcomes import groupings
from fairness_core.audit.rates import reference_of
from fairness_core.base.progress import Progress, silent
from fairness_core.learning.encoding import Encoded
from fairness_core.stats.intervals import divide
from fairness_core.stats.means import Gaps, Means, Sample, compare_means

QUANTILES = {"10%": 0.1, "25%": 0.25, "50%": 0.5, "75%": 0.75, "90%": 0.9}


@dataclass(frozen=True, eq=False)
class ErrorFit:
    people: np.ndarray
    signed: Gaps
    absolute: Means
    squared: Means


@dataclass(frozen=True, eq=False)
class Fit:
    """`outside` has, for each control, the share of each group that has no match in the reference."""

    tally: Tally
    quantiles: np.ndarray
    raw: Gaps
    adjusted: Gaps | None
    outside: Mapping[str, np.ndarray]
    errors: ErrorFit | None


def fit_amounts(amounts: Amounts, criteria: Criteria, progress: Progress = silent) -> list[Fit]:
    """Fits each grouping. The default reference is the largest group, as choosing by amount biases gaps."""
    fits, grid = list[Fit](), Grid(amounts.people)
    for tally, sample, known in groupings(grid):
        progress(len(fits) / len(grid.groupings), "Comparing amounts")
        reference = reference_of(tally, amounts.people, criteria)
        reference = int(tally.people.sum(axis=1).argmax()) if reference is None else reference
        values, controls = amounts.values[known], amounts.controls
        terms = _terms(controls, known, len(values)) if controls else None
        fit = Fit(
            tally,
            _quantiles(values, sample),
            compare_means(values, sample, reference),
            None if terms is None else compare_means(values, sample, reference, terms),
            _outside(controls, known, sample, reference),
            None if amounts.errors is None else _errors(amounts.errors[known], sample, reference),
        )
        fits.append(fit)
    return fits


def _terms(controls: Sequence[Encoded], rows: np.ndarray | slice, size: int) -> np.ndarray:
    ends = np.cumsum([control.width for control in controls])
    terms = np.empty((ends[-1], size))
    for control, end in zip(controls, ends, strict=True):
        own = Encoded(control.name, control.kind, control.values[rows], control.levels)
        own.write(terms[end - own.width : end].T)
    return terms


def _outside(
    controls: Sequence[Encoded], rows: np.ndarray | slice, sample: Sample, reference: int
) -> dict[str, np.ndarray]:
    """Returns each group's share outside the reference's range or categories, for each control."""
    shares, in_reference, sizes = {}, np.flatnonzero(sample.group == reference), sample.sums(sample.count)
    for control in controls:
        values = control.values[rows]
        seen = values[in_reference]
        if control.kind == "number":
            is_outside = (values < seen.min()) | (values > seen.max())
        else:
            is_outside = (np.bincount(seen.astype(int), minlength=len(control.levels)) == 0)[
                values.astype(int)
            ]
        outside = sample.take(np.flatnonzero(is_outside))
        shares[control.name] = divide(outside.sums(outside.count), sizes)
    return shares


def _errors(errors: np.ndarray, sample: Sample, reference: int) -> ErrorFit:
    known = ~np.isnan(errors)
    errors, sample = errors[known], sample.take(known)
    signed, absolute, squared = (
        compare_means(one, sample, reference) for one in (errors, abs(errors), errors**2)
    )
    return ErrorFit(sample.sums(sample.count), signed, absolute.means, squared.means)


def _quantiles(values: np.ndarray, sample: Sample) -> np.ndarray:
    """Returns NumPy's default quantiles, with counts expanded and weights scaled to a mean of 1."""
    order = np.argsort(sample.group.astype(np.int16), kind="stable")
    shares, mass, sizes = np.array([*QUANTILES.values()]), sample.mass, sample.sums(sample.count)
    found = []
    for rows, size in zip(np.split(order, np.cumsum(sample.sums(None)[:-1], dtype=int)), sizes, strict=True):
        position = shares * (size - 1)
        ranks = np.array([np.floor(position), np.ceil(position)])
        if mass is None:
            below, above = np.sort(values[rows])[ranks.astype(int)]
        else:
            rows = rows[np.argsort(values[rows], kind="stable")]
            ends = np.cumsum(mass[rows]) * (size / mass[rows].sum())
            below, above = values[rows[np.searchsorted(ends, ranks + 0.5)]]
        found.append(below + (above - below) * (position % 1))
    return np.array(found)
