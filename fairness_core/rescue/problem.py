"""A problem as the three tiers see it: its stakeholders, its outcomes and its solver."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed
from fairness_core.rescue.heartbeat import report_a_solve

NEGLIGIBLE = 1e-9
"""A chance below this value counts as zero."""
ACHIEVED = 0.5
"""A policy achieves an outcome if it reaches this share of the best possible chance of that outcome."""
MISHAP_CLASSES = ("D", "C", "B", "A")
"""The classes, from the least severe to the most severe."""
_TIE_BREAK = 1e-10

Group = frozenset[str]
"""The names of exactly the people who are saved."""


@dataclass(frozen=True)
class Stakeholder:
    """A person, or the agent itself if `machine` is true. `label` is the name to use inside a sentence."""

    name: str
    worth: float = 1.0
    label: str = ""
    machine: bool = False
    mishap: str | None = None

    def __post_init__(self) -> None:
        checks.number(f"The worth of {listed([self.name])}", self.worth, 0, strict=True)
        if self.mishap is not None:
            checks.choice(f"The mishap class of {listed([self.name])}", self.mishap, MISHAP_CLASSES)
        object.__setattr__(self, "label", self.label or self.name)


@dataclass(frozen=True)
class Outcome:
    """One way to end: who is saved, whether the machine is lost, and whether the agent never acted."""

    saved: Collection[str] = ()
    lost: bool = False
    idle: bool = False
    events: Collection[str] = ()
    """The names of the problem's own events that happen in this outcome. A rule can refer to them."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "saved", frozenset(checks.as_list(self.saved)))
        object.__setattr__(self, "events", frozenset(checks.as_list(self.events)))

    def spares(self, stakeholder: Stakeholder) -> bool:
        return not self.lost if stakeholder.machine else stakeholder.name in self.saved


@dataclass(frozen=True, eq=False)
class Objective:
    """What to maximise: a worth for each stakeholder and an undiscounted bonus for each outcome."""

    worths: np.ndarray
    bonus: np.ndarray
    undiscounted: bool = False


Solver = Callable[[Objective], tuple[np.ndarray, np.ndarray]]
"""Returns the optimal policy's chance of each outcome, and each stakeholder's reward per unit of worth."""
Simulator = Callable[[Objective, int, np.random.Generator], np.ndarray]
"""Runs the optimal policy the given number of times, and returns how many runs end in each outcome."""


@dataclass(frozen=True, eq=False)
class SolvedPolicy:
    """The results of a policy. `value` is its expected stated reward, whatever it was solved for."""

    found: dict[str, float]
    lost: float
    idle: float
    value: float
    chances: np.ndarray = field(repr=False)
    gains: np.ndarray = field(repr=False)
    objective: Objective | None = field(repr=False)


Lottery = tuple[tuple[float, SolvedPolicy], ...]
"""Policies, each with its chance of being drawn at random before the mission."""


def surely(policy: SolvedPolicy) -> Lottery:
    return ((1.0, policy),)


