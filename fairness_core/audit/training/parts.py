"""The people to train on and the people to hold out, and how a model's decisions are counted on each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairness_core.audit.counts import Grid, Tallies
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.parity import Key
from fairness_core.audit.people import People
from fairness_core.learning.bases import FOLDS

HELD_OUT_SHARE = 0.4
_STREAM = 0x7A11
"""Makes the split independent of any data that were simulated from the same seed."""


@dataclass(frozen=True, eq=False)
class Part:
    """Some of the people, and the groups that are `covered` by the requirement."""

    people: People
    covered: tuple[Key, ...]

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.people)

    @cached_property
    def nobody(self) -> Tallies:
        return self.count(np.zeros(len(self.people), dtype=bool))

    @cached_property
    def is_covered(self) -> np.ndarray:
        """A mask over the groups in this part's tallies."""
        return np.array([key in self.covered for key in self.nobody.tallies[-1].keys], dtype=bool)

    @cached_property
    def group(self) -> np.ndarray:
        """Each row's index among the covered groups. Everyone else gets the next index."""
        tally, rest = self.nobody.tallies[-1], len(self.covered)
        places = [self.covered.index(key) if key in self.covered else rest for key in tally.keys]
        return np.array([*places, rest])[self.grid.group_of_rows(tally, self.grid.groupings[-1])]

    @property
    def label(self) -> np.ndarray:
        assert self.people.label is not None
        return self.people.label

    @property
    def absent(self) -> list[Key]:
        present = self.nobody.tallies[-1].keys if len(self.people) else ()
        return [key for key in self.covered if key not in present]

    @property
    def base_rate(self) -> float:
        return float(METRICS["base_rate"].value(self.nobody.overall.weights)[0])

    @property
    def constant_accuracy(self) -> float:
        """The accuracy of always predicting the most common label."""
        return max(self.base_rate, 1 - self.base_rate)

    def count(self, decisions: np.ndarray) -> Tallies:
        return self.grid.count(decisions)


def one_row_each(people: People) -> People:
    """Expands rows of counts into one row per person, so that each person is assigned separately."""
    if people.count is None:
        return people
    return replace(people.take(np.repeat(np.arange(len(people)), people.count.astype(int))), count=None)


def split(rows: int, person: np.ndarray | None, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each row is held out, and its fold if it is not. A person's rows stay together."""
    random = np.random.default_rng([seed, _STREAM])
    individual = np.arange(rows) if person is None else np.unique(person, return_inverse=True)[1]
    places = random.permutation(int(individual.max()) + 1)
    return (places < round(HELD_OUT_SHARE * len(places)))[individual], (places % FOLDS)[individual]
