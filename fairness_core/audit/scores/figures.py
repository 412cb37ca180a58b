"""Charts of a score: across thresholds, ROC, calibration and distribution."""

from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

import numpy as np

from fairness_core.audit.counts import Tally
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import METRICS, Metric
from fairness_core.audit.scores.compute import ParityCurve, ScoresBy
from fairness_core.audit.scores.curves import Sweep
from fairness_core.render import theme
from fairness_core.render.theme import Figure, axis, figure, literal

MOST_LINES = 8
HEIGHT = 280
_FEW_POINTS = 25
_LONGEST_NAME = 32


def drawn(tally: Tally) -> np.ndarray:
    """The places of the largest groups, in their own order."""
    return np.sort(np.argsort(-tally.people.sum(axis=1), kind="stable")[:MOST_LINES])


def metric_chart(sweep: Sweep, metric: Metric, threshold: float | None) -> Figure:
    values = metric.value(sweep.counts[:, drawn(sweep.tally)])
    is_odds = metric.spec != ".1%"
    traces = [
        look | {"x": sweep.thresholds, "y": column, "mode": mode(sweep.thresholds)}
        for look, column in zip(_looks(sweep.tally), values.T, strict=True)
    ]
    scale = {"type": "log", "dtick": 1} if is_odds else {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return figure(
        traces,
        height=_height(sweep.tally, 2),
        showlegend=True,
        xaxis=axis("Threshold"),
        yaxis=axis(metric.short, hoverformat=metric.spec, **scale),
        **marks({"in use": threshold}),
    )


def bps_chart(
    thresholds: np.ndarray,
    curve: ParityCurve,
    band_name: str,
    target: float,
    threshold: float | None,
) -> Figure:
    bps, low, high = curve.bps, curve.low, curve.high
    defined = np.flatnonzero(np.isfinite(low))
    # One closed shape for each unbroken run, so that nothing is painted where the interval is undefined.
    runs = np.split(defined, np.flatnonzero(np.diff(defined) > 1) + 1)
    outline = {
        "type": "scatter",
        "x": [x for run in runs for x in (*thresholds[run], *thresholds[run[::-1]], None)],
        "y": [y for run in runs for y in (*low[run], *high[run[::-1]], None)],
        "name": band_name,
        "mode": "none",
        "fill": "toself",
        "fillcolor": theme.translucent(theme.GREY, 0.25),
        "hoverinfo": "skip",
    }
    traces = [
        *([outline] if len(defined) else []),
        line(thresholds, bps, "BPS", theme.VIOLET),
        guide(thresholds[[0, -1]], [target, target], "Target"),
    ]
    return figure(
        traces,
        height=HEIGHT,
        showlegend=True,
        xaxis=axis("Threshold"),
        yaxis=axis("BPS: 100 is parity", range=[-2, 102], hoverformat=".1f"),
        **marks({"in use": threshold}),
    )


def roc_chart(sweep: Sweep, now: Tally | None) -> Figure:
    """`now` holds the counts at the threshold in use, which are marked on each curve."""
    traces = [guide([0, 1], [0, 1], "Chance")]
    hints = [*(f"threshold {cut:.6g}" for cut in sweep.thresholds), "nobody positive"]
    for group, look in zip(drawn(sweep.tally), _looks(sweep.tally), strict=True):
        x, y = (np.append(METRICS[rate].value(sweep.counts[:, group]), 0) for rate in ("fpr", "tpr"))
        traces.append(look | {"x": x, "y": y, "mode": "lines", "hovertext": hints})
        if now is not None:
            x, y = (METRICS[rate].value(now.weights[[group]]) for rate in ("fpr", "tpr"))
            marker = look["marker"] | {"size": 13}
            traces.append(look | {"x": x, "y": y, "mode": "markers", "marker": marker, "showlegend": False})
    rate: dict[str, Any] = {"tickformat": ".0%", "hoverformat": ".1%", "range": [-0.02, 1.02]}
    return figure(
        traces,
        height=_height(sweep.tally, 4),
        xaxis=axis("False positive rate", **rate),
        yaxis=axis("True positive rate", **rate),
    )


def calibration_chart(scores: ScoresBy, are_probabilities: bool) -> Figure:
    traces = [guide([0, 1], [0, 1], "Perfectly calibrated")] * are_probabilities
    for group, look in zip(drawn(scores.sweep.tally), _looks(scores.sweep.tally), strict=True):
        bands = scores.groups[group].calibration
        value, low, high = np.array([astuple(band.rate) for band in bands], dtype=float).T
        faint = theme.translucent(look["line"]["color"], 0.45)
        points = {
            "x": [band.score for band in bands],
            "y": value,
            "mode": "lines+markers",
            "error_y": {"array": high - value, "arrayminus": value - low, "color": faint, "width": 0},
            "hovertext": [f"{band.n:,} people" for band in bands],
        }
        traces.append(look | points)
    return figure(
        traces,
        height=_height(scores.sweep.tally, 4),
        showlegend=True,
        xaxis=axis("Score"),
        yaxis=axis("Truly positive", tickformat=".0%", hoverformat=".1%", range=[-0.02, 1.02]),
    )


def distribution_chart(scores: ScoresBy, threshold: float | None) -> Figure:
    histogram, traces = scores.histogram, []
    x = histogram.edges if histogram.discrete else (histogram.edges[:-1] + histogram.edges[1:]) / 2
    for group, look in zip(drawn(scores.sweep.tally), _looks(scores.sweep.tally), strict=True):
        traces.append(look | {"x": x, "y": histogram.shares[:, group], "mode": "lines+markers"})
    return figure(
        traces,
        height=_height(scores.sweep.tally, 4),
        showlegend=True,
        xaxis=axis("Score"),
        yaxis=axis("Share of the group", tickformat=".0%", hoverformat=".1%", rangemode="tozero"),
        **marks({"threshold": threshold}),
    )


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid") -> dict[str, Any]:
    style = {"line": {"color": colour, "dash": dash, "width": 2.5}, "marker": {"color": colour, "size": 7}}
    return {"type": "scatter", "x": x, "y": y, "name": name, "mode": mode(x), **style}


def guide(x: Any, y: Any, name: str) -> dict[str, Any]:
    style = {"color": theme.GREY, "dash": "dash", "width": 1.5}
    return {
        "type": "scatter",
        "x": x,
        "y": y,
        "name": name,
        "mode": "lines",
        "line": style,
        "hoverinfo": "skip",
    }


def marks(cuts: Mapping[str, float | None]) -> dict[str, Any]:
    """The layout of a named upright line at each cut."""
    style = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": theme.GREY, "width": 2}}
    label = {
        "yref": "paper",
        "showarrow": False,
        "xanchor": "left",
        "xshift": 3,
        "yanchor": "bottom",
        "font": {"size": 12},
    }
    given = {name: cut for name, cut in cuts.items() if cut is not None}
    return {
        "shapes": [style | {"x0": cut, "x1": cut} for cut in given.values()],
        "annotations": [
            label | {"x": cut, "y": 0.02 + 0.1 * row, "text": name}
            for row, (name, cut) in enumerate(given.items())
        ],
    }


def mode(points: Any) -> str:
    return "lines+markers" if len(points) <= _FEW_POINTS else "lines"


def _height(tally: Tally, names_in_a_row: int) -> int:
    """With room for a legend that wraps."""
    return HEIGHT + 22 * (max(len(drawn(tally)) - 1, 0) // names_in_a_row)


def _looks(tally: Tally) -> list[dict[str, Any]]:
    looks = []
    for group in drawn(tally):
        place, name = int(tally.places[group]), group_name(tally.keys[group])
        name = literal(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")
        look = line((), (), name, theme.colour(place), theme.DASHES[place % len(theme.DASHES)])
        look["marker"]["symbol"] = theme.SYMBOLS[place % len(theme.SYMBOLS)]
        looks.append(look | {"legendgroup": str(group)})
    return looks
