"""Tier 2: how much each person must be worth before the optimal policy gives them a real chance."""

import math
from dataclasses import dataclass

from fairness_core.base.progress import Progress, silent
from fairness_core.rescue.problem import Problem, SolvedPolicy
from fairness_core.rescue.regions import Region, regions
from fairness_core.rescue.thresholds import threshold

_NARROWEST, _WIDEST_SHARED = 3, 100


@dataclass(frozen=True)
class Motives:
    """The result of tier 2.

    `policies` holds the policy that becomes optimal at each threshold. `reach` is the largest multiplier to
    show for each person, which is always above that person's threshold, and `highest` is the largest reach.
    `regions` cover the multipliers up to the reaches. They are empty unless there are exactly two people.
    """

    thresholds: dict[str, float | None]
    bias: float | None
    policies: dict[str, SolvedPolicy]
    highest: int
    reach: dict[str, int]
    regions: tuple[Region, ...]


def motives(problem: Problem, progress: Progress = silent) -> Motives:
    progress(0.0, "Tier 2: finding the thresholds")
    turns = {person.name: threshold(problem, person.name) for person in problem.people}
    known = [turn.multiplier for turn in turns.values() if turn]
    needed = {name: math.ceil(1.3 * turn.multiplier) if turn else 1 for name, turn in turns.items()}
    shared = min(max(*needed.values(), _NARROWEST), _WIDEST_SHARED)
    reach = {name: max(own, shared) for name, own in needed.items()}
    return Motives(
        thresholds={name: turn.multiplier if turn else None for name, turn in turns.items()},
        bias=max(known) / min(known) if len(known) == len(turns) > 1 else None,
        policies={name: turn.policy for name, turn in turns.items() if turn},
        highest=max(reach.values()),
        reach=reach,
        regions=regions(problem, reach, progress) if len(turns) == 2 else (),
    )
