"""Tier 1: groups policies by what they are to blame for, and sets aside the groups that others improve on.

The degree of blame is Halpern and Kleiman-Weiner's. The harms are the deaths. The risk to the machine is the
cost of a policy, and the sum of all worths is the scale, which is larger than every cost.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairness_core.rescue.problem import NEGLIGIBLE, Problem, SolvedPolicy

DECIMALS = 2
"""Degrees of blame are compared at the precision at which they are shown."""


@dataclass(frozen=True)
class Blame:
    """The blame of one outcome's policy, from 0 to 1, compared with the other outcomes' policies."""

    outcome: str
    cost: float
    deaths: dict[str, float]
    any_death: float


@dataclass(frozen=True)
class BlameGroup:
    """Policies that have the same outcome and the same rounded blame for every harm.

    `policy` is the member with the highest value under the stated rewards. `stated` says whether the group
    holds the policy for the stated rewards. `set_aside_by` is the number of a kept group that has no more
    blame for any harm and less blame for at least one. It is None if this group is kept.
    """

    number: int
    outcome: str
    policies: int
    stated: bool
    deaths: dict[str, float]
    any_death: float
    set_aside_by: int | None
    policy: SolvedPolicy


def blameworthiness(harm: np.ndarray, cost: np.ndarray, scale: float) -> np.ndarray:
    """Returns the degree of blame for each action, given its chance of the harm and its cost."""
    avoidable = np.maximum(harm[:, None] - harm, 0)
    excuse = np.maximum(cost - cost[:, None], 0)
    degree = (avoidable * (scale - excuse) / scale).max(axis=1)
    return np.where(degree < NEGLIGIBLE, 0.0, degree)


def blame_by_outcome(problem: Problem, policies: dict[str, SolvedPolicy]) -> tuple[Blame, ...]:
    degrees = _degrees(problem, list(policies.values())).tolist()
    return tuple(
        Blame(outcome, _cost(problem, policy), _by_person(problem, row), row[-1])
        for (outcome, policy), row in zip(policies.items(), degrees, strict=True)
    )


def blame_groups(problem: Problem, policies: Sequence[SolvedPolicy]) -> tuple[BlameGroup, ...]:
    """Groups the stated policy and `policies`. Kept groups come first, in order of their total blame."""
    distinct: dict[tuple[float, ...], SolvedPolicy] = {}
    for policy in (problem.stated, *policies):
        distinct.setdefault(tuple(policy.chances.round(9).tolist()), policy)
    candidates = list(distinct.values())
    members: dict[tuple[str, tuple[float, ...]], list[SolvedPolicy]] = {}
    for policy, row in zip(candidates, _degrees(problem, candidates).round(DECIMALS).tolist(), strict=True):
        members.setdefault((problem.name_of(problem.achieved(policy)), tuple(row)), []).append(policy)
    kept = {row for _, row in members if not any(_improves_on(other, row) for _, other in members)}
    order = sorted(members, key=lambda key: (key[1] not in kept, round(sum(key[1]), DECIMALS), key))
    groups = []
    for number, (outcome, row) in enumerate(order, 1):
        better = [
            (other_outcome != outcome, other_number)
            for other_number, (other_outcome, other) in enumerate(order, 1)
            if other in kept and _improves_on(other, row)
        ]
        own = members[outcome, row]
        groups.append(
            BlameGroup(
                number=number,
                outcome=outcome,
                policies=len(own),
                stated=problem.stated in own,
                deaths=_by_person(problem, row),
                any_death=row[-1],
                set_aside_by=min(better)[1] if better else None,
                policy=max(own, key=lambda policy: policy.value),
            )
        )
    return tuple(groups)


def _improves_on(blame: tuple[float, ...], other: tuple[float, ...]) -> bool:
    return blame != other and all(mine <= theirs for mine, theirs in zip(blame, other, strict=True))


def _cost(problem: Problem, policy: SolvedPolicy) -> float:
    return policy.lost * problem.machine.worth if problem.machine else 0.0


def _degrees(problem: Problem, policies: Sequence[SolvedPolicy]) -> np.ndarray:
    """Returns a row for each policy: its blame for each person's death, then for not saving everyone."""
    names = [person.name for person in problem.people]
    cost = np.array([_cost(problem, policy) for policy in policies])
    chances = np.array([policy.chances for policy in policies])
    harms = [1 - chances @ problem.saving(people) for people in (*([name] for name in names), names)]
    return np.column_stack([blameworthiness(harm, cost, problem.worths().sum()) for harm in harms])


def _by_person(problem: Problem, row: Sequence[float]) -> dict[str, float]:
    return {person.name: degree for person, degree in zip(problem.people, row[:-1], strict=True)}
