"""The slow step, which does not depend on α or the targets: from rows to counts by class and group."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from fairness_core.audit.classes.reading import Classified
from fairness_core.audit.counts import Grid, Tallies, Tally, combine
from fairness_core.audit.outcomes import groupings
from fairness_core.base.errors import InputError
from fairness_core.base.progress import Progress, silent, watched
from fairness_core.stats.means import Means, Sample, compare_means

MAX_CELLS = 20_000
"""The most pairs of a class and a group in one grouping."""


@dataclass(frozen=True, eq=False)
class Counted:
    """`classes` has each class against the rest. The other sequences have an entry for each grouping.

    A matrix is by group, true class and predicted class. There are none for sets, or without true classes.
    """

    rows: Classified
    classes: Sequence[Tallies]
    tallies: Sequence[Tally]
    matrices: Sequence[np.ndarray]


def count_classes(found: Classified, progress: Progress = silent) -> Counted:
    found = _distinct(found)
    grid, size = Grid(found.people), len(found.names)
    each = list(groupings(grid))
    if (groups := max(len(tally.keys) for tally, *_ in each)) * size > MAX_CELLS:
        problem = f"{size} classes and {groups:,} groups make more pairs than the limit of {MAX_CELLS:,}."
        raise InputError(problem, "Choose fewer group columns, or merge some groups or classes.")
    _ = grid.repeats  # computed once here, so that all the copies share it
    classes = []
    for place in watched(range(size), progress, "Counting each class"):
        labelled = copy(grid)
        labelled.people = replace(found.people, label=_has(found.true, place) if found.true else None)
        classes.append(labelled.count(_has(found.predicted, place)))
    has_matrices = found.true and not found.are_sets
    matrices = [_matrices(found, sample, known) for _, sample, known in each] if has_matrices else []
    return Counted(found, classes, [tally for tally, *_ in each], matrices)


def mean_severities(found: Classified, severity: np.ndarray) -> list[Mapping[str, Means]]:
    """Returns, for each grouping and kind, each group's mean of a person's total severity."""
    totals: dict[str, np.ndarray] = {}
    for place, weight in enumerate(severity):
        given = _has(found.predicted, place)
        kinds = {"predicted": given}
        if found.true:
            true = _has(found.true, place)
            kinds |= {"wrongly_predicted": given > true, "wrongly_missed": true > given}
        totals = {kind: totals.get(kind, 0.0) + weight * has for kind, has in kinds.items()}
    return [
        {kind: compare_means(total[known], sample, 0).means for kind, total in totals.items()}
        for _, sample, known in groupings(Grid(found.people))
    ]


def _has(columns: Sequence[np.ndarray], place: int) -> np.ndarray:
    return np.any([codes == place for codes in columns], axis=0).view(np.int8)


def _distinct(found: Classified) -> Classified:
    """Merges identical rows into one row with a count, so that each class is quick to count."""
    people = found.people
    if people.is_approximate:
        return found
    columns = [*(one.codes for one in people.attributes), *found.predicted, *found.true]
    sizes = [len(one.names) for one in people.attributes]
    pattern, codes = combine(columns, sizes + [len(found.names)] * (len(columns) - len(sizes)))
    count = np.bincount(pattern, people.count, len(codes)).astype(float)
    codes, count = codes[count > 0].T, count[count > 0]
    attributes = tuple(replace(one, codes=own) for one, own in zip(people.attributes, codes, strict=False))
    predicted, true = np.split(codes[len(sizes) :], [len(found.predicted)])
    people = replace(people, attributes=attributes, count=count)
    return replace(found, people=people, predicted=list(predicted), true=list(true))


def _matrices(found: Classified, sample: Sample, known: np.ndarray | slice) -> np.ndarray:
    size = len(found.names)
    cell = (sample.group * size + found.true[0][known]) * size + found.predicted[0][known]
    sums = np.bincount(cell, sample.mass, sample.groups * size * size).reshape(-1, size, size)
    return sums.astype(np.int64) if sample.weight is None else sums * found.people.weight_unit
