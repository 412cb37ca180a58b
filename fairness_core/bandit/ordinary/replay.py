"""Replays a learner on a log many times at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.ordinary.deck import FEWEST_RUNS, Deck
from fairness_core.bandit.ordinary.options import MAX_HORIZON, MAX_RUNS, Replaying
from fairness_core.base import checks
from fairness_core.base.errors import InputError, option_name
from fairness_core.base.progress import Progress, silent

MAX_DRAWS = 2_000_000_000
LONGEST_UNASKED = 5_000
_PERIODS, _MOST_RUN_CELLS = 60, 10_000_000


@dataclass(frozen=True, eq=False)
class Replays:
    """One learner's runs. A run's policy, [run, arm], is how often it chose each arm.

    `choices[period, arm]` is the share of choices in the period that ends at step `times[period]`. The
    periods stop where half of the runs have.
    """

    learner: str
    setting: float | None
    with_replacement: bool
    policies: np.ndarray
    steps: np.ndarray
    times: np.ndarray
    choices: np.ndarray


def _checked_size(shape: tuple[int, int], runs: int | None, horizon: int | None) -> tuple[int, int | None]:
    groups, arms = shape
    most = min(MAX_RUNS, _MOST_RUN_CELLS // (groups * arms))
    runs = checks.whole(option_name("runs"), runs or (500 if arms <= 10 else 100), FEWEST_RUNS, most)
    if horizon is not None:
        horizon = checks.whole(option_name("horizon"), horizon, arms, MAX_HORIZON)
    if runs * arms * (horizon or LONGEST_UNASKED) > MAX_DRAWS:
        raise InputError(
            f"Runs times horizon times arms is over the limit of {MAX_DRAWS:,}.",
            "Ask for fewer runs or steps.",
        )
    return runs, horizon


def replay(
    deck: Deck, learner: str, shares: np.ndarray, how: Replaying, progress: Progress = silent
) -> Replays:
    """Without a `horizon`, rows are drawn without replacement until a cell is empty, as in the thesis.

    With one, or where propensities vary by row, they are drawn with replacement.
    """
    rule, arms = LEARNERS[learner], deck.log.shape[1]
    setting = getattr(how, rule.setting) if rule.setting else None
    runs, horizon = _checked_size(deck.log.shape, how.runs, how.horizon)
    with_replacement = horizon is not None or deck.log.design is None
    horizon = horizon or min(deck.log.size, LONGEST_UNASKED)
    rng = np.random.default_rng([deck.seed, 3])
    draw = deck.drawer(runs, replace=with_replacement, rng=rng)

    total, pulls = np.zeros((2, arms, runs))
    flat_total, flat_pulls, run = total.reshape(-1), pulls.reshape(-1), np.arange(runs)
    final, live = pulls.copy(), np.ones(runs, dtype=bool)
    chosen = np.zeros((horizon, arms))
    for step, first_cell in enumerate(_arrivals(shares, horizon, runs, arms, rng)):
        arm = (run + step) % arms if step < arms else rule.choose(total, pulls, step, setting or 0.0, rng)
        reward, emptied = draw(first_cell + arm)
        at = arm * runs + run
        flat_total[at] += reward
        flat_pulls[at] += 1
        chosen[step] = np.bincount(arm if emptied is None else arm[live], minlength=arms)
        # A run that has ended goes on being stepped, which is cheaper than removing it, but is not counted.
        if emptied is not None and (ended := emptied & live).any():
            final[:, ended] = pulls[:, ended]
            live &= ~ended
            if not live.any():
                break
        if step % 256 == 0:
            progress(step / horizon, f"Replaying {rule.name}")
    final[:, live] = pulls[:, live]

    steps = final.sum(axis=0)
    policies = np.full((runs, arms), 1 / arms) if rule.is_uniform(setting) else (final / steps).T
    ends = np.unique(np.ceil(np.linspace(0, 1, _PERIODS + 1)[1:] ** 2 * int(np.median(steps))).astype(int))
    periods = np.add.reduceat(chosen[: ends[-1]], np.concatenate(([0], ends[:-1])))
    choices = periods / periods.sum(axis=1, keepdims=True)
    return Replays(learner, setting, with_replacement, policies, steps, ends, choices)


def _arrivals(
    shares: np.ndarray, steps: int, runs: int, arms: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """For each step, the first cell of the group that each run's next person belongs to."""
    cuts = np.cumsum(shares)[:-1]
    for done in range(0, steps, 64):
        lots = rng.random((min(64, steps - done), runs))
        yield from arms * (lots >= cuts[0] if cuts.size == 1 else cuts.searchsorted(lots, "right"))
