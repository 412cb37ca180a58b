"""The other models shown beside the chosen one. They are measured on training rows, so they use up no
test.
"""

from collections.abc import Collection, Mapping

import numpy as np

from fairness_core.audit.counts import Tallies
from fairness_core.audit.metrics import JUDGED_METRICS, METRICS
from fairness_core.audit.parity import bps_of
from fairness_core.audit.rates import optional
from fairness_core.audit.training.candidate import plain_aims
from fairness_core.audit.training.head import Head
from fairness_core.audit.training.parts import Part
from fairness_core.audit.training.result import Alternative, Kind
from fairness_core.base.progress import Progress, portions

_HIGHEST_AIM = 99
_LEVELS = 4


def measured(name: str, kind: Kind, part: Part, counts: Tallies, metrics: Collection[str]) -> Alternative:
    cells = counts.tallies[-1].weights[part.is_covered]
    scores = bps_of(np.array([JUDGED_METRICS[metric].value(cells) for metric in metrics]))
    accuracy = float(METRICS["accuracy"].value(counts.overall.weights)[0])
    (lowest,) = optional(scores.min(keepdims=True))
    return Alternative(name, kind, accuracy, lowest, dict(zip(metrics, optional(scores), strict=True)))


def of_rule(name: str, kind: Kind, head: Head, weights: np.ndarray, metrics: Collection[str]) -> Alternative:
    return measured(name, kind, head.part, head.part.count(head.decisions(weights)), metrics)


def without_margin(head: Head, require: Mapping[str, float], progress: Progress) -> Alternative:
    """Returns the model aimed exactly at the requirement. It truly misses it about half of the time."""
    weights = head.train(plain_aims(head.part, require), progress).weights
    return of_rule("Aimed at the requirement, with no margin", "no margin", head, weights, require)


def curve(head: Head, metrics: Collection[str], progress: Progress) -> list[Alternative]:
    """Returns models aimed at evenly spaced BPS values, from the ordinary model's to near parity."""
    start = of_rule("", "ordinary", head, head.ordinary, metrics).bps or 0
    levels = sorted(
        {int(level) for level in np.linspace(start, _HIGHEST_AIM, _LEVELS + 1) if int(level) > start}
    )
    found = []
    for level, watch in zip(levels, portions(progress, [1] * len(levels)), strict=True):
        weights = head.train(plain_aims(head.part, dict.fromkeys(metrics, level)), watch).weights
        found.append(of_rule(f"Aimed at a BPS of {level}", "trained", head, weights, metrics))
    return found
