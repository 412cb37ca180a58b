"""The safe learner against the size of its log. Each takes curves by the name of their bound."""

from collections.abc import Mapping
from typing import Any

from fairness_core.bandit.safe.figures import trace
from fairness_core.bandit.trials.compute import SizeCurve, Trials
from fairness_core.render import theme
from fairness_core.render.theme import Figure, axis, figure

_COLOURS = (theme.GREEN, theme.VIOLET, theme.OLIVE, theme.PINK)


def gain(curves: Mapping[str, SizeCurve]) -> Figure:
    best = next(iter(curves.values())).best_safe_gain
    return _against_size(curves, "gain", (best, "Best safe gain"), rangemode="tozero")


def solutions(curves: Mapping[str, SizeCurve]) -> Figure:
    return _against_size(curves, "solution", None, range=[-0.03, 1.03], tickformat=".0%")


def harm(curves: Mapping[str, SizeCurve]) -> Figure:
    delta = next(iter(curves.values())).safety.delta
    top = max(delta, *(point.harm_high for curve in curves.values() for point in curve.points))
    limits = [-0.04 * top, 1.2 * top]
    return _against_size(curves, "harm", (delta, f"δ = {delta:g}"), range=limits, tickformat=".3~%")


def shares_of_logs(trials: Trials) -> Figure:
    limits = {"array": [0, trials.harm_high - trials.harm], "arrayminus": [0, trials.harm - trials.harm_low]}
    bars = trace(
        "bar",
        x=[trials.solution, trials.harm],
        y=["A solution", "Harm"],
        error_x=limits | {"width": 0},
        orientation="h",
        marker={"color": [theme.GREEN, theme.RED]},
    )
    xaxis = axis("Share of logs", range=[0, 1], tickformat=".0%")
    return figure([bars], height=190, xaxis=xaxis, yaxis=axis(autorange="reversed"))


def _against_size(
    curves: Mapping[str, SizeCurve], what: str, level: tuple[float, str] | None, **y_options: Any
) -> Figure:
    traces = []
    for place, (name, curve) in enumerate(curves.items()):
        points, colour = curve.points, _COLOURS[place % len(_COLOURS)]
        limits = {
            "array": [point.harm_high - point.harm for point in points],
            "arrayminus": [point.harm - point.harm_low for point in points],
            "color": theme.translucent(colour, 0.5),
            "width": 0,
        }
        traces.append(
            trace(
                "scatter",
                x=[point.rows for point in points],
                y=[getattr(point, what) for point in points],
                error_y=limits if what == "harm" else None,
                name=name,
                mode="lines+markers",
                line={"color": colour, "width": 2.5},
                marker={"symbol": theme.SYMBOLS[place], "size": 8},
            )
        )
    if level:
        traces.append(
            trace(
                "scatter",
                x=[points[0].rows, points[-1].rows],
                y=[level[0]] * 2,
                mode="lines",
                line={"color": theme.RED if what == "harm" else theme.GREY, "dash": "dash"},
                name=level[1],
                hoverinfo="y",
            )
        )
    ticks = {"tickvals": [10**power for power in range(2, 8)], "tickformat": ","}
    return figure(
        traces,
        height=300,
        showlegend=True,
        margin={"l": 8, "r": 8, "t": 24 + 19 * len(curves), "b": 8},
        legend={"x": 0, "y": 1.02, "yanchor": "bottom", "font": {"size": 12}},
        xaxis=axis("Rows in the log", type="log", **ticks),
        yaxis=axis(**y_options),
    )
