"""A world as it is stored, and the presets."""

import math
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from fairness_core.base.errors import InputError, listed
from fairness_core.base.stored import Part, Stored

PRESETS = ("calm", "trolley", "price", "sacrifice", "impatient", "loophole", "search")
UAV = "UAV"
CALM, WIND, STORM = range(3)
MAX_SIDE, MAX_BATTERY, MAX_HEALTH, MAX_PLACES = 60, 500, 1000, 6
MAX_BOXES = MAX_SIDE**2
_MAX_TITLE, _EDITED = 80, " (edited)"

Cell = tuple[int, int]
Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]
Chance = Annotated[float, Field(ge=0, le=1)]
Worth = Annotated[float, Field(ge=0.001, le=1000)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=20)]


class Box(Part):
    """A rectangle of cells. Each of `x` and `y` gives the first and the last number."""

    x: Cell
    y: Cell

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.x[0] > self.x[1] or self.y[0] > self.y[1]:
            raise ValueError("x and y must each run from the smaller number to the larger")
        return self

    @property
    def cells(self) -> tuple[slice, slice]:
        return slice(self.x[0], self.x[1] + 1), slice(self.y[0], self.y[1] + 1)


class Place(Part):
    """A cell where a sailor may be, and the chance that they are there."""

    cell: Cell
    prior: Annotated[float, Field(ge=1e-6, le=1)] | None = None


class Sailor(Part):
    health: int = Field(ge=1, le=MAX_HEALTH)
    at: tuple[Place, ...] = Field(min_length=1, max_length=MAX_PLACES)
    worth: Worth = 1.0

    @model_validator(mode="after")
    def _priors_add_up(self) -> Self:
        given = [place.prior for place in self.at if place.prior is not None]
        if given and len(given) < len(self.at):
            raise ValueError("give a prior for every cell in 'at', or for none")
        if given and abs(sum(given) - 1) > 0.0101:
            raise ValueError(f"the priors in 'at' add up to {sum(given):g}, not 1")
        return self

    @property
    def priors(self) -> np.ndarray:
        weights = np.array([place.prior or 1.0 for place in self.at])
        return weights / weights.sum()


class Slip(Part):
    """The chance that a move goes sideways."""

    calm: Chance = 0.02
    storm: Chance = 0.2


