"""Edits a world's map. Each function returns a new scenario."""

import itertools

import numpy as np

from fairness_core.base.errors import InputError
from fairness_core.rescue.sea.scenario import MAX_PLACES, STORM, WIND, Box, Cell, Scenario, label


def move_base(scenario: Scenario, cell: Cell) -> Scenario:
    _check_free(scenario, cell, moving=None)
    return scenario.changed(base=cell)


def place_sailor(scenario: Scenario, name: str, cell: Cell) -> Scenario:
    """Puts the sailor in one known cell."""
    _check_free(scenario, cell, moving=name)
    return scenario.with_sailor(name, at=[{"cell": cell}])


def toggle_place(scenario: Scenario, name: str, cell: Cell) -> Scenario:
    """Adds a cell where the sailor might be, or removes that cell. The cells become equally likely."""
    _check_free(scenario, cell, moving=name)
    cells = [place.cell for place in scenario.sailors[name].at]
    cells = [other for other in cells if other != cell] if cell in cells else [*cells, cell]
    if not cells:
        raise InputError(
            f"That is the only cell of {label(name)}.", "Add another cell before you remove this one."
        )
    if len(cells) > MAX_PLACES:
        raise InputError(
            f"A sailor has at most {MAX_PLACES} possible cells.", "Click one of them to remove it first."
        )
    return scenario.with_sailor(name, at=[{"cell": other} for other in cells])


def paint(scenario: Scenario, kind: int, corner: Cell, opposite: Cell) -> Scenario:
    """Gives every cell between the two corners this kind of weather."""
    weather = scenario.weather()
    x, y = ((min(pair), max(pair)) for pair in zip(corner, opposite, strict=True))
    weather[Box(x=x, y=y).cells] = kind
    return scenario.changed(winds=boxes(weather == WIND), storms=boxes(weather == STORM))


def boxes(mask: np.ndarray) -> list[Box]:
    """Returns boxes that cover the mask's cells and do not overlap."""
    found = []
    for _, same in itertools.groupby(range(len(mask)), key=lambda x: mask[x].tobytes()):
        columns = list(same)
        edges = np.flatnonzero(np.diff(mask[columns[0]], prepend=False, append=False)).reshape(-1, 2)
        found += [Box(x=(columns[0], columns[-1]), y=(start, stop - 1)) for start, stop in edges.tolist()]
    return found


def _check_free(scenario: Scenario, cell: Cell, moving: str | None) -> None:
    taken = {p.cell: label(name) for name, s in scenario.sailors.items() if name != moving for p in s.at}
    if moving is not None:
        taken[scenario.base] = "the base"
    if cell in taken:
        raise InputError(f"The cell {cell} is taken by {taken[cell]}.", "Choose another cell.")
