"""Audits and compares the held-out predictions of every window."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fairness_core.audit.comparison.compute import Comparison, Contender, compare_models, contenders
from fairness_core.audit.counts import Grid
from fairness_core.audit.options import Criteria, Ranking
from fairness_core.audit.people import People
from fairness_core.audit.roles import Roles
from fairness_core.base.errors import InputError, Message, listed, option, option_name
from fairness_core.base.progress import Progress, silent
from fairness_core.history.options import Training
from fairness_core.history.records import Records
from fairness_core.history.training import held_out
from fairness_core.tables import Categories, RowAccount
from fairness_core.tables.values.spelling import fold

THRESHOLD = 0.5
RECORD_SPLIT_NOTE = (
    "The split is by record, so a model is tested on people whose other records it was trained on. Expect "
    "worse results on new people."
)
_SUSPICIOUS_ERRORS = 0.02  # as a share of the errors of always predicting the most common outcome
_SMALL_GROUP = 100

Keep = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class WindowComparison(Comparison):
    """The windows compared, and the one `selected`.

    A model's name is its window's length. Its counts are of test records, summed over the repeats.
    `rows` is the row summary of the events, and the events that are `used` are the records. `baseline` is the
    accuracy of always predicting the most common outcome. `missing` lists the windows that a stopped run did
    not finish.
    """

    rows: RowAccount
    people: int
    longest_history: int
    baseline: float
    small_groups: tuple[str, ...]
    settings: Mapping[str, Any]
    trial: "HeldOutScores" = field(repr=False, compare=False)
    missing: tuple[int, ...] = ()

    def predictions(self, *, scores: bool = True) -> pd.DataFrame:
        """Returns one row for each test record of each repeat, with each window's decision and score."""
        return self.trial.predictions(scores=scores)


