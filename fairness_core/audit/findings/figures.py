"""Charts of one audit."""

from collections.abc import Sequence
from typing import Any

from fairness_core.audit.labels import VERDICTS, group_name
from fairness_core.audit.metrics import JUDGED_METRICS, METRICS, Metric
from fairness_core.audit.rates import Audit, Group
from fairness_core.render import theme
from fairness_core.render.labels import against, tick
from fairness_core.render.theme import Figure, axis, figure, literal

MOST_GROUPS = 30
MOST_MATRICES = 12
_LOOKS = {
    "below": (theme.RED, "x"),
    "inconclusive": (theme.ORANGE, "diamond"),
    "meets": (theme.GREEN, "circle"),
}


def rows_axis(labels: Sequence[str], **options: Any) -> dict[str, Any]:
    """Rows by position, top down, so that labels that look alike or like numbers stay apart."""
    places = list(range(len(labels)))
    return axis(
        tickvals=places, ticktext=list(labels), range=[len(labels) - 0.5, -0.5], showgrid=False, **options
    )


def whiskers(values: Sequence[Any], lows: Sequence[Any], highs: Sequence[Any], colour: str) -> dict[str, Any]:
    return {
        "array": [high - value for value, high in zip(values, highs, strict=True)],
        "arrayminus": [value - low for value, low in zip(values, lows, strict=True)],
        "color": colour,
        "thickness": 2,
        "width": 4,
    }


def parity_chart(audit: Audit) -> Figure:
    """Every metric's BPS with its interval, against its target."""
    parities = list(audit.judged.values())
    traces = []
    for verdict, (colour, symbol) in _LOOKS.items():
        rows = {row: parity for row, parity in enumerate(parities) if parity.verdict == verdict}
        bps, lows, highs = ([getattr(p, part) for p in rows.values()] for part in ("bps", "low", "high"))
        hints = [
            f"BPS {p.bps:.1f} ({p.low:.1f} to {p.high:.1f})<br>Lowest: {literal(group_name(p.lowest or ()))}"
            f"<br>Highest: {literal(group_name(p.highest or ()))}"
            for p in rows.values()
        ]
        if rows:
            traces.append(
                {
                    "type": "scatter",
                    "x": bps,
                    "y": list(rows),
                    "name": VERDICTS[verdict],
                    "mode": "markers",
                    "marker": {"color": colour, "symbol": symbol, "size": 11},
                    "error_x": whiskers(bps, lows, highs, colour),
                    "hovertext": hints,
                    "hoverinfo": "text",
                }
            )
    target = {
        "type": "scatter",
        "x": [parity.target for parity in parities for _ in range(2)],
        "y": [row + side for row in range(len(parities)) for side in (-0.5, 0.5)],
        "name": "Target",
        "mode": "lines",
        "line": {"color": theme.GREY, "dash": "dash", "width": 2},
        "hoverinfo": "skip",
        "yaxis": "y2",
    }
    scores = ["undefined" if p.bps is None else f"<b>{against(p.bps, p.target)}</b>" for p in parities]
    return figure(
        [target, *traces],
        height=max(92 + 17 * len(parities), 160),
        showlegend=True,
        legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": 1, "yanchor": "bottom"},
        **_fixed_frame(
            axis("BPS: 100 is perfect parity", range=[-2, 102], dtick=20, domain=[0.33, 1], tickangle=0),
            [_shortening(JUDGED_METRICS[name]) for name in audit.judged],
            scores,
            left=0,
        ),
    )


def _fixed_frame(
    across: dict[str, Any], labels: list[str], values: list[str], *, left: int
) -> dict[str, Any]:
    """Rows with a label and a value. Margins that fit themselves would redraw the chart several times."""
    return {
        "margin": {"l": left, "r": 72, "t": 40, "b": 58, "autoexpand": False},
        "xaxis": across | {"automargin": False},
        "yaxis": rows_axis(labels, automargin=False),
        "yaxis2": rows_axis(values, overlaying="y", side="right", automargin=False),
    }


def _shortening(metric: Metric) -> str:
    """The dashboard's style sheet hides what is marked `--wide` on a narrow screen."""
    wide = '<span style="--wide:1">{}</span>'.format
    before, short, after = metric.title.rpartition(metric.short)
    return f"{wide(before)}{short}{wide(after)}" if before else short


