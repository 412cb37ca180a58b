"""Looks in a log's other columns for signs that the safety test's assumptions do not hold."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from fairness_core.bandit.experiment import Experiment
from fairness_core.bandit.guessing import follows_the_arm, repeated_person
from fairness_core.bandit.rules.features import Feature, as_feature
from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.tables import Table
from fairness_core.tables.guessing import profiles

_FALSE_ALARMS = 0.001
_MOST_COLUMNS = 30
_BANDS = 4
_FEWEST_DUE = 10


class Doubt(NamedTuple):
    """A `clause` for the headline, and the whole warning."""

    clause: str
    warning: str


def about_other_columns(
    table: Table,
    taken: Collection[str],
    keep: np.ndarray,
    experiment: Experiment,
    one_each: np.ndarray | slice,
) -> list[Doubt]:
    """Checks that the arms are balanced on the table's other columns.

    `keep` selects the experiment's rows from the table. `one_each` then selects one row for each person.
    """
    others = (
        [one for one in profiles(table) if one.name not in taken] if set(table.columns) - {*taken} else []
    )
    repeated = repeated_person(table, others, keep) if experiment.person is None else None
    others = [one for one in others if not (one.is_identifier or follows_the_arm(one))]
    usable = [one for one in others if one.finite.size or one.has_few(100)][:_MOST_COLUMNS]
    features = list(experiment.features)
    if usable:
        with suppress(InputError):  # a column that has no role must not stop the work
            numeric = [one.name for one in usable if one.is_amount]
            rows = table.read([one.name for one in usable], numeric=numeric)
            if rows.size == keep.size:
                for one in usable:
                    with suppress(InputError):
                        features.append(as_feature(rows[one.name]).take(keep))
    return ([_several_rows(*repeated)] if repeated else []) + imbalance(experiment, features, one_each)


def _several_rows(name: str, people: int, rows: int) -> Doubt:
    warning = Message(
        f"Column {listed([name])} has {people:,} values in {rows:,} rows. If people have several rows, the "
        f"guarantee does not hold until you give {option('person', name)}."
    )
    return Doubt("people seem to have several rows", warning)


def imbalance(experiment: Experiment, features: list[Feature], rows: np.ndarray | slice) -> list[Doubt]:
    """Checks one column.

    In a randomised experiment, a column recorded earlier looks the same in every arm.
    """
    about, log = experiment.about, experiment.log
    banded = {feature.name: feature.banded(feature.cuts(_BANDS))[rows] for feature in features}
    banded |= {name: codes[rows] for name, codes in zip(about.protected, experiment.groups, strict=True)}
    del banded[about.group_column]  # the check of the arm counts covers it
    arm, weight = log.action[rows], 1 / experiment.propensity[rows]
    tails = {name: _tails(codes, arm, weight, log.shape[1]) for name, codes in banded.items()}
    tests = sum(each.size for each in tails.values())
    uneven = [name for name, each in tails.items() if each.size and each.min() * tests < _FALSE_ALARMS]
    if not uneven:
        return []
    warning = (
        f"The arms are not balanced on {listed(uneven, 4)}: they differ by more than chance allows. If the "
        "column was recorded before the arms were assigned, the assignment was not random as assumed, and "
        "the guarantee does not hold. If the column was recorded afterwards, a difference is normal, but "
        "the column must not be a feature."
    )
    return [Doubt(f"the arms are not balanced on {listed(uneven, 2)}", warning)]


def _tails(codes: np.ndarray, arm: np.ndarray, weight: np.ndarray, arms: int) -> np.ndarray:
    """Returns a p-value for each value and arm.

    It compares the value's share in the arm with its overall share.
    """
    cell, size = codes.astype(np.intp) * arms + arm, (int(codes.max()) + 1) * arms
    first, second = (np.bincount(cell, w, size).reshape(-1, arms) for w in (weight, weight**2))
    rows = np.bincount(codes)[:, None]
    share, total, squares = rows / codes.size, first.sum(axis=0), second.sum(axis=0)
    seen = (1 - share) ** 2 * second + share**2 * (squares - second)
    # The value's own rows count in its overall share too, which takes this much from the variance.
    variance = np.maximum(seen, share * (1 - share) * squares) * np.maximum(
        1 - total**2 / squares.clip(1) / codes.size, 0.05
    )
    is_tested = np.minimum(share, 1 - share) * np.bincount(arm, minlength=arms) >= _FEWEST_DUE
    return 2 * ndtr(-np.abs(first - share * total)[is_tested] / np.sqrt(variance[is_tested]))
