"""Reads the classes that each person is given, and their true classes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairness_core.audit.case import AuditCase
from fairness_core.audit.classes.options import Classifying
from fairness_core.audit.outcomes import leaving_out, read_columns
from fairness_core.audit.people import People
from fairness_core.base.errors import InputError, listed, option
from fairness_core.tables import Categories, Column, categories
from fairness_core.tables.columns import tally
from fairness_core.tables.values.spelling import ANSWERS, fold_number, natural_order

MAX_CLASSES = 50
MAX_COLUMNS = 20


@dataclass(frozen=True, eq=False)
class Classified:
    """Each array is one column. It has each row's index in `names`, or -1 where a set has no more members."""

    people: People
    names: tuple[str, ...]
    predicted: Sequence[np.ndarray]
    true: Sequence[np.ndarray]
    prediction: tuple[str, ...] = ("prediction",)
    label: tuple[str, ...] = ()

    @property
    def are_sets(self) -> bool:
        return len(self.predicted) > 1 or len(self.true) > 1


def read_classes(case: AuditCase, own: Classifying) -> Classified:
    """Reads the classes. A blank drops its row, except in a set of columns, where it shrinks the set."""
    if not own.prediction:
        raise InputError("No column holds the classes.", f"Give {option('prediction')}.")
    if max(len(own.prediction), len(own.label)) > MAX_COLUMNS:
        raise InputError(f"A set has more than {MAX_COLUMNS} columns.", "Give fewer columns.")
    people, columns = read_columns(case, {"prediction": own.prediction, "label": own.label})
    sides = [[_classes(column) for column in side] for side in columns.values()]
    gaps = {f"no value in '{side[0].name}'": side[0].codes < 0 for side in sides if len(side) == 1}
    people, keep = leaving_out(people, gaps)
    sides = [[replace(one, codes=one.codes[keep]) for one in side] for side in sides]
    names, place = _aligned([one for side in sides for one in side])
    predicted, true = ([_recoded(one, place) for one in side] for side in sides)
    notes = [note for side in sides for one in side for note in one.notes]
    notes += _about_blanks(sides) + _about_names(names, predicted, true)
    prediction, label = (tuple(one.name for one in side) for side in sides)
    people = replace(people, warnings=(*people.warnings, *notes))
    return Classified(people, names, predicted, true, prediction, label)


def severities(names: Sequence[str], given: Mapping[str, float]) -> np.ndarray:
    """Returns the severities in the order of the classes."""
    by_key = {fold_number(name): weight for name, weight in given.items()}
    if len(by_key) < len(given):
        raise InputError(
            f"Two of the severities are for one class: {listed(given)}.", "Give one severity for each class."
        )
    if lacking := [name for name in names if fold_number(name) not in by_key]:
        cure = f"Give {option('severity')} for every class, with 0 for one that is harmless."
        raise InputError(f"There is no severity for {listed(lacking)}.", cure)
    return np.array([by_key[fold_number(name)] for name in names])


def _classes(column: Column) -> Categories:
    try:
        return categories(column, known=ANSWERS, most=MAX_CLASSES, describes_people=False)
    except InputError as error:
        cure = "Merge rare classes into one. If it is a number such as a price, audit it as an amount."
        raise InputError(error.problem, cure) from None


def _aligned(columns: Sequence[Categories]) -> tuple[tuple[str, ...], dict[str, int]]:
    """Returns the classes that occur, as first spelled, and a map from normalised spelling to index."""
    spellings = defaultdict(list)
    for column in columns:
        occurs = tally(column.codes + 1, len(column.names) + 1)[1:] > 0
        for name in np.array(column.names, dtype=object)[occurs]:
            spellings[fold_number(name)].append(name)
    names = tuple(sorted((found[0] for found in spellings.values()), key=natural_order))
    where = listed(column.name for column in columns)
    if len(names) > MAX_CLASSES:
        problem = f"Together {where} have {len(names):,} classes; the limit is {MAX_CLASSES}."
        raise InputError(problem, "Merge rare classes, and check that the columns spell them alike.")
    if not names or (len(names) == 1 and all((column.codes >= 0).all() for column in columns)):
        raise InputError(f"There are fewer than two classes in {where}.", "Check the choice of columns.")
    return names, {fold_number(name): place for place, name in enumerate(names)}


def _recoded(column: Categories, place: Mapping[str, int]) -> np.ndarray:
    return np.array([*(place.get(fold_number(name), -1) for name in column.names), -1], np.int8)[column.codes]


def _about_blanks(sides: Sequence[Sequence[Categories]]) -> list[str]:
    return [
        f"{empty:,} of {len(side[0].codes):,} rows are blank in all of {listed(one.name for one in side)}. "
        "These rows count as having none of the classes. If their classes are unknown, remove those rows "
        "from the file."
        for side in sides
        if len(side) > 1 and (empty := int(np.all([one.codes < 0 for one in side], axis=0).sum()))
    ]


def _about_names(
    names: Sequence[str], predicted: Sequence[np.ndarray], true: Sequence[np.ndarray]
) -> list[str]:
    if not true:
        return []
    given, truly = (sum(tally(codes + 1, len(names) + 1) for codes in side) for side in (predicted, true))
    is_given, is_true = (np.asarray(counts)[1:] > 0 for counts in (given, truly))
    every = np.array(names, dtype=object)
    if not (is_given & is_true).any():
        raise InputError(
            f"The predicted classes ({listed(every[is_given])}) and the true ones ({listed(every[is_true])}) "
            "have none in common.",
            "Spell the classes the same way in both columns, or leave out the true classes.",
        )
    lone = {
        "among the predicted classes, but never among the true ones": ~is_true,
        "among the true classes, but never among the predicted ones": ~is_given,
    }
    return [
        f"{listed(every[which])} {'are' if which.sum() > 1 else 'is'} {how}. Check that the columns spell "
        "the classes the same way."
        for how, which in lone.items()
        if which.any()
    ]
