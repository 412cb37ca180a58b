"""The starting values of a column's controls: its values, its bands, and the steps of a threshold slider."""

import math
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.roles import Roles
from fairness_core.base.errors import InputError
from fairness_core.tables import Column, Table, bands, categories, numbers
from fairness_core.tables.guessing import Profile
from fairness_core.tables.guessing.attributes import AGE

_MOST_VALUES = 30
_AGE_EDGES = (25.0, 45.0, 65.0)


def values_of(table: Table, name: str) -> tuple[str, ...]:
    """Returns a column's values for the user to pick from, or none if there are too many."""
    try:
        found = categories(table.read([name])[name])
    except InputError:
        return ()
    return (*found.names, *filter(None, found.unknown))


def bands_of(table: Table, name: str, edges: object) -> tuple[str, ...]:
    """Returns a column's bands for the user to pick from, or none if these edges cannot be used."""
    try:
        cuts = Roles().replaced({"bands": {name: edges}}).bands[name]
        return bands(numbers(table.read([], numeric=[name])[name]), cuts).names
    except InputError:
        return ()


def guess_edges(column: Column) -> tuple[float, ...] | None:
    """Returns band edges for a numeric column.

    They are empty if it has few values, and None if it is text.
    """
    found = Profile(column.name, column)
    if not found.is_amount or found.has_few(2):
        return None
    if found.has_few(_MOST_VALUES) or found.is_called("id"):
        return ()
    if found.is_called(AGE):
        return _AGE_EDGES
    return tuple(sorted({float(f"{edge:.3g}") for edge in np.quantile(found.finite, [0.25, 0.5, 0.75])}))


@dataclass(frozen=True)
class Scale:
    """The stops of a threshold slider."""

    low: float
    high: float
    step: float
    start: float

    def stops_at(self, value: float) -> bool:
        return self.nearest(value) == value

    def nearest(self, value: float) -> float:
        return round(round(min(max(value, self.low), self.high) / self.step) * self.step, 12)


def score_scale(score: np.ndarray) -> Scale:
    low, high = float(score.min()), float(score.max())
    if low >= 0 and high <= 1 and high - low > 0.2:
        return Scale(0.0, 1.0, 0.01, 0.5)
    step = 10.0 ** math.floor(math.log10((high - low) / 40)) if high > low else 1.0
    step = max(step, 1.0) if (score % 1 == 0).all() else step
    stops = (math.floor(low / step), math.floor(high / step) + 1, 1, round(float(np.median(score)) / step))
    return Scale(*(float(f"{stop * step:.12g}") for stop in stops))
