"""The chart of impact ratios."""

from typing import Any

from fairness_core.audit.findings.figures import by_group, largest, whiskers
from fairness_core.audit.impact.compute import AdverseImpact
from fairness_core.audit.labels import impact_ratio
from fairness_core.render import theme
from fairness_core.render.theme import Figure, axis, literal

_MOST_MARKS = 2_000


def impact_chart(impact: AdverseImpact) -> Figure:
    """Each compared group's impact ratio, against four-fifths."""
    groups = largest([group for group in impact.groups if group.impact_ratio is not None])
    traces: list[dict[str, Any]] = []
    for flagged, name, colour, pattern in (
        (False, "Not flagged", theme.BLUE, ""),
        (True, "Under four-fifths", theme.RED, "/"),
    ):
        rows = {
            row: group.impact_ratio for row, group in enumerate(groups) if group.under_four_fifths == flagged
        }
        bar = {"type": "bar", "orientation": "h", "x": list(rows.values()), "y": list(rows), "name": name}
        marker = {"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}}
        traces += [bar | {"marker": marker, "width": 0.6, "hoverinfo": "x"}] if rows else []
    if within := {
        row: group.stratified
        for row, group in enumerate(groups)
        if impact.reference == impact.highest and group.stratified and group.stratified.low is not None
    }:
        ratios, lows, highs = (
            [getattr(s, part) for s in within.values()] for part in ("ratio", "low", "high")
        )
        traces.append(
            {
                "type": "scatter",
                "x": ratios,
                "y": list(within),
                "name": "Average within strata",
                "mode": "markers",
                "marker": {"color": theme.ORANGE, "symbol": "diamond", "size": 12},
                "error_x": whiskers(ratios, lows, highs, theme.ORANGE),
                "hoverinfo": "x",
            }
        )
    row_of = {group.key: row for row, group in enumerate(groups)}
    if each := [own for own in impact.strata if own.key in row_of and own.key != own.highest][:_MOST_MARKS]:
        traces.append(
            {
                "type": "scatter",
                "x": [own.impact_ratio for own in each],
                "y": [row_of[own.key] for own in each],
                "name": "One stratum",
                "mode": "markers",
                "marker": {"color": "#FFFFFF", "size": 8, "line": {"color": "#1C2430", "width": 1.5}},
                "hovertext": [
                    f"{literal(own.stratum or '')}: {impact_ratio(own.impact_ratio)}" for own in each
                ],
                "hoverinfo": "text",
            }
        )
    line = {"type": "scatter", "x": [0.8, 0.8], "y": [-0.5, len(groups) - 0.5], "name": "0.8"}
    traces.append(
        line | {"mode": "lines", "line": {"color": theme.GREY, "dash": "dash"}, "hoverinfo": "skip"}
    )
    values = [f"<b>{impact_ratio(group.impact_ratio)}</b>" for group in groups]
    chart = by_group(traces, groups, values, axis("Impact ratio", rangemode="tozero", hoverformat=".3f"))
    return chart.update_layout(showlegend=True, barmode="overlay")
