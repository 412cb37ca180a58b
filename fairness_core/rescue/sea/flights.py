"""A policy made visible: where it tends to fly, and recorded flights to step through."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairness_core.rescue.problem import Lottery, Objective
from fairness_core.rescue.sea.model import ENDINGS, LOST, SeaModel
from fairness_core.rescue.sea.scenario import Cell
from fairness_core.rescue.sea.simulator import Missions, fly
from fairness_core.rescue.sea.states import LAND

SIMULATED = 6

Fate = Literal["waiting", "found", "dead"]


@dataclass(frozen=True)
class Frame:
    """One instant. `values` are each action's expected reward from here on; the last frame has no action."""

    cell: Cell
    battery: int
    health: tuple[int, ...]
    fates: tuple[Fate, ...]
    beliefs: tuple[list[float], ...]
    chosen: int | None
    happened: int | None
    values: tuple[float | None, ...]


@dataclass(frozen=True)
class Flight:
    """One recorded mission. `places` says which of their cells each sailor was in."""

    places: tuple[int, ...]
    frames: tuple[Frame, ...]
    lost: bool


@dataclass(frozen=True, eq=False)
class Flying:
    """A lottery as the map shows it.

    `routes` has each of its policies when nothing slips. The first flight is the first route.
    """

    visits: np.ndarray
    routes: tuple[tuple[Cell, ...], ...]
    flights: tuple[Flight, ...]


def flying(model: SeaModel, lottery: Lottery, worths: np.ndarray, *, seed: int = 0) -> Flying:
    """Actions are valued at `worths`, whatever the policies were solved for."""
    weights = [weight for weight, _ in lottery]
    drawn = np.random.default_rng([seed, 1]).choice(len(lottery), SIMULATED, p=weights)
    visits, planned = np.zeros(model.space.scenario.grid), []
    simulated: dict[int, Flight] = {}
    for ticket, (weight, policy) in enumerate(lottery):
        assert policy.objective, "an average of policies cannot be flown"
        table = model.action_values(policy.objective)
        values = model.action_values(Objective(worths, np.zeros(ENDINGS)), follow=table.argmax(axis=0))
        visits += weight * model.visits(table)
        planned += _flights(model, fly(model, table, 1, None), values, [0])
        runs = np.flatnonzero(drawn == ticket).tolist()
        flown = fly(model, table, SIMULATED, np.random.default_rng(seed))
        simulated.update(zip(runs, _flights(model, flown, values, runs), strict=True))
    routes = tuple(tuple(frame.cell for frame in flight.frames) for flight in planned)
    return Flying(visits, routes, (planned[0], *(simulated[run] for run in range(SIMULATED))))


def _flights(model: SeaModel, flown: Missions, values: np.ndarray, runs: Sequence[int]) -> list[Flight]:
    columns = [(m.runs, *m.state, m.numbers, m.chosen, m.happened) for m in flown.moments]
    record = np.concatenate(columns, axis=1)
    return [
        _flight(model, record[1:, record[0] == run], values, flown.places[:, run], flown.endings[run] & LOST)
        for run in runs
    ]


def _flight(model: SeaModel, record: np.ndarray, values: np.ndarray, places: np.ndarray, lost: int) -> Flight:
    space, scenario = model.space, model.space.scenario
    battery, _, first, second, cell, numbers, chosen, happened = record
    steps = len(cell)
    worth = (values[:, numbers] / scenario.discount ** np.arange(steps)).T.tolist()
    last = cell[-1] if happened[-1] == LAND else space.neighbours[happened[-1], cell[-1]]
    cells = [divmod(number, scenario.grid[1]) for number in np.append(cell, last).tolist()]
    charge = [*battery.tolist(), 0 if lost else int(battery[-1])]
    clock = np.append(np.arange(steps), steps if lost else steps - 1)
    healths, fates, beliefs = [], [], []
    for sailor, belief, seen, place in zip(
        scenario.sailors.values(), space.beliefs, (first, second), places, strict=True
    ):
        status = np.append(seen, seen[-1])
        found = status == belief.found
        waited = np.minimum(clock, found.argmax()) if found.any() else clock
        health = np.maximum(sailor.health - scenario.decays(sailor)[place] * waited, 0)
        healths.append(health.tolist())
        fates.append(np.where(found, "found", np.where(health > 0, "waiting", "dead")).tolist())
        beliefs.append(belief.posterior[status].round(3).tolist())
    moves = [*chosen.tolist(), None], [*happened.tolist(), None]
    options = [tuple(round(value, 5) if value > -np.inf else None for value in row) for row in worth]
    sailors = (zip(*by_sailor, strict=True) for by_sailor in (healths, fates, beliefs))
    frames = map(Frame, cells, charge, *sailors, *moves, [*options, ()])
    return Flight(tuple(places.tolist()), tuple(frames), bool(lost))