def largest(groups: Sequence[Any], most: int = MOST_GROUPS) -> list[Any]:
    """The groups with most people, in their own order."""
    kept = {group.key for group in sorted(groups, key=lambda group: -group.n)[:most]}
    return [group for group in groups if group.key in kept]


def rates_chart(audit: Audit, name: str) -> Figure:
    """One metric in each group, with its own interval."""
    metric, groups = METRICS[name], largest(audit.groups)
    traces, values = [], []
    for row, group in enumerate(groups):
        rate, colour = group.metrics[name], theme.colour(group.place)
        values.append("undefined" if rate.value is None else f"<b>{rate.value:{metric.spec}}</b>")
        if rate.value is not None:
            traces.append(
                {
                    "type": "scatter",
                    "x": [rate.value],
                    "y": [row],
                    "mode": "markers",
                    "marker": {
                        "color": colour,
                        "size": 11,
                        "symbol": "circle" if group.compared else "circle-open",
                    },
                    "error_x": whiskers([rate.value], [rate.low], [rate.high], colour),
                    "hovertext": f"{literal(group_name(group.key))}: {group.n:,} people<br>"
                    f"{rate.value:{metric.spec}} ({rate.low:{metric.spec}} to {rate.high:{metric.spec}})",
                    "hoverinfo": "text",
                }
            )
    percent = {"tickformat": "~%"} if metric.spec.endswith("%") else {}
    return by_group(traces, groups, values, axis(metric.title, rangemode="tozero", **percent))


def by_group(
    traces: list[dict[str, Any]], groups: Sequence[Any], values: list[str], across: dict[str, Any]
) -> Figure:
    labels = [tick(group_name(group.key), 20) for group in groups]
    widest = max((len(line) for label in labels for line in label.split("<br>")), default=0)
    return figure(
        [*traces, {"type": "scatter", "x": [None], "y": [None], "yaxis": "y2", "showlegend": False}],
        height=100
        + max(len(groups), 2) * (26 + 13 * max((label.count("<br>") for label in labels), default=0)),
        showlegend=False,
        **_fixed_frame(across, labels, values, left=24 + 7 * widest),
    )


def matrices_chart(audit: Audit) -> Figure:
    """Each group's confusion matrix, shaded by each cell's share of its true class."""
    groups = largest(audit.groups, MOST_MATRICES)
    across = 2 if len(groups) <= 4 else 3
    down = -(-len(groups) // across)
    traces, layout, titles = [], {}, []
    for place, group in enumerate(groups):
        row, column = divmod(place, across)
        suffix, left, top = str(place + 1) if place else "", column / across, 1 - row / down
        traces.append(_matrix(group) | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"})
        sides: dict[str, Any] = {"type": "category", "showgrid": False, "fixedrange": True}
        layout[f"xaxis{suffix}"] = axis(domain=[left, left + 0.94 / across], anchor=f"y{suffix}", **sides)
        layout[f"yaxis{suffix}"] = axis(
            domain=[top - 0.85 / down, top - 0.22 / down],
            anchor=f"x{suffix}",
            autorange="reversed",
            showticklabels=not column,
            **sides,
        )
        title = {
            "text": f"<b>{tick(group_name(group.key), 26)}</b>",
            "showarrow": False,
            "font": {"size": 13},
        }
        where = {"x": left + 0.47 / across, "y": top - 0.22 / down, "xanchor": "center", "yanchor": "bottom"}
        titles.append(title | where | {"xref": "paper", "yref": "paper"})
    return figure(
        traces, height=30 + 190 * down, annotations=titles, margin={"l": 8, "r": 0, "t": 8, "b": 8}, **layout
    )


def _matrix(group: Group) -> dict[str, Any]:
    cells = [["tp", "fn"], ["fp", "tn"]]
    colour = theme.colour(group.place)
    totals = [sum(group.counts[cell] for cell in row) or 1 for row in cells]
    return {
        "type": "heatmap",
        "x": ["Predicted +", "Predicted −"],
        "y": ["Truly +", "Truly −"],
        "z": [[group.counts[cell] / total for cell in row] for row, total in zip(cells, totals, strict=True)],
        "text": [[f"{cell.upper()}<br>{round(group.counts[cell], 1):,}" for cell in row] for row in cells],
        "texttemplate": "%{text}",
        "textfont": {"size": 14, "color": "#1C2430"},
        "colorscale": [[0, "#F1F4F8"], [1, colour]],
        "zmin": 0,
        "zmax": 1.25,
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "hovertemplate": "%{z:.1%} of %{y}<extra></extra>",
    }
