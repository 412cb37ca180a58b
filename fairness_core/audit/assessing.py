"""The cheap step, which follows the sliders: from counts to metrics, intervals and verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fairness_core.audit.counts import Counts, Tally
from fairness_core.audit.metrics import CELLS, METRICS, Metric, available
from fairness_core.audit.parity import Key, Parity, parity
from fairness_core.audit.people import People
from fairness_core.audit.settings import Criteria
from fairness_core.errors import InputError, listed
from fairness_core.stats.intervals import divide


@dataclass(frozen=True)
class Rate:
    """One metric in one group. `ratio` and `difference` are to the reference group."""

    value: float | None
    low: float | None
    high: float | None
    ratio: float | None
    difference: float | None
    reason: str | None


@dataclass(frozen=True)
class Group:
    """`n` counts people; `counts` are weighted. A group under the minimum size is not `compared`."""

    key: Key
    n: int
    counts: Mapping[str, float]
    metrics: Mapping[str, Rate]
    compared: bool
    place: int = field(repr=False)


@dataclass(frozen=True)
class Audit:
    """`reference` is None where each metric's highest group serves. The gaps are highest less lowest."""

    by: tuple[str, ...]
    unknown: int
    groups: tuple[Group, ...]
    parity: Mapping[str, Parity]
    reference: Key | None
    equalised_odds_gap: float | None
    dfpr: float | None
    dfnr: float | None
    unit: str = field(repr=False)

    def group(self, key: Key | str | None) -> Group:
        return {group.key: group for group in self.groups}[(key,) if isinstance(key, str) else key or ()]


def assess(counts: Counts, criteria: Criteria) -> tuple[Audit, ...]:
    return tuple(assess_tally(tally, counts.people, criteria) for tally in counts.tallies)


def assess_tally(tally: Tally, people: People, criteria: Criteria) -> Audit:
    metrics = available(people.label is not None)
    if lacking := [metric for metric in criteria.require if metric not in metrics]:
        raise InputError(f"{listed(lacking)} cannot be measured without true labels.", "Give --label.")
    compared = large_enough(tally, criteria)
    reference = reference_of(tally, people, criteria)
    keys = [key for key, is_compared in zip(tally.keys, compared, strict=True) if is_compared]
    size = int(tally.people.sum())
    rates, parities = {}, {}
    for name in metrics:
        metric, target = METRICS[name], criteria.target_for(name)
        sizes = tally.sizes(metric)
        rates[name] = _rates(metric, tally, sizes, compared, reference, criteria.alpha)
        weights, sizes = tally.weights[compared], sizes[:, compared]
        parities[name] = parity(
            metric, keys, weights, sizes, people=size, alpha=criteria.alpha, target=target
        )
    groups = _groups(tally, people, rates, compared)
    dfpr, dfnr = (_gap(groups, name) if name in metrics else None for name in ("fpr", "fnr"))
    return Audit(
        tally.by,
        tally.unknown,
        groups,
        parities,
        None if reference is None else tally.keys[reference],
        None if dfpr is None or dfnr is None else max(dfpr, dfnr),
        dfpr,
        dfnr,
        people.unit,
    )


def everyone(counts: Counts, alpha: float) -> Group:
    tally, alone = counts.overall, np.array([False])
    rates = {
        name: _rates(METRICS[name], tally, tally.sizes(METRICS[name]), alone, None, alpha)
        for name in available(counts.people.label is not None)
    }
    return _groups(tally, counts.people, rates, alone)[0]


def large_enough(tally: Tally, criteria: Criteria) -> np.ndarray:
    """The share is of the people whose group is known."""
    sizes = tally.people.sum(axis=1)
    return (sizes >= criteria.min_size) & (divide(sizes, sizes.sum()) >= criteria.min_share)


def reference_of(tally: Tally, people: People, criteria: Criteria) -> int | None:
    """The named reference group's place in the tally; an intersection has one if each attribute has."""
    if not criteria.reference:
        return None
    attributes = {attribute.name.casefold(): attribute for attribute in people.attributes}
    chosen = {}
    for column, value in criteria.reference.items():
        attribute = attributes.get(column.strip().casefold())
        if attribute is None:
            cure = f"Use one of {listed(attribute.name for attribute in people.attributes)}."
            raise InputError(f"The reference names {listed([column])}, which is not a group column.", cure)
        chosen[attribute.name] = attribute.names[attribute.find(value)]
    key = tuple(chosen.get(name) for name in tally.by)
    if key in tally.keys:
        return tally.keys.index(key)
    if len(key) == 1 and key[0] is not None:
        raise InputError(f"The reference group {listed(key)} has nobody in the rows used.", "Choose another.")
    return None


def optional(values: np.ndarray) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]


def _rates(
    metric: Metric, tally: Tally, sizes: np.ndarray, compared: np.ndarray, reference: int | None, alpha: float
) -> list[Rate]:
    value, low, high = metric.limits(tally.weights, alpha / 2, sizes)
    own = np.where(compared, value, np.nan)
    base = np.fmax.reduce(own, initial=np.nan) if reference is None else value[reference]
    columns = map(optional, (value, low, high, divide(own, base), own - base))
    return [
        Rate(rate, low, high, ratio, difference, metric.undefined_when if rate is None else None)
        for rate, low, high, ratio, difference in zip(*columns, strict=True)
    ]


def _groups(
    tally: Tally, people: People, rates: Mapping[str, list[Rate]], compared: np.ndarray
) -> tuple[Group, ...]:
    cells = ("not_selected", "selected") if people.label is None else CELLS
    amounts = (tally.weights.astype(np.int64) if people.weight is None else tally.weights).tolist()
    return tuple(
        Group(
            key,
            int(tally.people[row].sum()),
            dict(reversed(list(zip(cells, amounts[row], strict=False)))),
            {name: column[row] for name, column in rates.items()},
            bool(compared[row]),
            int(tally.places[row]),
        )
        for row, key in enumerate(tally.keys)
    )


def _gap(groups: tuple[Group, ...], metric: str) -> float | None:
    values = [value for g in groups if g.compared and (value := g.metrics[metric].value) is not None]
    return max(values) - min(values) if len(values) >= 2 else None
