"""Two groups, a threshold for each, and three metrics that cannot all be equal."""

import itertools
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.parity import bps_of

CHALLENGE = ("fpr", "fnr", "ppv")
GOAL = 95


@dataclass(frozen=True)
class Attempt:
    """`rates[metric]` holds the two groups' values. An undefined BPS is NaN, and meets no goal."""

    groups: tuple[str, ...]
    thresholds: tuple[int, ...]
    rates: dict[str, np.ndarray]
    bps: dict[str, float]

    @property
    def met(self) -> list[str]:
        return [metric for metric in CHALLENGE if self.bps[metric] >= GOAL]

    @property
    def worst(self) -> float:
        return float(np.nan_to_num([self.bps[metric] for metric in CHALLENGE]).min())


def every_attempt(model: Model, thresholds: range) -> dict[tuple[int, ...], Attempt]:
    """By the first attribute, for every choice of a threshold for each group."""
    tallies = {cut: model.counts(float(cut)).tallies[0] for cut in thresholds}
    groups = tuple(name for (name,) in tallies[thresholds[0]].keys)
    attempts = {}
    for cuts in itertools.product(thresholds, repeat=len(groups)):
        counts = np.array([tallies[cut].weights[group] for group, cut in enumerate(cuts)])
        rates = {metric: METRICS[metric].value(counts) for metric in (*CHALLENGE, "base_rate")}
        bps = {metric: float(bps_of(values)) for metric, values in rates.items()}
        attempts[cuts] = Attempt(groups, cuts, rates, bps)
    return attempts
