"""Each person's events in order of time: what came before each one, and what came after."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

_CELLS_IN_CACHE = 2**16


class Timeline:
    """The order of events that are sorted by person, then time.

    A person's events at one time make one step. Their order is unknown, so they are not in each
    other's past or future, and a window includes all of them or none.
    """

    def __init__(self, person: np.ndarray, time: np.ndarray) -> None:
        new_person = np.diff(person, prepend=person[:1] - 1) != 0
        new_step = new_person | (np.diff(time, prepend=time[:1]) != 0)
        self.person, self.time = person, time
        self.starts = np.flatnonzero(new_step)
        self.step = np.cumsum(new_step) - 1
        steps, opens = np.arange(len(self.starts)), new_person[self.starts]
        self.earlier_steps = steps - np.maximum.accumulate(np.where(opens, steps, 0))
        self.closes = np.append(opens[1:], True)

    @property
    def is_last(self) -> np.ndarray:
        return self.closes[self.step]

    @property
    def is_tied(self) -> np.ndarray:
        return (np.diff(self.starts, append=len(self.step)) > 1)[self.step]

    def ahead(self, flags: np.ndarray, *, any_later: bool) -> np.ndarray:
        """For each event: 1 if the next step (or any later) is flagged, -1 if a flag is missing, else 0."""
        steps = np.arange(len(self.starts))
        last = np.flatnonzero(self.closes)[np.cumsum(self.earlier_steps == 0) - 1]
        until = last if any_later else np.minimum(steps + 1, last)

        def occurs(value: int) -> np.ndarray:
            so_far = np.cumsum(np.logical_or.reduceat(flags == value, self.starts))
            return so_far[until] > so_far

        return np.select([occurs(1), occurs(-1)], [1, -1], 0).astype(np.int8)[self.step]

    def totals_before(self, values: np.ndarray) -> np.ndarray:
        """Returns, for each step, the sum of the person's earlier `values`.

        Each person's sums start from zero, so not even a rounding error passes between people.
        """
        totals = np.zeros((len(self.starts), values.shape[1]))
        several = np.flatnonzero(self.is_tied)
        extra = several[several != self.starts[self.step[several]]]
        followed = np.flatnonzero(~self.closes)
        for part in _slices(len(followed), values.shape[1]):
            steps = followed[part]
            totals[steps + 1] = np.nan_to_num(values[self.starts[steps]], copy=False)
        extra = extra[~self.closes[self.step[extra]]]
        np.add.at(totals, self.step[extra] + 1, np.nan_to_num(values[extra], copy=False))
        steps = np.flatnonzero(self.earlier_steps == 1)
        while (steps := steps[~self.closes[steps]] + 1).size:
            totals[steps] += totals[steps - 1]
        return totals


class Features:
    """The inputs of a model for any window, made from one pass of cumulative sums over `own`."""

    def __init__(self, timeline: Timeline, own: np.ndarray) -> None:
        self.timeline, self.own = timeline, own

    @cached_property
    def _totals(self) -> np.ndarray:
        return self.timeline.totals_before(self.own)

    def width(self, window: int) -> int:
        return 2 * self.own.shape[1] + 3 if window else self.own.shape[1]

    def matrix(self, window: int, events: np.ndarray) -> np.ndarray:
        """A row for each of `events`. It holds the event's own features and, unless `window` is 0:

        their sums over the last `window` steps, the number of events in those steps, the time since the
        last step (NaN for a first event), and whether it is a first event.
        """
        timeline, count = self.timeline, self.own.shape[1]
        if not window:
            return self.own[events].astype(np.float32, copy=False)
        step, totals = timeline.step[events], self._totals
        back = step - np.minimum(timeline.earlier_steps[step], window)
        matrix = np.empty((len(events), self.width(window)), np.float32)
        for part in _slices(len(events), count):
            matrix[part, :count] = self.own.take(events[part], axis=0)
            matrix[part, count:-3] = totals.take(step[part], axis=0) - totals.take(back[part], axis=0)
        first, start_of_step = back == step, timeline.starts[step]
        matrix[:, -3] = start_of_step - timeline.starts[back]
        matrix[:, -2] = np.where(first, np.nan, timeline.time[events] - timeline.time[start_of_step - 1])
        matrix[:, -1] = first
        return matrix


def _slices(rows: int, columns: int) -> Iterator[slice]:
    """Splits the rows into slices, so that no step copies a whole matrix."""
    size = max(_CELLS_IN_CACHE // columns, 1)
    return (slice(start, start + size) for start in range(0, rows, size))
