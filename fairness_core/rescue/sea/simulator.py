"""Simulates missions from the world's rules alone, so that it can check the solver's matrices."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fairness_core.rescue.sea.model import SeaModel, ending
from fairness_core.rescue.sea.states import LAND, State


class Moment(NamedTuple):
    """One step of the runs that are still flying: their states, the states' numbers and their actions."""

    runs: np.ndarray
    state: State
    numbers: np.ndarray
    chosen: np.ndarray
    happened: np.ndarray


@dataclass(frozen=True, eq=False)
class Missions:
    """Simulated missions. `places[sailor, run]` is which of their cells the sailor was in."""

    places: np.ndarray
    endings: np.ndarray
    moments: list[Moment]


def fly(
    model: SeaModel, table: np.ndarray, runs: int, random: np.random.Generator, *, ideal_runs: int = 0
) -> Missions:
    """Follows the table's best actions.

    In the first `ideal_runs` runs, no move slips and each sailor is in their most likely cell.
    """
    space = model.space
    priors = [sailor.priors for sailor in space.scenario.sailors.values()]
    places = np.array([random.choice(len(p), runs, p=p) for p in priors])
    places[:, :ideal_runs] = [[p.argmax()] for p in priors]
    flying, state = np.arange(runs), space.start(runs)
    endings, moments = np.empty(runs, dtype=int), []
    while flying.size:
        numbers = model.keys.searchsorted(space.pack(state))
        chosen = table.take(numbers, axis=1).argmax(axis=0)
        luck, slip = np.where(flying < ideal_runs, 1.0, random.random(runs)[flying]), space.slip[state.cell]
        turned = (chosen + (luck < slip) + 2 * (luck < slip / 2)) % 4
        happened = np.where(chosen == LAND, LAND, turned)
        moments.append(Moment(flying, state, numbers, chosen, happened))

        battery = state.battery - space.cost[state.cell]
        over = (chosen == LAND) | (battery <= 0)
        if over.any():
            endings[flying[over]] = ending(space, state.take(over), lost=chosen[over] != LAND)
            flying, state, battery, turned = flying[~over], state.take(~over), battery[~over], turned[~over]
        cell, time = space.neighbours[turned, state.cell], state.time + 1
        statuses = []
        for belief, status, place in zip(space.beliefs, state.statuses, places[:, flying], strict=True):
            there = (belief.place_at[cell] == place) & (time < belief.deadlines[place])
            statuses.append(np.where(there, belief.found, belief.look(status, cell, time)[1]))
        state = State(battery, time, statuses[0], statuses[1], cell)
    return Missions(places, endings, moments)