class HeldOutScores:
    """Each finished window's scores on the test records. Only the groups in `keep` are compared."""

    def __init__(
        self, records: Records, training: Training, scores: Mapping[int, np.ndarray], keep: Keep
    ) -> None:
        self.records, self.training, self.keep = records, training, keep
        person = records.person
        tests = [np.flatnonzero(held_out(person, training, repeat)) for repeat in range(training.repeats)]
        tested, self._is_kept = np.concatenate(tests), kept(records, keep)
        chosen = self._is_kept[tested]
        if not chosen.any():
            raise InputError("The test records include nobody from these groups.", "Compare more groups.")
        self._tested = tested[chosen]
        self._repeat = np.repeat(np.arange(training.repeats), [len(test) for test in tests])[chosen]
        self._scores = {window: scores[window][chosen] for window in sorted(scores)}
        self._missing = tuple(window for window in training.windows(records.longest) if window not in scores)

    @cached_property
    def contenders(self) -> list[Contender]:
        records, tested = self.records, self._tested
        repeats = tuple(str(repeat + 1) for repeat in range(self.training.repeats))
        people = People(
            tuple(replace(group, codes=group.codes[tested]) for group in records.groups),
            decisions={f"window {window}": _decisions(scores) for window, scores in self._scores.items()},
            label=records.outcome[tested],
            person=records.person[tested],
            fold=Categories("repeat", repeats, self._repeat),
        )
        return [replace(one, name=one.name.removeprefix("window ")) for one in contenders(Grid(people))]

    def compare(self, criteria: Criteria, ranking: Ranking, progress: Progress = silent) -> WindowComparison:
        records = self.records
        comparison = compare_models(self.contenders, criteria, ranking, progress=progress)
        base = float(records.outcome[self._tested].mean())
        baseline = max(base, 1 - base)
        warnings = (*records.warnings, *self._doubts(comparison, baseline), *comparison.warnings)
        settings = dict(records.design) | dict(self.training) | {"window": [*self._scores], "keep": self.keep}
        return WindowComparison(
            **vars(replace(comparison, warnings=warnings)),
            rows=records.rows,
            people=records.people,
            longest_history=records.longest,
            baseline=baseline,
            small_groups=self._small_groups,
            settings=settings,
            trial=self,
            missing=self._missing,
        )

    @property
    def cells(self) -> int:
        """The number of decisions and scores in `predictions`."""
        return 2 * len(self._tested) * len(self._scores)

    def predictions(self, *, scores: bool) -> pd.DataFrame:
        records, tested = self.records, self._tested
        columns: dict[str, Any] = {
            column.name: np.array(column.values, dtype=object)[column.codes[tested]]
            for column in (records.who, records.when)
        }
        columns |= {g.name: np.array([*g.names, ""], dtype=object)[g.codes[tested]] for g in records.groups}
        columns |= {self._own("repeat"): self._repeat + 1, self._own("outcome"): records.outcome[tested]}
        columns |= {self._own(f"window_{w}"): _decisions(s) for w, s in self._scores.items()}
        if self._missing:
            columns[self._own("partial_run")] = f"lacks windows {' '.join(map(str, self._missing))}"
        if scores:  # rounded down, so that a score and its decision agree at the threshold
            for window, score in self._scores.items():
                columns[self._own(f"score_{window}")] = np.floor(score.astype(float) * 1e4) / 1e4
        return pd.DataFrame(columns)

    def roles(self, windows: Sequence[int | str]) -> Roles:
        """Returns the roles under which an audit of `predictions`, at `THRESHOLD`, gives the same numbers."""
        return Roles(
            group=tuple(group.name for group in self.records.groups),
            score=tuple(self._own(f"score_{window}") for window in windows),
            label=self._own("outcome"),
            person=self.records.who.name,
            fold=self._own("repeat"),
            known=self.records.design.known,
        )

    def _own(self, name: str) -> str:
        """Returns a column name that differs from the names of the user's columns."""
        theirs = set(map(fold, (self.records.who.name, self.records.when.name, *self.records.design.group)))
        return self._own(f"test_{name}") if name in theirs else name

    def _doubts(self, comparison: Comparison, baseline: float) -> Iterator[str]:
        longest = self.records.longest
        if self.training.split == "record":
            yield RECORD_SPLIT_NOTE
        if others := int((~self._is_kept).sum()):
            yield f"{others:,} records of other groups are used for training, but are not compared."
        if len(alike := [window for window in self._scores if window >= longest]) > 1:
            yield f"The longest history is {longest:,}, so windows {listed(alike)} are the same."
        best = max(model.accuracy or 0 for model in comparison.models)
        if 1 - best < _SUSPICIOUS_ERRORS * (1 - baseline):
            yield f"An accuracy of {best:.1%} is suspicious. Check that no feature reveals the outcome."
        if self._small_groups:
            yield Message(
                f"There are under {_SMALL_GROUP} people in {listed(self._small_groups)}, far fewer than "
                f"in the largest group. You can compare the larger groups alone ({option('keep')})."
            )

    @cached_property
    def _small_groups(self) -> tuple[str, ...]:
        small, person = [], self.records.person
        for group in self.records.groups:
            known, count = self._is_kept & (group.codes >= 0), len(group.names)
            sizes = np.bincount(np.unique(person[known] * count + group.codes[known]) % count)
            is_small = (sizes > 0) & (sizes < min(_SMALL_GROUP, sizes.max() / 5))
            small += [f"{group.name} {group.names[code]}" for code in np.flatnonzero(is_small)]
        return tuple(small)


def kept(records: Records, keep: Keep) -> np.ndarray:
    """Returns a mask of the records in the groups that are compared."""
    groups = {fold(group.name): group for group in records.groups}
    mask = np.ones(len(records), dtype=bool)
    for name, values in keep.items():
        if (group := groups.get(fold(name))) is None:
            raise InputError(
                f"{option_name('keep')} names {listed([name])}, which is not a group column.",
                f"Use one of {listed(group.name for group in records.groups)}.",
            )
        mask &= np.isin(group.codes, [group.find(value) for value in values])
    for group in records.groups:
        if len(present := np.unique(group.codes[mask & (group.codes >= 0)])) < 2:
            only = f"only {listed([group.names[present[0]]])}" if len(present) else "no group"
            raise InputError(
                f"The records to compare have {only} in {listed([group.name])}.",
                "Compare two groups or more.",
            )
    return mask


def _decisions(scores: np.ndarray) -> np.ndarray:
    return (scores >= THRESHOLD).astype(np.int8)
