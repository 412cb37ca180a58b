"""The parts of a chart: traces, shapes and captions, as plain dicts.

Further keywords go to plotly, and override any that are set here. A keyword set to None is left out.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from fairness_core.render.theme import GREY, translucent

Trace = dict[str, Any]


def _trace(kind: str, look: Trace, options: Trace) -> Trace:
    return {name: value for name, value in ({"type": kind} | look | options).items() if value is not None}


def scatter(x: Any, y: Any, **options: Any) -> Trace:
    return _trace("scatter", {"x": x, "y": y}, options)


def points(
    x: Any, y: Any, colour: str, size: int, symbol: Any = "circle", rim: Trace | None = None, **options: Any
) -> Trace:
    marker = {"color": colour, "size": size, "symbol": symbol} | ({"line": rim} if rim else {})
    return _trace("scatter", {"x": x, "y": y, "mode": "markers", "marker": marker}, options)


def line(x: Any, y: Any, colour: str, dash: str = "solid", width: float = 2.5, **options: Any) -> Trace:
    stroke = {"color": colour, "dash": dash, "width": width}
    return _trace("scatter", {"x": x, "y": y, "mode": "lines", "line": stroke}, options)


def guide(x: Any, y: Any, name: str, width: float = 1.5, **options: Any) -> Trace:
    """A dashed grey reference line."""
    return line(x, y, GREY, "dash", width, name=name, hoverinfo="skip", **options)


def area(x: Any, y: Any, fill: str | None, **options: Any) -> Trace:
    """A filled outline, or several with None between them. Give a `line` to draw the edge."""
    look = {"fill": "toself", "fillcolor": fill, "mode": "lines" if "line" in options else "none"}
    return _trace("scatter", {"x": x, "y": y, "hoverinfo": "skip"} | look, options)


def bars(x: Any, y: Any, colour: Any, *, hatched: bool = False, **options: Any) -> Trace:
    """Horizontal bars. Any `text` is written at their ends."""
    marker = {"color": colour} | ({"pattern": {"shape": "/", "fillmode": "overlay"}} if hatched else {})
    ends = {"textposition": "outside", "cliponaxis": False} if "text" in options else {}
    return _trace("bar", {"x": x, "y": y, "orientation": "h", "marker": marker} | ends, options)


def heatmap(z: Any, colorscale: Any, gap: int, **options: Any) -> Trace:
    """Tiles shaded from zero up, each with its `text` on it."""
    look = {"zmin": 0, "showscale": False, "xgap": gap, "ygap": gap, "texttemplate": "%{text}"}
    return _trace("heatmap", {"z": z, "colorscale": colorscale} | look, options)


def whiskers(intervals: Iterable[Sequence[Any]], colour: str | None = None, cap: int = 4) -> Trace:
    """For `error_x` or `error_y`, from a value with its low and high for each point."""
    value, low, high = np.array(list(intervals), dtype=float).reshape(-1, 3).T
    reach = {"array": (high - value).tolist(), "arrayminus": (value - low).tolist(), "width": cap}
    return reach | ({"color": colour} if colour else {})


def hints(texts: Any) -> Trace:
    """The keywords that show these texts, and nothing else, under the pointer."""
    return {"hovertext": texts, "hoverinfo": "text"}


def shade(
    axis: Literal["x", "y"], start: float, end: float, colour: str, opacity: float, **options: Any
) -> Trace:
    """A shape that tints a stretch of one axis, right across the chart."""
    look = {"fillcolor": translucent(colour, opacity), "line": {"width": 0}, "layer": "below"}
    return _trace("rect", _across(axis, start, end) | look, options)


def rule(axis: Literal["x", "y"], at: float, colour: str, dash: str = "solid", **options: Any) -> Trace:
    """A shape that marks a value of one axis, right across the chart."""
    return _trace("line", _across(axis, at, at) | {"line": {"color": colour, "dash": dash}}, options)


def _across(axis: str, start: float, end: float) -> Trace:
    other = "y" if axis == "x" else "x"
    return {f"{axis}0": start, f"{axis}1": end, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}


def caption(text: str, x: float, y: float, **options: Any) -> Trace:
    """An annotation without an arrow."""
    return {"text": text, "x": x, "y": y, "showarrow": False, **options}
