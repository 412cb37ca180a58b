"""The safe learner's three steps: split the rows, choose a candidate on one part, test it on the other."""

from dataclasses import dataclass

import numpy as np

from fairness_core.bandit.log import Log
from fairness_core.bandit.safe.forecast import Forecast, Hurdle, forecast
from fairness_core.bandit.safe.search import choose_candidate
from fairness_core.base import checks
from fairness_core.base.progress import Progress, silent, watched
from fairness_core.stats.bounds import Known

CANDIDATE_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Split:
    """A log's rows in two parts. `safety` holds each group's in a random order, which the bet needs."""

    log: Log
    seed: int
    candidate: Log
    forecast: Forecast
    safety: tuple[Log, ...]

    @property
    def tested(self) -> np.ndarray:
        return np.array([rows.size for rows in self.safety])


@dataclass(frozen=True, eq=False)
class Run:
    """What an algorithm found for each group. `change` and `bound` are on the safety rows."""

    candidates: np.ndarray
    change: np.ndarray
    bound: np.ndarray
    passed: np.ndarray
    served: np.ndarray
    safety_sums: np.ndarray


def split(log: Log, seed: int = 0) -> Split:
    """Splits a log at random: a quarter of each group's rows choose the candidate, and the rest test it.

    Parameters
    ----------
    log : Log
        From `read_log` or `World.sample`.
    seed : int, default 0
        Decides the split. If you try seeds until one passes, the guarantee no longer holds.

    Returns
    -------
    Split
        For `learn_safely`. One split serves any `Safety`.

    Examples
    --------
    >>> import evenhand
    >>> columns = {"group": "gender", "action": "tutorial", "reward": "score", "reward_range": (0, 10)}
    >>> log = evenhand.read_log(evenhand.sample("tutoring_synthetic.csv"), **columns)
    >>> evenhand.split(log).candidate.size, log.size
    (446, 1784)
    """
    seed = checks.whole("seed", seed)
    rng = np.random.default_rng(seed)
    sizes = np.bincount(log.group, minlength=log.shape[0])
    candidate, safety = [], []
    for rows in np.split(np.argsort(log.group, kind="stable"), np.cumsum(sizes)[:-1]):
        rng.shuffle(rows)
        cut = round(CANDIDATE_SHARE * rows.size)
        candidate.append(rows[:cut])
        safety.append(log.take(rows[cut:]))
    first = log.take(np.concatenate(candidate))
    return Split(log, seed, first, forecast(first), tuple(safety))


def candidates(
    forecast: Forecast,
    hurdle: Hurdle,
    shares: np.ndarray,
    tested: np.ndarray,
    per_group: bool,
    progress: Progress,
) -> np.ndarray:
    """Returns the candidate's probabilities, by group and arm."""
    if not per_group:
        return np.tile(choose_candidate(forecast, hurdle, shares, tested), (shares.size, 1))
    alone, groups = np.ones(1), watched(range(shares.size), progress, "Choosing a policy for each group")
    return np.array(
        [choose_candidate(forecast.of_group(g), hurdle, alone, tested[g : g + 1]) for g in groups]
    )


def evidence(parts: Split, group: int, policy: np.ndarray) -> tuple[np.ndarray, Known]:
    """Returns a value for each of the group's safety rows. Their mean estimates the group's change."""
    rows, guess, column = parts.safety[group], parts.forecast.of_group(group), policy[:, None]
    if rows.design is not None:
        excess = (policy / rows.design[group] - 1)[rows.action]
    else:
        excess = policy[rows.action] / rows.propensities() - 1
    low, high = guess.limits(column)
    figures = (low, high, guess.change(column), guess.sd(column), guess.rows + 1)
    return excess * (rows.reward - guess.centre.item()), Known(*(figure.item() for figure in figures))


def decide(
    parts: Split, hurdle: Hurdle, shares: np.ndarray, per_group: bool, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns each group's candidate, whether the group passed, and whether it gets the candidate."""
    policies = candidates(parts.forecast, hurdle, shares, parts.tested, per_group, progress)
    tests = (evidence(parts, group, policy) for group, policy in enumerate(policies))
    passed = np.array([hurdle.bound.clears(*test, hurdle.delta, -hurdle.margin) for test in tests])
    # Within a margin, a policy can be safe and yet be no improvement.
    expected = (parts.forecast.mean * policies).sum(axis=1) - parts.forecast.baseline[:, 0]
    if per_group:
        return policies, passed, passed & ((expected > 0) | (hurdle.margin == 0))
    worthwhile = shares @ expected > 0 or hurdle.margin == 0
    return policies, passed, np.full(passed.size, passed.all() and worthwhile)


def run_default(parts: Split, hurdle: Hurdle, shares: np.ndarray, per_group: bool, progress: Progress) -> Run:
    """Runs `decide`, and also computes the bounds, which takes longer."""
    policies, passed, served = decide(parts, hurdle, shares, per_group, progress)
    change, bound = np.full((2, shares.size), np.nan)
    for group, policy in enumerate(watched(list(policies), progress, "Testing each group")):
        values, known = evidence(parts, group, policy)
        change[group] = values.mean()
        bound[group] = hurdle.bound.lower(values, known, hurdle.delta, -hurdle.margin)
    return Run(policies, change, bound, passed, served, parts.log.sums - parts.candidate.sums)
