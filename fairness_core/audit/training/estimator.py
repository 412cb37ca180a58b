"""`train` as a scikit-learn estimator. It imports scikit-learn, so it is imported only on first use."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from fairness_core.audit import train
from fairness_core.audit.training import words
from fairness_core.audit.training.options import Training
from fairness_core.audit.training.parts import split
from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed
from fairness_core.learning.bases import Examples, fit_base, one_thread
from fairness_core.learning.rule import Rule, every_row
from fairness_core.learning.screening import screen
from fairness_core.tables.sources.frames import as_pandas, is_arrow
from fairness_core.tables.values.spelling import bare


class UncertifiedWarning(UserWarning):
    """A `FairClassifier` was fitted, and it has no certificate."""


class FairClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that is trained with BPS in its loss, and tested on 40% of the rows that it is given.

    Parameters
    ----------
    require : dict
        The BPS that each metric must reach, such as {"tpr": 90}.
    model : {"logistic", "boosting", "network"}, default "logistic"
    delta : float, default 0.05
        The highest chance of certifying a model that truly misses a requirement.
    min_size : int, default 0
        Smaller groups are left out of the requirement.
    adverse : bool, default False
        Whether the positive class, `classes_[1]`, is the adverse outcome.
    uncertified : {"warn", "raise"}, default "warn"
        What `fit` does when it has no certificate. After a warning, `predict` uses the candidate that failed
        its test, or the ordinary model if no groups were given, so that cross-validation can go on.
    random_state : int, default 0
        It decides who is held out. The guarantee does not hold if you try values until one passes.

    Attributes
    ----------
    certified_ : bool
    result_ : TrainedModel or None
        What `evenhand.train` gives. It is None if no groups were given.

    Examples
    --------
    >>> import evenhand, pandas
    >>> loans = pandas.read_csv(evenhand.sample("lending_synthetic.csv"))
    >>> X, y = loans[["district", "income", "debt_to_income"]], loans["repaid"]
    >>> evenhand.FairClassifier(require={"tpr": 85}).fit(X, y, sensitive_features=loans["sex"]).certified_
    True
    """

    __metadata_request__fit = {"sensitive_features": True}

    def __init__(
        self,
        require: Mapping[str, float] | None = None,
        model: str = "logistic",
        *,
        delta: float = 0.05,
        min_size: int = 0,
        adverse: bool = False,
        uncertified: str = "warn",
        random_state: int = 0,
    ) -> None:
        self.require, self.model, self.delta, self.min_size = require, model, delta, min_size
        self.adverse, self.uncertified, self.random_state = adverse, uncertified, random_state

    def fit(self, X: Any, y: Any, sensitive_features: Any = None, person: Any = None) -> Self:
        """Trains and tests. `sensitive_features` has the group columns, and `person` has any person IDs."""
        checks.choice("uncertified", self.uncertified, ("warn", "raise"))
        options = {"require": self.require or {}, "model": self.model, "delta": self.delta}
        own = Training().replaced(options | {"seed": self.random_state or 0})
        features = self._features(X, reset=True)
        label = self._label(y, features)
        if sensitive_features is None:
            self._without_certificate("No sensitive_features are given, so this is an ordinary model.")
            self.result_, self.certified_, self.rule_ = None, False, _ordinary(features, label, own)
            return self
        groups, persons = _as_frame(sensitive_features), _as_frame(person)
        features = _without_groups(features, groups)
        roles = {
            "label": label,
            "group": _named_apart(groups, features, "sensitive feature"),
            "person": _named_apart(persons, features, "person"),
        }
        criteria = {"min_size": self.min_size, "adverse": self.adverse, "seed": own.seed}
        result = train(feature=features, **roles, **options, **criteria, alternatives=False)
        for note in result.warnings:
            warnings.warn(note, stacklevel=2)
        if not result.certified:
            self._without_certificate(f"{words.finding(result).headline} {result.reason}")
        self.result_, self.certified_, self.rule_ = result, result.certified, result.tested_rule
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Returns scores, which are not probabilities. Only the threshold 0 is certified; above is
        positive.
        """
        check_is_fitted(self, "rule_")
        return self.rule_.decision_function(self._features(X, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def _without_certificate(self, why: str) -> None:
        if self.uncertified == "raise":
            raise InputError(why, "To fit the model anyway, use uncertified='warn'.")
        warnings.warn(f"{why} Its predictions are not certified.", UncertifiedWarning, stacklevel=3)

    def _features(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """Returns X as a frame. It keeps its column names if they differ by more than case and
        punctuation.
        """
        X = as_pandas(X) if is_arrow(X) else X
        if isinstance(X, pd.DataFrame) and X.size:
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = validate_data(
                self, X, reset=reset, dtype=None, accept_sparse="csr", ensure_all_finite="allow-nan"
            )
            X = pd.DataFrame(X.toarray() if sparse.issparse(X) else X)
        names = list(getattr(self, "feature_names_in_", ()))
        if len({*map(bare, names)} - {""}) < self.n_features_in_:
            names = [f"x{place}" for place in range(self.n_features_in_)]
        return X.set_axis(names, axis=1).reset_index(drop=True)

    def _label(self, y: Any, features: pd.DataFrame) -> np.ndarray:
        if y is None:
            raise InputError("FairClassifier requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        check_consistent_length(features, y)
        if pd.isna(y).any() or (y.dtype.kind == "f" and np.isinf(y).any()):
            raise InputError("Input y contains NaN or infinity.", "Leave out the rows that have no label.")
        check_classification_targets(y)
        self.classes_, label = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            count = "one class" if len(self.classes_) == 1 else f"{len(self.classes_):,} classes"
            raise InputError(f"Only binary classification is supported. The target y has {count}.")
        return label


def _as_frame(columns: Any) -> Any:
    """Returns named columns as a frame without their index, since scikit-learn pairs rows by position."""
    columns = as_pandas(columns) if is_arrow(columns) else columns
    is_named = isinstance(columns, pd.Series | pd.DataFrame)
    return pd.DataFrame(columns).reset_index(drop=True) if is_named else columns


def _without_groups(features: pd.DataFrame, groups: Any) -> pd.DataFrame:
    """Drops, with a warning, the features that have a group column's name and values."""
    if not isinstance(groups, pd.DataFrame):
        return features
    shared = features.columns.intersection(groups.columns)
    same = [name for name in shared if features[name].astype(str).equals(groups[name].astype(str))]
    if len(same) == features.shape[1]:
        raise InputError("Every column of X is a sensitive feature.", "Give other features to train on.")
    if same:
        note = f"The model does not use {listed(same)} to decide, because it is in sensitive_features."
        warnings.warn(note, stacklevel=3)
    return features.drop(columns=same)


def _named_apart(columns: Any, features: pd.DataFrame, role: str) -> Any:
    """Adds the `role` to the name of any column that has the same name as a feature."""
    if not isinstance(columns, pd.DataFrame):
        return columns
    taken = set(map(bare, features.columns))
    return columns.rename(columns=lambda name: f"{name} ({role})" if bare(str(name)) in taken else name)


def _ordinary(features: pd.DataFrame, label: np.ndarray, own: Training) -> Rule:
    table = every_row(features)
    found = screen(table.read(table.columns).columns.values(), label, ())
    examples = Examples(found.inputs, found.values, label, 0 * label, split(len(label), None, own.seed)[1])
    with one_thread():
        base, _ = fit_base(own.model, examples, own.seed % 2**32)
    return Rule(base, base.ordinary)
