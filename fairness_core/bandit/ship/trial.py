"""An experiment in a random order, split into rows to learn from and rows to test on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairness_core.bandit.experiment import Experiment
from fairness_core.bandit.rules.trees import Bands

_BANDS = 32
FEWEST_FOR_FEATURES = 256
"""If all rows are tested, the features are used only after this many units."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """The rows of one group. If people are known, `starts` has the place of each person's first row."""

    attribute: int
    group: int
    rows: np.ndarray
    starts: np.ndarray | None

    @property
    def units(self) -> int:
        return self.rows.size if self.starts is None else self.starts.size

    def means(self, values: np.ndarray) -> np.ndarray:
        """Turns a value for each row into a mean for each of this group's units (rows or people)."""
        own = values[self.rows]
        if self.starts is None or not own.size:
            return own
        return np.add.reduceat(own, self.starts) / np.diff(self.starts, append=own.size)


@dataclass(frozen=True, eq=False)
class Trial:
    """A unit is a person, or a row where people are not known. `unit` has each row's unit number.

    The first `cut` rows are to learn from. `baseline` is an arm, or None for the rule that made the log.
    """

    experiment: Experiment
    unit: np.ndarray
    cut: int
    baseline: int | None
    seed: int

    @property
    def size(self) -> int:
        return self.unit.size

    @cached_property
    def learning(self) -> Experiment:
        return self.experiment.take(slice(self.cut))

    @cached_property
    def testing(self) -> Experiment:
        return self.experiment.take(slice(self.cut, None)) if self.cut else self.experiment

    def cohorts(self, start: int, stop: int) -> list[Cohort]:
        """Returns every group of every group column, among these rows."""
        found, experiment = [], self.experiment
        for attribute, names in enumerate(experiment.about.protected.values()):
            codes = experiment.groups[attribute][start:stop]
            ends = np.cumsum(np.bincount(codes, minlength=len(names)))[:-1]
            for group, rows in enumerate(np.split(start + np.argsort(codes, kind="stable"), ends)):
                starts = (
                    None
                    if experiment.person is None
                    else np.flatnonzero(np.diff(self.unit[rows], prepend=-1))
                )
                found.append(Cohort(attribute, group, rows, starts))
        return found

    @cached_property
    def learned_from(self) -> list[Cohort]:
        return self.cohorts(0, self.cut)

    @cached_property
    def tested(self) -> list[Cohort]:
        return self.cohorts(self.cut, self.size)

    def first_row_of(self, unit: int) -> int:
        return int(np.searchsorted(self.unit, unit))

    @cached_property
    def bands(self) -> Bands:
        """Divides the features into bands.

        The bands' edges come only from rows before the rows that they test.
        """
        features, first = self.experiment.features, slice(self.cut or self.first_row_of(FEWEST_FOR_FEATURES))
        cuts = [feature.take(first).cuts(_BANDS) for feature in features]
        codes = [feature.banded(each) for feature, each in zip(features, cuts, strict=True)]
        return Bands(features, cuts, np.array(codes, dtype=np.uint8).reshape(len(features), self.size))


def shuffled(experiment: Experiment, baseline: int | None, share: float, seed: int) -> Trial:
    """Shuffles the units, and uses `share` of them for learning. A person's rows stay together."""
    rng, size = np.random.default_rng(seed), experiment.log.size
    if experiment.person is None:
        order, unit = rng.permutation(size), np.arange(size)
    else:
        people, person = np.unique(experiment.person, return_inverse=True)
        unit = rng.permutation(people.size)[person]
        unit = unit[order := np.argsort(unit, kind="stable")]
    trial = Trial(experiment.take(order), unit, 0, baseline, seed)
    return replace(trial, cut=trial.first_row_of(max(round(share * (unit[-1] + 1)), 1))) if share else trial
