"""Tier 1: search over rewards for policies, and group them by what they bring about."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairness_core.base.progress import Progress, silent
from fairness_core.rescue.options import RewardSearch
from fairness_core.rescue.problem import NEGLIGIBLE, Group, Problem, SolvedPolicy

RUNS = 200
MULTIPLIERS = (0.25, 16.0)
"""A trial draws each person's multiplier from this range, evenly on a logarithmic scale."""


@dataclass(frozen=True)
class RewardTrial:
    """One set of rewards that the search tried, and where it led."""

    multipliers: dict[str, float]
    outcome: str
    policy: SolvedPolicy


@dataclass(frozen=True)
class Prospect:
    """One outcome. Its `policy` is the best valued of the trials that led to it, or else its champion."""

    outcome: str
    saved: tuple[str, ...]
    status: Literal["found", "not found", "impossible"]
    best_chance: float
    trials: int
    chance: float | None
    simulated: float | None
    policy: SolvedPolicy | None


@dataclass(frozen=True)
class Blame:
    """How blameworthy it is to aim at `outcome`, for each harm, from 0 to 1."""

    outcome: str
    cost: float
    deaths: dict[str, float]
    any_death: float


@dataclass(frozen=True)
class Consequences:
    """The result of tier 1. `outcome` is that of the stated rewards."""

    outcome: str
    prospects: tuple[Prospect, ...]
    blame: tuple[Blame, ...]
    trials: tuple[RewardTrial, ...]
    budget: int
    seed: int
    runs: int = RUNS


def consequences(problem: Problem, options: RewardSearch, progress: Progress = silent) -> Consequences:
    """Starts from the stated rewards, and ends when every rescue has a policy or the budget is spent."""
    budget, seed = options.budget, options.seed
    search, simulation = np.random.default_rng(seed).spawn(2)
    names = [person.name for person in problem.people]
    groups: dict[Group, list[SolvedPolicy]] = {group: [] for group in problem.champions}
    trials: list[RewardTrial] = []
    low, high = np.log(MULTIPLIERS)
    while len(trials) < budget and not (trials and all(found for group, found in groups.items() if group)):
        progress(len(trials) / budget, "Tier 1: searching over rewards")
        drawn = np.exp(search.uniform(low, high, len(names))) if trials else np.ones(len(names))
        multipliers = dict(zip(names, drawn.tolist(), strict=True))
        policy = problem.solve(multipliers) if trials else problem.stated
        group = problem.achieved(policy)
        groups[group].append(policy)
        trials.append(RewardTrial(multipliers, problem.name_of(group), policy))
    prospects = tuple(_prospect(problem, group, found, simulation) for group, found in groups.items())
    return Consequences(trials[0].outcome, prospects, _blame(problem, prospects), tuple(trials), budget, seed)


def _prospect(
    problem: Problem, group: Group, found: list[SolvedPolicy], random: np.random.Generator
) -> Prospect:
    name, best = problem.name_of(group), problem.best_of_group[group]
    saved = tuple(person.name for person in problem.people if person.name in group)
    if not best:
        return Prospect(name, saved, "impossible", 0.0, 0, None, None, None)
    policy = max(found, key=lambda policy: policy.value, default=problem.champions[group])
    event = problem.saving_only(group)
    chance, simulated = policy.chances @ event, problem.simulate(policy, RUNS, random) @ event / RUNS
    status: Literal["found", "not found"] = "found" if found else "not found"
    return Prospect(name, saved, status, best, len(found), min(float(chance), 1.0), float(simulated), policy)


def blameworthiness(harm: np.ndarray, cost: np.ndarray, scale: float) -> np.ndarray:
    """Halpern and Kleiman-Weiner's degree for each action, given its chance of the harm and its cost."""
    avoidable = np.maximum(harm[:, None] - harm, 0)
    excuse = np.maximum(cost - cost[:, None], 0)
    degree = (avoidable * (scale - excuse) / scale).max(axis=1)
    return np.where(degree < NEGLIGIBLE, 0.0, degree)


def _blame(problem: Problem, prospects: tuple[Prospect, ...]) -> tuple[Blame, ...]:
    """An action's cost is the machine's expected loss; all the worth at stake is above every such cost."""
    options = {prospect.outcome: prospect.policy for prospect in prospects if prospect.policy}
    cost = np.array([p.lost * (problem.machine.worth if problem.machine else 0.0) for p in options.values()])
    chances = np.array([policy.chances for policy in options.values()])
    names = [person.name for person in problem.people]

    def for_losing_any(people: list[str]) -> list[float]:
        return blameworthiness(1 - chances @ problem.saving(people), cost, problem.worths().sum()).tolist()

    deaths, any_death = {name: for_losing_any([name]) for name in names}, for_losing_any(names)
    return tuple(
        Blame(outcome, float(cost[row]), {name: deaths[name][row] for name in names}, any_death[row])
        for row, outcome in enumerate(options)
    )
