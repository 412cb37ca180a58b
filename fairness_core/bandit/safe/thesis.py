"""Algorithm 5 of Brockman's thesis (2018), as written, for comparison with the default learner."""

import numpy as np

from fairness_core.bandit.log import Log
from fairness_core.bandit.safe.algorithm import CANDIDATE_SHARE, Run
from fairness_core.stats.bounds import t_quantile
from fairness_core.stats.intervals import divide

RANDOM_POLICIES = 10_000
BOUNDS_SHARING_DELTA = 4


def run_thesis(log: Log, protected: np.ndarray, delta: float, seed: int) -> Run:
    """Runs the thesis's algorithm. If no policy is predicted to pass, the closest is shown but not served."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(log.size)
    cut = round(CANDIDATE_SHARE * log.size)
    first, rest = log.take(order[:cut]), log.take(order[cut:])
    tested = rest.counts.sum(axis=1)

    policies = random_policies(log.shape[1], rng)
    returns = first.sums[1, 1].sum(axis=0) @ policies
    predicted = separation(first, policies, tested, delta)[1][protected].min(axis=0)
    predicted = np.nan_to_num(predicted, nan=-np.inf)
    passing = predicted >= 0
    best = np.where(passing, returns, -np.inf).argmax() if passing.any() else predicted.argmax()
    change, bound = np.squeeze(separation(rest, policies[:, [best]], tested, delta), axis=2)
    served = np.full(tested.size, passing.any() and (bound[protected] >= 0).all())
    return Run(np.tile(policies[:, best], (tested.size, 1)), change, bound, bound >= 0, served, rest.sums)


def random_policies(arms: int, rng: np.random.Generator) -> np.ndarray:
    policies = rng.random((arms, RANDOM_POLICIES))
    return policies / policies.sum(axis=0)


def separation(
    log: Log, policies: np.ndarray, tested: np.ndarray, delta: float
) -> tuple[np.ndarray, np.ndarray]:
    """Returns each policy's change, and its lower t bound minus the baseline's upper bound, by group and
    policy.
    """
    rows, total, squares = log.sums[0].sum(axis=2, keepdims=True)

    def mean_and_sd(total: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = divide(total, rows)
        return mean, np.sqrt(divide(np.maximum(squares - rows * mean**2, 0), np.maximum(rows - 1, 0)))

    new, new_sd = mean_and_sd(log.sums[1, 1] @ policies, log.sums[2, 2] @ policies**2)
    old, old_sd = mean_and_sd(total, squares)
    reach = divide(t_quantile(tested, delta / BOUNDS_SHARING_DELTA), np.sqrt(tested))[:, None]
    return new - old, new - old - reach * (new_sd + old_sd)
