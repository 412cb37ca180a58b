"""Two groups, a threshold for each, and three metrics that cannot all be equal."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.parity import bps_of
from fairness_core.base.prose import joined
from fairness_core.lessons.scene import Scene, upright_bars
from fairness_core.render import theme
from fairness_core.render.blocks import Chart, Finding
from fairness_core.render.labels import against

CHALLENGE = ("fpr", "fnr", "ppv")
GOAL = 95
_METRICS_NOTE = (
    "FPR (false positive rate): the share of non-reoffenders who were rated high-risk. FNR (false negative "
    "rate): the share of reoffenders who were rated low-risk. PPV (precision): the share of high-risk people "
    "who reoffended."
)


@dataclass(frozen=True)
class Attempt:
    """`rates[metric]` holds the two groups' values. An undefined BPS is NaN, and meets no goal."""

    groups: tuple[str, ...]
    rates: dict[str, np.ndarray]
    bps: dict[str, float]

    @property
    def met(self) -> list[str]:
        return [metric for metric in CHALLENGE if self.bps[metric] >= GOAL]

    @property
    def worst(self) -> float:
        return float(np.nan_to_num([self.bps[metric] for metric in CHALLENGE]).min())


def every_attempt(model: Model, thresholds: range) -> dict[tuple[int, ...], Attempt]:
    """Returns an attempt for every combination of thresholds, with one threshold for each group."""
    tallies = {threshold: model.counts(float(threshold)).tallies[0] for threshold in thresholds}
    groups = tuple(name for (name,) in tallies[thresholds[0]].keys)
    attempts = {}
    for chosen in itertools.product(thresholds, repeat=len(groups)):
        counts = np.array([tallies[threshold].weights[group] for group, threshold in enumerate(chosen)])
        rates = {metric: METRICS[metric].value(counts) for metric in (*CHALLENGE, "base_rate")}
        bps = {metric: float(bps_of(values)) for metric, values in rates.items()}
        attempts[chosen] = Attempt(groups, rates, bps)
    return attempts


def scene(attempt: Attempt, attempts: Mapping[tuple[int, ...], Attempt]) -> Scene:
    best = max(other.worst for other in attempts.values())
    solved = sum(len(other.met) == len(CHALLENGE) for other in attempts.values())
    finding = Finding(
        f"At these thresholds, {len(attempt.met)} of the {len(CHALLENGE)} metrics "
        f"{'has' if len(attempt.met) == 1 else 'have'} a BPS of {GOAL} or more.",
        f"{solved} of the {len(attempts)} pairs of thresholds bring all three metrics to {GOAL}."
        if solved
        else f"No pair of thresholds brings all three metrics to {GOAL}. Even the best of the "
        f"{len(attempts)} pairs leaves one metric at {against(best, GOAL)}.",
        "good" if len(attempt.met) == len(CHALLENGE) else "unsure",
    )

    def label(metric: str) -> str:
        bps = attempt.bps[metric]
        value = "undefined" if math.isnan(bps) else against(bps, GOAL)
        return f"{METRICS[metric].short}<br><b>BPS {value} {'✓' if metric in attempt.met else '✗'}</b>"

    series = {name: [attempt.rates[m][place] for m in CHALLENGE] for place, name in enumerate(attempt.groups)}
    draw = upright_bars(list(map(label, CHALLENGE)), series, "Rate", colours=(theme.BLUE, theme.GREEN))
    alt = f"Three rates in each group. {finding.headline}"
    return Scene(finding, _notice(attempt), Chart("COMPAS at these thresholds", draw, alt, _METRICS_NOTE))


def _notice(attempt: Attempt) -> str:
    undefined = [metric for metric in CHALLENGE if math.isnan(attempt.bps[metric])]
    missed = [metric for metric in CHALLENGE if metric not in attempt.met + undefined]
    kinds = {"are nearly equal on": attempt.met, "differ on": missed}
    clauses = [
        f"{verb} {joined(METRICS[metric].short for metric in metrics)}"
        for verb, metrics in kinds.items()
        if metrics
    ]
    base_rates = joined(f"{rate:.0%}" for rate in attempt.rates["base_rate"])
    zeros = "".join(
        f"{METRICS[metric].short} has no BPS, because both rates are zero. " for metric in undefined
    )
    return (
        f"The groups {', but '.join(clauses)}. {zeros}Their base rates (the shares who reoffended) are "
        f"{base_rates}. When base rates differ, only a perfect model makes all three metrics equal "
        "(Chouldechova, 2017). Someone must choose which harm matters most."
    )
