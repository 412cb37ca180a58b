"""Both estimates and their span, in one picture."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fairness_core.audit.labels import VERDICTS
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.probable import words
from fairness_core.audit.probable.result import ProbableResult
from fairness_core.audit.probable.sheets import label
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import confidence, tick
from fairness_core.render.theme import Figure, axis, figure, rows_axis
from fairness_core.render.traces import Trace, bars, guide, hints, points, whiskers

_LOOKS = ((words.WEIGHTING, theme.BLUE, "circle", -0.16), (words.REGRESSION, theme.ORANGE, "diamond", 0.16))


class _Row(NamedTuple):
    """`estimates` has a value, a low and a high for each of `_LOOKS`. `said` is the text at the row's end."""

    name: str
    span: tuple[float | None, float | None]
    estimates: Sequence[tuple[float | None, float | None, float | None]]
    said: str


def parity_chart(result: ProbableResult, metrics: Sequence[str]) -> Chart:
    parities = {name: result.audit.span(name) for name in metrics}

    def draw() -> Figure:
        rows = [
            _Row(
                JUDGED_METRICS[name].short,
                (parity.low, parity.high),
                [(one.bps, one.low, one.high) for one in (parity.weighting, parity.regression)],
                f"<b>{words.span_of(parity)}</b><br>" * (parity.bps is not None) + VERDICTS[parity.verdict],
            )
            for name, parity in parities.items()
        ]
        targets = [parity.target for parity in parities.values() for _ in range(2)]
        edges = [row + side for row in range(len(rows)) for side in (-0.5, 0.5)]
        across = axis("BPS: 100 is perfect parity", range=[-2, 102], dtick=20, tickangle=0)
        return _drawn(rows, across, ".1f", 100, [guide(targets, edges, "Target", width=2)])

    return Chart(
        f"BPS under both estimates, and the span of their {confidence(result.alpha)} intervals",
        draw,
        f"Two estimates of each BPS, their span and the target. {words.finding(result).headline}",
    )


def rates_chart(result: ProbableResult, name: str) -> Chart:
    audit, metric = result.audit, JUDGED_METRICS[name]

    def draw() -> Figure:
        rates = {label(group): audit.rate(group, name) for group in audit.groups}
        rows = [
            _Row(
                tick(group, 20),
                (rate.low, rate.high),
                [(one.value, one.low, one.high) for one in (rate.weighting, rate.regression)],
                "undefined"
                if rate.value is None
                else f"<b>{rate.low:{metric.spec}} to {rate.high:{metric.spec}}</b>",
            )
            for group, rate in rates.items()
        ]
        percent = {"tickformat": "~%"} if metric.spec.endswith("%") else {}
        most = max([1.0, *(one[0] or 0 for row in rows for one in row.estimates)])
        return _drawn(rows, axis(metric.title, rangemode="tozero", **percent), metric.spec, 2 * most, [])

    title = f"{metric.title} of each group: both estimates and their span"
    return Chart(title, draw, f"{title}. The table of groups has the same figures.")


def _drawn(rows: Sequence[_Row], across: dict[str, Any], spec: str, end: float, more: list[Trace]) -> Figure:
    """Draws the rows. An infinite limit is drawn at `end`."""
    spans = np.minimum(np.array([row.span for row in rows], dtype=float), end)
    drawn = np.flatnonzero(~np.isnan(spans[:, 0]))
    low, high = spans[drawn].T
    band = bars((high - low).tolist(), drawn.tolist(), theme.translucent(theme.GREY, 0.35), base=low.tolist())
    traces = [band | {"name": "Span", "width": 0.76, "hoverinfo": "skip"}]
    for place, (name, colour, symbol, shift) in enumerate(_LOOKS):
        own = {at: row.estimates[place] for at, row in enumerate(rows) if row.estimates[place][0] is not None}
        values = [value for value, _, _ in own.values()]
        dots = points(values, [at + shift for at in own], colour, 10, symbol, name=name)
        dots["error_x"] = whiskers(own.values(), colour, cap=3)
        traces.append(dots | hints([f"{name}: {value:{spec}}" for value in values]))
    ends = rows_axis([row.said for row in rows], side="right", overlaying="y", automargin=False)
    widest = max(len(part) for row in rows for part in row.name.split("<br>"))
    return figure(
        [*traces, *more, points([None], [None], theme.GREY, 1, yaxis="y2", showlegend=False)],
        height=88 + 40 * max(len(rows), 2),
        margin={"l": 24 + 7 * widest, "r": 128, "t": 36, "b": 52, "autoexpand": False},
        legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": 1, "yanchor": "bottom"},
        showlegend=True,
        xaxis=across | {"automargin": False, "showgrid": True},
        yaxis=rows_axis([row.name for row in rows], automargin=False),
        yaxis2=ends,
    )
