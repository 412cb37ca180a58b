"""Finds where the optimal policy changes as one stakeholder's worth changes.

A policy's value is a line in the multiplier, and the optimal value is the upper edge of all such lines.
Where two lines cross, either a solve finds a higher line or the crossing is an exact breakpoint.
"""

from collections.abc import Callable
from dataclasses import dataclass

from fairness_core.rescue.problem import ACHIEVED, NEGLIGIBLE, Problem, SolvedPolicy

MAX_MULTIPLIER = 1e6
_EXACT, _CLOSE = 1e-10, 1e-4


@dataclass(frozen=True)
class Turn:
    """The multiplier at which `policy` becomes optimal."""

    multiplier: float
    policy: SolvedPolicy


def threshold(problem: Problem, name: str) -> Turn | None:
    """Returns the smallest multiplier, 1 or more, that gives the person half of their best chance."""
    best = problem.best_of_person[name]
    if not best:
        return None

    def saves(policy: SolvedPolicy) -> bool:
        return policy.found[name] / best >= ACHIEVED - NEGLIGIBLE

    return first_turn(problem, name, MAX_MULTIPLIER, saves, stays_true=problem.by_outcome_alone)


def first_turn(
    problem: Problem, name: str, far: float, wanted: Callable[[SolvedPolicy], bool], *, stays_true: bool
) -> Turn | None:
    """Returns the first optimal policy that is `wanted`, as the multiplier goes from 1 to `far`.

    `stays_true` promises that every policy after a wanted policy is wanted too. Without that promise, the
    search also looks between two unwanted policies.
    """
    if wanted(problem.stated):
        return Turn(1.0, problem.stated)
    along = problem.worths({name: 2}) - problem.worths()

    def value(policy: SolvedPolicy, multiplier: float) -> float:
        return policy.value + (multiplier - 1) * float(policy.gains @ along)

    def between(near: Turn, beyond: Turn) -> Turn | None:
        arrives = wanted(beyond.policy)
        if stays_true and not arrives:
            return None
        low, high = sorted((near.multiplier, beyond.multiplier))
        steeper = float((beyond.policy.gains - near.policy.gains) @ along)
        crossing = 1 + (near.policy.value - beyond.policy.value) / steeper if steeper else near.multiplier
        crossing = min(max(crossing, low), high)
        if low < crossing < high:
            middle = Turn(crossing, problem.solve({name: crossing}))
            gain = value(middle.policy, crossing) - value(near.policy, crossing)
            matters = arrives or wanted(middle.policy)
            if gain > (_EXACT if matters else _CLOSE) * problem.worths({name: crossing}).max():
                return between(near, middle) or (None if wanted(middle.policy) else between(middle, beyond))
        return Turn(crossing, beyond.policy) if arrives else None

    return between(Turn(1.0, problem.stated), Turn(far, problem.solve({name: far})))
