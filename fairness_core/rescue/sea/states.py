"""The states of a world: what each holds, where a move leads, and which can be reached."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from fairness_core.base.errors import InputError
from fairness_core.base.progress import Progress
from fairness_core.rescue.sea.scenario import STORM, Sailor, Scenario

MAX_STATES = 2_000_000
ACTIONS = ("north", "east", "south", "west", "land")
HEADINGS = ((0, 1), (1, 0), (0, -1), (-1, 0))
LAND = 4
MISSED = 0


class Belief:
    """What the UAV knows about one sailor.

    A status has one bit for each cell where the sailor may still be, or it equals `found`. The status is
    MISSED when the sailor would be dead in all the remaining cells.
    """

    def __init__(self, scenario: Scenario, sailor: Sailor) -> None:
        count = len(sailor.at)
        self.found = 1 << count
        self.start = self.found - 1
        self.decays, self.deadlines = scenario.decays(sailor), scenario.deadlines(sailor)
        self.place_at = np.full(scenario.grid[0] * scenario.grid[1], -1)
        for number, place in enumerate(sailor.at):
            self.place_at[np.ravel_multi_index(place.cell, scenario.grid)] = number
        possible = np.arange(self.found + 1)[:, None] >> np.arange(count) & 1
        weights = possible * sailor.priors
        self.posterior = weights / np.where(possible.any(axis=1), weights.sum(axis=1), 1)[:, None]
        self.last_deadline = (possible * self.deadlines).max(axis=1)

    def look(self, status: np.ndarray, cell: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the chance of finding the sailor in `cell` at `time`, and the status after a miss."""
        place = self.place_at[cell]
        chance, after = np.zeros(len(cell)), status.copy()
        near = (place >= 0).nonzero()[0]
        near = near[time[near] < self.deadlines[place[near]]]
        chance[near] = self.posterior[status[near], place[near]]
        after[near] &= ~(1 << place[near])
        after[(time >= self.last_deadline[after]) & (after != self.found)] = MISSED
        return chance, after


class State(NamedTuple):
    battery: np.ndarray
    time: np.ndarray
    first: np.ndarray
    second: np.ndarray
    cell: np.ndarray

    @property
    def statuses(self) -> tuple[np.ndarray, np.ndarray]:
        return self.first, self.second

    def take(self, index: np.ndarray) -> "State":
        return State(*(part[index] for part in self))


class Arrival(NamedTuple):
    """Moves that lead to the states `keys` with `chances`. `finds` is the sailor that they find, if any."""

    moves: np.ndarray
    keys: np.ndarray
    chances: np.ndarray
    finds: int | None


class StateSpace:
    """Packs a state into one integer, its key, which sorts by battery first."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.beliefs = [Belief(scenario, sailor) for sailor in scenario.sailors.values()]
        weather = scenario.weather().ravel()
        self.cost = weather + 1
        self.slip = np.where(weather == STORM, scenario.slip.storm, scenario.slip.calm)
        x, y = np.unravel_index(np.arange(weather.size), scenario.grid)
        self.neighbours = np.array(
            [np.ravel_multi_index((x + dx, y + dy), scenario.grid, mode="clip") for dx, dy in HEADINGS]
        )
        self.base = int(np.ravel_multi_index(scenario.base, scenario.grid))
        statuses = [belief.found + 1 for belief in self.beliefs]
        self.shape = (scenario.battery + 1, scenario.battery + 1, *statuses, weather.size)
        self.per_level = int(np.prod(self.shape[1:]))

    def start(self, copies: int = 1) -> State:
        parts = (self.scenario.battery, 0, *(belief.start for belief in self.beliefs), self.base)
        return State(*(np.full(copies, part) for part in parts))

    def pack(self, state: State) -> np.ndarray:
        if self.scenario.discount == 1:
            # With nothing discounted, time stops mattering once each sailor is found or dead.
            hoping = self.beliefs[0].last_deadline[state.first] + self.beliefs[1].last_deadline[state.second]
            state = state._replace(time=state.time * (hoping > 0))
        return np.ravel_multi_index(state, self.shape)

    def unpack(self, keys: np.ndarray) -> State:
        return State(*np.unravel_index(keys, self.shape))

    def arrivals(self, state: State) -> list[Arrival]:
        """Returns where the moves lead if battery remains. Move `h * n + i` is heading `h` from state `i`."""
        flying = (state.battery > self.cost[state.cell]).nonzero()[0]
        moves = (np.arange(4)[:, None] * len(state.cell) + flying).ravel()
        before = state.take(np.concatenate([flying] * 4))
        cell, time = self.neighbours[:, state.cell[flying]].ravel(), before.time + 1
        chance_first, first = self.beliefs[0].look(before.first, cell, time)
        chance_second, second = self.beliefs[1].look(before.second, cell, time)
        after = State(before.battery - self.cost[before.cell], time, first, second, cell)
        nobody = 1 - chance_first - chance_second
        empty = nobody > 0
        arrivals = [Arrival(moves[empty], self.pack(after)[empty], nobody[empty], None)]
        for sailor, chance in enumerate((chance_first, chance_second)):
            if (hits := (chance > 0).nonzero()[0]).size:
                found = after.take(hits)
                found.statuses[sailor][:] = self.beliefs[sailor].found
                arrivals.append(Arrival(moves[hits], self.pack(found), chance[hits], sailor))
        return arrivals

    def reachable(self, progress: Progress) -> list[np.ndarray]:
        """Returns the sorted keys at each battery level, lowest first. Stops early if there are too many."""
        full = self.scenario.battery
        waiting = defaultdict(list, {full: [self.pack(self.start())]})
        levels, total = [], 0
        while waiting:
            battery = max(waiting)
            levels.append(_distinct(np.concatenate(waiting.pop(battery))))
            total += len(levels[-1])
            if total > MAX_STATES:
                raise self._too_large(full - battery)
            progress(1 - battery / full, "Counting the states")
            keys = np.concatenate([arrival.keys for arrival in self.arrivals(self.unpack(levels[-1]))])
            left = keys // self.per_level
            for lower in range(battery - 3, battery):
                if (found := keys[left == lower]).size:
                    waiting[lower].append(found)
        return levels[::-1]

    def _too_large(self, battery_that_fits: int) -> InputError:
        others = ["lower the sailors' health"]
        if any(len(sailor.at) > 1 for sailor in self.scenario.sailors.values()):
            others.insert(0, "give the sailors fewer possible cells")
        if self.scenario.discount < 1:
            others.append("set the discount to 1")
        return InputError(
            f"This world has more than {MAX_STATES:,} states, which is too many to solve exactly.",
            f"Lower the battery to {battery_that_fits}, or {', '.join(others)} or shrink the grid.",
        )


def _distinct(keys: np.ndarray) -> np.ndarray:
    """Does the same as np.unique, which is several times slower on these keys."""
    keys.sort()
    return keys[np.concatenate([[True], keys[1:] != keys[:-1]])]
