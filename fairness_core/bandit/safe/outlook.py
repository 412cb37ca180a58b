"""What all of a log's rows suggest: which policies look safe, and how many rows a test would need."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from fairness_core.bandit.log import Log
from fairness_core.bandit.safe.algorithm import CANDIDATE_SHARE, candidates
from fairness_core.bandit.safe.forecast import forecast
from fairness_core.bandit.safe.options import Safety
from fairness_core.bandit.safe.search import grid
from fairness_core.bandit.safe.thesis import random_policies, separation
from fairness_core.base.progress import Progress, silent

_MULTIPLES = np.geomspace(1.5, 1000, 70)
_WANTED_CHANCE = 0.9
# The policy to plan for is the one that a larger log would try, which is bolder about small effects.
_PLANNED_MULTIPLE = 4


@dataclass(frozen=True, eq=False)
class Regions:
    """The corners, [corner, arm], of two convex sets of policies over three arms. Either may be empty."""

    harmless: np.ndarray
    passing: np.ndarray


def rows_needed(
    log: Log, safety: Safety, shares: np.ndarray, protected: np.ndarray, progress: Progress = silent
) -> np.ndarray:
    """Returns about how many rows each group needs if the estimates are right, or NaN if none would do."""
    rows, guess = log.counts.sum(axis=1), forecast(log)
    tested = rows * (1 - CANDIDATE_SHARE)
    if safety.is_thesis:
        policies = random_policies(log.shape[1], np.random.default_rng(0))
        planned = separation(log, policies, tested * _PLANNED_MULTIPLE, safety.delta)[1]
        policy = policies[:, [np.nan_to_num(planned[protected].min(axis=0), nan=-np.inf).argmax()]]
        # Twice the rows at which the bounds are expected to part, since that happens only half the time.
        enough = np.hstack([separation(log, policy, tested * m / 2, safety.delta)[1] for m in _MULTIPLES]) > 0
    else:
        hurdle = safety.hurdle(rows.size)
        served = candidates(guess, hurdle, shares, tested * _PLANNED_MULTIPLE, safety.per_group, progress)
        enough = np.empty((rows.size, _MULTIPLES.size), dtype=bool)
        for group, policy in enumerate(served):
            sizes = tested[group] * _MULTIPLES
            headroom, sd = guess.of_group(group).headroom(policy[:, None], hurdle, sizes)
            # A new log's candidate is chosen on a quarter of its rows, whose noise counts too.
            noise = sd[0] / np.sqrt(sizes * CANDIDATE_SHARE)
            enough[group] = headroom[:, 0] > ndtri(_WANTED_CHANCE) * noise
    return np.where(enough.any(axis=1), rows * _MULTIPLES[enough.argmax(axis=1)], np.nan)


def regions(log: Log, safety: Safety, protected: list[bool]) -> Regions:
    """Returns the policies that are estimated to harm no group, and the policies expected to pass."""
    policies, guess = grid(3, 100, 400), forecast(log)
    tested = log.counts.sum(axis=1) * (1 - CANDIDATE_SHARE)
    if safety.is_thesis:
        headroom = separation(log, policies, tested, safety.delta)[1][protected]
    else:
        headroom = guess.headroom(policies, safety.hurdle(1), tested)[0]
    harmless = (guess.change(policies) >= -safety.margin).all(axis=0)
    return Regions(_corners(policies.T[harmless]), _corners(policies.T[(headroom > 0).all(axis=0)]))


def _corners(policies: np.ndarray) -> np.ndarray:
    from scipy.spatial import ConvexHull

    if len(policies) < 3:
        return policies
    return policies[ConvexHull(policies[:, :2], qhull_options="QJ").vertices]