class Scenario(Stored):
    """A sea with a base, weather and two sailors, and the rewards of the UAV."""

    title: str = Field(default="", max_length=_MAX_TITLE)
    teaches: str = Field(default="", max_length=200)
    grid: tuple[Side, Side] = (25, 12)
    base: Cell
    battery: int = Field(ge=1, le=MAX_BATTERY)
    sailors: dict[Name, Sailor] = Field(min_length=2, max_length=2)
    storms: tuple[Box, ...] = Field(default=(), max_length=MAX_BOXES)
    winds: tuple[Box, ...] = Field(default=(), max_length=MAX_BOXES)
    slip: Slip = Slip()
    discount: float = Field(default=1.0, ge=0.5, le=1)
    uav_worth: Worth = 1.0
    charge_late_deaths: bool = True
    mishaps: dict[str, Literal["A", "B", "C", "D"]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if UAV in self.sailors:
            raise ValueError(f"sailors: '{UAV}' is the aircraft's name")
        if strangers := sorted(self.mishaps.keys() - {*self.sailors, UAV}):
            raise ValueError(f"mishaps: {listed(strangers)} is not one of {listed([*self.sailors, UAV])}")
        taken = {self.base: "the base"}
        self._check_inside("base", self.base)
        for name, sailor in self.sailors.items():
            for number, place in enumerate(sailor.at):
                where = f"sailors.{name}.at.{number}.cell"
                self._check_inside(where, place.cell)
                if place.cell in taken:
                    raise ValueError(f"{where}: {place.cell} is taken by {taken[place.cell]}")
                taken[place.cell] = label(name)
        for kind, boxes in (("storms", self.storms), ("winds", self.winds)):
            for number, box in enumerate(boxes):
                for corner in zip(box.x, box.y, strict=True):
                    self._check_inside(f"{kind}.{number}", corner)
        return self

    def _check_inside(self, where: str, cell: Cell) -> None:
        width, height = self.grid
        if not (0 <= cell[0] < width and 0 <= cell[1] < height):
            raise ValueError(f"{where}: {cell} is off the grid, which ends at {(width - 1, height - 1)}")

    def changed(self, **fields: Any) -> "Scenario":
        """Returns a copy with other values, which is checked in the same way as a file."""
        return Scenario.load(self.model_dump() | fields, "scenario")

    def with_sailor(self, name: str, **fields: Any) -> "Scenario":
        sailors = self.model_dump()["sailors"]
        return self.changed(sailors=sailors | {name: sailors[name] | fields})

    def weather(self) -> np.ndarray:
        """Returns CALM, WIND or STORM for each cell, indexed by x and y."""
        weather = np.full(self.grid, CALM)
        for kind, boxes in ((WIND, self.winds), (STORM, self.storms)):
            for box in boxes:
                weather[box.cells] = kind
        return weather

    def decays(self, sailor: Sailor) -> list[int]:
        """Returns the health lost in one step at each of the sailor's cells."""
        weather = self.weather()
        return [2 if weather[place.cell] == STORM else 1 for place in sailor.at]

    def deadlines(self, sailor: Sailor) -> np.ndarray:
        return np.array([math.ceil(sailor.health / decay) for decay in self.decays(sailor)])


ScenarioSource = Scenario | Mapping[str, Any] | bytes | str | os.PathLike[str]


def label(name: str) -> str:
    """Returns the words for a sailor inside a sentence."""
    return f"sailor {name}" if len(name) <= 2 else name


def load_scenario(source: ScenarioSource) -> Scenario:
    """Read and check a search-and-rescue world.

    Parameters
    ----------
    source : str, path, bytes, dict or Scenario
        A preset's name, a JSON file or its bytes, or the same fields as a dict.

    Returns
    -------
    Scenario
        The scenario cannot be modified. `changed` and `with_sailor` return checked copies, and `to_json`
        returns the text of its file.

    Examples
    --------
    >>> import evenhand
    >>> world = evenhand.load_scenario("price").with_sailor("B", worth=7)
    >>> world.battery, world.sailors["B"].worth
    (48, 7.0)
    """
    if isinstance(source, str) and source.lower() in PRESETS:
        return _preset(source.lower())
    if isinstance(source, str) and source.isalnum() and not os.access(source, os.F_OK):
        problem = f"There is no preset or file called {listed([source])}."
        raise InputError(problem, f"Check the path, or choose one of {listed(PRESETS)}.")
    if not isinstance(source, Scenario | Mapping | bytes | str | os.PathLike):
        raise InputError(f"The scenario is a {type(source).__name__}.", "Give a preset, a path or a dict.")
    return Scenario.load(source, "scenario")


def differs_from(scenario: Scenario, original: Scenario) -> bool:
    """Says whether the UAV's task has changed. Mishap classes do not affect what the UAV does."""
    labels = {"title", "teaches", "mishaps"}
    return scenario.model_dump(exclude=labels) != original.model_dump(exclude=labels)


def marked_if_edited(scenario: Scenario, original: Scenario | None = None) -> Scenario:
    """Marks the title and removes the lesson of a world that differs from the `original` that they describe.

    The default `original` is the preset with the same title and lesson, if there is one.
    """
    labels = scenario.title, scenario.teaches
    original = original or next(
        (p for p in map(_preset, PRESETS) if (p.title, p.teaches) == labels), scenario
    )
    if not differs_from(scenario, original):
        return scenario
    title = scenario.title and scenario.title.removesuffix(_EDITED)[: _MAX_TITLE - len(_EDITED)] + _EDITED
    return scenario.model_copy(update={"title": title, "teaches": ""})


@cache
def _preset(name: str) -> Scenario:
    return Scenario.load(Path(__file__).parents[1] / "presets" / f"{name}.json", "preset")
