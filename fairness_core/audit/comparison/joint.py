"""How two models' rates vary together on the same rows: the delta method, on the log of each rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairness_core.audit.counts import Grid, Tally
from fairness_core.audit.metrics import Metric
from fairness_core.audit.model import Model
from fairness_core.stats.intervals import Limits, divide

FEWEST_PEOPLE = 20
FEWEST_EVENTS = 5
_NUDGE = 1e-8
# A row's kind is 4 * label + 2 * first decision + second decision. This maps each kind to each model's cell
# of the confusion matrix.
_OUTCOMES = np.array([[0, 0, 1, 1, 2, 2, 3, 3], [0, 1, 0, 1, 2, 3, 2, 3]])


@dataclass(frozen=True, eq=False)
class Rates:
    """One model's `metric` for the groups of the columns `by`. `groups` is a mask over the tally's groups."""

    metric: Metric
    tally: Tally
    by: tuple[int, ...]
    groups: np.ndarray

    def limits(self, tail: float) -> tuple[Limits, np.ndarray]:
        """The audit's own limits, and the sample size behind each."""
        sizes = self.tally.sizes(self.metric, tail)[:, self.groups]
        return self.metric.limits(self.tally.weights[self.groups], tail, sizes), sizes.min(axis=0)

    @cached_property
    def slopes(self) -> np.ndarray:
        """How one more unit of weight changes the log rate, by group and outcome. NaN at a rate of 0."""
        counts = self.tally.weights[self.groups][:, None]
        step = _NUDGE * counts.sum(axis=2)
        value, nudged = self.metric.value(counts), self.metric.value(counts + step[..., None] * np.eye(4))
        return divide(nudged - value, value * step)

    @cached_property
    def one_switch(self) -> np.ndarray:
        """The variance added, in each group, by one more person on whom the models disagree."""
        tally = self.tally
        squares = tally.squares if tally.moments is None else tally.moments.diagonal(axis1=1, axis2=2)
        usual = divide(squares, tally.weights)[self.groups]
        usual = np.where(np.isnan(usual), np.fmax.reduce(usual, axis=1, keepdims=True), usual)
        return np.ptp(self.slopes * usual, axis=1) ** 2

    @cached_property
    def is_small(self) -> np.ndarray:
        """The groups with too few people, or too few events, to trust a correlation."""
        people = np.min([self.tally.units(share.among) for share in self.metric.shares], axis=0)[self.groups]
        return ~((people >= FEWEST_PEOPLE) & (self.one_switch <= 1.001 / FEWEST_EVENTS**2))


def share_rows(one: Grid, other: Grid) -> bool:
    """Returns whether two files match row by row in everything but the decisions.

    Files sorted by group and label would match even if they held different people, so they do not count.
    """
    if one is other:
        return True

    def columns(grid: Grid) -> list[np.ndarray | None]:
        return [
            grid.cell,
            grid.codes,
            *(getattr(grid.people, n) for n in ("label", "count", "weight", "person")),
        ]

    if any(a.names != b.names for a, b in zip(one.people.attributes, other.people.attributes, strict=True)):
        return False
    if not all(map(np.array_equal, columns(one), columns(other))):  # type: ignore[arg-type]
        return False
    slots = one.slots()
    return bool(np.count_nonzero(slots[1:] != slots[:-1]) > 2 * np.count_nonzero(np.bincount(slots)))


def covariance(
    models: Sequence[Model], thresholds: Sequence[float | None], rates: Sequence[Sequence[Rates]]
) -> np.ndarray:
    """Returns the covariance matrix of two models' log rates, with the first model's rates first.

    Each variance allows for one more disagreement than was seen, so a few lucky disagreements prove nothing.
    """
    from scipy import sparse  # imported here to keep start-up fast

    grid, people = models[0].grid, models[0].people
    kind, kinds = grid.slots().astype(np.intp), 8 * len(grid.codes)
    for model, threshold in zip(models, thresholds, strict=True):
        kind *= 2
        kind += model.decisions(threshold)
    if people.person is None:
        products = sparse.diags(np.bincount(kind, grid.amounts()[-1], kinds).astype(float))
    else:
        mass = np.ones(len(kind)) if people.mass is None else people.mass
        by_person = sparse.csr_matrix((mass, (people.person, kind)), (people.person.max() + 1, kinds))
        products = by_person.T @ by_person

    groups_of = {
        by: grid.group_of_cells(tally, by) for by, tally in {r.by: r.tally for r in rates[0]}.items()
    }
    slopes, rows, columns, start = [], [], [], 0
    for outcomes, own in zip(_OUTCOMES, rates, strict=True):
        for part in own:
            place = np.append(np.where(part.groups, np.cumsum(part.groups) - 1, -1), -1)[groups_of[part.by]]
            cells = np.flatnonzero(place >= 0)
            slopes.append(np.nan_to_num(part.slopes)[place[cells]][:, outcomes].ravel())
            rows.append((8 * cells[:, None] + np.arange(8)).ravel())
            columns.append(np.repeat(start + place[cells], 8))
            start += len(part.slopes)
    places = (np.concatenate(rows), np.concatenate(columns))
    influence = sparse.csr_matrix((np.concatenate(slopes), places), (kinds, start))
    unseen = np.concatenate([part.one_switch for own in rates for part in own])
    return (influence.T @ products @ influence).toarray() + np.diag(np.nan_to_num(unseen))
