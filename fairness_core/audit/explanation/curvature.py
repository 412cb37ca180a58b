"""Checks whether a feature has a part only because the model is linear in the chance of the outcome.

A threshold makes that chance an S-shaped curve of the features. A linear model can use an irrelevant feature
to imitate the curve, and so give it a part of the gap. A logistic model has the curve built in.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from fairness_core.audit.explanation.terms import Design

_MOST_CELLS = 5_000_000
_NEWTON_STEPS = 7


def effects_kept(
    design: Design, slopes: np.ndarray, mass: np.ndarray | None, used: Sequence[int]
) -> list[float]:
    """Returns, for each term, the share of its linear effect (`slopes`) that remains in a logistic model."""
    size = len(design.outcome)
    rows = np.sort(np.random.default_rng(size).choice(size, min(size, _MOST_CELLS // design.width), False))
    columns = np.concatenate([np.arange(2), *(design.spans[place] for place in used)])
    inputs = np.vstack([piece[:, columns] for _, piece in design.pieces(rows)])
    weights = np.ones(len(rows)) if mass is None else mass[rows] / mass[rows].mean()
    linear, logistic = slopes[columns], _logistic(inputs, design.outcome[rows], weights)
    spread = np.cov(inputs, rowvar=False, aweights=weights, ddof=0)

    def slope(among: np.ndarray) -> float:
        """Regresses the logistic model's values on the linear model's, for these columns."""
        along = spread @ (linear * among)
        return float((logistic * among) @ along / max((linear * among) @ along, 1e-18))

    whole = max(slope(columns >= 0), 1e-9)
    return [slope(np.isin(columns, design.spans[place])) / whole for place in used]


def _logistic(inputs: np.ndarray, outcome: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fits a logistic model. A small ridge and few steps keep it finite when the outcome is separable."""
    found, ridge = np.zeros(inputs.shape[1]), 0.01 * np.eye(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = expit(inputs @ found)
        scaled = inputs * np.sqrt(weights * chance * (1 - chance))[:, None]
        gradient = (weights * (outcome - chance)) @ inputs - ridge @ found
        found += np.linalg.solve(scaled.T @ scaled + ridge, gradient)
    return found
