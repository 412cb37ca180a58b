"""Charts of a score: by threshold, ROC, calibration and distribution. `alt` is a chart's alt text."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple
from typing import Any

import numpy as np

from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.scores.compute import ScoreAudit, ScoresBy
from fairness_core.audit.scores.curves import MOST_BANDED_GROUPS
from fairness_core.audit.scores.shown import in_a_chart
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import confidence, short
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    share_axis,
    translucent,
)
from fairness_core.render.traces import (
    Trace,
    area,
    caption,
    guide,
    line,
    rule,
    scatter,
    whiskers,
)

HEIGHT = 250
_MOST_LINES = 8
_FEW_POINTS = 25


def metric_chart(result: ScoreAudit, one: ScoresBy) -> Chart:
    metric, sweep, by = METRICS[result.metric], one.sweep, group_name(one.by)

    def draw() -> Figure:
        traces = [
            look | {"x": sweep.thresholds, "y": metric.value(sweep.counts[:, group])}
            for group, look in _looks(one, _mode(sweep.thresholds))
        ]
        up = axis(metric.short, type="log", dtick=1) if metric.spec != ".1%" else share_axis(metric.short)
        up["hoverformat"] = metric.spec
        layout = {"xaxis": axis("Threshold"), "yaxis": up, **marks({"in use": result.threshold})}
        return figure(traces, height=_height(one, 2), showlegend=True, **layout)

    alt = f"The {metric.name} of each group of {by}, against the threshold."
    return Chart(f"{metric.title} by threshold and {by}", draw, alt, _left_off(one))


def bps_chart(result: ScoreAudit, one: ScoresBy, alt: str) -> Chart:
    def draw() -> Figure:
        cuts, parity, traces = one.thresholds, one.parity[result.metric], []
        if len(defined := np.flatnonzero(np.isfinite(parity.low))):
            # One closed shape for each unbroken run, so that nothing is painted where there is no interval.
            runs = np.split(defined, np.flatnonzero(np.diff(defined) > 1) + 1)
            x = [cut for run in runs for cut in (*cuts[run], *cuts[run[::-1]], None)]
            y = [bps for run in runs for bps in (*parity.low[run], *parity.high[run[::-1]], None)]
            traces = [area(x, y, translucent(theme.GREY, 0.25), name=f"{confidence(result.alpha)} interval")]
        traces.append(curve(cuts, parity.bps, "BPS", theme.VIOLET))
        traces.append(guide(cuts[[0, -1]], [result.target] * 2, "Target"))
        up = axis("BPS (100 is parity)", range=[-2, 102], hoverformat=".1f")
        in_use = marks({"in use": result.threshold})
        return figure(traces, height=HEIGHT, showlegend=True, xaxis=axis("Threshold"), yaxis=up, **in_use)

    is_unbanded = sum(group.compared for group in one.groups) > MOST_BANDED_GROUPS
    note = f"No interval is drawn for more than {MOST_BANDED_GROUPS} groups." * is_unbanded
    return Chart(f"{METRICS[result.metric].short} BPS by threshold", draw, alt, note)


def roc_chart(one: ScoresBy, alt: str) -> Chart:
    def draw() -> Figure:
        traces = [guide([0, 1], [0, 1], "Chance")]
        cuts = [*(f"threshold {cut:.6g}" for cut in one.thresholds), "no positive decisions"]
        for group, look in _looks(one, "lines"):
            x, y = (np.append(METRICS[rate].value(one.sweep.counts[:, group]), 0) for rate in ("fpr", "tpr"))
            traces.append(look | {"x": x, "y": y, "hovertext": cuts})
            if one.in_use is not None:
                x, y = (METRICS[rate].value(one.in_use.weights[[group]]) for rate in ("fpr", "tpr"))
                large = look["marker"] | {"size": 13}
                traces.append(look | scatter(x, y, mode="markers", marker=large, showlegend=False))
        across, up = (share_axis(f"{kind} positive rate", hoverformat=".1%") for kind in ("False", "True"))
        return figure(traces, height=_height(one), xaxis=across, yaxis=up)

    note = "Each marker shows the threshold in use. " * bool(one.in_use) + _left_off(one)
    return Chart(f"ROC curves by {group_name(one.by)}", draw, alt, note)


def calibration_chart(result: ScoreAudit, one: ScoresBy, alt: str) -> Chart:
    def draw() -> Figure:
        traces = [guide([0, 1], [0, 1], "Perfectly calibrated")] * result.probabilities
        for group, look in _looks(one, "lines+markers"):
            bands = one.groups[group].calibration
            x, y = [band.score for band in bands], [band.rate.value for band in bands]
            faint = translucent(look["line"]["color"], 0.45)
            reach = whiskers([astuple(band.rate) for band in bands], faint, cap=0)
            traces.append(look | scatter(x, y, error_y=reach, hovertext=[f"{b.n:,} people" for b in bands]))
        up = share_axis("Truly positive", hoverformat=".1%")
        return figure(traces, height=_height(one), showlegend=True, xaxis=axis("Score"), yaxis=up)

    note = f"The vertical bars are {confidence(result.alpha)} confidence intervals. "
    if not result.probabilities:
        note += "These scores are not probabilities, so check only that the groups' lines agree. "
    title = f"Calibration: outcome rate by score and {group_name(one.by)}"
    return Chart(title, draw, alt, note + _left_off(one))


def distribution_chart(result: ScoreAudit, one: ScoresBy, alt: str) -> Chart:
    def draw() -> Figure:
        edges, shares = one.histogram.edges, one.histogram.shares
        x = edges if one.histogram.discrete else (edges[:-1] + edges[1:]) / 2
        traces = [look | {"x": x, "y": shares[:, group]} for group, look in _looks(one, "lines+markers")]
        up = axis("Share of the group", tickformat=".0%", hoverformat=".1%", rangemode="tozero")
        in_use = marks({"threshold": result.threshold})
        return figure(traces, height=_height(one), showlegend=True, xaxis=axis("Score"), yaxis=up, **in_use)

    note = "The lowest and highest 0.5% of scores are counted at the ends. " * one.histogram.trimmed
    return Chart(f"Distribution of scores by {group_name(one.by)}", draw, alt, note + _left_off(one))


def curve(x: Any, y: Any, name: str, colour: str, dash: str = "solid") -> Trace:
    """Returns a line, with markers if it has few points."""
    return line(x, y, colour, dash, name=name, mode=_mode(x), marker={"color": colour, "size": 7})


def marks(cuts: Mapping[str, float | None]) -> dict[str, Any]:
    """Returns the layout for a labelled vertical line at each threshold."""
    given = [(name, cut) for name, cut in cuts.items() if cut is not None]
    beside = {"yref": "paper", "xanchor": "left", "xshift": 3, "yanchor": "bottom", "font": {"size": 12}}
    names = [caption(name, cut, 0.02 + 0.1 * row, **beside) for row, (name, cut) in enumerate(given)]
    return {"shapes": [rule("x", cut, theme.GREY) for _, cut in given], "annotations": names}


def _mode(x: Any) -> str:
    return "lines+markers" if len(x) <= _FEW_POINTS else "lines"


def _looks(one: ScoresBy, mode: str) -> Iterator[tuple[int, Trace]]:
    """Yields the index of each group to draw, with a styled line that has no points yet."""
    tally = one.sweep.tally
    for group in in_a_chart(one, _MOST_LINES):
        place, name = int(tally.places[group]), short(group_name(tally.keys[group]), 32)
        look = curve((), (), name, theme.colour(place), theme.DASHES[place % len(theme.DASHES)])
        look["marker"]["symbol"] = theme.SYMBOLS[place % len(theme.SYMBOLS)]
        yield group, look | {"mode": mode, "legendgroup": str(group)}


def _height(one: ScoresBy, names_in_a_row: int = 4) -> int:
    """Returns the chart's height, with room for a legend that wraps."""
    return HEIGHT + 22 * (max(min(len(one.groups), _MOST_LINES) - 1, 0) // names_in_a_row)


def _left_off(one: ScoresBy) -> str:
    count = len(one.groups)
    note = (
        f"{_MOST_LINES} of {count:,} groups are drawn: those that differ significantly in AUC or "
        "calibration, the largest groups, and the groups that are most clearly worse off."
    )
    return note * (count > _MOST_LINES)
