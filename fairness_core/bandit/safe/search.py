"""Chooses the candidate: the policy with the highest gain times chance of passing in every group."""

from collections.abc import Callable
from functools import cache

import numpy as np

from fairness_core.bandit.safe.forecast import Forecast, Hurdle

Objective = Callable[[np.ndarray], np.ndarray]
_NO_GAIN = 1e-12
_CLIMBS = 3


def choose_candidate(
    forecast: Forecast, hurdle: Hurdle, shares: np.ndarray, tested: np.ndarray
) -> np.ndarray:
    objective = log_promise(forecast, hurdle, shares, tested)
    arms = forecast.mean.shape[1]
    if arms <= 3:
        return grid(arms)[:, objective(grid(arms)).argmax()]
    starts = _starts(forecast, shares)
    best = starts[:, np.argsort(-objective(starts))[:_CLIMBS]]
    ends = np.column_stack([best, *(_climb(objective, start) for start in best.T)])
    return ends[:, objective(ends).argmax()]


def log_promise(forecast: Forecast, hurdle: Hurdle, shares: np.ndarray, tested: np.ndarray) -> Objective:
    def objective(policies: np.ndarray) -> np.ndarray:
        gain = shares @ forecast.change(policies)
        return np.log(np.maximum(gain, _NO_GAIN)) + forecast.log_chance(policies, hurdle, tested).sum(axis=0)

    return objective


@cache
def grid(arms: int, steps: int = 40, edge_steps: int = 200) -> np.ndarray:
    """Policies over two or three arms, [arm, policy]. The edges, where the best usually lie, are finer."""
    along = np.arange(edge_steps + 1)
    edge = np.array([along, edge_steps - along]) / edge_steps
    if arms == 2:
        return edge
    inside = [(a, b, steps - a - b) for a in range(1, steps) for b in range(1, steps - a)]
    edges = [np.insert(edge, unused, 0, axis=0) for unused in range(3)]
    return np.hstack([*edges, np.array(inside).T / steps])


def _starts(forecast: Forecast, shares: np.ndarray) -> np.ndarray:
    """Returns starting policies that use only the best few arms, ranked in three different ways."""
    advantage = (forecast.mean - forecast.baseline) / np.sqrt(forecast.square.mean(axis=1, keepdims=True))
    rankings = (shares @ forecast.mean, advantage.sum(axis=0), advantage.min(axis=0))
    arms = advantage.shape[1]
    kept = np.hstack([np.argsort(np.argsort(-score))[:, None] <= np.arange(arms) for score in rankings])
    weights = kept * (shares @ forecast.rate)[:, None]
    return weights / weights.sum(axis=0)


def _climb(objective: Objective, start: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize

    step = 1e-6
    nudges = np.column_stack([np.zeros(start.size), step * np.eye(start.size)])

    def as_policies(weights: np.ndarray) -> np.ndarray:
        weights = weights + 1e-15
        return weights / weights.sum(axis=0)

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        losses = -objective(as_policies(weights[:, None] + nudges))
        return losses[0], (losses[1:] - losses[0]) / step

    options = {"maxiter": 100, "ftol": 1e-6}
    found = minimize(
        loss_and_slope, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * start.size, options=options
    )
    policy = as_policies(found.x)
    policy[policy < 1e-6] = 0
    return policy / policy.sum()
