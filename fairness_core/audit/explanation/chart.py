"""One chart with a row for each feature: its part of the gap, and beside that its strength as a proxy."""

from typing import NamedTuple

from fairness_core.audit.explanation.compute import Explanation, Feature
from fairness_core.audit.labels import group_name, quoted_group
from fairness_core.audit.metrics import METRICS
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import confidence, short
from fairness_core.render.theme import Figure, axis, figure, rows_axis
from fairness_core.render.traces import Trace, bars, hints, points, rule, whiskers

_MOST_ROWS = 10
_KINDS = {
    "Proxy": (theme.RED, "diamond"),
    "Other feature": (theme.BLUE, "circle"),
    "": (theme.GREY, "circle"),
}


class _Row(NamedTuple):
    label: str
    part: tuple[float, float | None, float | None]
    auc: float | None = None
    kind: str = ""


def in_points(share: float | None) -> float | None:
    return None if share is None else 100 * share


def parts_chart(result: Explanation, alt: str) -> Chart:
    rows, (group, reference) = (
        _rows(result),
        (quoted_group(result.by, s.key) for s in (result.group, result.reference)),
    )

    def draw() -> Figure:
        areas = [row.auc for row in rows if row.auc is not None]
        return figure(
            [trace for kind in _KINDS for trace in _traces(rows, kind)],
            height=90 + 21 * len(rows),
            barmode="overlay",
            xaxis=axis("Part, in points", domain=[0, 0.6]),
            xaxis2=axis(
                "Proxy AUC",
                domain=[0.67, 1],
                range=[min([0.5, *areas]) - 0.03, 1.1],
                tickvals=[0.5, 0.75, 1],
                anchor="y",
            ),
            yaxis=rows_axis([row.label for row in rows]),
            shapes=[
                rule("x", 0, theme.GREY),
                rule("x", 0.5, theme.GREY, xref="x2"),
                rule("y", len(rows) - 3.5, theme.translucent(theme.GREY, 0.5), "dot"),
            ],
        )

    note = (
        f"The bars are parts of the gap in percentage points, with {confidence(result.alpha)} confidence "
        "intervals. “Proxy AUC” says how well a feature tells these two groups apart: 0.5 is chance, and "
        f"1 fully reveals {group_name(result.by)}. Look first at a proxy with a long bar."
    )
    return Chart(f"{METRICS[result.metric].title}: {group} minus {reference}", draw, alt, note)


def _rows(result: Explanation) -> list[_Row]:
    """Returns the chart's rows. With many features, it keeps the three strongest proxies and largest
    parts.
    """

    def row(one: Feature) -> _Row:
        kind = "Proxy" if one.proxy else "Other feature"
        return _Row(short(one.name, 24), (one.contribution, one.low, one.high), one.proxy_auc, kind)

    proxies = sorted((one for one in result.features if one.proxy), key=lambda one: -(one.proxy_auc or 0))[:3]
    ranked = sorted(result.features, key=lambda one: (one not in proxies, -abs(one.contribution)))
    rest = ranked[_MOST_ROWS - 1 :] if len(ranked) > _MOST_ROWS else []
    others = _Row(f"{len(rest)} other features", (sum(one.contribution for one in rest), None, None))
    explained = (result.explained, result.explained_low, result.explained_high)
    return [
        *(row(one) for one in result.features if one not in rest),
        *[others] * bool(rest),
        _Row("<b>All features</b>", explained, result.proxy_auc),
        _Row("<b>Unexplained</b>", (result.unexplained, result.unexplained_low, result.unexplained_high)),
        _Row("<b>The whole gap</b>", (result.gap, result.gap_low, result.gap_high)),
    ]


def _traces(rows: list[_Row], kind: str) -> list[Trace]:
    colour, symbol = _KINDS[kind]
    own = {place: row for place, row in enumerate(rows) if row.kind == kind}
    if not own:
        return []
    parts = [[100 * (row.part[0] if end is None else end) for end in row.part] for row in own.values()]
    texts = [
        f"{value:+.1f} points" + f" ({low:+.1f} to {high:+.1f})" * (low < high) for value, low, high in parts
    ]
    areas = {place: row.auc for place, row in own.items() if row.auc is not None}
    return [
        bars(
            [part[0] for part in parts],
            list(own),
            theme.translucent(colour, 0.55),
            width=0.6,
            error_x=whiskers(parts, colour),
            showlegend=False,
            legendgroup=kind,
            **hints(texts),
        ),
        points(
            list(areas.values()),
            list(areas),
            colour,
            12,
            symbol,
            xaxis="x2",
            mode="markers+text",
            text=[f" {area:.2f}" for area in areas.values()],
            textposition="middle right",
            cliponaxis=False,
            hoverinfo="skip",
            name=kind,
            legendgroup=kind,
            showlegend=bool(kind),
        ),
    ]
