"""Replays a learner on a log many times at once."""

from dataclasses import dataclass

import numpy as np

from fairness_core.bandit.learners import LEARNERS, Learner, draw_arms
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.ordinary.rewards import BLOCK, Rewards, Tally
from fairness_core.base.progress import Progress, silent

_PERIODS = 60
_WORK_BETWEEN_REPORTS = 1_500_000  # runs × arms × steps. A short replay then reports only once.


@dataclass(frozen=True, eq=False)
class Replays:
    """One learner's runs. A run's policy, [run, arm], is the mean probability that it gave to each arm.

    For a learner that does not state its probabilities, the policy is how often the run chose each arm.
    `choices[period, arm]` is the same mean over all runs, in the period that ends at step `times[period]`.
    The periods stop at the step where half of the runs have ended.
    """

    learner: str
    setting: float | None
    with_replacement: bool
    policies: np.ndarray
    steps: np.ndarray
    times: np.ndarray
    choices: np.ndarray


def replay(rewards: Rewards, learner: str, how: Replaying, progress: Progress = silent) -> Replays:
    rule, arms = LEARNERS[learner], rewards.deck.log.shape[1]
    setting = getattr(how, rule.setting) if rule.setting else None
    tally, rng = rewards.start(), np.random.default_rng([rewards.deck.seed, 3])
    live = np.arange(rewards.runs)
    given, steps = np.zeros((arms, rewards.runs)), np.zeros(rewards.runs)
    by_step = np.zeros((rewards.horizon, arms))
    report_every = BLOCK * max(_WORK_BETWEEN_REPORTS // (BLOCK * arms * max(rewards.runs, 500)), 1)
    every_run = None if rule.stateless else np.ones((2, arms, rewards.runs))
    for first in range(0, rewards.horizon, BLOCK):
        if first % report_every == 0:
            progress(first / rewards.horizon, f"Replaying {rule.name}")
        block = range(first, min(first + BLOCK, rewards.horizon))
        chances, emptied = _play(rule, setting or 0.0, block, live, tally, rng, every_run)
        ended, counted = np.logical_or.reduce(emptied), np.full(live.size, len(block))
        if ended.any():  # the steps after a run has emptied a cell do not count
            counted[ended] = emptied[:, ended].argmax(axis=0) + 1
            chances *= (np.arange(len(block))[:, None, None] < counted).astype(np.float32)
        given[:, live] += chances.sum(axis=0)
        steps[live] += counted
        by_step[first : block.stop] = chances.sum(axis=2)
        live = live[~ended]
        tally.keep(~ended)
        if not live.size:
            break

    policies = np.full(given.shape, 1 / arms) if rule.is_uniform(setting) else given / given.sum(axis=0)
    ends = np.unique(np.ceil(np.linspace(0, 1, _PERIODS + 1)[1:] ** 2 * int(np.median(steps))).astype(int))
    periods = np.add.reduceat(by_step[: ends[-1]], np.concatenate(([0], ends[:-1])))
    choices = periods / periods.sum(axis=1, keepdims=True)
    return Replays(learner, setting, rewards.with_replacement, policies.T, steps, ends, choices)


def _play(
    rule: Learner,
    setting: float,
    steps: range,
    runs: np.ndarray,
    tally: Tally,
    rng: np.random.Generator,
    every_run: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns each step's probabilities, [step, arm, run], and where a cell was emptied, [step, run].

    `every_run` has the totals and pulls of all the runs, for a learner that may keep a state for each run.
    """
    (arms, count), place = tally.means.shape, np.arange(runs.size)
    chances, emptied = np.zeros((len(steps), arms, count), np.float32), np.empty((len(steps), count), bool)
    lots = rng.random(emptied.shape, dtype=np.float32)
    for row, step in enumerate(steps):
        if step < arms:
            arm = (runs + step) % arms
            chances[row, arm, place] = 1
        elif rule.chances:
            chances[row] = stated = rule.chances(tally.means, setting)
            arm = draw_arms(stated, lots[row])
        else:
            pulls = tally.pulls
            if every_run is None:
                arm = rule.choose(tally.means * pulls, pulls, step, setting, rng)
            else:
                every_run[:, :, runs] = tally.means * pulls, pulls
                arm = rule.choose(every_run[0], every_run[1], step, setting, rng)[runs]
            chances[row, arm, place] = 1
        emptied[row] = tally.pull(arm)
    return chances, emptied
