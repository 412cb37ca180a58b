"""The map of outcomes over two people's multipliers.

Each policy's value is a plane over the multipliers, and each policy is best on a convex region. The optimal
value is convex too. So a policy that is nearly optimal at all corners of its region is nearly optimal inside.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fairness_core.base.progress import Progress, silent
from fairness_core.rescue.problem import Problem, SolvedPolicy

LOWEST = 0.1
TOLERANCE = 1e-3
"""A better policy with the same outcome is ignored if it gains less than this share of the largest worth."""
_EXACT = 1e-10

Point = tuple[float, float]


@dataclass(frozen=True)
class Region:
    """A convex polygon of multipliers in which one policy is best."""

    outcome: str
    corners: tuple[Point, ...]

    @property
    def area(self) -> float:
        x, y = np.array(self.corners).T
        return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)


def regions(problem: Problem, reach: Mapping[str, int], progress: Progress = silent) -> tuple[Region, ...]:
    """Maps the multipliers from LOWEST to each person's `reach`. The first person's multiplier is x."""
    first, second = (person.name for person in problem.people)
    origin = problem.worths({first: 0, second: 0})
    axes = np.array([problem.worths({first: 1, second: 0}), problem.worths({first: 0, second: 1})]) - origin
    basis = np.vstack([axes, origin])
    right, top = reach[first], reach[second]
    whole = [(LOWEST, LOWEST), (right, LOWEST), (right, top), (LOWEST, top)]
    cells: list[tuple[SolvedPolicy, list[Point]]] = [(problem.stated, whole)]
    checked: set[Point] = set()
    while waiting := [c for _, corners in cells for c in corners if _rounded(c) not in checked]:
        progress(len(checked) / (len(checked) + len(waiting)), "Tier 2: mapping the outcomes")
        x, y = corner = waiting[0]
        checked.add(_rounded(corner))
        policy, worths = problem.solve({first: x, second: y}), np.array([x, y, 1]) @ basis
        best_known = max((known for known, _ in cells), key=lambda known: known.gains @ worths)
        if problem.achieved(policy) == problem.achieved(best_known):
            enough = TOLERANCE * max(problem.worths().max(), worths.max() / 100)
        else:
            enough = _EXACT * worths.max()
        if (policy.gains - best_known.gains) @ worths > enough:
            won, kept = whole, []
            for known, corners in cells:
                lead = basis @ (policy.gains - known.gains)
                won = _where_positive(won, lead)
                kept.append((known, _where_positive(corners, -lead)))
            cells = [cell for cell in (*kept, (policy, won)) if len(cell[1]) >= 3]
    return tuple(Region(problem.name_of(problem.achieved(p)), tuple(corners)) for p, corners in cells)


def _rounded(point: Point) -> Point:
    return round(point[0], 6), round(point[1], 6)


def _where_positive(corners: list[Point], plane: np.ndarray) -> list[Point]:
    """Returns the part of a convex polygon where ax + by + c is not negative. `plane` is (a, b, c)."""
    a, b, c = plane.tolist()
    kept = []
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        here, there = a * x0 + b * y0 + c, a * x1 + b * y1 + c
        if here >= 0:
            kept.append((x0, y0))
        if here * there < 0:
            share = here / (here - there)
            kept.append((x0 + share * (x1 - x0), y0 + share * (y1 - y0)))
    return kept
