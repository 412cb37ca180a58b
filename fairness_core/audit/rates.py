"""Turns counts into metrics, intervals and verdicts. This step is quick, so it can follow the sliders."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fairness_core.audit import four_fifths
from fairness_core.audit.counts import Tallies, Tally
from fairness_core.audit.impact_ratios import ImpactRatios
from fairness_core.audit.metrics import (
    CELLS,
    GOOD_OUTCOME,
    JUDGED_METRICS,
    METRICS,
    Metric,
    available,
    check_measurable,
    with_good_outcome,
)
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import Key, Parity, parity, very_small
from fairness_core.audit.people import People
from fairness_core.audit.purposes import Purpose
from fairness_core.base.deferred import Deferred
from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress, portion, silent, watched
from fairness_core.stats.intervals import divide


@dataclass(frozen=True)
class Rate:
    """One metric in one group. `ratio` and `difference` compare it with the reference group."""

    value: float | None
    low: float | None
    high: float | None
    ratio: float | None
    difference: float | None
    reason: str | None


@dataclass(frozen=True)
class Group:
    """One group. `n` counts people, and `counts` are weighted. `people` has the four cells without weights.

    A group under the minimum size is not `compared`.
    """

    key: Key
    n: int
    counts: Mapping[str, float]
    metrics: Mapping[str, Rate]
    compared: bool
    very_small: bool
    place: int = field(repr=False)
    people: tuple[float, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Audit:
    """The audit by one group column or by an intersection. The gaps are the highest value minus the lowest.

    `reference` is None if each metric uses its highest group. If a positive decision is adverse,
    `good_outcome` is the parity of the favourable-outcome rate. `flags` are the impact ratios under
    four-fifths, pooled or within a `stratum`, lowest first. A `constant` model gives everyone in the compared
    groups the same decision. `leading` names the main metrics; if it is empty, the finding counts all
    metrics.
    """

    by: tuple[str, ...]
    unknown: int
    groups: tuple[Group, ...]
    parity: Mapping[str, Parity]
    reference: Key | None
    equalised_odds_gap: float | None
    dfpr: float | None
    dfnr: float | None
    good_outcome: Parity | None
    flags: ImpactRatios
    constant: bool
    leading: tuple[str, ...]
    purpose: Purpose | None = field(repr=False)
    unit: str = field(repr=False)
    stratum: str | None = field(repr=False)
    small_strata: tuple[str, ...] = field(repr=False)
    weighted: bool = field(repr=False)

    @property
    def judged(self) -> Mapping[str, Parity]:
        """Returns `parity`, with the favourable-outcome rate added after the selection rate if it applies."""
        good = self.good_outcome
        names = with_good_outcome(dict.fromkeys(self.parity), good is not None)
        return Deferred(names, lambda name: good if good and name == GOOD_OUTCOME else self.parity[name])

    @property
    def led(self) -> dict[str, Parity]:
        """Returns the main metrics in `judged`, in order."""
        names = with_good_outcome(dict.fromkeys(self.leading), self.good_outcome is not None)
        judged = self.judged
        return {name: judged[name] for name in names or judged}

    def group(self, key: Key | str | None) -> Group:
        return {group.key: group for group in self.groups}[(key,) if isinstance(key, str) else key or ()]


def assess(
    tally: Tally, people: People, criteria: Criteria, progress: Progress = silent, *, defer: bool = False
) -> Audit:
    """Returns one tally's audit.

    With `defer`, a metric is computed when first read, which suits many small audits.
    """
    metrics = available(people.label is not None)
    check_measurable([*criteria.require, *criteria.lead], people.label is not None)
    compared = large_enough(tally, criteria)
    reference = reference_of(tally, people, criteria)
    selected = METRICS["selection_rate"].value(tally.weights[compared])
    constant = len(selected) > 0 and bool((selected == 0).all() or (selected == 1).all())

    def parity_of(name: str, target: float) -> Parity:
        is_moot = constant and name != "base_rate"
        estimates = tally.estimates(JUDGED_METRICS[name])
        return parity(estimates, compared, alpha=criteria.alpha, target=target, constant=is_moot)

    rates: Mapping[str, list[Rate]]
    parities: Mapping[str, Parity]
    rates = Deferred(metrics, lambda name: _rates(METRICS[name], tally, compared, reference, criteria.alpha))
    parities = Deferred(metrics, lambda name: parity_of(name, criteria.target_for(name)))
    if not defer:
        names = watched(metrics, portion(progress, 0, 0.8), "Comparing groups")
        parities, rates = {name: parities[name] for name in names}, dict(rates)
    progress(0.8, "Comparing groups within strata" if tally.stratified else "Comparing groups")
    flags = four_fifths.pooled(tally, compared, criteria.adverse).followed_by(
        four_fifths.hidden_by_weights(tally, compared, criteria.adverse),
        four_fifths.within_strata(tally, compared, criteria.adverse, criteria.min_size, only_flagged=True),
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
        parity_of(GOOD_OUTCOME, criteria.target_for("selection_rate")) if criteria.adverse else None,
        flags.lowest_first(),
        constant,
        criteria.leading(labelled=people.label is not None),
        criteria.framing,
        people.unit,
        people.stratum.name if people.stratum else None,
        four_fifths.too_small(tally, compared, criteria.min_size),
        tally.weighted,
    )


def everyone(counts: Tallies, alpha: float, *, defer: bool = False) -> Group:
    tally, alone = counts.overall, np.array([False])
    metrics = available(counts.people.label is not None)
    rates = Deferred(metrics, lambda name: _rates(METRICS[name], tally, alone, None, alpha))
    return _groups(tally, counts.people, rates if defer else dict(rates), alone)[0]


def large_enough(tally: Tally, criteria: Criteria) -> np.ndarray:
    """Marks the groups that reach the minimum size, and the minimum share of the people of known group."""
    sizes = tally.people.sum(axis=1)
    return (sizes >= criteria.min_size) & (divide(sizes, sizes.sum()) >= criteria.min_share)


def reference_of(tally: Tally, people: People, criteria: Criteria) -> int | None:
    """Returns the reference group's position in the tally.

    An intersection has one only if every column has one.
    """
    if not criteria.reference:
        return None
    attributes = {attribute.name.casefold(): attribute for attribute in people.attributes}
    chosen = {}
    for column, value in criteria.reference.items():
        attribute = attributes.get(column.strip().casefold())
        if attribute is None:
            cure = f"Use one of {listed(attribute.name for attribute in people.attributes)}."
            raise InputError(f"The reference names {listed([column])}, which is not a group column.", cure)
        chosen[attribute.name] = attribute.names[attribute.find(value, by="reference")]
    key = tuple(chosen.get(name) for name in tally.by)
    if key in tally.keys:
        return tally.keys.index(key)
    if len(key) == 1 and key[0] is not None:
        raise InputError(f"The reference group {listed(key)} has nobody in the rows used.", "Choose another.")
    return None


def optional(values: np.ndarray) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]


def _rates(
    metric: Metric, tally: Tally, compared: np.ndarray, reference: int | None, alpha: float
) -> list[Rate]:
    value, low, high = metric.limits(tally.weights, alpha / 2, tally.sizes(metric, alpha / 2))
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
    weights = tally.weights.astype(np.int64) if people.weight is None else tally.weights * people.weight_unit
    sizes = tally.people.sum(axis=1)
    amounts, small = weights.tolist(), very_small(sizes)

    def metrics_of(row: int) -> Mapping[str, Rate]:
        if isinstance(rates, Deferred):
            return Deferred(rates, lambda name: rates[name][row])
        return {name: column[row] for name, column in rates.items()}

    return tuple(
        Group(
            key,
            int(sizes[row]),
            dict(reversed(list(zip(cells, amounts[row], strict=False)))),
            metrics_of(row),
            bool(compared[row]),
            bool(small[row]),
            int(tally.places[row]),
            tuple(tally.people[row].tolist()),
        )
        for row, key in enumerate(tally.keys)
    )


def _gap(groups: tuple[Group, ...], metric: str) -> float | None:
    values = [value for g in groups if g.compared and (value := g.metrics[metric].value) is not None]
    return max(values) - min(values) if len(values) >= 2 else None
