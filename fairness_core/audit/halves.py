"""Splits the people into two independent halves: one to make a choice, and one to check that choice."""

from dataclasses import replace

import numpy as np

from fairness_core.audit.counts import combine
from fairness_core.audit.metrics import Metric
from fairness_core.audit.people import People
from fairness_core.base.errors import InputError, listed
from fairness_core.stats.exact_ratio import ratio_bounds
from fairness_core.stats.intervals import Limits, clopper_pearson
from fairness_core.tables import Categories


def halves(people: People, seed: int) -> tuple[People, People]:
    """Puts each person in one half at random, with all of that person's rows. `people` must hold one model.

    Without weights or person IDs, the halves do not depend on the order of rows or on whether rows are
    counts.
    """
    random = np.random.default_rng(seed)
    if people.person is not None:
        _, individual = np.unique(people.person, return_inverse=True)
        first = (random.random(individual.max() + 1) < 0.5)[individual]
        return people.take(first), people.take(~first)
    if people.weight is None:
        people = _as_counts(people)
    count = np.ones(len(people)) if people.count is None else people.count
    drawn = random.binomial(count.astype(np.int64), 0.5).astype(float)
    one, other = (replace(people, count=part).take(np.flatnonzero(part)) for part in (drawn, count - drawn))
    return one, other


def attributes_named(people: People, names: tuple[str, ...]) -> tuple[Categories, ...]:
    """Returns the named group columns, or all group columns if none is named."""
    known = {attribute.name.casefold(): attribute for attribute in people.attributes}
    if strange := [name for name in names if name.strip().casefold() not in known]:
        cure = f"Use {listed(attribute.name for attribute in people.attributes)}."
        raise InputError(f"{listed(strange)} is not a group column.", cure)
    return tuple(known[name.strip().casefold()] for name in names) or people.attributes


def headcount(people: People) -> int:
    return len(people) if people.count is None else int(people.count.sum())


def approximations(people: People, what: str) -> list[str]:
    """Returns warnings that `what`, such as "the guarantee", uses effective sample sizes."""
    causes = {"survey weights": people.weight, "several rows about one person": people.person}
    return [
        f"With {cause}, {what} uses effective sample sizes and is approximate."
        for cause, column in causes.items()
        if column is not None
    ]


def pair_bounds(metric: Metric, counts: np.ndarray, sizes: np.ndarray, delta: float) -> np.ndarray:
    """A lower bound on the metric's ratio for each ordered pair of groups, each one at level `delta`."""

    def limits_at(tails: np.ndarray) -> Limits:
        parts = [
            clopper_pearson(share.value(counts), size, tails)  # type: ignore[arg-type]
            for share, size in zip(metric.shares, sizes, strict=True)
        ]
        # Every metric increases with its shares, so its limits come from the limits of the shares.
        return Limits(
            *(metric.combine(*(Limits(v, v, v) for v in ends)).value for ends in zip(*parts, strict=True))
        )

    return ratio_bounds(limits_at, delta, len(metric.shares))


def _as_counts(people: People) -> People:
    """One row for each kind of person, in a fixed order."""
    columns = [attribute.codes for attribute in people.attributes]
    sizes = [len(attribute.names) for attribute in people.attributes]
    for binary in (*people.decisions.values(), *([] if people.label is None else [people.label])):
        columns, sizes = [*columns, binary], [*sizes, 2]
    kind = combine(columns, sizes)[0].astype(np.int64)
    for score in people.scores.values():
        kind += np.unique(score, return_inverse=True)[1] * (kind.max() + 1)
    if kind.max() > 4 * len(kind):
        kind = np.unique(kind, return_inverse=True)[1]
    count = np.bincount(kind, people.count)
    example = np.zeros(len(count), dtype=np.int64)
    example[kind] = np.arange(len(kind))
    return replace(people.take(example[count > 0]), count=count[count > 0].astype(float))
