"""A world's transitions as sparse matrices. They are built once and can be solved for any worths."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from fairness_core.base.progress import Progress, silent
from fairness_core.rescue.heartbeat import report_a_solve
from fairness_core.rescue.problem import Objective
from fairness_core.rescue.sea.layers import Layers
from fairness_core.rescue.sea.scenario import Scenario
from fairness_core.rescue.sea.states import ACTIONS, LAND, State, StateSpace

# The payoffs. An ending is numbered by its bits: the first sailor found, the second found, the UAV lost.
LOST, NEVER_LAUNCHED, ENDINGS = 4, 8, 9
REWARDS, UNDISCOUNTED, BARRED = ENDINGS, ENDINGS + 3, ENDINGS + 6
_UAV = 2


class Results(NamedTuple):
    """A policy's chance of each ending, its rewards per unit of worth, and its expected visits by x and y."""

    chances: np.ndarray
    gains: np.ndarray
    visits: np.ndarray


@dataclass(frozen=True, eq=False)
class SeaModel:
    """A world's transitions. `keys` are its packed states, in the order of `layers`.

    `best_chances` remembers the results of `Problem.most`, which do not depend on the worths.
    """

    space: StateSpace
    keys: np.ndarray
    layers: Layers
    best_chances: dict[bytes, float] = field(default_factory=dict)

    def action_values(self, objective: Objective, follow: np.ndarray | None = None) -> np.ndarray:
        """Returns values discounted to the start. Landing away from the base has the value minus infinity."""
        report_a_solve()
        payoffs = np.zeros(BARRED + 1)
        payoffs[:ENDINGS] = objective.bonus
        first = UNDISCOUNTED if objective.undiscounted else REWARDS
        payoffs[first : first + 3] = objective.worths
        payoffs[BARRED] = -np.inf
        return self.layers.action_values(payoffs, follow)

    def solve(self, objective: Objective) -> tuple[np.ndarray, np.ndarray]:
        return self.follow(self.action_values(objective))[:2]

    def follow(self, table: np.ndarray) -> Results:
        """Returns the results of always taking the table's best action."""
        cells = self.space.shape[-1]
        chances, amounts = self.layers.flow(table)
        met = (chances > 0).nonzero()[0]
        visits = np.bincount(self.keys[met] % cells, chances[met], cells).reshape(self.space.scenario.grid)
        return Results(amounts[:ENDINGS].copy(), amounts[REWARDS:UNDISCOUNTED].copy(), visits)


def build(scenario: Scenario, progress: Progress = silent) -> SeaModel:
    space = StateSpace(scenario)
    levels = space.reachable(lambda done, task: progress(0.3 * done, task))
    keys = np.concatenate(levels)
    matrices, done = [], 0
    for level in levels:
        progress(0.3 + 0.7 * done / len(keys), f"Building {len(keys):,} states")
        state = space.unpack(level)
        matrices.append(_slips(space.slip[state.cell]) @ _effects(space, state, keys))
        done += len(level)
    return SeaModel(space, keys, Layers(tuple(matrices), len(ACTIONS), len(keys)))


def _slips(slip: np.ndarray) -> Any:
    """Returns the matrix that takes the chosen action to the action that really happens."""
    n = len(slip)
    happens = (np.arange(4)[:, None, None] + [0, 1, 3]) % 4 * n + np.arange(n)[:, None]
    chances = np.tile(np.column_stack([1 - slip, slip / 2, slip / 2]).ravel(), 4)
    columns = np.concatenate([happens.ravel(), LAND * n + np.arange(n)], dtype=np.int32)
    starts = np.concatenate([np.arange(0, 12 * n, 3), np.arange(12 * n, 13 * n + 1)], dtype=np.int32)
    return sparse.csr_array((np.concatenate([chances, np.ones(n)]), columns, starts), shape=(5 * n, 5 * n))


def _effects(space: StateSpace, state: State, keys: np.ndarray) -> Any:
    """Returns the matrix that takes the action that happens to the next states and the payoffs."""
    n, size = len(state.cell), len(keys)
    entries = []
    for moves, to, chances, finds in space.arrivals(state):
        entries.append((moves, keys.searchsorted(to), chances))
        if finds is not None:
            discounted = chances * space.scenario.discount ** state.time[moves % n]
            entries.append((moves, np.full(len(moves), size + REWARDS + finds), discounted))
            entries.append((moves, np.full(len(moves), size + UNDISCOUNTED + finds), chances))
    for actions, payoffs in ((range(4), _of_moving(space, state)), ([LAND], _of_landing(space, state))):
        payoff, states = (payoffs != 0).nonzero()
        amounts = payoffs[payoff, states]
        entries += [(action * n + states, size + payoff, amounts) for action in actions]
    rows, columns, amounts = map(np.concatenate, zip(*entries, strict=True))
    where = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((amounts, where), shape=(5 * n, size + BARRED + 1))


def _of_moving(space: StateSpace, state: State) -> np.ndarray:
    """Returns the payoffs that do not depend on the heading: the deaths and the loss of the UAV."""
    payoffs = np.zeros((BARRED + 1, len(state.cell)))
    now = space.scenario.discount**state.time
    for sailor, (belief, status) in enumerate(zip(space.beliefs, state.statuses, strict=True)):
        dying = (belief.posterior[status] * (belief.deadlines == state.time[:, None] + 1)).sum(axis=1)
        payoffs[REWARDS + sailor], payoffs[UNDISCOUNTED + sailor] = -dying * now, -dying
    if (lost := (state.battery <= space.cost[state.cell]).nonzero()[0]).size:
        payoffs[:, lost] += _of_ending(space, state.take(lost), lost=True)
    return payoffs


def _of_landing(space: StateSpace, state: State) -> np.ndarray:
    payoffs = np.zeros((BARRED + 1, len(state.cell)))
    home = state.cell == space.base
    payoffs[BARRED] = ~home
    payoffs[:, home] = _of_ending(space, state.take(home), lost=False)
    return payoffs


def _of_ending(space: StateSpace, state: State, *, lost: bool) -> np.ndarray:
    payoffs = np.zeros((BARRED + 1, len(state.cell)))
    discount, reward = space.scenario.discount, -1.0 if lost else 1.0
    payoffs[ending(space, state, lost=lost), np.arange(len(state.cell))] = 1
    payoffs[REWARDS + _UAV], payoffs[UNDISCOUNTED + _UAV] = reward * discount**state.time, reward
    if space.scenario.charge_late_deaths:
        for sailor, (belief, status) in enumerate(zip(space.beliefs, state.statuses, strict=True)):
            late = belief.posterior[status] * (belief.deadlines > state.time[:, None] + lost)
            payoffs[REWARDS + sailor] = -late @ discount ** (belief.deadlines - 1.0)
            payoffs[UNDISCOUNTED + sailor] = -late.sum(axis=1)
    return payoffs


def ending(space: StateSpace, state: State, *, lost: bool | np.ndarray) -> np.ndarray:
    """Returns the number of the ending if the UAV lands, or is lost, from each state."""
    first, second = space.beliefs
    number = (state.first == first.found) + 2 * (state.second == second.found) + LOST * lost
    return np.where((state.battery == space.scenario.battery) & (number == 0), NEVER_LAUNCHED, number)
