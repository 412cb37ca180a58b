"""The two groups whose gap is explained, and whether that gap is more than chance."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.counts import Tally
from fairness_core.audit.explanation.options import Explaining
from fairness_core.audit.halves import attributes_named
from fairness_core.audit.labels import group_name, quoted_group
from fairness_core.audit.metrics import Metric
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.people import People
from fairness_core.audit.rates import large_enough
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.prose import joined

FEWEST_PEOPLE = 20


@dataclass(frozen=True, eq=False)
class Pair:
    """Two groups, as indexes in the `tally`. `pairs` counts the pairs that they were picked from."""

    tally: Tally
    metric: Metric
    group: int
    reference: int
    pairs: int
    notes: tuple[str, ...]

    def gap_limits(self, tail: float) -> tuple[float, float]:
        """Returns the gap's interval, built from each rate's exact interval by Newcombe's method."""
        value, low, high = self.metric.limits(self.tally.weights, tail, self.tally.sizes(self.metric, tail))
        down, up, own, other = value - low, high - value, self.group, self.reference
        gap = value[own] - value[other]
        return float(gap - np.hypot(down[own], up[other])), float(gap + np.hypot(up[own], down[other]))


def choose_pair(model: Model, metric: Metric, criteria: Criteria, own: Explaining) -> Pair:
    """Returns the worst-off and the best-off group, among those that match the focus and the reference."""
    people, tallies = model.people, model.counts(criteria.threshold).tallies
    focus, reference = _named(people, own.focus, "focus"), _named(people, criteria.reference, "reference")
    by = {one.name for one in attributes_named(people, own.by)} if own.by else {*(focus or reference)}
    tally = next((one for one in tallies if set(one.by) == by or not by), None)
    if tally is None:
        problem = f"{listed(sorted(by))} are only some of the group columns."
        raise InputError(
            problem,
            "Compare by one group column or by all of them, or name only these columns in "
            f"{option('group')}.",
        )
    if strange := focus.keys() - set(tally.by):
        problem = f"The focus names {listed(sorted(strange))}, but the comparison is by {listed(tally.by)}."
        raise InputError(problem, f"Name the same column in {option('focus')} and {option('by')}.")
    compared, is_usable = large_enough(tally, criteria), enough_people(tally, metric)
    groups, references = (_open_to(tally, metric, named, compared) for named in (focus, reference))
    harm = metric.value(tally.weights) * (1 if metric.higher_is_worse(criteria.adverse) else -1)
    if not (len(groups) and len(references)) or len({*groups, *references}) < 2:
        raise _no_pair(tally, metric, is_same=bool(focus) and focus == reference)
    group, other = _widest(harm, groups, references)
    if harm[group] < harm[other]:  # the named group is at the other extreme, so reverse the order
        group, other = _widest(-harm, groups, references)
    shared = len(np.intersect1d(groups, references))
    pairs = len(groups) * len(references) - shared * (shared + 1) // 2
    passed_over = compared & ~is_usable & (len(groups) > 1 or len(references) > 1 or not (focus or reference))
    return Pair(tally, metric, group, other, pairs, _about_small(tally, metric, passed_over))


def enough_people(tally: Tally, metric: Metric) -> np.ndarray:
    """Returns a mask of the large enough groups, by effective size if there are weights or repeats."""
    return tally.units(metric.shares[0].among) >= FEWEST_PEOPLE - 1e-9


def _named(people: People, groups: Mapping[str, str], by: str) -> dict[str, str]:
    """Returns the named groups, spelled as in the file."""
    attributes = attributes_named(people, tuple(groups)) if groups else ()
    return {
        attribute.name: attribute.names[attribute.find(value, by=by)]
        for attribute, value in zip(attributes, groups.values(), strict=True)
    }


def _open_to(tally: Tally, metric: Metric, named: Mapping[str, str], compared: np.ndarray) -> np.ndarray:
    """Returns the indexes of the usable groups that match `named`. A fully named group skips the minimum."""
    fits = np.array([all(named.get(c, v) == v for c, v in zip(tally.by, k, strict=True)) for k in tally.keys])
    usable = np.flatnonzero(fits & enough_people(tally, metric) & (compared | (set(tally.by) <= set(named))))
    if not len(usable) and (parts := [named[column] for column in tally.by if column in named]):
        raise InputError(
            f"The group {listed([group_name(parts)])} has fewer than {FEWEST_PEOPLE} people who count "
            f"towards its {metric.name}.",
            "Choose a larger group, or another metric.",
        )
    return usable


def _widest(harm: np.ndarray, groups: np.ndarray, references: np.ndarray) -> tuple[int, int]:
    worst = groups[np.argsort(-harm[groups], kind="stable")[:2]]
    best = references[np.argsort(harm[references], kind="stable")[:2]]
    candidates = [(int(one), int(other)) for one in worst for other in best if one != other]
    return max(candidates, key=lambda pair: harm[pair[0]] - harm[pair[1]])


def _no_pair(tally: Tally, metric: Metric, *, is_same: bool) -> InputError:
    if is_same:
        return InputError("The group is also the reference.", "Choose two different groups.")
    return InputError(
        f"By {group_name(tally.by)}, fewer than two groups have the {FEWEST_PEOPLE} people needed to "
        f"explain a gap in the {metric.name}.",
        "Merge small groups, lower any minimum size, or choose another metric.",
    )


def _about_small(tally: Tally, metric: Metric, passed_over: np.ndarray) -> tuple[str, ...]:
    names = [quoted_group(tally.by, tally.keys[place]) for place in np.flatnonzero(passed_over)]
    note = (
        f"Groups with fewer than {FEWEST_PEOPLE} people who count towards the {metric.name} could not be "
        f"chosen: {joined(names, 4)}. The audit's BPS may be based on a wider gap than this one."
    )
    return (note,) if names else ()
