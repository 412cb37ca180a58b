"""Which of the chosen features a model may use, and which deserve a warning."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fairness_core.base.errors import InputError, listed, option
from fairness_core.learning.encoding import Unfit, encode, restates
from fairness_core.learning.inputs import Input, learn_input
from fairness_core.tables import Categories, Column
from fairness_core.tables.guessing import Profile
from fairness_core.tables.guessing.attributes import AGE, PROTECTED

_BINS = 32
_GIVES_AWAY = 0.98
_FEWEST_IN_A_BIN = 10
_PROFILED = 1_000


class Screened(NamedTuple):
    """The features that are used, and their values. `leaks` names those that reveal the true label."""

    inputs: tuple[Input, ...]
    values: np.ndarray
    leaks: tuple[str, ...]
    warnings: tuple[str, ...]


def screen(columns: Iterable[Column], label: np.ndarray, groups: Sequence[Categories]) -> Screened:
    """Checks the training rows' features. It leaves out any that is a group column under another name."""
    kept, notes, refusals = [], list[str](), []
    for column in columns:
        name, profile = listed([column.name]), Profile(column.name, column.take(slice(_PROFILED)))
        try:
            encoded = encode(column)
            if twins := [group.name for group in groups if restates(encoded, group)]:
                raise Unfit(f"Column {name} repeats the group column {listed(twins)} under another name.")
        except Unfit as error:
            likely = "looks like an ID, and " * profile.is_identifier
            refusals.append(f"{error.problem} It {likely}is not used as a feature.")
            continue
        kept.append(learn_input(column, encoded))
        notes += encoded.notes
        if profile.is_identifier or _numbers_the_rows(encoded.values):
            notes.append(f"The feature {name} looks like an ID, which says nothing about new people.")
        elif profile.is_called(PROTECTED) and not profile.is_called(AGE):
            notes.append(f"The feature {name} may be a protected attribute, and the model uses it to decide.")
    if not any(one.width for one, _ in kept):
        cure = f"Give {option('feature')}: what was known about each person before the decision."
        raise InputError(" ".join(["No feature is left to train on.", *refusals]), cure)
    leaks = tuple(one.name for one, values in kept if _auc(_bins(one, values), label) >= _GIVES_AWAY)
    notes += [
        f"The feature {listed([name])} predicts the true label almost exactly. If it is known only after "
        "the outcome, leave it out, because the model will not work on new people."
        for name in leaks
    ]
    values = np.column_stack([values for _, values in kept])
    return Screened(tuple(one for one, _ in kept), values, leaks, (*refusals, *notes))


def _numbers_the_rows(values: np.ndarray) -> bool:
    """Returns whether the values look like row numbers: whole, never repeated and with few gaps."""
    is_dense = len(values) >= 30 and np.ptp(values) < 3 * len(values) and not (values % 1).any()
    return bool(is_dense and len(np.unique(values)) == len(values))


def dependence(feature: Input, values: np.ndarray, group: np.ndarray) -> float:
    """Returns how much a feature reveals about the group, beyond chance: the mean square contingency."""
    bins, groups = _bins(feature, values), int(group.max()) + 1
    table = np.bincount(bins * groups + group, minlength=(bins.max() + 1) * groups).reshape(-1, groups)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(group)
    used = expected > 0
    return float((((table - expected)[used] ** 2 / expected[used]).sum() - used.sum()) / len(group))


def _bins(feature: Input, values: np.ndarray) -> np.ndarray:
    """Returns each value's bin. Missing values get bin 0."""
    missing = np.isnan(values)
    if feature.kind != "category":
        edges = np.unique(np.quantile(values[~missing], np.linspace(0, 1, _BINS + 1)))
        values = np.searchsorted(edges, values).astype(float)
    return np.where(missing, 0, values + 1).astype(np.int64)


def _auc(bins: np.ndarray, label: np.ndarray) -> float:
    """Returns the AUC of each bin's share of positives, or 0.5 if the bins are too small to trust."""
    sizes, positives = np.bincount(bins), np.bincount(bins, label)
    order = np.argsort(positives / np.maximum(sizes, 1))
    positives, negatives = positives[order], (sizes - positives)[order]
    if len(bins) < _FEWEST_IN_A_BIN * np.count_nonzero(sizes) or not (positives.any() and negatives.any()):
        return 0.5
    return float(positives @ (np.cumsum(negatives) - negatives / 2) / positives.sum() / negatives.sum())
