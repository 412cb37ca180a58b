"""A column that a rule may ask about."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fairness_core.learning.encoding import encode
from fairness_core.tables import Column, categories, numbers

_SAMPLED = 20_000
_ANY_NUMBER_OF_VALUES = 100_000


@dataclass(frozen=True, eq=False)
class Feature:
    """`values` holds numbers, or each row's place in `levels` if there are any. NaN is missing."""

    name: str
    values: np.ndarray
    levels: tuple[str, ...] = ()

    def take(self, index: np.ndarray | slice) -> "Feature":
        return replace(self, values=self.values[index])

    def cuts(self, bands: int) -> np.ndarray:
        """Returns round numbers that split the values into about this many bands of similar size."""
        sample = self.values[:: max(self.values.size // _SAMPLED, 1)]
        distinct = np.unique(sample := sample[~np.isnan(sample)])
        if self.levels or distinct.size <= bands:
            return distinct[:0] if self.levels else distinct[1:]
        cuts = np.unique(np.quantile(sample, np.arange(1, bands) / bands, method="higher"))
        gaps = np.diff(cuts, prepend=distinct[0], append=distinct[-1])
        gaps[gaps == 0] = distinct[-1] - distinct[0]
        room = np.minimum(gaps[:-1], gaps[1:]).tolist()
        rounded = [
            round(cut, -math.floor(math.log10(gap))) for cut, gap in zip(cuts.tolist(), room, strict=True)
        ]
        # A value that most rows share needs a cut just above it too.
        above = distinct[1:2] if cuts[0] == distinct[0] else distinct[:0]
        return np.unique([*above, *(cut + 0.0 for cut in rounded if cut > distinct[0])])

    def banded(self, cuts: np.ndarray) -> np.ndarray:
        """Codes each row: 0 if missing, and from 1 up for each level or band between the `cuts`."""
        codes = self.values if self.levels else np.searchsorted(cuts, self.values, side="right")
        return np.where(np.isnan(self.values), 0, codes + 1).astype(np.uint8)


def as_feature(column: Column) -> Feature:
    """Yes and no are kept as they are spelled, so that a rule reads well."""
    encoded = encode(column)
    values = encoded.values
    is_flag = encoded.kind == "number" and ((values == 0) | (values == 1) | np.isnan(values)).all()
    return as_levels(column) if is_flag or encoded.kind != "number" else Feature(column.name, values)


def as_levels(column: Column) -> Feature:
    found = categories(column, most=_ANY_NUMBER_OF_VALUES, describes_people=False)
    return Feature(column.name, np.where(found.codes < 0, np.nan, found.codes), found.names)


def as_numbers(column: Column) -> Feature:
    return Feature(column.name, numbers(column).values)
