"""One look for every chart. Each colour is legible on both a light and a dark page."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import plotly.graph_objects as go

Figure: TypeAlias = dict[str, Any]
"""A chart in plotly's JSON form. A page sends it as it is, because plotly's own objects are slow to make."""

# Based on Okabe and Ito's colour-blind-safe set. Its lightest and darkest colours are moved to mid-tones.
BLUE, ORANGE, GREEN, PINK, SKY, RED, OLIVE, VIOLET = PALETTE = (
    "#1F83C3",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#A39B1C",
    "#8A6FD1",
)
GREY = "#848B96"
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star", "cross", "pentagon")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
FONT = '"Source Sans", "Source Sans Pro", Arial, sans-serif'


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


_AXIS = {"automargin": True, "gridcolor": translucent(GREY, 0.22), "zeroline": False}
TEMPLATE = {
    "layout": {
        "colorway": list(PALETTE),
        "font": {"family": FONT, "size": 14},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def figure(traces: Sequence[Any] = (), *, height: int = 340, **layout: Any) -> Figure:
    """A figure in the theme. Text takes the page's colour; give every trace a colour of its own."""
    defaults = {
        "template": TEMPLATE,
        "height": height,
        "margin": {"l": 8, "r": 16, "t": 32, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 13}},
    }
    # Only the tests validate a figure. Nest options: `marker_color` will not work.
    return {"data": list(traces), "layout": defaults | layout}


def in_plotly(chart: Figure) -> "go.Figure":
    # imported here, so that a result that is never drawn does not load plotly
    import plotly.graph_objects as go

    return go.Figure(deepcopy(chart), _validate=False)  # plotly edits the dicts that it is given


def titled(chart: "go.Figure", title: str) -> "go.Figure":
    """Adds a title to a chart that stands alone.

    A page or a report puts the title above the chart as text.
    """
    heading = {"text": _lines(title), "font": {"size": 15}, "x": 0.01, "y": 1, "yanchor": "top"}
    room = 14 + 20 * (1 + heading["text"].count("<br>"))  # type: ignore[attr-defined]
    return chart.update_layout(
        title=heading | {"yref": "container", "pad": {"t": 22}},
        margin={"t": (chart.layout.margin.t or 0) + room},
        height=chart.layout.height + room,
        paper_bgcolor="#FFFFFF",
    )


def notice(text: str) -> Figure:
    """Words in place of a chart."""
    words = {"text": _lines(text), "showarrow": False, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    hidden = {"visible": False}
    return figure(height=160, annotations=[words], xaxis=hidden, yaxis=hidden, paper_bgcolor="#FFFFFF")


def _lines(text: str) -> str:
    return "<br>".join(map(literal, textwrap.wrap(text, 90)))


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    """An axis whose text is large enough for a projector."""
    return {"title": {"text": title, "font": {"size": 14}}, "tickfont": {"size": 13}, **options}


def share_axis(title: str = "", **options: Any) -> dict[str, Any]:
    """From 0% to 100%, with room for a marker at either end."""
    return axis(title, **{"tickformat": ".0%", "range": [-0.02, 1.02]} | options)


def labelled_axis(labels: Sequence[str], title: str = "", **options: Any) -> dict[str, Any]:
    """An axis with labels at positions 0, 1, 2 and so on, so that equal or numeric labels stay apart."""
    return axis(title, tickvals=list(range(len(labels))), ticktext=list(labels), showgrid=False, **options)


def rows_axis(labels: Sequence[str], **options: Any) -> dict[str, Any]:
    """A row for each label, from the top down."""
    return labelled_axis(labels, range=[len(labels) - 0.5, -0.5], **options)


def literal(text: object) -> str:
    """Users' text, safe from plotly's markup. Put it in `text` or `customdata`, never in a template."""
    return html.escape(str(text), quote=False)


def colour(place: int) -> str:
    return PALETTE[place % len(PALETTE)]


def colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name. Pass all the groups, shown or not, so that each keeps its own."""
    return {name: colour(place) for place, name in enumerate(names)}
