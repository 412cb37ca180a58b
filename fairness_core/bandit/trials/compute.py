"""Runs the safe learner on fresh logs from a known world, and counts what it does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairness_core.bandit.safe.algorithm import decide, split
from fairness_core.bandit.safe.options import Safety
from fairness_core.bandit.safe.thesis import run_thesis
from fairness_core.bandit.trials.worlds import World
from fairness_core.base import checks
from fairness_core.base.errors import InputError
from fairness_core.base.progress import Progress, portions, silent, watched
from fairness_core.result import Result
from fairness_core.stats.intervals import clopper_pearson

SIZES = (100, 200, 500, 1000, 1784, 5000, 20_000)
_MOST_TRIALS, _FEWEST_TRIALS, _BUDGET = 200, 20, 8_000_000


@dataclass(frozen=True)
class Trials(Result):
    """What the safe learner did on logs of `rows` rows. No Solution Found counts as no gain and no harm.

    `harm` is the share of logs that gave a policy costing some group more than the margin, with its 95%
    limits. `harm_by_group` is that share for each group.
    """

    rows: int
    trials: int
    solution: float
    gain: float
    harm: float
    harm_low: float
    harm_high: float
    harm_by_group: tuple[float, ...]


@dataclass(frozen=True)
class SizeCurve(Result):
    """Trials at several sizes of log, beside the most that a safe policy, and any policy, could gain."""

    safety: Safety
    best_safe_gain: float
    best_gain: float
    points: tuple[Trials, ...]


def affordable_trials(shape: tuple[int, int], safety: Safety, rows: int = max(SIZES)) -> int:
    """Returns how many trials fit in about a second, or 0 if that is too few to be useful."""
    groups, arms = shape
    searches = groups if safety.per_group else 1
    # Each part of a trial's cost, as the number of rows that would take as long.
    cost = rows + 3_000 * groups + (0 if arms <= 3 else searches * (100_000 + 5_000 * arms))
    trials = min(_MOST_TRIALS, _BUDGET // cost)
    return trials if trials >= _FEWEST_TRIALS else 0


def run_trials(
    world: World, rows: int, safety: Safety, *, trials: int = 200, seed: int = 0, progress: Progress = silent
) -> Trials:
    """Runs the safe learner on fresh logs of one size, and judges each answer by the true means.

    Parameters
    ----------
    world : World
        Where the logs are drawn from, such as `HARD_WORLDS["zero-sum"].world`.
    rows : int
        The rows in each log.
    safety : Safety
        What is asked of the learner.
    trials : int, default 200
        The number of logs.
    seed : int, default 0
        The same seed gives the same logs, whatever is asked of the learner.
    progress : callable
        Called with the share that is done, from 0 to 1, and the task.

    Returns
    -------
    Trials
        The shares of logs that gave a `solution` and that gave `harm`, and the mean `gain`.

    Examples
    --------
    >>> import evenhand
    >>> world = evenhand.HARD_WORLDS["rare-zeros"].world
    >>> evenhand.run_trials(world, 500, evenhand.Safety(delta=0.05), trials=100).harm <= 0.05
    True
    """
    rows, trials = checks.whole("rows", rows, 1, 10**8), checks.whole("trials", trials, 1, 10**6)
    rng = np.random.default_rng([checks.whole("seed", seed), 4, rows])
    hurdle = safety.hurdle(world.shares.size)
    share = dict(zip(world.outcomes.about.groups, world.shares, strict=True))
    protected = safety.protected(world.outcomes, share)
    served, changes = np.zeros(trials, dtype=bool), np.zeros((trials, world.shares.size))
    for trial in watched(range(trials), progress, f"Running the safe learner on logs of {rows:,} rows"):
        log, split_seed = world.draw(rows, rng), int(rng.integers(2**62))
        if safety.is_thesis:
            run = run_thesis(log, protected, safety.delta, split_seed)
            policies, serve = run.candidates, run.served
        else:
            policies, _, serve = decide(split(log, split_seed), hurdle, world.shares, safety.per_group)
        served[trial], changes[trial] = serve.any(), world.change(policies) * serve
    harmed = changes < -safety.margin - 1e-12
    harm = harmed.any(axis=1).mean()
    limits = clopper_pearson(np.array(harm), np.array(trials), 0.025)
    return Trials(
        rows,
        trials,
        solution=float(served.mean()),
        gain=float((changes @ world.shares).mean()),
        harm=float(harm),
        harm_low=float(limits.low),
        harm_high=float(limits.high),
        harm_by_group=tuple(harmed.mean(axis=0).tolist()),
    )


def against_data_size(
    world: World,
    safety: Safety,
    *,
    sizes: Sequence[int] = SIZES,
    trials: int = 200,
    seed: int = 0,
    progress: Progress = silent,
) -> SizeCurve:
    """`run_trials` at each of several sizes of log.

    Parameters
    ----------
    world, safety, trials, seed
        As in `run_trials`.
    sizes : list of int
        The rows in a log, at each point of the curve.
    progress : callable
        Called with the share that is done, from 0 to 1, and the task.

    Returns
    -------
    SizeCurve
        `points` has the `Trials` of each size.

    Examples
    --------
    >>> import evenhand
    >>> world = evenhand.HARD_WORLDS["zero-sum"].world
    >>> curve = evenhand.against_data_size(world, evenhand.Safety(), sizes=[200, 2000], trials=20)
    >>> curve.to_frame()["rows"].tolist()
    [200, 2000]
    """
    if not len(sizes):
        raise InputError("sizes is empty.", "Give at least one number of rows.")
    points = [
        run_trials(world, rows, safety, trials=trials, seed=seed, progress=part)
        for rows, part in zip(sizes, portions(progress, [1] * len(sizes)), strict=True)
    ]
    best_safe = world.best_gain(margin=safety.margin, per_group=safety.per_group)
    best = world.best_gain(margin=None, per_group=safety.per_group)
    return SizeCurve(safety, best_safe, best, tuple(points))