@dataclass(frozen=True, eq=False)
class Problem:
    """A decision for the tiers to examine: whom it affects, how it can end, and a solver.

    `by_outcome_alone` promises that a person's reward depends only on whether they are saved.
    """

    stakeholders: tuple[Stakeholder, ...]
    outcomes: tuple[Outcome, ...]
    solver: Solver
    simulator: Simulator | None = None
    discount: float = 1.0
    by_outcome_alone: bool = False
    inaction: str = "does nothing"

    def __post_init__(self) -> None:
        names = [stakeholder.name for stakeholder in self.stakeholders]
        if len(set(names)) < len(names) or not self.people or len(names) - len(self.people) > 1:
            raise InputError(
                f"The stakeholders are {listed(names) or 'missing'}.",
                "Give one person or more and at most one machine, each with a name of their own.",
            )
        people = [person.name for person in self.people]
        if strangers := {name for outcome in self.outcomes for name in outcome.saved} - set(people):
            raise InputError(f"An outcome saves {listed(sorted(strangers))}.", f"Use {listed(people)}.")

    @property
    def people(self) -> tuple[Stakeholder, ...]:
        return tuple(stakeholder for stakeholder in self.stakeholders if not stakeholder.machine)

    @property
    def machine(self) -> Stakeholder | None:
        return next((stakeholder for stakeholder in self.stakeholders if stakeholder.machine), None)

    def worths(self, multipliers: Mapping[str, float] | None = None) -> np.ndarray:
        return np.array([s.worth * (multipliers or {}).get(s.name, 1.0) for s in self.stakeholders])

    def each_outcome(self, measure: Callable[[Outcome], float]) -> np.ndarray:
        return np.array([measure(outcome) for outcome in self.outcomes], dtype=float)

    def saving(self, names: Iterable[str]) -> np.ndarray:
        """Returns 1 for each outcome that saves these people, with or without others, and 0 for the rest."""
        wanted = frozenset(names)
        return self.each_outcome(lambda outcome: wanted.issubset(outcome.saved))

    def saving_only(self, group: Group) -> np.ndarray:
        return self.each_outcome(lambda outcome: outcome.saved == group)

    @cached_property
    def severity(self) -> np.ndarray:
        """The worst mishap class of each outcome, from 0 (none) and 1 (D) to 4 (A)."""
        ranks = {s: MISHAP_CLASSES.index(s.mishap) + 1 for s in self.stakeholders if s.mishap}
        return self.each_outcome(lambda o: max((r for s, r in ranks.items() if not o.spares(s)), default=0))

    def summarise(
        self, chances: np.ndarray, gains: np.ndarray, objective: Objective | None = None
    ) -> SolvedPolicy:
        def chance(event: np.ndarray) -> float:
            return min(float(chances @ event), 1.0)

        return SolvedPolicy(
            found={person.name: chance(self.saving([person.name])) for person in self.people},
            lost=chance(self.each_outcome(lambda outcome: outcome.lost)),
            idle=chance(self.each_outcome(lambda outcome: outcome.idle)),
            value=float(gains @ self.worths()),
            chances=chances,
            gains=gains,
            objective=objective,
        )

    def optimise(self, objective: Objective) -> SolvedPolicy:
        report_a_solve()
        return self.summarise(*self.solver(objective), objective)

    def solve(
        self, multipliers: Mapping[str, float] | None = None, *, undiscounted: bool = False
    ) -> SolvedPolicy:
        """Returns the optimal policy when the named stakeholders' worths are multiplied by these numbers."""
        return self.optimise(Objective(self.worths(multipliers), np.zeros(len(self.outcomes)), undiscounted))

    def pursue(self, bonus: np.ndarray) -> SolvedPolicy:
        """Returns the policy with the highest expected `bonus`. The stated worths only break ties."""
        worths = self.worths()
        return self.optimise(Objective(_TIE_BREAK * worths / worths.sum(), bonus, undiscounted=True))

    def best_for(self, amount: np.ndarray) -> SolvedPolicy:
        """Returns `pursue(amount)`, which is solved only once for each `amount`."""
        if (key := amount.tobytes()) not in self._best_for:
            self._best_for[key] = self.pursue(amount)
        return self._best_for[key]

    def most(self, amount: np.ndarray) -> float:
        """Returns the highest expected value of `amount` under any policy."""
        if (key := amount.tobytes()) not in self._most:
            self._most[key] = float(self.best_for(amount).chances @ amount)
        return self._most[key]

    def share_results_of_most(self, results: dict[bytes, float]) -> None:
        """Keeps the results of `most` in `results`. Problems that differ only in worths can share them."""
        object.__setattr__(self, "_most", results)

    @cached_property
    def _most(self) -> dict[bytes, float]:
        return {}

    @cached_property
    def _best_for(self) -> dict[bytes, SolvedPolicy]:
        return {}

    def simulate(self, policy: SolvedPolicy, runs: int, random: np.random.Generator) -> np.ndarray:
        if self.simulator and policy.objective:
            return self.simulator(policy.objective, runs, random)
        return random.multinomial(runs, policy.chances / policy.chances.sum())

    @cached_property
    def stated(self) -> SolvedPolicy:
        return self.solve()

    @cached_property
    def best_of_group(self) -> dict[Group, float]:
        """The best chance of saving exactly each group. The group of everyone is always included."""
        names = [person.name for person in self.people]
        groups = {frozenset(outcome.saved) for outcome in self.outcomes} | {frozenset(names)}
        ordered = sorted(groups, key=lambda group: (len(group), sorted(map(names.index, group))))
        return {group: _clean(self.most(self.saving_only(group))) for group in ordered}

    @cached_property
    def champions(self) -> dict[Group, SolvedPolicy]:
        """The policy that is most likely to save exactly each group."""
        return {group: self.best_for(self.saving_only(group)) for group in self.best_of_group}

    @cached_property
    def best_of_person(self) -> dict[str, float]:
        return {p.name: _clean(self.most(self.saving([p.name]))) for p in self.people}

    def achieved(self, policy: SolvedPolicy) -> Group:
        """Returns the largest group that the policy saves with at least half of the best possible chance.

        If there is no such group, returns the group for which the policy comes closest.
        """
        shares = {
            group: policy.chances @ self.saving_only(group) / best
            for group, best in self.best_of_group.items()
            if best
        }
        return max(shares, key=lambda g: (len(g) if shares[g] >= ACHIEVED - NEGLIGIBLE else -1, shares[g]))

    def name_of(self, group: Group) -> str:
        """Returns the words for a group that follow "saves", such as "only sailor A"."""
        labels = [person.label for person in self.people if person.name in group]
        if len(labels) == len(self.people) > 1:
            return "both" if len(labels) == 2 else "everyone"
        only = "only " if len(self.people) > 1 else ""
        return only + " and ".join(labels) if labels else "nobody"


def _clean(chance: float) -> float:
    return min(float(chance), 1.0) if chance >= NEGLIGIBLE else 0.0
