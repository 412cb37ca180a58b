"""Random samples from a synthetic model that is perfectly fair."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fairness_core.audit import four_fifths
from fairness_core.audit.parity import verdict_of
from fairness_core.base.prose import joined
from fairness_core.lessons.scene import HEIGHT, Scene
from fairness_core.render import theme
from fairness_core.render.blocks import Chart, Finding
from fairness_core.render.traces import bars, guide, whiskers
from fairness_core.stats.intervals import (
    Limits,
    clopper_pearson,
    pair_tail,
    parity_interval,
    too_few_for_mover,
)

GROUPS = ("A", "B", "C", "D", "E", "F")
TRUE_RATE = 0.4
DRAWS = 1000
_ALPHA = 0.05
_VERDICTS = {
    "inconclusive": "An audit with confidence intervals calls this draw inconclusive, because the groups are "
    "too small to decide.",
    "meets": "An audit with confidence intervals shows that this draw meets the rule.",
    "below": "This draw is so unlucky that even an audit with confidence intervals raises a false alarm.",
}


class FalseAlarms(NamedTuple):
    """The share of draws that the four-fifths rule flags, and the share that an audit calls below target."""

    rule: float
    audit: float


def _selected(size: int) -> np.ndarray:
    return np.random.default_rng(size).binomial(size, TRUE_RATE, (DRAWS, len(GROUPS)))


def draw(size: int, number: int) -> pd.DataFrame:
    """Returns one of the samples, as counts. The first has the number 1."""
    names = [f"Group {letter}" for letter in GROUPS]
    return pd.DataFrame({"group": names, "selected": _selected(size)[number - 1], "total": size})


def _limits(selected: np.ndarray, size: int) -> Limits:
    """Returns the confidence limits that an audit uses. Each distinct count is computed only once."""
    counts, place = np.unique(selected, return_inverse=True)
    limits = clopper_pearson(counts / size, np.full(len(counts), size), pair_tail(_ALPHA, len(GROUPS)))
    return Limits(*(part[place].reshape(selected.shape) for part in limits))


def _verdict(limits: Limits, size: int) -> str:
    too_few = too_few_for_mover(np.full(len(GROUPS), size), _ALPHA)
    return verdict_of(*parity_interval(limits, too_few), 0.8)


def false_alarms(size: int) -> FalseAlarms:
    selected = np.sort(_selected(size))
    flagged = 5 * selected[:, 0] < 4 * selected[:, -1]
    limits = _limits(selected, size)
    # The upper limit of a ratio is at least its numerator's upper limit over its denominator's estimate.
    suspects = np.flatnonzero(limits.high[:, 0] < 0.8 * limits.value[:, -1])
    below = sum(_verdict(limits.pick(row), size) == "below" for row in suspects.tolist())
    return FalseAlarms(float(flagged.mean()), below / DRAWS)


def scene(size: int, number: int, alarms: FalseAlarms) -> Scene:
    selected = _selected(size)[number - 1]
    ratios = four_fifths.ratios(np.column_stack([selected, size - selected]), np.ones(len(GROUPS), bool))
    flagged = [name for name, is_flagged in zip(GROUPS, ratios.flagged, strict=True) if is_flagged]
    which = f"group{'s' * (len(flagged) > 1)} {joined(flagged)}" if flagged else "no group"
    finding = Finding(
        f"In this draw, the four-fifths rule flags {which}.",
        f"In {DRAWS:,} draws of this size, the rule raises a false alarm in {alarms.rule:.1%}. An audit with "
        f"confidence intervals raises a false alarm in {alarms.audit:.1%}.",
        "bad" if flagged else "good",
    )
    enough = "That gap is large enough for a false alarm." if flagged else "That gap is too small for a flag."
    notice = (
        f"Everyone has the same {TRUE_RATE:.0%} chance, but by luck the rates run from "
        f"{ratios.rate.min():.1%} to {ratios.rate.max():.1%}. {enough} "
        f"{_VERDICTS[_verdict(_limits(selected, size), size)]}"
    )
    note = "The thin lines are 95% confidence intervals. The data are synthetic."
    chart = Chart("Selection rate in each group", lambda: _figure(ratios, size), finding.headline, note)
    return Scene(finding, notice, chart)


def _figure(ratios: four_fifths.Ratios, size: int) -> theme.Figure:
    limits, traces = clopper_pearson(ratios.rate, np.full(len(GROUPS), size), _ALPHA / 2), []
    for is_flagged, name, colour in ((False, "Not flagged", theme.BLUE), (True, "Flagged", theme.RED)):
        if (places := np.flatnonzero(ratios.flagged == is_flagged)).size:
            look = {"orientation": "v", "name": name, "width": 0.6, "hoverinfo": "y"}
            reach = whiskers(np.transpose(limits.pick(places)), theme.GREY)
            rates = ratios.rate[places].tolist()
            traces.append(bars(places.tolist(), rates, colour, hatched=is_flagged, error_y=reach) | look)
    least = 0.8 * float(ratios.rate.max())
    traces.append(guide([-0.5, len(GROUPS) - 0.5], [least, least], "0.8 × the highest", width=2))
    across = theme.labelled_axis(GROUPS, range=[-0.5, len(GROUPS) - 0.5])
    up = theme.share_axis("Selected", hoverformat=".1%", range=[0, max(0.6, float(limits.high.max()) + 0.02)])
    return theme.figure(traces, height=HEIGHT, showlegend=True, barmode="overlay", xaxis=across, yaxis=up)
