"""Supplies the reward that a run gets when it chooses an arm."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from fairness_core.bandit.ordinary.deck import FEWEST_RUNS, Deck, Draw
from fairness_core.bandit.ordinary.options import MAX_HORIZON, MAX_RUNS, Replaying
from fairness_core.base import checks
from fairness_core.base.errors import InputError, option_name

MAX_DRAWS = 2_000_000_000
DEFAULT_HORIZON = 5_000
BLOCK = 32
"""Runs that have ended are removed after this many steps. Until then they go on drawing rewards."""
_MOST_RUN_CELLS, _MOST_DRAWN_AHEAD = 10_000_000, 1_000_000


class Tally(Protocol):
    """What the runs that are still going have seen. `means` and `pulls` are [arm, run]."""

    means: np.ndarray

    @property
    def pulls(self) -> np.ndarray: ...

    def pull(self, arm: np.ndarray) -> np.ndarray:
        """Gives each run a reward from its arm. Returns a mask of the runs that have now emptied a cell."""

    def keep(self, mask: np.ndarray) -> None:
        """Drops the other runs."""


@dataclass(frozen=True, eq=False)
class Rewards:
    """The rewards for every learner's runs on one deck, with groups arriving by their `shares`.

    No learner sees the group, so the reward for a run's n-th pull of an arm can be drawn in advance. Where
    that takes little memory, `ahead` holds each arm's mean after n pulls, and whether that pull emptied a
    cell, as [n, arm, run]. All learners and all values of ε and τ then share the draws, which is faster.
    """

    deck: Deck
    shares: np.ndarray
    runs: int
    horizon: int
    with_replacement: bool
    ahead: tuple[np.ndarray, np.ndarray] | None = None

    def start(self) -> Tally:
        return _DrawnAhead(*self.ahead) if self.ahead else _DrawnLive(self)

    def drawer(self) -> Draw:
        """Returns a function like `Deck.drawer`'s, which takes arms instead of cells and draws the groups."""
        rng, arms = np.random.default_rng([self.deck.seed, 6]), self.deck.log.shape[1]
        from_cell = self.deck.drawer(self.runs, replace=self.with_replacement, rng=rng)
        cuts = np.cumsum(self.shares)[:-1]

        def from_arm(run: np.ndarray, arm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            lots = rng.random(run.size)
            group = lots >= cuts[0] if cuts.size == 1 else cuts.searchsorted(lots, "right")
            return from_cell(run, arms * group + arm)

        return from_arm


class _DrawnLive:
    def __init__(self, rewards: Rewards) -> None:
        self._draw, self._runs = rewards.drawer(), np.arange(rewards.runs)
        self._place = np.arange(rewards.runs)
        self._total, self.pulls = np.zeros((2, rewards.deck.log.shape[1], rewards.runs))
        self.means = np.zeros(self.pulls.shape, np.float32)

    def pull(self, arm: np.ndarray) -> np.ndarray:
        (reward, emptied), at = self._draw(self._runs, arm), arm * arm.size + self._place
        totals, pulls = self._total.ravel(), self.pulls.ravel()
        totals[at] = total = totals[at] + reward
        pulls[at] = count = pulls[at] + 1
        self.means.ravel()[at] = total / count
        return emptied

    def keep(self, mask: np.ndarray) -> None:
        self._runs, self._place = self._runs[mask], np.arange(mask.sum())
        parts = (part.compress(mask, axis=1) for part in (self._total, self.pulls, self.means))
        self._total, self.pulls, self.means = parts


class _DrawnAhead:
    def __init__(self, means: np.ndarray, emptied: np.ndarray) -> None:
        self._all_means, self._emptied, self._width = means.ravel(), emptied.ravel(), means[0].size
        self.means, self._place = means[0].copy(), np.arange(means.shape[2])
        self._entry = np.arange(self._width)  # for each arm and run, the index of its latest pull

    @property
    def pulls(self) -> np.ndarray:
        return (self._entry // self._width).reshape(self.means.shape).astype(float)

    def pull(self, arm: np.ndarray) -> np.ndarray:
        at = arm * arm.size + self._place
        self._entry[at] = entry = self._entry[at] + self._width
        self.means.ravel()[at] = self._all_means[entry]
        return self._emptied[entry]

    def keep(self, mask: np.ndarray) -> None:
        self._entry = self._entry.reshape(self.means.shape).compress(mask, axis=1).ravel()
        self.means, self._place = self.means.compress(mask, axis=1), np.arange(mask.sum())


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
    draw, (arm, run) = live.drawer(), np.divmod(np.arange(arms * runs), runs)
    means = np.zeros((1 + most_pulls + BLOCK, run.size), np.float32)
    emptied, total, is_over = np.zeros(means.shape, bool), np.zeros(run.size), np.zeros(run.size, bool)
    for count in range(1, most_pulls + 1):
        reward, emptied[count] = draw(run, arm)
        total += reward
        means[count] = total / count
        if (is_over := is_over | emptied[count]).all():
            break
    kept, last = (part[: 1 + count + BLOCK].reshape(-1, arms, runs).copy() for part in (means, emptied))
    return replace(live, ahead=(kept, last))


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
