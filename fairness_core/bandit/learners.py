"""The ordinary bandits. Each chooses an arm for many runs at once. None of them sees a person's group."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Choose = Callable[[np.ndarray, np.ndarray, int, float, np.random.Generator], np.ndarray]
"""(total reward [arm, run], pulls [arm, run], step, setting, rng) -> each run's arm."""
Chances = Callable[[np.ndarray, float], np.ndarray]
"""(mean reward [arm, run], setting) -> the probability of each arm [arm, run]."""


@dataclass(frozen=True)
class Learner:
    """An ordinary bandit. Every arm has been played once before `choose` is called.

    `setting` names the one option that the learner depends on. If the learner states its `chances`, a replay
    draws from them, and a run's policy is their mean. Otherwise the policy is how often each arm was chosen.
    A `stateless` learner remembers nothing between calls, so it is asked only about the runs still going.
    """

    name: str
    choose: Choose
    setting: str = ""
    learns: bool = True
    chances: Chances | None = None
    stateless: bool = False

    def is_uniform(self, setting: float | None) -> bool:
        """Returns whether the learner gives every arm the same probability, whatever the rewards."""
        return not self.learns or (self.chances is _epsilon_greedy and setting == 1)


def draw_arms(chances: np.ndarray, lots: np.ndarray) -> np.ndarray:
    """Returns each run's arm, from the arms' probabilities [arm, run] and a uniform number for each run."""
    below = chances[0]
    arm = (below <= lots).astype(np.intp)
    for place in range(1, len(chances) - 1):  # several times faster than cumsum along so short an axis
        below = below + chances[place]
        arm += below <= lots
    return arm


def _by_chance(name: str, chances: Chances, setting: str) -> Learner:
    def choose(
        total: np.ndarray, pulls: np.ndarray, step: int, value: float, rng: np.random.Generator
    ) -> np.ndarray:
        return draw_arms(chances(total / pulls, value), rng.random((pulls.shape[1],)))

    return Learner(name, choose, setting, chances=chances)


def _uniform(
    total: np.ndarray, pulls: np.ndarray, step: int, _: float, rng: np.random.Generator
) -> np.ndarray:
    return rng.integers(len(pulls), size=(pulls.shape[1],))


def _ucb(total: np.ndarray, pulls: np.ndarray, step: int, _: float, rng: np.random.Generator) -> np.ndarray:
    """Ties are broken at random, so that the order of the arms does not matter."""
    scores = total / pulls + np.sqrt(0.25 * math.log(step) / pulls)
    scores += 1e-12 * rng.random(scores.shape, dtype=np.float32)
    return np.asarray(scores.argmax(axis=0))


def _epsilon_greedy(means: np.ndarray, epsilon: float) -> np.ndarray:
    """Arms that tie for the best mean have the same probability."""
    is_best = means == np.maximum.reduce(means)
    chances, has_ties = is_best.astype(np.float32), np.count_nonzero(is_best) > means.shape[1]
    chances *= (1 - epsilon) / np.add.reduce(chances) if has_ties else 1 - epsilon
    chances += epsilon / len(means)
    return chances


def _boltzmann(means: np.ndarray, tau: float) -> np.ndarray:
    if tau < 1e-12:
        return _epsilon_greedy(means, 0.0)
    weights = means - np.maximum.reduce(means)
    weights *= 1 / tau
    np.exp(weights, out=weights)
    weights /= np.add.reduce(weights)
    return weights


def _thompson(
    total: np.ndarray, pulls: np.ndarray, step: int, _: float, rng: np.random.Generator
) -> np.ndarray:
    """Uses a Beta posterior, in which a reward of 0.7 counts as 0.7 of a success and 0.3 of a failure."""
    return rng.beta(1 + total, 1 + pulls - total).argmax(axis=0)


LEARNERS = {
    "uniform": Learner("Uniform", _uniform, learns=False, stateless=True),
    "ucb": Learner("UCB", _ucb, stateless=True),
    "epsilon_greedy": _by_chance("ε-greedy", _epsilon_greedy, "epsilon"),
    "boltzmann": _by_chance("Boltzmann", _boltzmann, "tau"),
    "thompson": Learner("Thompson", _thompson, stateless=True),
}
