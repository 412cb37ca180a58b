"""An experiment's log, as arrays: who was served, with which arm, how likely that was, and the reward."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from fairness_core.bandit.options import as_shares
from fairness_core.bandit.outcomes import Outcome
from fairness_core.base.errors import InputError, listed, option_name
from fairness_core.base.prose import joined
from fairness_core.tables import RowAccount
from fairness_core.tables.values.spelling import fold_number

MAX_ARMS = 50
Propensities = Literal["assumed uniform", "fixed", "varying"]


@dataclass(frozen=True)
class About:
    """What a log is, apart from its rows.

    Propensities are "fixed" when each group has one for each arm, and "varying" when they depend on
    something else as well. `consistent` is false when the arm counts contradict them.

    `groups` has the groups of the first group column, and `attributes` has the groups of every group column.
    `outcomes` has the reward and then the guardrails. `person` and `features` name columns. `doubts` lists
    problems with the log that its other columns suggest.
    """

    groups: tuple[str, ...]
    actions: tuple[str, ...]
    group_column: str = "group"
    action_column: str = "arm"
    reward_range: tuple[float, float] = (0.0, 1.0)
    propensities: Propensities = "fixed"
    min_propensity: float | None = None
    consistent: bool = True
    attributes: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    outcomes: tuple[Outcome, ...] = ()
    person: str | None = None
    features: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    @property
    def protected(self) -> dict[str, tuple[str, ...]]:
        """Returns `attributes`, with a default for a simulated log."""
        return self.attributes or {self.group_column: self.groups}

    @property
    def results(self) -> tuple[Outcome, ...]:
        return self.outcomes or (Outcome("reward", *self.reward_range),)

    @property
    def reward(self) -> Outcome:
        return self.results[0]

    def outcome(self, column: str) -> Outcome:
        return next(outcome for outcome in self.results if outcome.column == column)

    @cached_property
    def _keys(self) -> dict[tuple[str, str], str]:
        keys, taken = dict[tuple[str, str], str](), set[str]()
        for column, names in self.protected.items():
            is_apart = taken.isdisjoint(names)
            keys |= {(column, name): name if is_apart else f"{column}={name}" for name in names}
            taken.update(names)
        return keys

    @cached_property
    def _labels(self) -> dict[str, str]:
        several = len(self.protected) > 1
        return {key: " ".join(pair) if several else _label(*pair) for pair, key in self._keys.items()}

    def key(self, attribute: str, group: str) -> str:
        """Returns a group's name, as COLUMN=NAME if its column shares a group name with an earlier column."""
        return self._keys[attribute, group]

    def group_label(self, name: str, attribute: str = "") -> str:
        """Returns a group's name for display. Without `attribute`, `name` is a key.

        The column's name is added to a code such as 1, and to every group if there are several group columns.
        """
        return self._labels.get(self.key(attribute, name) if attribute else name) or _label(
            self.group_column, name
        )

    def the_group(self, name: str, attribute: str = "") -> str:
        return f"the group “{self.group_label(name, attribute)}”"

    def the_groups(self, keys: Iterable[str]) -> str:
        """Returns the first few groups as they read in a sentence, or "" if there are none."""
        labels = [f"“{self.group_label(key)}”" for key in keys]
        return f"the group{'s' * (len(labels) > 1)} {joined(labels, 3)}" if labels else ""

    def action_label(self, name: str) -> str:
        return _label(self.action_column, name)

    def find_group(self, option: str, name: object) -> int:
        return _find(option, "group", name, self.groups)

    def find_arm(self, option: str, name: object) -> int:
        return _find(option, "arm", name, self.actions)

    def chances(self, option: str, named: Mapping[str, float]) -> np.ndarray:
        """Returns each arm's probability. An arm that is not named gets 0."""
        places = [self.find_arm(option, name) for name in named]
        if len(set(places)) < len(places):
            raise InputError(f"{option} names an arm twice: {listed(named)}.", "Give each arm only once.")
        return np.bincount(places, list(named.values()), len(self.actions))


def _find(option: str, noun: str, name: object, names: Sequence[str]) -> int:
    for spell in (
        str,
        lambda text: " ".join(str(text).split()).casefold(),
        lambda text: fold_number(str(text)),
    ):
        spellings = [spell(one) for one in names]
        if spell(name) in spellings:
            return spellings.index(spell(name))
    raise InputError(
        f"{option} names the {noun} {listed([name])}, which is not in the log.",
        f"The {noun}s are {listed(names)}.",
    )


