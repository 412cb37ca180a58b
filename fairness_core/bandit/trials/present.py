"""Trials of the safe learner, as findings, tables and charts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from fairness_core.bandit.trials.compute import SizeCurve, Trials
from fairness_core.base.prose import counted
from fairness_core.render import theme
from fairness_core.render.blocks import Chart, Finding, Sheet
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    share_axis,
    translucent,
)
from fairness_core.render.traces import (
    Trace,
    bars,
    line,
    whiskers,
)
from fairness_core.result import Glance, glance
from fairness_core.stats.bounds import BOUNDS

_HEADERS = {
    "bound": "Bound",
    "rows": "Rows",
    "trials": "Logs",
    "gain": ("Gain", ".4f"),
    "solution": ("Chance of a solution", ".1%"),
    "harm": ("Chance of harm", ".1%"),
    "harm_low": ("Harm, 95% low", ".1%"),
    "harm_high": ("Harm, 95% high", ".1%"),
}
_COLOURS = (theme.GREEN, theme.VIOLET, theme.OLIVE, theme.PINK)
NOTE = "No Solution Found counts as no gain and no harm."


@glance.register
def _(trials: Trials) -> Glance:
    def draw() -> Figure:
        reach = whiskers([[trials.solution] * 3, _harm(trials)], cap=0)
        shares = bars([trials.solution, trials.harm], ["A solution", "Harm"], [theme.GREEN, theme.RED])
        across, down = share_axis("Share of logs", range=[0, 1]), axis(autorange="reversed")
        return figure([shares | {"error_x": reach}], height=190, xaxis=across, yaxis=down)

    headline = (
        f"On {counted(trials.trials, 'log')} of {counted(trials.rows)}, the safe learner found a solution in "
        f"{trials.solution:.0%} and harmed a group in {trials.harm:.1%}."
    )
    detail = (
        f"The 95% confidence interval for the chance of harm is {trials.harm_low:.1%} to "
        f"{trials.harm_high:.1%}. {NOTE}"
    )
    chart, frame = Chart("What the safe learner did", draw, headline), _frame([trials])
    return Glance([Finding(headline, detail)], Sheet.picked("Trials", frame, _HEADERS), chart, frame)


@glance.register
def _(curve: SizeCurve) -> Glance:
    largest = max(curve.points, key=lambda point: point.rows)
    worst = max(curve.points, key=lambda point: point.harm)
    finding = Finding(
        f"With {counted(largest.rows)}, the safe learner finds a solution in {largest.solution:.0%} of logs. "
        f"At the worst size, it harms a group in {worst.harm:.1%} of logs; δ is {curve.safety.delta:g}.",
        f"Its mean gain with {counted(largest.rows)} is {largest.gain:.3f}, and the best safe gain is "
        f"{curve.best_safe_gain:.3f}. {NOTE}",
        "bad" if worst.harm_low > curve.safety.delta else "neutral",
    )
    frame, (*_, harm) = _frame(curve.points), size_charts({BOUNDS[curve.safety.bound].name: curve})
    return Glance([finding], Sheet.picked("Results by data size", frame, _HEADERS), harm, frame)


def in_units(curve: SizeCurve, span: float) -> SizeCurve:
    """Returns the curve with its gains in the units of a reward whose range is `span` wide."""
    points = tuple(replace(point, gain=point.gain * span) for point in curve.points)
    return replace(
        curve, points=points, best_safe_gain=curve.best_safe_gain * span, best_gain=curve.best_gain * span
    )


def size_sheet(curves: Mapping[str, SizeCurve]) -> Sheet:
    frames = [_frame(curve.points).assign(bound=name) for name, curve in curves.items()]
    return Sheet.picked("Results by data size", pd.concat(frames, ignore_index=True), _HEADERS)


def _frame(points: Sequence[Trials]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, points)).drop(columns="harm_by_group")


def _harm(trials: Trials) -> tuple[float, float, float]:
    return trials.harm, trials.harm_low, trials.harm_high


def size_charts(curves: Mapping[str, SizeCurve]) -> tuple[Chart, ...]:
    """Draws gain, solutions and harm against the size of the log, with a curve for each bound."""
    first, last = next(iter(curves.values())), list(curves.values())[-1]
    delta, ends = first.safety.delta, [last.points[0].rows, last.points[-1].rows]
    top = max(delta, *(point.harm_high for curve in curves.values() for point in curve.points))
    best = line(ends, [first.best_safe_gain] * 2, theme.GREY, "dash", 2, name="Best safe gain", hoverinfo="y")
    limit = line(ends, [delta] * 2, theme.RED, "dash", 2, name=f"δ = {delta:g}", hoverinfo="y")
    harm_axis = axis(range=[-0.04 * top, 1.2 * top], tickformat=".3~%")
    return (
        _against_size(curves, "Mean gain", "gain", ".3f", axis(rangemode="tozero"), best),
        _against_size(curves, "Chance of a solution", "solution", ".0%", share_axis(range=[-0.03, 1.03])),
        _against_size(curves, "Chance of harm", "harm", ".1%", harm_axis, limit),
    )


def _against_size(
    curves: Mapping[str, SizeCurve], title: str, field: str, spec: str, up: dict[str, Any], *levels: Trace
) -> Chart:
    traces, spans = [], []
    for place, (name, curve) in enumerate(curves.items()):
        x, y = [point.rows for point in curve.points], [getattr(point, field) for point in curve.points]
        colour, marker = _COLOURS[place % len(_COLOURS)], {"symbol": theme.SYMBOLS[place], "size": 8}
        traces.append(line(x, y, colour, name=name, mode="lines+markers", marker=marker))
        if field == "harm":
            traces[-1]["error_y"] = whiskers(map(_harm, curve.points), translucent(colour, 0.5), cap=0)
        spans.append(f"{name}: {y[0]:{spec}} at {x[0]:,} rows, {y[-1]:{spec}} at {x[-1]:,}.")

    def draw() -> Figure:
        return figure(
            [*traces, *levels],
            height=300,
            showlegend=True,
            margin={"l": 8, "r": 8, "t": 24 + 19 * len(curves), "b": 8},
            legend={"x": 0, "y": 1.02, "yanchor": "bottom", "font": {"size": 12}},
            xaxis=axis("Rows in the log", type="log", tickvals=[10**n for n in range(2, 8)], tickformat=","),
            yaxis=up,
        )

    return Chart(title, draw, f"{title} against the number of rows. {' '.join(spans)}")
