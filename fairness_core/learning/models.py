"""The models: each is one entry in `MODELS`. scikit-learn is imported only when one is trained."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_ENOUGH_TO_VALIDATE = 50  # records with the rarer outcome; a tenth of them are held out


@dataclass(frozen=True)
class Classifier:
    """A kind of model.

    `build` takes a seed and the training outcomes. `cost` is the rough time of a fit, where logistic
    regression is 1. `most_rows` limits the training of a fairer model. `lighter` has the settings for the
    quicker model of the groups. A model that `takes_categories` needs no indicators and no imputed values.
    """

    title: str
    build: Callable[[int, np.ndarray], Any]
    cost: float
    most_rows: int = 2_000_000
    is_linear: bool = False
    takes_categories: bool = False
    lighter: Mapping[str, Any] = field(default_factory=dict)


def _logistic(seed: int, outcomes: np.ndarray) -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=1000)


def _boosting(seed: int, outcomes: np.ndarray) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(early_stopping=_can_validate(outcomes), random_state=seed)


def _network(seed: int, outcomes: np.ndarray) -> Any:
    from sklearn.neural_network import MLPClassifier

    return MLPClassifier(
        (127, 127),
        solver="adam",
        batch_size=min(256, len(outcomes)),
        max_iter=80,
        early_stopping=_can_validate(outcomes),
        validation_fraction=0.1,
        random_state=seed,
    )


MODELS = {
    "logistic": Classifier("logistic regression", _logistic, 1, is_linear=True),
    "boosting": Classifier(
        "gradient boosting",
        _boosting,
        20,
        takes_categories=True,
        lighter={"max_iter": 30, "learning_rate": 0.25, "max_leaf_nodes": 15, "l2_regularization": 5},
    ),
    "network": Classifier(
        "the paper's neural network", _network, 100, most_rows=200_000, lighter={"hidden_layer_sizes": (32,)}
    ),
}


def fit_and_score(
    model: str, seed: int, train: np.ndarray, outcomes: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Each test record's chance of a positive outcome. Both matrices are overwritten.

    Features are standardised on the training records alone, and a missing one takes their mean.
    """
    from sklearn.preprocessing import StandardScaler

    if outcomes.min() == outcomes.max():
        return np.full(len(test), outcomes[0], np.float32)
    # Two warnings are expected: a blank feature has no mean, and the network stops at 80 epochs.
    with warnings.catch_warnings(action="ignore"):
        scaler = StandardScaler(copy=False).fit(train)
        train, test = (np.nan_to_num(scaler.transform(part), copy=False) for part in (train, test))
        fitted = MODELS[model].build(seed, outcomes).fit(train, outcomes)
        return fitted.predict_proba(test)[:, 1].astype(np.float32)


def _can_validate(outcomes: np.ndarray) -> bool:
    return bool(np.bincount(outcomes).min() >= _ENOUGH_TO_VALIDATE)
