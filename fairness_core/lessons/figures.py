"""The lessons' own charts."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from fairness_core.render import theme
from fairness_core.render.theme import axis, figure


def bars(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    title: str,
    spec: str,
    colours: Sequence[str],
) -> go.Figure:
    """A bar for each series at each label, with its value on it. A share's axis runs to 100%."""
    traces = [
        {
            "type": "bar",
            "x": list(labels),
            "y": list(values),
            "name": name,
            "text": [format(value, spec) for value in values],
            "textposition": "outside",
            "textfont": {"size": 14},
            "cliponaxis": False,
            "hoverinfo": "skip",
            "marker": {"color": colour, "pattern": {"shape": "/" if place else "", "fillmode": "overlay"}},
        }
        for place, ((name, values), colour) in enumerate(
            zip(series.items(), colours or theme.PALETTE, strict=False)
        )
    ]
    scale = {"tickformat": ".0%", "range": [0, 1.1]} if spec.endswith("%") else {}
    return figure(
        traces,
        height=300,
        showlegend=len(series) > 1,
        xaxis=axis(type="category", tickangle=0),
        yaxis=axis(title, **scale),
    )
