"""The picture of the safety test."""

from typing import Any

import numpy as np

from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.render import theme
from fairness_core.render.theme import Figure, axis, figure, literal, translucent

Trace = dict[str, Any]
VERDICTS = {True: "passed", False: "not passed", None: "not tested"}


def trace(kind: str, **options: Any) -> Trace:
    return {"type": kind, **options}


def short(text: str, most: int = 18) -> str:
    return literal(text if len(text) <= most else f"{text[: most - 1]}…")


def safety_test(safe: SafeResult, most: int = 12) -> Figure:
    """Each group's estimate, and the lower bound that must clear the line. The weakest groups are shown."""
    about, colours = safe.log, theme.colours(safe.log.groups)
    weakest = sorted(safe.groups, key=lambda name: np.nan_to_num(safe.groups[name].bound, nan=-np.inf))[:most]
    names = [name for name in safe.groups if name in weakest]
    traces = [
        trace(
            "scatter",
            x=[safe.groups[name].bound, safe.groups[name].change],
            y=[place, place],
            mode="lines+markers+text" if len(names) <= 3 else "lines+markers",
            line={"color": colours[name], "width": 3},
            marker={"color": colours[name], "symbol": ["triangle-right", "circle"], "size": 13},
            text=["lower bound", "estimate"],
            textposition=["bottom center", "top center"],
            hovertemplate="%{text}: %{x:+.4f}<extra></extra>",
            cliponaxis=False,
        )
        for place, name in enumerate(names)
    ]
    line = -safe.safety.margin
    ticks = [f"{short(about.group_label(name))}: {VERDICTS[safe.groups[name].passed]}" for name in names]
    ends = np.array([line, *(x for each in traces for x in each["x"])], dtype=float)
    low, high = np.nanmin(ends), np.nanmax(ends)
    room = 0.12 * (high - low) or 0.01
    upright = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below", "x1": line}
    return figure(
        traces,
        height=max(190, 70 + 28 * len(names)),
        showlegend=False,
        margin={"l": 8, "r": 16, "t": 4, "b": 8},
        xaxis=axis("Change from the baseline", range=[low - room, high + room]),
        yaxis=axis(
            tickvals=list(range(len(names))), ticktext=ticks, range=[len(names) - 0.4, -0.6], showgrid=False
        ),
        shapes=[
            upright
            | {
                "type": "rect",
                "x0": low - room,
                "fillcolor": translucent(theme.RED, 0.1),
                "line": {"width": 0},
            },
            upright | {"type": "line", "x0": line, "line": {"color": theme.RED, "dash": "dash"}},
        ],
    )