def _label(column: str, name: str) -> str:
    return name if sum(map(str.isalpha, name)) > 1 else f"{column} {name}"


@dataclass(frozen=True, eq=False)
class Log:
    """An experiment's rows, with rewards scaled to run from 0, the worst, to 1.

    Either `design[group, arm]` or the rows' own `propensity` is set.
    """

    about: About
    group: np.ndarray
    action: np.ndarray
    reward: np.ndarray
    design: np.ndarray | None
    propensity: np.ndarray | None = None
    rows: RowAccount | None = None
    warnings: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return self.reward.size

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.about.groups), len(self.about.actions)

    @property
    def cell(self) -> np.ndarray:
        return self.group.astype(np.intp) * self.shape[1] + self.action

    @cached_property
    def sums(self) -> np.ndarray:
        """Returns the sums behind every estimate: `sums[i, j, group, arm]` adds up rewardʲ / propensityⁱ."""
        return self.sums_by(0, 1)[:, :, 0]

    @property
    def counts(self) -> np.ndarray:
        return self.sums[0, 0]

    def sums_by(self, part: np.ndarray | int, parts: int) -> np.ndarray:
        """Returns `sums[i, j, part, group, arm]`, after the rows are divided into `parts`."""
        cells = self.shape[0] * self.shape[1]
        index = self.cell + part * cells

        def totals(weights: np.ndarray | None) -> np.ndarray:
            first = self.reward if weights is None else weights * self.reward
            sums = [np.bincount(index, w, parts * cells) for w in (weights, first, first * self.reward)]
            return np.array(sums, dtype=float).reshape(3, parts, *self.shape)

        plain = totals(None)
        if self.design is not None:
            return np.array([plain, plain / self.design, plain / self.design**2])
        inverse = 1 / self.propensities()
        return np.array([plain, totals(inverse), totals(inverse**2)])

    def propensities(self) -> np.ndarray:
        if self.design is not None:
            return self.design[self.group, self.action]
        assert self.propensity is not None
        return self.propensity

    def against(self, baseline: int | None) -> np.ndarray | None:
        """Returns the baseline's probabilities by group and arm, or None if they vary by row."""
        return (
            self.design if baseline is None else np.broadcast_to(np.eye(self.shape[1])[baseline], self.shape)
        )

    def common_baseline(self, baseline: int | None) -> np.ndarray | None:
        """Returns the baseline's probability for each arm, or None if it differs between groups."""
        against = self.against(baseline)
        return against[0] if against is not None and (against == against[0]).all() else None

    def take(self, index: np.ndarray | slice) -> "Log":
        propensity = None if self.propensity is None else self.propensity[index]
        return replace(
            self,
            group=self.group[index],
            action=self.action[index],
            reward=self.reward[index],
            propensity=propensity,
        )

    def shares(self, share: Any = None) -> np.ndarray:
        """Returns each group's share of the population. Groups not named divide the rest as in the log."""
        shares, named_by = np.zeros(self.shape[0]), option_name("share")
        for name, value in as_shares(named_by, share).items():
            place = self.about.find_group(named_by, name)
            if shares[place]:
                raise InputError(
                    f"{named_by} names {listed([self.about.groups[place]])} twice.", "Give it once."
                )
            if not value:
                raise InputError(f"The share of {listed([name])} is 0.", "Give a share above 0.")
            shares[place] = value
        rest = np.where(shares > 0, 0, self.counts.sum(axis=1))
        named = shares.sum()
        if named >= 1 if rest.any() else abs(named - 1) > 0.011:
            wanted = "less than 1, to leave some for the other groups" if rest.any() else "1"
            raise InputError(f"The shares add up to {named:g}.", f"Make them add up to {wanted}.")
        return shares + (1 - named) * rest / rest.sum() if rest.any() else shares / named


def require_every_arm_tried(log: Log, times: int = 1) -> None:
    short = np.argwhere(log.counts < times)
    if not short.size:
        return
    about, fault = log.about, "never tried" if times == 1 else f"tried fewer than {times} times"
    pairs = [f"{listed([about.actions[a]])} in the group {listed([about.groups[g]])}" for g, a in short[:4]]
    more = f", and {len(short) - 4:,} more" if len(short) > 4 else ""
    raise InputError(
        f"An arm was {fault} in a group, so its effect on that group cannot be estimated: "
        f"{'; '.join(pairs)}{more}.",
        "Check the spelling of the names. If they are right, collect more rows, merge the group with "
        "another, or mark the group as unknown.",
    )
