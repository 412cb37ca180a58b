"""A column as two classes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fairness_core.base.checks import as_list
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.prose import counted
from fairness_core.tables.columns import Column, NumberColumn
from fairness_core.tables.limits import MAX_GROUPS
from fairness_core.tables.options import BLANK_CODES
from fairness_core.tables.values.numbers import Numbers
from fairness_core.tables.values.spelling import (
    MAY_MEAN_MISSING,
    NO_VALUE,
    as_text,
    fold,
    fold_number,
    natural_order,
    tidy,
)

# Each is a word for yes and its opposite. A spreadsheet writes TRUE and FALSE in its own language.
_PAIRS = (
    *(("1", "0"), ("1", "-1"), ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f")),
    *(("wahr", "falsch"), ("vrai", "faux"), ("verdadero", "falso"), ("verdadeiro", "falso")),
    *(("vero", "falso"), ("waar", "onwaar"), ("ja", "nein"), ("ja", "nee"), ("oui", "non"), ("sí", "no")),
)
_TRUTH = {word: word == pair[0] for pair in _PAIRS for word in pair}
_MANY_BLANKS = 0.05
_MOST_SPELLINGS = 50


class PositiveNeeded(InputError):
    """The user must say which of `values`, in `column`, is the positive class."""

    def __init__(self, column: str, values: Sequence[str], given: Sequence[str] = ()) -> None:
        doubt = f"none of them is {listed(given)}" if given else "it is not clear which is positive"
        super().__init__(
            f"Column {listed([column])} holds {listed(values)}, and {doubt}.",
            f"Name the positive value with {option('positive')}. If these are scores, give a score "
            "and a threshold.",
        )
        self.column, self.values = column, tuple(values)
        self.args = (column, self.values, tuple(given))


class BlankUnclear(InputError):
    """The user must say what an empty cell means in `column`, which holds one class and many of them."""

    def __init__(self, column: str, values: Sequence[str], blanks: int, other: str) -> None:
        super().__init__(
            f"Column {listed([column])} holds only {listed(values)}, and {counted(blanks, 'blank')}. "
            f"Does a blank mean {other}?",
            f"If so, give {option('blank', f'{column}={other}')}. To leave those rows out, give "
            f"{option('blank', f'{column}=missing')}.",
        )
        self.column, self.other = column, other
        self.args = (column, tuple(values), blanks, other)


@dataclass(frozen=True)
class Binary:
    """`codes` is 1, 0, or -1 where missing. `positive` and `negative` are the spellings found of each."""

    name: str
    codes: np.ndarray = field(repr=False)
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    notes: tuple[str, ...] = ()


def binary(column: Column, *, positive: Any = (), negative: Any = ()) -> Binary:
    """Reads a column as two classes. `positive` may be shared with other columns, so values that this column
    lacks are ignored.

    `negative` is what another column with the same classes treated as negative. It decides a column that
    holds nothing else, such as the decisions of a model that rejected everyone.
    """
    _refuse_scores(column)
    given = [as_text(value) for value in as_list(positive)]
    wanted = set(map(fold_number, given))
    keys = [fold_number(value) for value in column.values]
    classes = {key for key in keys if key not in NO_VALUE or key in wanted}
    if "none" in keys and classes <= wanted and not classes <= _TRUTH.keys():
        classes.add("none")  # in a column of Offer and None, None is the other class and not a missing value
    chosen = _positive_keys(classes, wanted, {fold_number(as_text(value)) for value in as_list(negative)})
    recoding = np.array([key in chosen if key in classes else -1 for key in keys] if chosen is not None
                        else [0 if key in classes else -1 for key in keys], np.int8)  # fmt: skip
    yes, no, missing = (_spellings(column, recoding == code) for code in (1, 0, -1))
    if chosen is None:
        raise PositiveNeeded(column.name, no, given)

    where, notes = f"In column {listed([column.name])},", []
    if markers := [text for text in missing if text]:
        rows = column.counts[(recoding < 0) & np.array([bool(key) for key in keys])].sum()
        notes.append(f"{where} {listed(markers)} is read as missing ({counted(int(rows))}).")
    if (
        yes
        and not wanted & classes
        and any(not _TRUTH.get(key, True) or key[:1].isdigit() for key in wanted - {"1"})
    ):
        notes.append(f"{where} there is no {listed(given)}, so {listed(yes)} is taken as positive.")
    if len(classes - chosen) > 1 and not _is_understood(classes):
        notes.append(
            f"{where} {listed(yes)} is positive, and all the other values are negative: {listed(no)}."
        )
    if len(chosen) > 1 and not no and len({_TRUTH.get(key, key) for key in chosen}) > 1:
        notes.append(f"{where} every value is named as positive: {listed(yes)}.")
    return Binary(column.name, column.spread(recoding), yes, no, tuple(notes))


def with_blanks(found: Binary, column: Column, meaning: str | None) -> Binary:
    """Forms often mark one class and leave the other blank. Dropping the blanks would give perfect parity."""
    is_blank = np.array([not (key := fold(value)) or key in MAY_MEAN_MISSING for value in column.values])
    if not is_blank.any() or not (blank := column.spread(is_blank) & (found.codes < 0)).any():
        return found
    if meaning is None:
        if bool(found.positive) != bool(found.negative) and blank.mean() >= _MANY_BLANKS:
            other = "no" if found.positive else "yes"
            raise BlankUnclear(column.name, found.positive or found.negative, int(blank.sum()), other)
        return found
    note = f"In column {listed([column.name])}, a blank is read as {meaning} ({counted(int(blank.sum()))})."
    codes = np.where(blank, np.int8(BLANK_CODES[meaning]), found.codes)
    positive = (*found.positive, *["blank"] * (meaning == "yes"))
    return replace(found, codes=codes, positive=positive, notes=(*found.notes, note))


def as_ones_and_zeros(column: Column) -> Numbers | None:
    """Returns the positive spellings in a column of words for yes and no; None for any other column."""
    if isinstance(column, NumberColumn) or len(column.distinct) > _MOST_SPELLINGS:
        return None
    classes = set(map(fold_number, column.values)) - NO_VALUE
    if not _is_understood(classes) or classes <= {"1", "0", "-1"}:
        return None
    found = binary(column)
    return Numbers(column.name, np.where(found.codes < 0, np.nan, found.codes), found.codes < 0, found.notes)


def _positive_keys(classes: set[str], wanted: set[str], known_negative: set[str]) -> set[str] | None:
    if classes <= known_negative - wanted:
        return set()
    if not _is_understood(classes):
        return classes & wanted or None
    # Naming "no" also names "N" and "0" beside it, and makes a column of nothing but "yes" all negative.
    related = {word for pair in _PAIRS if classes.intersection(pair) for word in pair}
    sides = {_TRUTH[key] for key in (wanted & classes or wanted & related)} or {True}
    return {key for key in classes if _TRUTH[key] in sides}


def _is_understood(classes: set[str]) -> bool:
    """-1 is negative only beside 1. Beside 0 or "no" it is a third class, or a code for a missing value."""
    return classes <= _TRUTH.keys() and ("-1" not in classes or classes <= {"1", "-1"})


def _spellings(column: Column, which: np.ndarray) -> tuple[str, ...]:
    texts = sorted((tidy(column.values[code]) for code in np.flatnonzero(which)), reverse=True)
    return tuple(sorted({fold(text): text for text in texts}.values(), key=natural_order))


def _refuse_scores(column: Column) -> None:
    if isinstance(column, NumberColumn):
        start = column.take(slice(8 * MAX_GROUPS))
        column = start if len(start.distinct) > MAX_GROUPS else column
    if len(column.distinct) > MAX_GROUPS:
        raise InputError(
            f"Column {listed([column.name])} should hold classes, but it has over {MAX_GROUPS} different "
            f"values, such as {listed(column.distinct[:3].to_pylist())}.",
            "If these are scores, give them as a score with a threshold. If not, choose another column.",
        )
