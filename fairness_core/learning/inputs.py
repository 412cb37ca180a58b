"""What a trained model keeps of its features, so that it reads new rows as it read the training rows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fairness_core.base.errors import InputError, listed
from fairness_core.base.prose import counted
from fairness_core.learning.encoding import Encoded
from fairness_core.tables import Column, binary, numbers
from fairness_core.tables.columns import DecimalHints, NumberColumn
from fairness_core.tables.values.classes import as_ones_and_zeros
from fairness_core.tables.values.spelling import MAY_MEAN_MISSING, NOT_GIVEN, fold, fold_number

# A file's "NA" is a blank once pandas has read it, so a model must not tell the two apart.
_MISSING = NOT_GIVEN | MAY_MEAN_MISSING


@dataclass(frozen=True, eq=False)
class Input:
    """One feature. Its values are numbers, or indexes in `levels`, with NaN for missing or never seen.

    `means` has the training rows' mean, or their share in each level. `has_gaps` says that some training
    values were missing, so the model has a separate input for a missing value.
    """

    name: str
    kind: Literal["number", "flag", "category"]
    levels: tuple[str, ...]
    marks: DecimalHints
    means: tuple[float, ...] = ()
    scale: float = 1.0
    has_gaps: bool = False

    @property
    def width(self) -> int:
        return len(self.means) + self.has_gaps

    def read(self, column: Column) -> tuple[np.ndarray, list[str]]:
        """Each row's value, and notes on any that could not be read."""
        if self.kind == "number":
            found = numbers(self._with_marks(column))
            return found.values, list(found.notes)
        is_missing = np.array([fold(text) in _MISSING for text in column.values])
        if self.kind == "flag":
            values = np.array([_as_flag(text) for text in column.values])
        else:
            loose = {fold_number(level): place for place, level in enumerate(self.levels)}
            exact = {fold(level): place for place, level in enumerate(self.levels)}
            values = np.array([exact.get(fold(t), loose.get(fold_number(t), np.nan)) for t in column.values])
        unseen = np.isnan(values) & ~is_missing
        note = (
            f"Column {listed([self.name])} has values that the model never saw, such as "
            f"{column.examples(unseen)} ({counted(int(column.counts[unseen].sum()))}). They count as missing."
        )
        return column.spread(values.astype(float)), [note] * bool(unseen.any())

    def write(self, values: np.ndarray, into: np.ndarray) -> None:
        """The standardised number, or a centred indicator of each level; a missing value takes the mean."""
        missing, width = np.isnan(values), len(self.means)
        raw = values[:, None] == np.arange(width) if self.kind == "category" else values[:, None]
        into[:, :width] = (raw - np.array(self.means)) / self.scale
        into[missing, :width] = 0
        if self.has_gaps:
            into[:, width] = missing

    def terms(self, weights: np.ndarray) -> tuple[float, list[tuple[str, float]]]:
        """Converts weights on `write`'s columns to the file's units: a constant, and what each value adds."""
        slopes = weights[: len(self.means)] / self.scale
        at_mean = float(slopes @ self.means)
        names = {"number": ("for each unit",), "flag": ("yes",)}.get(self.kind, self.levels)
        missing = at_mean + (float(weights[-1]) if self.has_gaps else 0)
        return -at_mean, [*zip(names, slopes.tolist(), strict=True), ("(missing or never seen)", missing)]

    def _with_marks(self, column: Column) -> Column:
        """Applies the training file's decimal mark, since a few new rows may not show what 1,234 means."""
        known = self.marks.given or self.marks.seen
        if isinstance(column, NumberColumn) or column.marks.given or column.marks.seen or not known:
            return column
        column = column.take(slice(None))
        column.marks = DecimalHints(seen=known, doubt_point=known == ",")
        return column


def learn_input(column: Column, encoded: Encoded) -> tuple[Input, np.ndarray]:
    """Returns the input learnt from a column of training rows, and those rows' values."""
    values = encoded.values
    if encoded.kind == "category":
        levels = tuple(level for level in encoded.levels if fold(level) not in _MISSING)
        found = Input(column.name, "category", levels, column.marks)
        values = found.read(column)[0]
        known = values[~np.isnan(values)].astype(int)
        means, scale = tuple(np.bincount(known, minlength=len(levels)) / max(len(known), 1)), 1.0
    else:
        is_in_words = as_ones_and_zeros(column) is not None
        found = Input(column.name, "flag" if is_in_words else "number", (), column.marks)
        means, scale = (float(np.nanmean(values)),), float(np.nanstd(values)) or 1.0
    return replace(found, means=means, scale=scale, has_gaps=bool(np.isnan(values).any())), values


def read_values(inputs: Sequence[Input], columns: Mapping[str, Column]) -> tuple[np.ndarray, list[str]]:
    """A column of values for each input, and notes on the reading."""
    read = [one.read(columns[one.name]) for one in inputs]
    return np.column_stack([values for values, _ in read]), [note for _, notes in read for note in notes]


def design_matrix(inputs: Sequence[Input], values: np.ndarray) -> np.ndarray:
    ends = np.cumsum([one.width for one in inputs])
    matrix = np.empty((len(values), ends[-1]))
    for one, column, end in zip(inputs, values.T, ends, strict=True):
        one.write(column, matrix[:, end - one.width : end])
    return matrix


def _as_flag(text: str) -> float:
    with suppress(InputError):
        if (code := binary(Column.from_texts("", [text])).codes[0]) >= 0:
            return float(code)
    return np.nan
