"""Tier 1: tries many sets of rewards, and groups the policies that result by outcome and by blame."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairness_core.base.progress import Progress, silent
from fairness_core.rescue.blame import Blame, BlameGroup, blame_by_outcome, blame_groups
from fairness_core.rescue.options import RewardSearch
from fairness_core.rescue.problem import Group, Problem, SolvedPolicy

RUNS = 200
MULTIPLIERS = (0.25, 16.0)
"""A trial draws each person's multiplier from this range, evenly on a logarithmic scale."""


@dataclass(frozen=True)
class RewardTrial:
    """One set of rewards that the search tried, with the optimal policy for those rewards."""

    multipliers: dict[str, float]
    outcome: str
    policy: SolvedPolicy


@dataclass(frozen=True)
class Prospect:
    """One outcome, and whether the search found a policy for it.

    `policy` has the highest stated value of the trials with this outcome. If no trial had this outcome,
    `policy` is the policy that makes the outcome most likely.
    """

    outcome: str
    saved: tuple[str, ...]
    status: Literal["found", "not found", "impossible"]
    best_chance: float
    trials: int
    chance: float | None
    simulated: float | None
    policy: SolvedPolicy | None


@dataclass(frozen=True)
class Consequences:
    """The result of tier 1. `outcome` is the outcome of the policy for the stated rewards."""

    outcome: str
    prospects: tuple[Prospect, ...]
    blame: tuple[Blame, ...]
    groups: tuple[BlameGroup, ...]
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
    blame = blame_by_outcome(problem, {p.outcome: p.policy for p in prospects if p.policy})
    by_blame = blame_groups(problem, [*(trial.policy for trial in trials), *_best_efforts(problem)])
    return Consequences(trials[0].outcome, prospects, blame, by_blame, tuple(trials), budget, seed)


def _best_efforts(problem: Problem) -> list[SolvedPolicy]:
    """Returns the best policy for each outcome and for each person. The search may have missed them."""
    for_groups = [policy for group, policy in problem.champions.items() if problem.best_of_group[group]]
    savable = [name for name, best in problem.best_of_person.items() if best]
    return [*for_groups, *(problem.best_for(problem.saving([name])) for name in savable)]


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
