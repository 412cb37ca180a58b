"""Chooses the groups that a table or a chart shows, when there are too many to show them all."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from fairness_core.audit.findings import verdicts
from fairness_core.audit.metrics import GOOD_OUTCOME, METRICS
from fairness_core.audit.parity import Key
from fairness_core.audit.rates import Audit, Group
from fairness_core.render.blocks import Sheet
from fairness_core.stats.intervals import clopper_pearson, divide

G = TypeVar("G", bound=Any)
"""Anything that has a group's `key` and its number of people, `n`."""

MOST_IN_A_TABLE = 60
"""A table of up to this many groups is shown whole."""
WORST_SHOWN = 10
TAIL = 0.025
RULE = "the largest, any that set a BPS or a finding, and the most clearly worse off for their size"
_USUAL_METRICS = ("selection_rate", "fpr", "fnr", "ppv", "accuracy")


def main_metrics(audit: Audit) -> list[str]:
    """Returns the main metrics, or a few usual metrics if none are chosen."""
    return list(audit.led) if audit.leading else [name for name in _USUAL_METRICS if name in audit.parity]


def clearness(people: np.ndarray, value: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """Returns how far each value is from the other groups' mean, in lengths of the value's own interval.

    `limit` is the interval's end on the favourable side. A group of one person has a very long interval, so
    its result is never much over 1. A large group with a real gap has a much higher result.
    """
    mass = np.where(np.isfinite(value), people, 0)
    own = mass * np.nan_to_num(value, posinf=0)
    others = divide(own.sum() - own, mass.sum() - mass)
    with np.errstate(divide="ignore", invalid="ignore"):
        lengths = (others - value) / (limit - value)
    return np.where(np.isfinite(lengths), lengths, -np.inf)


def ranked(groups: Sequence[G], harm: np.ndarray, first: Iterable[Key | None]) -> list[G]:
    """Returns the groups named in `first`, then the largest group, then the groups with the most `harm`."""
    by_key = {group.key: group for group in groups}
    named = [key for key in (*first, max(groups, key=lambda group: group.n).key) if key in by_key]
    rest = (groups[row].key for row in np.argsort(-harm, kind="stable")[: len(named) + WORST_SHOWN])
    return [by_key[key] for key in dict.fromkeys([*named, *rest])][: len(set(named)) + WORST_SHOWN]


def in_order(groups: Sequence[G], some: Iterable[G]) -> list[G]:
    keys = {group.key for group in some}
    return [group for group in groups if group.key in keys]


def harm(audit: Audit, name: str) -> np.ndarray:
    """Returns each group's `clearness` on one metric. A group that is not compared gets minus infinity."""
    name = "selection_rate" if name == GOOD_OUTCOME else name
    is_high_bad = METRICS[name].higher_is_worse(adverse=audit.good_outcome is not None)
    rows = [
        (group.n, rate.value if group.compared else None, rate.low if is_high_bad else rate.high)
        for group in audit.groups
        for rate in [group.metrics[name]]
    ]
    return clearness(*np.array(rows, dtype=float).T)


def of_audit(
    audit: Audit, metrics: Sequence[str] = (), most: int = MOST_IN_A_TABLE, *, strict: bool = False
) -> Sequence[Group]:
    """Returns the groups to show: all of them, if there are no more than `most`.

    Otherwise it returns the lowest and highest group on each main metric and on `metrics`, and the groups
    that are worst off. With `strict` it never returns more than `most`, and the clearest gap has priority.
    """
    if len(audit.groups) <= most:
        return audit.groups
    judged = audit.judged
    scores = [verdicts.clearest(audit), *audit.leading] if strict else [*audit.led, *metrics]
    ends = [key for name in scores for key in (judged[name].lowest, judged[name].highest)]
    worse = np.max([harm(audit, name) for name in {*main_metrics(audit), *metrics[:1]}], axis=0)
    some = ranked(audit.groups, worse, [*ends, audit.reference])
    return in_order(audit.groups, some[:most] if strict else some)


def by_rate(
    groups: Sequence[G], first: Iterable[Key | None] = (), most: int = MOST_IN_A_TABLE
) -> Sequence[G]:
    """Like `of_audit`, for groups that have one favourable-outcome `rate`.

    Groups in `first` are always shown.
    """
    if len(groups) <= most:
        return groups
    people, rate = np.array([(group.n, group.rate) for group in groups], dtype=float).T
    worse = clearness(people, rate, clopper_pearson(rate, people, TAIL).high)
    return in_order(groups, ranked(groups, worse, first))


def table(build: Callable[[Sequence[G]], Sheet], groups: Sequence[G], some: Sequence[G]) -> Sheet:
    return Sheet.abridged(build, groups, some, RULE, "groups")


def chart_note(shown: int, count: int) -> str:
    return f" {shown:,} of {count:,} groups are drawn: {RULE}." * (shown < count)
