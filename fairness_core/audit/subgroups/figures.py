"""The chart of a search for hidden subgroups."""

from collections.abc import Sequence
from typing import Any

from fairness_core.audit.findings.figures import rows_axis, whiskers
from fairness_core.audit.metrics import Metric
from fairness_core.audit.subgroups.compute import Subgroup
from fairness_core.render import theme
from fairness_core.render.labels import tick
from fairness_core.render.theme import Figure, axis, figure

STATUSES = {"confirmed": "Confirmed", "explained": "Explained by the others", "unconfirmed": "Not confirmed"}
_LOOKS = {
    "confirmed": (theme.RED, "diamond"),
    "explained": (theme.ORANGE, "square"),
    "unconfirmed": (theme.BLUE, "circle"),
}


def described(subgroup: Subgroup) -> str:
    return " & ".join(f"{column}: {value}" for column, value in subgroup.where.items())


def subgroups_chart(subgroups: Sequence[Subgroup], metric: Metric, worse: str) -> Figure:
    """Each subgroup, in which the metric is defined, beside everyone else."""
    traces: list[dict[str, Any]] = []
    for status, (colour, symbol) in _LOOKS.items():
        rows = {row: subgroup for row, subgroup in enumerate(subgroups) if subgroup.status == status}
        values, lows, highs = ([getattr(s, part) for s in rows.values()] for part in ("value", "low", "high"))
        if rows:
            marker = {"color": colour, "symbol": symbol, "size": 12}
            bars = whiskers(values, lows, highs, colour)
            traces.append(
                {"x": values, "y": list(rows), "name": STATUSES[status], "marker": marker, "error_x": bars}
            )
    others = {
        "x": [subgroup.others for subgroup in subgroups],
        "y": list(range(len(subgroups))),
        "name": "Everyone else",
        "marker": {"color": theme.GREY, "symbol": "circle-open", "size": 12, "line": {"width": 2.5}},
    }
    return figure(
        [
            {"type": "scatter", "mode": "markers", "hoverinfo": "x+name"} | trace
            for trace in (*traces, others)
        ],
        height=max(110 + 44 * len(subgroups), 190),
        xaxis=axis(
            f"{metric.short}: {worse} is worse",
            tickformat=".0%" if metric.spec == ".1%" else "",
            hoverformat=metric.spec,
            rangemode="tozero",
        ),
        yaxis=rows_axis([tick(described(subgroup), 32) for subgroup in subgroups]),
    )
