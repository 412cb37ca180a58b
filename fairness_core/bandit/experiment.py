"""A log with its other columns: more group columns, guardrails, people and features."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairness_core.bandit.contrasts import RISK, change_limits
from fairness_core.bandit.log import About, Log
from fairness_core.bandit.rules.features import Feature
from fairness_core.stats.intervals import Limits


@dataclass(frozen=True, eq=False)
class Experiment:
    """`log` has the first group column (`attribute` in the code) and the reward.

    The other arrays have an entry for each row.
    `more_groups` and `guardrails` follow the order of `About.attributes` and `About.outcomes`.
    """

    log: Log
    more_groups: tuple[np.ndarray, ...] = ()
    guardrails: tuple[np.ndarray, ...] = ()
    person: np.ndarray | None = None
    features: tuple[Feature, ...] = ()

    @property
    def about(self) -> About:
        return self.log.about

    @property
    def groups(self) -> tuple[np.ndarray, ...]:
        """Returns the group codes of each group column."""
        return self.log.group, *self.more_groups

    @property
    def results(self) -> tuple[np.ndarray, ...]:
        """Returns each outcome, scaled so that 0 is the worst and 1 is the best."""
        return self.log.reward, *self.guardrails

    @cached_property
    def propensity(self) -> np.ndarray:
        return self.log.propensities()

    def take(self, index: np.ndarray | slice) -> "Experiment":
        return Experiment(
            self.log.take(index),
            tuple(codes[index] for codes in self.more_groups),
            tuple(values[index] for values in self.guardrails),
            None if self.person is None else self.person[index],
            tuple(feature.take(index) for feature in self.features),
        )

    def view(self, attribute: int, outcome: int = 0) -> Log:
        """Returns the log of one group column and one outcome."""
        if not attribute:
            return replace(self.log, reward=self.results[outcome]) if outcome else self.log
        column, names = list(self.about.protected.items())[attribute]
        about = replace(self.about, groups=names, group_column=column)
        return Log(
            about, self.groups[attribute], self.log.action, self.results[outcome], None, self.propensity
        )

    @cached_property
    def counts(self) -> list[np.ndarray]:
        """Returns the number of rows by group and arm, for each group column."""
        logs = map(self.view, range(len(self.groups)))
        return [np.bincount(log.cell, minlength=np.prod(log.shape)).reshape(log.shape) for log in logs]

    @cached_property
    def units(self) -> list[np.ndarray]:
        """Returns `counts`, except that each person counts once in a cell if people are identified."""
        if self.person is None:
            return self.counts
        found = []
        for log in map(self.view, range(len(self.groups))):
            cells = log.shape[0] * log.shape[1]
            distinct = np.unique(self.person.astype(np.int64) * cells + log.cell)
            found.append(np.bincount(distinct % cells, minlength=cells).reshape(log.shape))
        return found

    @cached_property
    def sums(self) -> list[list[np.ndarray]]:
        """Returns `Log.sums` for each group column and outcome.

        If people are identified, each counts once.
        """
        views = [[self.view(a, o) for o in range(len(self.results))] for a in range(len(self.groups))]
        if self.person is None:
            return [[log.sums for log in logs] for logs in views]
        return [_sums_of_people(logs, self.person) for logs in views]

    def limits(
        self, attribute: int, outcome: int, policies: np.ndarray, baseline: int | None, risk: float = RISK
    ) -> Limits:
        """Returns an interval for each group's scaled change, under a policy that was not fitted to these
        rows.
        """
        against = self.log.against(baseline)
        if attribute and against is not None:
            against = self.log.common_baseline(baseline)
        about = replace(self.about, person=None)  # these sums allow for people
        return change_limits(about, self.sums[attribute][outcome], policies, against, fitted=False, risk=risk)


def _sums_of_people(logs: list[Log], person: np.ndarray) -> list[np.ndarray]:
    """Merges a person's rows on one arm into one row, weighted by their share of that person's rows."""
    first = logs[0]
    groups, arms = first.shape
    _, member, rows = np.unique(person * groups + first.group, return_inverse=True, return_counts=True)
    _, sample, merged = np.unique(member * arms + first.action, return_index=True, return_inverse=True)
    share = 1 / rows[member]
    weight = share / first.propensities()
    total, found = np.bincount(merged, weight), []
    for log in logs:
        mean = np.bincount(merged, weight * log.reward) / total
        sums = Log(log.about, log.group[sample], log.action[sample], mean, None, 1 / total).sums.copy()
        for power in range(3):
            sums[0, power] = np.bincount(log.cell, share * log.reward**power, groups * arms).reshape(
                log.shape
            )
        found.append(sums)
    return found
