"""Fits an ordinary model, and gives the columns in which it and nearby fairer rules are linear.

For logistic regression, the columns are its inputs. For the other models, they are the chances of each group
and outcome given the features. The most accurate rule under a parity requirement is linear in those chances.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from fairness_core.base.errors import InputError, option
from fairness_core.base.progress import Progress, silent
from fairness_core.learning.inputs import Input, design_matrix
from fairness_core.learning.models import MODELS

FOLDS = 3
_CELLS_AT_ONCE = 4_000_000


class Examples(NamedTuple):
    """Training rows. `group` counts from 0, and `fold` keeps each person's rows together."""

    inputs: tuple[Input, ...]
    values: np.ndarray
    label: np.ndarray
    group: np.ndarray
    fold: np.ndarray
    weight: np.ndarray | None = None

    def without(self, place: int) -> "Examples":
        inputs = self.inputs[:place] + self.inputs[place + 1 :]
        return self._replace(inputs=inputs, values=np.delete(self.values, place, axis=1))


@dataclass(frozen=True, eq=False)
class Base:
    """`ordinary` has the ordinary model's weight on each column, and then its intercept.

    `folds` has each fold's model of the outcome, with its model of the group given the outcome.
    """

    model: str
    inputs: tuple[Input, ...]
    ordinary: np.ndarray
    groups: int = 1
    folds: Sequence[tuple[Any, Any]] = ()

    def scores(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Returns the scores of new rows for each row of `weights`. A score above 0 is a positive
        decision.
        """
        step = max(_CELLS_AT_ONCE // sum(one.width for one in self.inputs), 1)
        parts = (self._columns(values[start : start + step]) for start in range(0, len(values), step))
        return np.concatenate([weights[:, :-1] @ part.T + weights[:, -1:] for part in parts], axis=1)

    def _columns(self, values: np.ndarray) -> np.ndarray:
        matrix = _matrix(self.model, self.inputs, values)
        if not self.folds:
            return matrix
        return np.mean([_joint_chances(*fold, matrix, self.groups) for fold in self.folds], axis=0)


def fit_base(
    model: str, examples: Examples, seed: int, progress: Progress = silent
) -> tuple[Base, np.ndarray]:
    """Returns the base and the training rows' columns. A row's chances come from a fold that never saw it."""
    inputs, values, label, group, fold, weight = examples
    matrix, task = _matrix(model, inputs, values), f"Training {MODELS[model].title}"
    if MODELS[model].is_linear:
        progress(0, task)
        fitted = _fit(model, inputs, seed, matrix, label, weight)
        if isinstance(fitted, _OneClass):
            return Base(model, inputs, np.append(np.zeros(matrix.shape[1]), 2.0 * label[0] - 1)), matrix
        return Base(model, inputs, np.append(fitted.coef_[0], fitted.intercept_)), matrix
    groups = int(group.max()) + 1
    folds, columns = [], np.empty((len(label), 2 * groups))
    for place in range(FOLDS):
        if not (unseen := fold == place).any():
            continue
        seen = ~unseen if not unseen.all() else unseen
        rows, mass = matrix[seen], None if weight is None else weight[seen]
        progress(place / FOLDS, task)
        outcome = _fit(model, inputs, seed, rows, label[seen], mass)
        progress((place + 0.5) / FOLDS, task)
        told = np.column_stack([rows, label[seen]])
        folds.append((outcome, _fit(model, inputs, seed, told, group[seen], mass, **MODELS[model].lighter)))
        columns[unseen] = _joint_chances(*folds[-1], matrix[unseen], groups)
    return Base(model, inputs, np.append(np.tile([-1.0, 1.0], groups), 0), groups, folds), columns


def ordinary_decisions(model: str, examples: Examples, seed: int, progress: Progress = silent) -> np.ndarray:
    """Returns the ordinary model's decisions on the training rows, without fitting a model of the groups."""
    base, columns = fit_base(model, examples._replace(group=0 * examples.group), seed, progress)
    return columns @ base.ordinary[:-1] + base.ordinary[-1] > 0


@contextmanager
def one_thread() -> Iterator[None]:
    """Limits the libraries to one thread, so that results do not depend on the number of cores."""
    with _thread_pools().limit(limits=1):
        yield


@cache
def _thread_pools() -> Any:
    import sklearn.ensemble  # noqa: F401 - the limit reaches only the libraries that are loaded
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _OneClass:
    """Stands in for a model where the training rows have one class."""

    def __init__(self, only: int) -> None:
        self.classes_ = np.array([only])

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return np.ones((len(matrix), 1))


def _matrix(model: str, inputs: Sequence[Input], values: np.ndarray) -> np.ndarray:
    return values if MODELS[model].takes_categories else design_matrix(inputs, values)


def _fit(
    model: str,
    inputs: Sequence[Input],
    seed: int,
    matrix: np.ndarray,
    classes: np.ndarray,
    weight: np.ndarray | None,
    **settings: Any,
) -> Any:
    from sklearn.utils.validation import has_fit_parameter

    if classes.min() == classes.max():
        return _OneClass(classes[0])
    learner = MODELS[model].build(seed, classes).set_params(**settings)
    if MODELS[model].takes_categories:
        if places := [place for place, one in enumerate(inputs) if one.kind == "category"]:
            learner.set_params(categorical_features=places)
        matrix = np.where(np.isnan(matrix).all(axis=0), 0, matrix)  # a rare feature may be blank in a fold
    if weight is not None and not has_fit_parameter(learner, "sample_weight"):
        problem = f"This version of scikit-learn cannot train {MODELS[model].title} with weights."
        raise InputError(problem, f"Upgrade it, or choose another {option('model')}.")
    with warnings.catch_warnings(action="ignore"):  # the limit on iterations is deliberate
        return learner.fit(matrix, classes, **{} if weight is None else {"sample_weight": weight})


def _chances(fitted: Any, matrix: np.ndarray, classes: int) -> np.ndarray:
    chances = np.zeros((len(matrix), classes))
    chances[:, fitted.classes_] = fitted.predict_proba(matrix)
    return chances


def _joint_chances(outcome: Any, group: Any, matrix: np.ndarray, groups: int) -> np.ndarray:
    """A column for each group and outcome, at 2 * group + outcome."""
    given = [_chances(group, np.column_stack([matrix, np.full(len(matrix), y)]), groups) for y in (0, 1)]
    return (np.stack(given, axis=2) * _chances(outcome, matrix, 2)[:, None, :]).reshape(len(matrix), -1)
