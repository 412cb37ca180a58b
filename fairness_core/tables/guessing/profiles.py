"""What a column's name and first rows say about it."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairness_core.base.errors import InputError, listed
from fairness_core.base.prose import words_of
from fairness_core.tables.columns import Column
from fairness_core.tables.table import HEAD_ROWS, Table
from fairness_core.tables.values.classes import binary
from fairness_core.tables.values.numbers import numbers
from fairness_core.tables.values.spelling import NO_VALUE, fold_number, tidy

_MOST_SHOWN = 5
_MOST_READ_WHOLE = 20


def in_words(text: str) -> str:
    """`predClass_1`, `.pred_class.1` and `PRED CLASS 1` are all "pred class 1"."""
    return " ".join(words_of(text))


def says(text: str, pattern: str) -> bool:
    """Whether `pattern` matches whole words of `text`, which is as `in_words` gives it."""
    return re.search(rf"\b(?:{pattern})\b", text) is not None


@dataclass(frozen=True, eq=False)
class Profile:
    """Each property is computed when it is first read, because a file may have thousands of columns."""

    name: str
    column: Column

    @cached_property
    def words(self) -> str:
        return in_words(self.name)

    def is_called(self, pattern: str) -> bool:
        return says(self.words, pattern)

    def by_name(self, fits: Mapping[str, float]) -> float:
        """The fit of the first pattern that the name matches."""
        return next((fit for pattern, fit in fits.items() if self.is_called(pattern)), 0)

    @cached_property
    def values(self) -> dict[str, int]:
        """The rows of each value that is not missing, commonest first. Spellings of one value are merged."""
        rows: Counter[str] = Counter()
        spelling: dict[str, str] = {}
        for value, count in zip(self.column.values, self.column.counts.tolist(), strict=True):
            if (key := fold_number(value)) not in NO_VALUE:
                rows[spelling.setdefault(key, tidy(value))] += count
        return dict(rows.most_common())

    @cached_property
    def keys(self) -> frozenset[str]:
        """The values, for comparing with another column's."""
        return frozenset(map(fold_number, self.values))

    def has_few(self, most: int) -> bool:
        return len(self.column.distinct) <= 4 * most + 4 and 0 < len(self.values) <= most

    def holding(self, pattern: str) -> list[str]:
        """The values that `pattern` matches whole words of."""
        return [value for value in self.values if says(in_words(value), pattern)] if self.has_few(60) else []

    @cached_property
    def is_yes_or_no(self) -> bool:
        with suppress(InputError):
            return self.has_few(6) and bool((binary(self.column).codes >= 0).any())
        return False

    @property
    def has_two_classes(self) -> bool:
        return self.is_yes_or_no or (self.has_few(2) and len(self.values) == 2)

    @cached_property
    def numbers(self) -> np.ndarray:
        """A number for each row, NaN where there is none. A column of text has none at all."""
        with suppress(InputError):
            return numbers(self.column).values
        return np.full(self.column.size, np.nan)

    @cached_property
    def finite(self) -> np.ndarray:
        return self.numbers[np.isfinite(self.numbers)]

    @property
    def is_amount(self) -> bool:
        """Numbers other than the codes of yes and no."""
        return bool(self.finite.size) and not self.is_yes_or_no

    @property
    def is_whole(self) -> bool:
        return bool(self.finite.size and (self.finite % 1 == 0).all())

    @property
    def is_probability(self) -> bool:
        return self.is_amount and bool(self.finite.min() >= 0 and self.finite.max() <= 1)

    @property
    def is_identifier(self) -> bool:
        """Whether the column is an ID, judging by its name or because it numbers the rows."""
        counts_up = self.finite.size > 4 and bool((np.diff(self.finite) == 1).all())
        return counts_up or self.is_called("id|uuid|idcode|caseid|pid")

    @property
    def shown(self) -> str:
        """Its values, for a person who is asked about it."""
        if self.is_amount and not self.has_few(_MOST_SHOWN):
            return f"numbers from {self.finite.min():,.6g} to {self.finite.max():,.6g}"
        return listed(self.values, _MOST_SHOWN) or "nothing"


def profile(table: Table, name: str) -> Profile:
    """The same facts from the whole column, for a guess that a value in a later row could make wrong."""
    return Profile(name, table.read([name])[name])


def profiles(table: Table) -> list[Profile]:
    """Profiles the first rows.

    A column with only one value there is read in full, in case the file is sorted.
    """
    head = table.head()
    columns = dict(head.columns)
    constant = [name for name in table.columns if len(head[name].distinct) == 1][:_MOST_READ_WHOLE]
    if constant and head.size == HEAD_ROWS:
        whole = table.read(constant)
        for name in constant:
            # As many rows as the others have, so that columns can still be compared.
            columns[name] = whole[name].take(np.linspace(0, whole.size - 1, head.size).astype(int))
    return [Profile(name, columns[name]) for name in table.columns]
