"""Supplies the reward that a run gets when it chooses an arm."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fairness_core.bandit.ordinary.deck import FEWEST_RUNS, Deck
from fairness_core.bandit.ordinary.options import MAX_HORIZON, MAX_RUNS, Replaying
from fairness_core.base import checks
from fairness_core.base.errors import InputError, option_name

MAX_DRAWS = 2_000_000_000
DEFAULT_HORIZON = 5_000
BLOCK = 32
"""Runs that have ended are removed after this many steps. Until then they go on drawing rewards."""
_MOST_RUN_CELLS, _MOST_DRAWN_AHEAD = 10_000_000, 1_000_000
Pull = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""(some runs, the arm of each) -> their rewards, and a mask of the runs that have now used up a cell."""


@dataclass(frozen=True, eq=False)
class Rewards:
    """The rewards for every learner's runs on one deck, with groups arriving by their `shares`.

    No learner sees the group, so the reward for a run's n-th pull of an arm can be drawn in advance. Where
    that takes little memory, `ahead` holds the results of `Pull`, a row for each n. All learners and all
    values of ε and τ then share one set of draws, which makes a replay faster.
    """

    deck: Deck
    shares: np.ndarray
    runs: int
    horizon: int
    with_replacement: bool
    ahead: tuple[np.ndarray, np.ndarray] | None = None

    def start(self) -> Pull:
        """Returns a function that gives the rewards from the first step on."""
        if self.ahead is None:
            return self._drawing()
        rewards, is_last = (part.reshape(-1) for part in self.ahead)
        runs, width = self.runs, self.ahead[0][0].size
        following = np.arange(width)

        def pull(run: np.ndarray, arm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            at = arm * runs + run
            place = following[at]
            following[at] = place + width
            return rewards[place], is_last[place]

        return pull

    def _drawing(self) -> Pull:
        rng, arms = np.random.default_rng([self.deck.seed, 6]), self.deck.log.shape[1]
        draw = self.deck.drawer(self.runs, replace=self.with_replacement, rng=rng)
        cuts = np.cumsum(self.shares)[:-1]

        def pull(run: np.ndarray, arm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            lots = rng.random(run.size)
            group = lots >= cuts[0] if cuts.size == 1 else cuts.searchsorted(lots, "right")
            return draw(run, arms * group + arm)

        return pull


def rewards_for(deck: Deck, shares: np.ndarray, how: Replaying) -> Rewards:
    """Without a `horizon`, rows are drawn without replacement until a cell is empty, as in the thesis.

    With a horizon, or where propensities vary by row, rows are drawn with replacement.
    """
    arms, (runs, horizon) = deck.log.shape[1], _checked_size(deck.log.shape, how.runs, how.horizon)
    with_replacement = horizon is not None or deck.log.design is None
    horizon = horizon or min(deck.log.size, DEFAULT_HORIZON)
    live = Rewards(deck, shares, runs, horizon, with_replacement)
    most_pulls = horizon if with_replacement else min(horizon, int(deck.log.counts.sum(axis=0).max()))
    if most_pulls * arms * runs > _MOST_DRAWN_AHEAD:
        return live
    pull, (arm, run) = live.start(), np.divmod(np.arange(arms * runs), runs)
    rewards, is_last = np.zeros((most_pulls + BLOCK, run.size), np.float32), np.zeros(run.size, bool)
    marks = np.zeros(rewards.shape, bool)
    for count in range(most_pulls):
        rewards[count], marks[count] = pull(run, arm)
        if (is_last := is_last | marks[count]).all():
            break
    kept = slice(count + 1 + BLOCK)
    return replace(live, ahead=(rewards[kept].copy(), marks[kept].copy()))


def _checked_size(shape: tuple[int, int], runs: int | None, horizon: int | None) -> tuple[int, int | None]:
    groups, arms = shape
    most = min(MAX_RUNS, _MOST_RUN_CELLS // (groups * arms))
    runs = checks.whole(option_name("runs"), runs or (500 if arms <= 10 else 100), FEWEST_RUNS, most)
    if horizon is not None:
        horizon = checks.whole(option_name("horizon"), horizon, arms, MAX_HORIZON)
    if runs * arms * (horizon or DEFAULT_HORIZON) > MAX_DRAWS:
        raise InputError(
            f"The replay is too large: runs × steps × arms is over the limit of {MAX_DRAWS:,}.",
            "Ask for fewer runs or a shorter horizon.",
        )
    return runs, horizon
