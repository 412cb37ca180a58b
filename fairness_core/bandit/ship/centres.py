"""Predicts each row's outcome from earlier rows. Subtracting it narrows the bounds without bias."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fairness_core.bandit.ship.trial import FEWEST_FOR_FEATURES, Trial


class Centre(NamedTuple):
    """A value for each row, with the lowest and the highest that any other person there could have had."""

    value: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray


def centres(trial: Trial, outcome: int, weight: np.ndarray) -> Centre:
    """Returns each row's prediction, from a weighted fit to the rows that the candidate is learned from.

    Without such rows, the model is fitted again whenever the units so far have doubled.
    """
    experiment = trial.experiment
    values, centre = experiment.results[outcome], Centre(*np.full((3, trial.size), 0.5))
    if experiment.person is not None:
        weight = weight / np.bincount(trial.unit)[trial.unit]
    if trial.cut:
        stages = [(trial.cut, slice(None))]
    else:
        starts = [trial.first_row_of(2**power) for power in range(int(trial.unit[-1]).bit_length())]
        stages = [(start, slice(start, stop)) for start, stop in pairwise([*starts, trial.size])]
    for known, block in stages:
        uses_features = experiment.features and (
            trial.cut or known >= trial.first_row_of(FEWEST_FOR_FEATURES)
        )
        columns = [*experiment.groups, *(trial.bands.codes if uses_features else ())]
        mean, effects = _additive_fit([codes[:known] for codes in columns], values[:known], weight[:known])
        used = [(effect, codes) for effect, codes in zip(effects, columns, strict=True) if effect.any()]
        centre.value[block] = mean + sum(effect.take(codes[block], mode="clip") for effect, codes in used)
        centre.lowest[block] = mean + sum(effect.min() for effect in effects)
        centre.highest[block] = mean + sum(effect.max() for effect in effects)
    return Centre(*(np.clip(part, 0, highest_centre(trial), out=part) for part in centre))


def highest_centre(trial: Trial) -> float:
    """Returns the highest centre allowed. Against the logged mix, a row can lose centre / propensity."""
    about = trial.experiment.about
    if trial.baseline is not None or about.propensities != "varying":
        return 1.0
    return min((about.min_propensity or 0.0) * np.sqrt(trial.unit[-1] + 1) / 16, 1.0)


def _additive_fit(
    columns: Sequence[np.ndarray], values: np.ndarray, weight: np.ndarray
) -> tuple[float, list[np.ndarray]]:
    """Fits a mean, and an effect for each code of each column. The last effect is 0, for unseen codes.

    Each effect is shrunk by the share of its column's spread that is noise, so a useless column adds little.
    """
    weight = weight + (1e-6 * weight.max() or 1.0)
    total, squared = weight.sum(), weight**2
    mean = float(weight @ values / total)
    residual, effects = values - mean, []
    for column in columns:
        codes = column.astype(np.intp)
        size = np.maximum(np.bincount(codes, weight), 1e-300)
        seen = np.bincount(codes, weight * residual) / size
        noise = (weight @ residual**2 / total) * np.bincount(codes, squared) / size / size
        signal = max(size @ (seen**2 - noise) / total, 0)
        effect = seen * signal / (signal + noise) if signal else np.zeros(seen.size)
        residual = residual - effect[codes] if signal else residual
        effects.append(np.append(effect, 0.0))
    return mean, effects
