"""A synthetic model that always meets its target, checked every month in three ways."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from fairness_core.audit.monitoring.evidence import weigh
from fairness_core.base.prose import counted
from fairness_core.lessons.scene import HEIGHT, Scene
from fairness_core.render.blocks import Chart, Finding
from fairness_core.render.theme import BLUE, GREY, ORANGE, PINK, Figure, axis, figure, share_axis
from fairness_core.render.traces import line, rule

MONTHS, RUNS, TARGET, ALPHA = 36, 400, 80, 0.05
SIZES = (200, 800)
_HIGHER_RATE = 0.4


class FalseAlarms(NamedTuple):
    """For each way of checking, the share of runs that have had an alarm by each month."""

    bps: float
    ratio: np.ndarray
    test: np.ndarray
    evidence: np.ndarray


def false_alarms(bps: float) -> FalseAlarms:
    required, sizes = TARGET / 100, np.tile(SIZES, (MONTHS, 1))
    hits = np.random.default_rng(0).binomial(
        sizes, [_HIGHER_RATE * bps / 100, _HIGHER_RATE], (RUNS, MONTHS, 2)
    )
    rates = hits / sizes
    shortfall = required * rates[..., 1] - rates[..., 0]
    error = np.sqrt((rates * (1 - rates) / sizes) @ [1, required**2])
    logs = np.array([weigh(run, sizes, required).logs for run in hits])
    alarms = (shortfall > 1e-12, ndtr(-shortfall / error) <= ALPHA, logs >= -np.log(ALPHA))
    return FalseAlarms(bps, *(np.logical_or.accumulate(one, axis=1).mean(axis=0) for one in alarms))


def scene(alarms: FalseAlarms, months: int) -> Scene:
    ratio, test, evidence = (shares[:months] for shares in (alarms.ratio, alarms.test, alarms.evidence))
    finding = Finding(
        f"Within {counted(months, 'month')}, a monthly test raises a false alarm in {test[-1]:.1%} of runs.",
        f"Running evidence, which adds up all the months so far, does so in {evidence[-1]:.1%}. Both aim for "
        f"at most α = {ALPHA:.0%} false alarms. Reacting to every BPS under {TARGET} raises a false alarm in "
        f"{ratio[-1]:.1%}.",
        "bad" if test[-1] > 2 * ALPHA else "neutral",
    )
    rise = (
        f"So its line rises from {test[0]:.1%} to {test[-1]:.1%}."
        if test[-1] > test[0]
        else "Its line has not risen yet."
    )
    if months == 1 and test[0] > ALPHA:
        rise += " It starts above α because the test is approximate and the runs are random."
    stays = "stays at or under" if evidence[-1] <= ALPHA else "rises above"
    notice = (
        f"The monthly test's α covers only one check, and each month adds another check. {rise} Running "
        f"evidence has one α for all the months, and its line {stays} α. But it finds a real problem more "
        "slowly."
    )

    def draw() -> Figure:
        x, mode = np.arange(1, months + 1), "lines" if months > 1 else "markers"
        traces = [
            line(x, ratio, PINK, "dot", name=f"BPS under {TARGET}", mode=mode),
            line(x, test, ORANGE, "dashdot", name="Monthly test", mode=mode),
            line(x, evidence, BLUE, name="Running evidence", mode=mode),
        ]
        alpha = rule(
            "y", ALPHA, GREY, "dash", label={"text": "α", "textposition": "end", "yanchor": "bottom"}
        )
        across = axis("Months", range=[0, MONTHS + 0.5], dtick=6)
        return figure(traces, height=HEIGHT, shapes=[alpha], xaxis=across, yaxis=share_axis("Runs"))

    note = (
        f"A run is one simulated series of months, with groups of {SIZES[0]} and {SIZES[1]} people each "
        f"month. There are {RUNS} runs."
    )
    return Scene(finding, notice, Chart("Runs with a false alarm so far", draw, finding.headline, note))
