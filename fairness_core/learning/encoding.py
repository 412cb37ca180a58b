"""A column as the numbers that a model takes."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fairness_core.base.errors import InputError, listed
from fairness_core.tables import Categories, Column, binary, categories, numbers
from fairness_core.tables.columns import NumberColumn
from fairness_core.tables.values.dates import holds_dates
from fairness_core.tables.values.spelling import NO_VALUE, fold

MAX_LEVELS = 100
_LARGEST = 1e15
_SAMPLED = 2_000
# A number, with any currency or separators. A band such as 25-34 or a code such as F32 does not match.
_NUMBER = re.compile(r"(?:\W|usd|eur|gbp|chf)*\d[\d.,' ]*(?:e[+-]?\d+)?(?:[^\w+]|usd|eur|gbp|chf)*")


class Unfit(InputError):
    """The column cannot be a feature, however it is read."""


@dataclass(frozen=True, eq=False)
class Encoded:
    """A feature. `values` holds numbers, or else each row's place in `levels`. NaN is missing."""

    name: str
    kind: Literal["number", "category"]
    values: np.ndarray
    levels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return (len(self.levels) if self.kind == "category" else 1) + bool(np.isnan(self.values).any())

    def take(self, rows: np.ndarray) -> "Encoded":
        """A category that none of `rows` has is dropped."""
        values = self.values[rows]
        if self.kind == "number":
            return replace(self, values=values)
        present = np.unique(values[~np.isnan(values)])
        codes = np.where(np.isnan(values), np.nan, np.searchsorted(present, values))
        return replace(self, values=codes, levels=tuple(self.levels[int(code)] for code in present))

    def write(self, into: np.ndarray) -> None:
        """Writes the number, or an indicator for each category, and then an indicator of any missing
        values.
        """
        values = self.values
        if self.kind == "number":
            into[:, 0] = values
        else:
            into[:, : len(self.levels)] = values[:, None] == np.arange(len(self.levels))
        if np.isnan(values).any():
            into[:, -1] = np.isnan(values)


def encode(column: Column, *, as_category: bool = False) -> Encoded:
    name = listed([column.name])
    if as_category or not _looks_numeric(column):
        encoded = _as_words(column, as_category)
    else:
        _refuse_dates(column)
        found = numbers(column)
        if (np.abs(found.values) > _LARGEST).any():
            raise Unfit(f"Column {name} holds numbers over 10^15.", "Rescale it, or leave it out.")
        encoded = Encoded(column.name, "number", found.values, notes=found.notes)
    if np.isnan(encoded.values).all():
        raise Unfit(f"Column {name} is blank.", "Leave it out of the features.")
    return encoded


def restates(feature: Encoded, group: Categories) -> bool:
    """Returns whether the feature is the group under another name: recoded, merged or slightly split."""
    known = (group.codes >= 0) & ~np.isnan(feature.values)
    values, groups = feature.values[known], group.codes[known]
    most = 2 * len(group.names)
    if len(np.unique(values[:_SAMPLED])) > most:
        return False
    distinct, codes = np.unique(values, return_inverse=True)
    sides = len(distinct), len(np.unique(groups))
    pairs = len(np.unique(codes * len(group.names) + groups))
    return min(sides) > 1 and len(distinct) <= most and pairs in sides and len(values) >= 10 * pairs


def _looks_numeric(column: Column) -> bool:
    if isinstance(column, NumberColumn):
        return True
    texts = [fold(text) for text in column.distinct[:_SAMPLED].to_pylist()]
    given = np.array([text not in NO_VALUE for text in texts])
    numeric = np.array([_NUMBER.fullmatch(text) is not None for text in texts])
    counts = column.counts[:_SAMPLED]
    return bool(2 * counts[numeric].sum() > counts[given].sum())


def _as_words(column: Column, as_category: bool) -> Encoded:
    if not as_category:
        _refuse_dates(column)
    try:
        found = categories(column, most=MAX_LEVELS, describes_people=False)
    except InputError as error:
        raise Unfit(error.problem, "Merge its values into fewer, or leave it out of the features.") from None
    try:
        flag = binary(column)
    except InputError:
        codes = np.where(found.codes < 0, np.nan, found.codes)
        return Encoded(column.name, "category", codes, found.names)
    return Encoded(column.name, "number", np.where(flag.codes < 0, np.nan, flag.codes), notes=flag.notes)


def _refuse_dates(column: Column) -> None:
    if not isinstance(column, NumberColumn) and holds_dates(column.take(slice(_SAMPLED))):
        raise Unfit(
            f"Column {listed([column.name])} holds dates, which may be later than the decision.",
            "Turn it into something known at the time, such as an age, or leave it out of the features.",
        )
