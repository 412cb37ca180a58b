"""The best lottery over policies within limits: a linear programme that asks the solver for its columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fairness_core.rescue.problem import Lottery, Objective, Problem, SolvedPolicy
from fairness_core.rescue.rulings import Limit

TOLERANCE = 1e-7
_PRECISION = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}


def best_lottery(problem: Problem, limits: Sequence[Limit], goal: Objective | None = None) -> Lottery | None:
    """The most of `goal`, by default the stated rewards. None if the limits contradict each other."""
    columns = [problem.optimise(goal) if goal else problem.stated]
    if all(limit.sign * (columns[0].chances @ limit.event - limit.bound) >= -TOLERANCE for limit in limits):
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
    """Of contradictory limits, some that no policy can keep together, but could without any one of them."""
    conflict, columns = list(limits), [problem.stated]
    for limit in limits:
        others = [other for other in conflict if other is not limit]
        if others and _shortfalls(problem, others, columns).sum() > TOLERANCE:
            conflict = others
    return conflict


def average(problem: Problem, lottery: Lottery) -> SolvedPolicy:
    if len(lottery) == 1:
        return lottery[0][1]
    weights = np.array([weight for weight, _ in lottery])
    chances, gains = [p.chances for _, p in lottery], [p.gains for _, p in lottery]
    return problem.summarise(weights @ chances, weights @ gains)


def _shortfalls(problem: Problem, limits: Sequence[Limit], columns: list[SolvedPolicy]) -> np.ndarray:
    """By how much each limit is missed when they are missed by least in all."""
    nothing = Objective(np.zeros(len(problem.stakeholders)), np.zeros(len(problem.outcomes)))
    return np.maximum(_optimum(problem, limits, columns, nothing, leeway=None)[: len(limits)], 0)


def _optimum(
    problem: Problem,
    limits: Sequence[Limit],
    columns: list[SolvedPolicy],
    goal: Objective,
    leeway: np.ndarray | None,
) -> np.ndarray:
    """The shortfalls, then the weights of `columns`, which grows. Without `leeway`, shortfalls cost 1."""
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
