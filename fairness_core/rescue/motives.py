"""Tier 2: what each life must be worth before the policy saves it."""

import math
from dataclasses import dataclass

from fairness_core.base.progress import Progress, silent
from fairness_core.rescue.problem import Problem, SolvedPolicy
from fairness_core.rescue.regions import Region, regions
from fairness_core.rescue.thresholds import threshold

_NARROWEST, _WIDEST = 3, 100


@dataclass(frozen=True)
class Motives:
    """The result of tier 2.

    `policies` take over at the thresholds. `regions` run up to `highest`, and need exactly two people.
    """

    thresholds: dict[str, float | None]
    bias: float | None
    policies: dict[str, SolvedPolicy]
    highest: int
    regions: tuple[Region, ...]


def motives(problem: Problem, progress: Progress = silent) -> Motives:
    progress(0.0, "Tier 2: finding the thresholds")
    turns = {person.name: threshold(problem, person.name) for person in problem.people}
    known = [turn.multiplier for turn in turns.values() if turn]
    highest = min(max(math.ceil(1.3 * max(known, default=1)), _NARROWEST), _WIDEST)
    return Motives(
        thresholds={name: turn.multiplier if turn else None for name, turn in turns.items()},
        bias=max(known) / min(known) if len(known) == len(turns) > 1 else None,
        policies={name: turn.policy for name, turn in turns.items() if turn},
        highest=highest,
        regions=regions(problem, highest, progress) if len(turns) == 2 else (),
    )
