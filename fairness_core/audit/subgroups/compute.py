"""Searches for hidden subgroups on half of the people, and confirms them on the other half."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.special import ndtri

from fairness_core.audit.counts import Grid
from fairness_core.audit.halves import approximations, halves, headcount, pair_bounds
from fairness_core.audit.metrics import METRICS, Metric, check_measurable
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import bps_of
from fairness_core.audit.people import People
from fairness_core.audit.rates import optional
from fairness_core.audit.subgroups.options import Searching
from fairness_core.audit.subgroups.scan import Scanner, Where, suspects
from fairness_core.base.errors import listed
from fairness_core.base.progress import Progress, silent
from fairness_core.result import Result
from fairness_core.tables import Categories, RowAccount
from fairness_core.tables.values.spelling import looks_numeric

Status = Literal["confirmed", "explained", "unconfirmed"]
_MANY_NUMBERS = 20


@dataclass(frozen=True)
class Subgroup:
    """A subgroup, measured on the held-out half. `n` counts its people, and `others` is everyone else's
    value.

    `low` and `high` are its own interval, without correction. `bps_at_most` is corrected for the search; a
    value under 100 confirms that the subgroup is worse off. The status `explained` means that the confirmed
    subgroups account for its gap.
    """

    where: Mapping[str, str]
    status: Status
    n: int
    value: float | None
    low: float | None
    high: float | None
    others: float | None
    bps: float | None
    bps_at_most: float | None


@dataclass(frozen=True)
class Search(Result):
    """A search for hidden subgroups. `subgroups` are the confirmed ones, worst first.

    `worse` says which direction of the metric is harmful. `constant` says that the model gives everyone the
    same decision. `median` is given if the threshold is the median score. `pooled_over` names the audit's
    stratum column, if it has one, because the search does not compare within strata.
    """

    subgroups: tuple[Subgroup, ...]
    unconfirmed: tuple[Subgroup, ...]
    attributes: tuple[str, ...]
    metric: str
    worse: Literal["higher", "lower"]
    threshold: float | None
    alpha: float
    seed: int
    approximate: bool
    searched: int
    search_people: int
    held_out_people: int
    rows: RowAccount | None
    warnings: tuple[str, ...]
    constant: bool
    median: float | None
    pooled_over: str | None = field(default=None, repr=False)


def search_model(
    model: Model, criteria: Criteria, searching: Searching, progress: Progress = silent
) -> Search:
    """Searches all the group columns that were read for the model."""
    labelled = model.people.label is not None
    name = searching.metric_for(criteria, labelled=labelled)
    check_measurable([name], labelled)
    metric, sign = METRICS[name], 1 if METRICS[name].higher_is_worse(criteria.adverse) else -1
    people = _decided(model, criteria.threshold)
    first, second = halves(people, searching.seed)
    tested: list[Subgroup] = []
    searched = 0
    if len(first) and len(second):
        wheres, searched = suspects(Scanner(first, metric, sign), progress)
        tested = [_test(second, where, metric, sign, criteria.alpha, len(wheres)) for where in wheres]
        confirmed = [w for w, subgroup in zip(wheres, tested, strict=True) if subgroup.status == "confirmed"]
        for where in _explained(
            Scanner(second, metric, sign), confirmed, criteria.alpha / max(len(wheres), 1)
        ):
            tested[wheres.index(where)] = replace(tested[wheres.index(where)], status="explained")
    # Sort by the cautious end of the interval, so that a tiny subgroup's extreme rate does not come first.
    tested.sort(key=lambda subgroup: -(subgroup.low or 0) if sign > 0 else subgroup.high or np.inf)
    return Search(
        subgroups=tuple(subgroup for subgroup in tested if subgroup.status == "confirmed"),
        unconfirmed=tuple(subgroup for subgroup in tested if subgroup.status != "confirmed"),
        attributes=tuple(attribute.name for attribute in people.attributes),
        metric=name,
        worse="higher" if sign > 0 else "lower",
        threshold=model.cut(criteria.threshold),
        alpha=criteria.alpha,
        seed=searching.seed,
        approximate=people.is_approximate,
        searched=searched,
        search_people=headcount(first),
        held_out_people=headcount(second),
        rows=model.people.rows,
        warnings=(*model.people.warnings, *approximations(people, "each confirmation"), *_doubts(people)),
        constant=_is_constant(people),
        median=model.median if model.score is not None and criteria.threshold == "median" else None,
        pooled_over=model.people.stratum.name if model.people.stratum else None,
    )


def _decided(model: Model, threshold: float | str | None) -> People:
    """Returns the people with their decisions, reduced to counts unless weights or persons need the rows."""
    people, keys = model.people, model.grid.codes
    if people.is_approximate:
        decisions = {model.name: model.decisions(threshold)}
        return replace(people, decisions=decisions, scores={}, tier=None, stratum=None, fold=None)
    count = model.sums(threshold)[0].ravel()
    present = np.flatnonzero(count)
    cell, outcome = np.divmod(present, 4)
    return People(
        tuple(
            replace(attribute, codes=keys[cell, place]) for place, attribute in enumerate(people.attributes)
        ),
        decisions={model.name: outcome % 2},
        label=None if people.label is None else outcome // 2,
        count=count[present].astype(float),
    )


def _test(people: People, where: Where, metric: Metric, sign: int, alpha: float, tests: int) -> Subgroup:
    attributes = people.attributes
    described = {attributes[place].name: attributes[place].names[code] for place, code in where}
    outside = np.any([attributes[place].codes != code for place, code in where], axis=0)
    sides = Categories("", ("inside", "outside"), outside.astype(np.int8))
    (decision,) = people.decisions.values()
    (tally,) = Grid(replace(people, attributes=(sides,))).count(decision).tallies
    size = 0 if outside.all() else int(tally.people[0].sum())
    if len(tally.keys) < 2:
        return Subgroup(described, "unconfirmed", size, None, None, None, None, None, None)
    limits = metric.limits(tally.weights, alpha / 2, tally.sizes(metric, alpha / 2))
    (value, others), (low, _), (high, _) = map(optional, limits)
    bounds = pair_bounds(metric, tally.weights, tally.sizes(metric, alpha / tests / 2), alpha / tests)
    least = bounds[0, 1] if sign > 0 else bounds[1, 0]
    is_confirmed = bool(least > 1)
    (bps,) = optional(bps_of(limits.value[None]))
    at_most = 100 / float(least) if is_confirmed else None
    status: Status = "confirmed" if is_confirmed else "unconfirmed"
    return Subgroup(described, status, size, value, low, high, others, bps, at_most)


def _explained(cells: Scanner, confirmed: Sequence[Where], tail: float) -> list[Where]:
    """Returns the confirmed subgroups whose gaps the other confirmed subgroups explain, weakest first."""
    kept, explained = list(confirmed), []
    while len(kept) > 1:
        scores = [cells.excess(where, [other for other in kept if other != where]) for where in kept]
        if min(scores) >= -ndtri(tail):
            break
        explained.append(kept.pop(len(scores) - 1 - int(np.argmin(scores[::-1]))))
    return explained


def _is_constant(people: People) -> bool:
    (decision,) = people.decisions.values()
    return bool(decision.min() == decision.max())


def _doubts(people: People) -> list[str]:
    doubts = [
        f"Each of the {len(attribute.names):,} numbers in {listed([attribute.name])} is searched as a "
        "separate value. Split the column into bands to search ranges."
        for attribute in people.attributes
        if len(attribute.names) > _MANY_NUMBERS and all(map(looks_numeric, attribute.names))
    ]
    if _is_constant(people):
        doubts.append("Everyone gets the same decision. Check the threshold or the positive value.")
    return doubts
