"""The Bias Parity Score as a plain number, in the form of scikit-learn's metrics."""

import math
import warnings
from collections.abc import Sized
from typing import Any

import numpy as np

from fairness_core.audit.counts import Grid
from fairness_core.audit.metrics import METRICS, check_measurable, metric_key
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import bps_of
from fairness_core.audit.rates import large_enough
from fairness_core.audit.reading import read_people
from fairness_core.audit.roles import Roles
from fairness_core.base.checks import as_list
from fairness_core.base.errors import InputError
from fairness_core.tables import open_table
from fairness_core.tables.arrays import gathered

_ROLES = {"y_true": "label", "y_pred": "prediction", "sensitive_features": "group", "sample_weight": "weight"}
_ROUTING = (
    "In cross-validation, each fold needs its own part of sensitive_features. Turn on "
    "sklearn.set_config(enable_metadata_routing=True), call .set_score_request(sensitive_features=True) on "
    "the scorer, and pass sensitive_features to fit."
)


def bias_parity_score(
    y_true: Any,
    y_pred: Any,
    *,
    sensitive_features: Any = None,
    metric: str = "selection_rate",
    positive: Any = None,
    sample_weight: Any = None,
    min_size: int = 0,
) -> float:
    """Returns the lowest group's value of a metric as a percentage of the highest group's. Higher is fairer.

    The result has no confidence interval, and tends to be too low if groups are small. Use `audit` for a
    verdict. A model that gives everyone the same decision can score 100, so check its accuracy too. Problems
    in the data raise Python warnings.

    Parameters
    ----------
    y_true : array
        The true labels.
    y_pred : array
        The decisions.
    sensitive_features : array or table
        Each person's group. Several columns give their intersection. People of unknown group are left out.
    metric : str, default 'selection_rate'
        Such as 'fpr', 'fnr', 'tpr' or 'accuracy'.
    positive : value or list, optional
        The positive class, where it is not 1, yes or true.
    sample_weight : array, optional
        Each person's weight.
    min_size : int, default 0
        Smaller groups are left out.

    Returns
    -------
    float
        From 0 to 100. It is NaN if the metric is undefined for a compared group, or is zero in every group.

    Examples
    --------
    >>> import evenhand
    >>> evenhand.bias_parity_score([1, 0, 1, 0], [1, 0, 1, 1], sensitive_features=["a", "a", "b", "b"])
    50.0

    In a grid search, scikit-learn's metadata routing gives each fold its own people's groups:

    >>> import pandas as pd, sklearn
    >>> from sklearn.metrics import make_scorer
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> loans = pd.read_csv(evenhand.sample("lending_synthetic.csv"))
    >>> with sklearn.config_context(enable_metadata_routing=True):
    ...     bps = make_scorer(evenhand.bias_parity_score, metric="tpr")
    ...     bps = bps.set_score_request(sensitive_features=True)
    ...     search = GridSearchCV(DecisionTreeClassifier(), {"max_depth": [2, 4]}, scoring=bps, cv=2)
    ...     search = search.fit(loans[["revised_score"]], loans["repaid"], sensitive_features=loans["sex"])
    >>> bool(80 < search.best_score_ <= 100)
    True
    """
    if sensitive_features is None:
        raise InputError("No sensitive_features are given.", f"Give each person's group. {_ROUTING}")
    if isinstance(sensitive_features, Sized) and len(sensitive_features) > len(y_pred):
        problem = f"sensitive_features has {len(sensitive_features):,} rows, and y_pred has {len(y_pred):,}."
        raise InputError(problem, f"Give one row for each person. {_ROUTING}")
    key, criteria = metric_key(metric), Criteria().replaced({"min_size": min_size})
    arrays = dict(
        zip(_ROLES, (*map(_as_whole, (y_true, y_pred)), sensitive_features, sample_weight), strict=True)
    )
    keywords = {name: Roles.keywords()[role] for name, role in _ROLES.items()}
    table, names = gathered(None, {name: one for name, one in arrays.items() if one is not None}, keywords)
    check_measurable([key], labelled=y_true is not None)
    if (decisions := np.asarray(y_pred)).dtype.kind == "f" and np.nansum(decisions % 1):
        raise InputError(
            "y_pred holds scores, not decisions.", "Apply a threshold first, such as y_pred >= 0.5."
        )
    named = [_as_whole(value) for value in as_list(positive)]
    roles = Roles().replaced({_ROLES[name]: column for name, column in names.items()} | {"positive": named})
    people = read_people(open_table(table), roles)
    for note in people.warnings:
        warnings.warn(note, stacklevel=2)
    if len(people.decisions) > 1:
        raise InputError("y_pred has several columns.", "Give one decision for each person.")
    if people.rows and people.rows.left_out:
        warnings.warn(f"Some rows are left out.{people.rows.reasons}", stacklevel=2)
    tally = Grid(people).count(*people.decisions.values()).tallies[-1]
    values = METRICS[key].value(tally.weights[large_enough(tally, criteria)])
    return math.nan if np.isnan(values).any() else float(bps_of(values))


def _as_whole(classes: Any) -> Any:
    """Converts False and True to 0 and 1, so that `positive` means the same for both forms."""
    if np.asarray(classes).dtype != bool:
        return classes
    return classes.astype(int) if hasattr(classes, "astype") else np.asarray(classes, dtype=int).tolist()
