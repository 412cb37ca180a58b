"""Finds the best lottery over policies that meets a list of limits.

The method is column generation: a linear programme mixes the known policies (its columns), and asks the
solver for a new policy until no new policy would help.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairness_core.rescue.problem import Lottery, Objective, Problem, SolvedPolicy
from fairness_core.rescue.words import percent

TOLERANCE = 1e-7
_PRECISION = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}


@dataclass(frozen=True, eq=False)
class Limit:
    """A lower bound (`sign` is 1) or an upper bound (`sign` is -1) on the chance of one event."""

    text: str
    bound: float
    sign: int
    event: np.ndarray

    @property
    def against(self) -> np.ndarray:
        """1 for each outcome that the limit makes rarer."""
        return 1 - self.event if self.sign > 0 else self.event

    def is_met_by(self, policy: SolvedPolicy) -> bool:
        return bool(self.sign * (policy.chances @ self.event - self.bound) >= -TOLERANCE)


def limit_on(action: str, event: np.ndarray, sign: int, bound: float) -> Limit:
    """Returns the limit with its wording. `action` is the event as it reads after "must"."""
    verdict, comparison = ("must", "of at least") if sign > 0 else ("may not", "above")
    return Limit(f"{verdict} {action} with a chance {comparison} {percent(bound)}", bound, sign, event)


def can_be_met(problem: Problem, limits: Sequence[Limit], known: list[SolvedPolicy]) -> bool:
    """Returns whether any lottery meets all the limits. Adds each policy that it solves to `known`."""
    if any(all(limit.is_met_by(policy) for limit in limits) for policy in known):
        return True
    return bool(_shortfalls(problem, limits, known).sum() <= TOLERANCE)


def best_lottery(problem: Problem, limits: Sequence[Limit], goal: Objective | None = None) -> Lottery | None:
    """Maximises `goal`, by default the stated rewards. Returns None if the limits contradict each other."""
    columns = [problem.optimise(goal) if goal else problem.stated]
    if all(limit.is_met_by(columns[0]) for limit in limits):
        return ((1.0, columns[0]),)
    shortfalls = _shortfalls(problem, limits, columns)
    if shortfalls.sum() > TOLERANCE:
        return None
    goal = goal or Objective(problem.worths(), np.zeros(len(problem.outcomes)))
    weights = _optimum(problem, limits, columns, goal, leeway=shortfalls + 1e-9)[len(limits) :]
    kept = [(weight, policy) for weight, policy in zip(weights, columns, strict=True) if weight > TOLERANCE]
    total = sum(weight for weight, _ in kept)
    return tuple((float(weight / total), policy) for weight, policy in sorted(kept, key=lambda k: -k[0]))


def minimal_conflict(problem: Problem, limits: Sequence[Limit]) -> list[Limit]:
    """Returns some of the limits that cannot be met together, but can be if any one of them is removed."""
    conflict, columns = list(limits), [problem.stated]
    for limit in limits:
        others = [other for other in conflict if other is not limit]
        if others and not can_be_met(problem, others, columns):
            conflict = others
    return conflict


def average(problem: Problem, lottery: Lottery) -> SolvedPolicy:
    if len(lottery) == 1:
        return lottery[0][1]
    weights = np.array([weight for weight, _ in lottery])
    chances, gains = [p.chances for _, p in lottery], [p.gains for _, p in lottery]
    return problem.summarise(weights @ chances, weights @ gains)


def _shortfalls(problem: Problem, limits: Sequence[Limit], columns: list[SolvedPolicy]) -> np.ndarray:
    """Returns the shortfall on each limit, for the lottery with the smallest total shortfall."""
    nothing = Objective(np.zeros(len(problem.stakeholders)), np.zeros(len(problem.outcomes)))
    return np.maximum(_optimum(problem, limits, columns, nothing, leeway=None)[: len(limits)], 0)


def _optimum(
    problem: Problem,
    limits: Sequence[Limit],
    columns: list[SolvedPolicy],
    goal: Objective,
    leeway: np.ndarray | None,
) -> np.ndarray:
    """Returns the shortfalls, followed by the weights of `columns`. Adds new policies to `columns`.

    `leeway` is the shortfall allowed on each limit. If it is None, the total shortfall is minimised.
    """
    events = np.array([limit.sign * limit.event for limit in limits])
    bounds = np.array([limit.sign * limit.bound for limit in limits])
    scale = max(np.abs(goal.worths).max(), np.abs(goal.bonus).max()) or 1.0
    worths, bonus = goal.worths / scale, goal.bonus / scale
    while True:
        chances, gains = np.array([p.chances for p in columns]), np.array([p.gains for p in columns])
        result = _master(gains @ worths + chances @ bonus, events @ chances.T, bounds, leeway)
        if leeway is None and result.fun <= TOLERANCE / 10:
            return result.x
        priced = bonus - result.ineqlin.marginals @ events
        policy = problem.optimise(Objective(worths, priced)) if worths.any() else problem.pursue(priced)
        best_known = (gains @ worths + chances @ priced).max()
        if policy.gains @ worths + policy.chances @ priced <= best_known + TOLERANCE / 10:
            return result.x
        columns.append(policy)


def _master(values: np.ndarray, levels: np.ndarray, bounds: np.ndarray, leeway: np.ndarray | None) -> Any:
    from scipy.optimize import linprog  # slow to import, and only rulings need it

    count = len(bounds)
    shortfalls = [(0, None)] * count if leeway is None else [(0, most) for most in leeway]
    result = linprog(
        np.concatenate([np.full(count, float(leeway is None)), -values]),
        A_ub=-np.hstack([np.eye(count), levels]),
        b_ub=-bounds,
        A_eq=[np.concatenate([np.zeros(count), np.ones(len(values))])],
        b_eq=[1],
        bounds=shortfalls + [(0, None)] * len(values),
        options=_PRECISION,
    )
    if not result.success:
        raise ArithmeticError(f"The linear programme over policies failed: {result.message}")
    return result
