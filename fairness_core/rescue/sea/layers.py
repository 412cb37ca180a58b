"""A decision process that never returns to a state. One backward and one forward pass solve it exactly."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

STEP_COST = 1e-12
"""A share of the largest payoff. It breaks ties for the shorter flight, so that the UAV does not wander."""
_UNDERFLOW = 1e-20
"""States less likely than this are ignored. Their total chance is smaller than the rounding error."""


@dataclass(frozen=True, eq=False)
class Layers:
    """States are numbered layer by layer, the start last, and every action leads to a lower layer.

    A layer's sparse matrix has a row for each action and state, in that order. Its columns are all the
    states, then the payoffs. A row holds the chance of each next state and the amount of each payoff.
    """

    matrices: tuple[Any, ...]
    actions: int
    size: int

    def _spans(self) -> Iterator[tuple[int, int, Any]]:
        start = 0
        for matrix in self.matrices:
            stop = start + matrix.shape[0] // self.actions
            yield start, stop, matrix
            start = stop

    def action_values(self, payoffs: np.ndarray, follow: np.ndarray | None = None) -> np.ndarray:
        """Returns the values by action and state. Later actions are the best ones, or those in `follow`."""
        step_cost = STEP_COST * (np.abs(payoffs[np.isfinite(payoffs)]).max() or 1.0)
        values = np.concatenate([np.zeros(self.size), payoffs])
        table = np.empty((self.actions, self.size))
        for start, stop, matrix in self._spans():
            table[:, start:stop] = layer = (matrix @ values).reshape(self.actions, -1)
            if follow is None:
                values[start:stop] = layer.max(axis=0) - step_cost
            else:
                values[start:stop] = layer[follow[start:stop], np.arange(stop - start)]
        return table

    def flow(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the chance of reaching each state, and each expected payoff, under the best actions."""
        flow = np.zeros(self.matrices[0].shape[1])
        flow[self.size - 1] = 1.0
        for start, stop, matrix in reversed(list(self._spans())):
            met = (flow[start:stop] > _UNDERFLOW).nonzero()[0]
            if not met.size:
                continue
            states = start + met
            rows = table.take(states, axis=1).argmax(axis=0) * (stop - start) + met
            # Slicing the sparse matrix by these rows would cost more than the rest of the solve.
            ends = matrix.indptr[rows + 1]
            lengths = ends - matrix.indptr[rows]
            totals = lengths.cumsum()
            entries = (ends - totals).repeat(lengths) + np.arange(totals[-1])
            np.add.at(flow, matrix.indices[entries], matrix.data[entries] * flow[states].repeat(lengths))
        return flow[: self.size], flow[self.size :]
