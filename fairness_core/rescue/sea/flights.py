"""Shows a policy on the map: where the UAV tends to fly, and recorded flights to step through."""

from collections import deque
from dataclasses import dataclass
from threading import Lock
from typing import Literal, NamedTuple

import numpy as np

from fairness_core.rescue.problem import Lottery, Objective, Problem, SolvedPolicy
from fairness_core.rescue.sea.model import ENDINGS, LOST, SeaModel
from fairness_core.rescue.sea.scenario import Cell
from fairness_core.rescue.sea.simulator import Missions, fly
from fairness_core.rescue.sea.states import LAND

SIMULATED = 6
_RECORDINGS_KEPT = 64

Fate = Literal["waiting", "found", "dead"]


class Frame(NamedTuple):
    """One instant of a flight. The last frame has no action."""

    cell: Cell
    battery: int
    health: tuple[int, ...]
    fates: tuple[Fate, ...]
    beliefs: tuple[list[float], ...]
    chosen: int | None
    happened: int | None


@dataclass(frozen=True, eq=False)
class Flight:
    """One recorded mission. `places` says which of their possible cells each sailor was in.

    `states` has the number of the state at each decision, and `chosen` has the action taken there.
    """

    places: tuple[int, ...]
    frames: tuple[Frame, ...]
    lost: bool
    states: np.ndarray
    chosen: np.ndarray

    @property
    def route(self) -> tuple[Cell, ...]:
        return tuple(frame.cell for frame in self.frames)


@dataclass(frozen=True, eq=False)
class Flying:
    """A lottery as the map shows it.

    `routes` has each policy's route when no move slips. The first flight follows the first route. For each
    flight, `values` has the expected future reward by step and action, or minus infinity if not allowed.
    """

    visits: np.ndarray
    routes: tuple[tuple[Cell, ...], ...]
    flights: tuple[Flight, ...]
    values: tuple[np.ndarray, ...]


class Recorder:
    """Records the flights of one model's policies, and reuses them.

    The optimal policy is piecewise constant in the worths. A recording is reused whenever a policy takes the
    same action in every state that the recording met, because its flights would then be exactly the same.
    """

    def __init__(self, model: SeaModel, seed: int = 0) -> None:
        self.model, self.seed = model, seed
        self._kept: deque[tuple[np.ndarray, np.ndarray, list[Flight]]] = deque(maxlen=_RECORDINGS_KEPT)
        self._lock = Lock()

    def flying(self, lottery: Lottery, worths: np.ndarray) -> Flying:
        """Values the actions at `worths`, whatever the policies were solved for."""
        model, weights = self.model, [weight for weight, _ in lottery]
        drawn = [0, *np.random.default_rng([self.seed, 1]).choice(len(lottery), SIMULATED, p=weights)]
        visits, routes = np.zeros(model.space.scenario.grid), []
        shown: dict[int, tuple[Flight, np.ndarray]] = {}
        for ticket, (weight, policy) in enumerate(lottery):
            table = values = _table_of(model, policy)
            if not _is_solved_for(policy, worths):
                values = model.action_values(Objective(worths, np.zeros(ENDINGS)), table.argmax(axis=0))
            visits += weight * model.follow(table).visits
            flights = self._flights(table)
            routes.append(flights[0].route)
            shown |= {
                n: (one, self._along(one, values)) for n, one in enumerate(flights) if drawn[n] == ticket
            }
        chosen, valued = zip(*(shown[number] for number in range(len(drawn))), strict=True)
        return Flying(visits, tuple(routes), chosen, valued)

    def optimal(self, problem: Problem, worths: np.ndarray) -> tuple[SolvedPolicy, Flying]:
        """Returns the optimal policy at `worths` with its flights, at the cost of a single solve."""
        objective = Objective(worths, np.zeros(ENDINGS))
        table = self.model.action_values(objective)
        results, flights = self.model.follow(table), self._flights(table)
        values = tuple(self._along(flight, table) for flight in flights)
        flown = Flying(results.visits, (flights[0].route,), tuple(flights), values)
        return problem.summarise(results.chances, results.gains, objective), flown

    def _along(self, flight: Flight, table: np.ndarray) -> np.ndarray:
        return (
            table[:, flight.states] / self.model.space.scenario.discount ** np.arange(len(flight.states))
        ).T

    def _flights(self, table: np.ndarray) -> list[Flight]:
        """Returns the flight with no slips, then the simulated flights."""
        with self._lock:
            for states, chosen, flights in self._kept:
                if np.array_equal(table.take(states, axis=1).argmax(axis=0), chosen):
                    return flights
            random = np.random.default_rng(self.seed)
            flights = _recorded(self.model, fly(self.model, table, 1 + SIMULATED, random, ideal_runs=1))
            states = np.concatenate([flight.states for flight in flights])
            self._kept.appendleft((states, np.concatenate([flight.chosen for flight in flights]), flights))
            return flights


def route_of(model: SeaModel, policy: SolvedPolicy) -> tuple[Cell, ...]:
    """Returns the cells that the policy visits when no move slips."""
    flown = fly(model, _table_of(model, policy), 1, np.random.default_rng(0), ideal_runs=1)
    return _recorded(model, flown)[0].route


def _table_of(model: SeaModel, policy: SolvedPolicy) -> np.ndarray:
    assert policy.objective, "an average of policies cannot be flown"
    return model.action_values(policy.objective)


def _is_solved_for(policy: SolvedPolicy, worths: np.ndarray) -> bool:
    goal = policy.objective
    return bool(goal and np.array_equal(goal.worths, worths) and not (goal.bonus.any() or goal.undiscounted))


def _recorded(model: SeaModel, flown: Missions) -> list[Flight]:
    columns = [(m.runs, *m.state, m.numbers, m.chosen, m.happened) for m in flown.moments]
    record = np.concatenate(columns, axis=1)
    return [
        _flight(model, record[1:, record[0] == run], flown.places[:, run], bool(ending & LOST))
        for run, ending in enumerate(flown.endings)
    ]


def _flight(model: SeaModel, record: np.ndarray, places: np.ndarray, lost: bool) -> Flight:
    space, scenario = model.space, model.space.scenario
    battery, _, first, second, cell, numbers, chosen, happened = record
    steps = len(cell)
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
        health = np.maximum(sailor.health - belief.decays[place] * waited, 0)
        healths.append(health.tolist())
        fates.append(np.where(found, "found", np.where(health > 0, "waiting", "dead")).tolist())
        beliefs.append(belief.posterior[status].round(3).tolist())
    moves = [*chosen.tolist(), None], [*happened.tolist(), None]
    sailors = (zip(*by_sailor, strict=True) for by_sailor in (healths, fates, beliefs))
    frames = map(Frame, cells, charge, *sailors, *moves)
    return Flight(tuple(places.tolist()), tuple(frames), lost, numbers, chosen)
