"""The ordinary bandits. Each chooses an arm for many runs at once; none of them sees a group."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Choose = Callable[[np.ndarray, np.ndarray, int, float, np.random.Generator], np.ndarray]
"""(total reward [arm, run], pulls [arm, run], step, setting, rng) -> each run's arm."""


@dataclass(frozen=True)
class Learner:
    """An ordinary bandit.

    `setting` names the one option that it depends on. Every arm has been played once before `choose`.
    """

    name: str
    choose: Choose
    setting: str = ""
    learns: bool = True

    def is_uniform(self, setting: float | None) -> bool:
        """Whether it plays every arm equally, whatever the rewards."""
        return not self.learns or (self.choose is _epsilon_greedy and setting == 1)


def _best(scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Ties are broken at random, so that the order of the arms' names favours none."""
    scores += 1e-12 * rng.random(scores.shape, dtype=np.float32)
    return np.asarray(scores.argmax(axis=0))


def _uniform(
    total: np.ndarray, pulls: np.ndarray, step: int, _: float, rng: np.random.Generator
) -> np.ndarray:
    return rng.integers(len(pulls), size=(pulls.shape[1],))


def _ucb(total: np.ndarray, pulls: np.ndarray, step: int, _: float, rng: np.random.Generator) -> np.ndarray:
    return _best(total / pulls + np.sqrt(0.25 * math.log(step) / pulls), rng)


def _epsilon_greedy(
    total: np.ndarray, pulls: np.ndarray, step: int, epsilon: float, rng: np.random.Generator
) -> np.ndarray:
    explores, arm = rng.random((2, pulls.shape[1]))
    return np.where(explores < epsilon, (arm * len(pulls)).astype(np.intp), _best(total / pulls, rng))


def _boltzmann(
    total: np.ndarray, pulls: np.ndarray, step: int, tau: float, rng: np.random.Generator
) -> np.ndarray:
    means = total / pulls
    if tau < 1e-12:
        return _best(means, rng)
    weights = np.exp((means - means.max(axis=0)) / tau)
    for arm in range(1, len(weights)):  # several times faster than cumsum down so short an axis
        weights[arm] += weights[arm - 1]
    return (weights[:-1] <= rng.random(pulls.shape[1]) * weights[-1]).sum(axis=0)


def _thompson(
    total: np.ndarray, pulls: np.ndarray, step: int, _: float, rng: np.random.Generator
) -> np.ndarray:
    """A Beta posterior, in which a reward of 0.7 counts as 0.7 of a success and 0.3 of a failure."""
    return rng.beta(1 + total, 1 + pulls - total).argmax(axis=0)


LEARNERS = {
    "uniform": Learner("Uniform", _uniform, learns=False),
    "ucb": Learner("UCB", _ucb),
    "epsilon_greedy": Learner("ε-greedy", _epsilon_greedy, "epsilon"),
    "boltzmann": Learner("Boltzmann", _boltzmann, "tau"),
    "thompson": Learner("Thompson", _thompson),
}
