"""Charts of one audit."""

from collections.abc import Sequence
from typing import Any

from fairness_core.audit.findings import verdicts, words, worst
from fairness_core.audit.labels import VERDICTS, group_name
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS, METRICS, Metric
from fairness_core.audit.parity import Parity
from fairness_core.audit.rates import Audit, Group
from fairness_core.base.prose import joined
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import against, confidence, tick
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    literal,
    rows_axis,
)
from fairness_core.render.traces import (
    Trace,
    caption,
    guide,
    heatmap,
    hints,
    points,
    scatter,
    whiskers,
)

MOST_GROUPS = 30
_MOST_PANELS = 4
_MOST_MATRICES = 12
LOOKS = {
    "below": (theme.RED, "x"),
    "inconclusive": (theme.ORANGE, "diamond"),
    "meets": (theme.GREEN, "circle"),
}


def main_chart(audit: Audit, alpha: float) -> Chart:
    """Returns a chart of each main metric's BPS, or of each group's rate if there is only one metric."""
    name, *others = verdicts.leading(audit)
    return parity_chart(audit, alpha) if others else rates_chart(audit, name, alpha)


def parity_chart(audit: Audit, alpha: float, *, every: bool = False) -> Chart:
    """Returns a chart of the BPS of the main metrics, or of `every` metric."""
    shown = audit.judged if every else audit.led

    def draw() -> Figure:
        parities = list(shown.values())
        targets = [parity.target for parity in parities for _ in range(2)]
        edges = [row + side for row in range(len(parities)) for side in (-0.5, 0.5)]
        traces = [guide(targets, edges, "Target", width=2, yaxis="y2")]
        for verdict, (colour, symbol) in LOOKS.items():
            if rows := {row: parity for row, parity in enumerate(parities) if parity.verdict == verdict}:
                own = rows.values()
                dots = points([p.bps for p in own], list(rows), colour, 11, symbol, name=VERDICTS[verdict])
                dots["error_x"] = whiskers([(p.bps, p.low, p.high) for p in own], colour)
                traces.append(dots | hints(list(map(_hint, own))))
        across = axis("BPS: 100 is perfect parity", range=[-2, 102], dtick=20, domain=[0.33, 1], tickangle=0)
        labels = [_shortening(JUDGED_METRICS[name]) for name in shown]
        scores = ["undefined" if p.bps is None else f"<b>{against(p.bps, p.target)}</b>" for p in parities]
        return figure(
            traces,
            height=max(98 + len(parities) * (17 if len(parities) > 6 else 26), 160),
            showlegend=True,
            legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": 1, "yanchor": "bottom"},
            **_fixed_frame(across, labels, scores, left=0),
        )

    return Chart(
        f"BPS by {group_name(audit.by)}: the lowest group's rate as a percentage of the highest, with "
        f"{confidence(alpha)} intervals",
        draw,
        "Each metric's Bias Parity Score and interval against the target. "
        f"{words.finding(audit, alpha).headline}",
        "The base rate describes the data, not the model, so the finding does not count it."
        * ("base_rate" in shown and "base_rate" not in audit.leading)
        + " The selection rate and the favourable-outcome rate count as one metric, with the worse "
        "verdict of the two." * (GOOD_OUTCOME in shown),
    )


def _hint(parity: Parity) -> str:
    lowest, highest = (literal(group_name(key or ())) for key in (parity.lowest, parity.highest))
    score = f"BPS {parity.bps:.1f} ({parity.low:.1f} to {parity.high:.1f})"
    return f"{score}<br>Lowest: {lowest}<br>Highest: {highest}"


def _shortening(metric: Metric) -> str:
    """Returns the metric's title.

    On a narrow screen, the style sheet hides the parts that are marked `--wide`.
    """
    wide = '<span style="--wide:1">{}</span>'.format
    before, kept, after = metric.title.rpartition(metric.short)
    return f"{wide(before)}{kept}{wide(after)}" if before else kept.replace("-outcome", wide("-outcome"))


def rates_chart(audit: Audit, name: str, alpha: float) -> Chart:
    """Returns a chart of one metric in each group, with each group's interval."""
    metric, spec = METRICS[name], METRICS[name].spec
    groups = worst.of_audit(audit, [name], MOST_GROUPS)

    def draw() -> Figure:
        rates = (group.metrics[name].value for group in groups)
        values = ["undefined" if rate is None else f"<b>{rate:{spec}}</b>" for rate in rates]
        return by_group(_dots(groups, name), groups, values, _rate_axis(name, metric.title), showlegend=False)

    note = f"{words.meaning(audit, name).capitalize()}. {_about_dots(audit, groups, alpha)}"
    return Chart(f"{metric.title} in each group", draw, words.explanation(audit, name, alpha), note)


def leading_chart(audit: Audit, alpha: float) -> list[Chart]:
    """Returns a chart of the main metrics side by side, for a report.

    Returns no chart if no BPS is defined.
    """
    wanted = dict.fromkeys([verdicts.clearest(audit), *worst.main_metrics(audit)])
    chosen = [name for name in wanted if name in METRICS and audit.parity[name].bps is not None]
    chosen = chosen[:_MOST_PANELS]
    if not (names := [name for name in audit.led if name in chosen]):
        return []
    groups = worst.of_audit(audit, most=MOST_GROUPS)

    def draw() -> Figure:
        traces, axes = [], {}
        for place, name in enumerate(names):
            n, span = (
                str(place + 1) if place else "",
                [(place + 0.09) / len(names), (place + 0.91) / len(names)],
            )
            traces += [dot | {"xaxis": f"x{n}"} for dot in _dots(groups, name)]
            look = {"domain": span, "anchor": "y", "nticks": 3, "tickangle": 0}
            axes[f"xaxis{n}"] = _rate_axis(name, METRICS[name].short) | look
        return by_group(traces, groups, [], {}, showlegend=False, **axes)

    title = f"{joined(METRICS[name].short for name in names)} by {group_name(audit.by)}"
    alt = f"{title}: a dot and an interval for each group. The table of groups has the same rates."
    return [Chart(title, draw, alt, _about_dots(audit, groups, alpha))]


def _dots(groups: Sequence[Group], name: str) -> list[Trace]:
    traces, spec = [], METRICS[name].spec
    for row, group in enumerate(groups):
        rate, colour = group.metrics[name], theme.colour(group.place)
        if rate.value is not None:
            dot = points([rate.value], [row], colour, 11, "circle" if group.compared else "circle-open")
            dot["error_x"] = whiskers([(rate.value, rate.low, rate.high)], colour)
            whose = f"{literal(group_name(group.key))}: {group.n:,} people"
            span = f"{rate.value:{spec}} ({rate.low:{spec}} to {rate.high:{spec}})"
            traces.append(dot | hints(f"{whose}<br>{span}"))
    return traces


def _rate_axis(name: str, title: str) -> dict[str, Any]:
    percent = {"tickformat": "~%"} if METRICS[name].spec.endswith("%") else {}
    return axis(title, rangemode="tozero", **percent)


def _about_dots(audit: Audit, groups: Sequence[Group], alpha: float) -> str:
    note = f"Each bar shows the {confidence(alpha)} confidence interval of that group's rate."
    if not all(group.compared for group in groups):
        note += " An open circle marks a group under the minimum size."
    return note + worst.chart_note(len(groups), len(audit.groups))


def by_group(
    traces: list[Trace], groups: Sequence[Any], values: list[str], across: dict[str, Any], **layout: Any
) -> Figure:
    """Returns a figure with a row for each group: its name on the left, and its value on the right.

    Without `values`, the figure is more compact, because a report prints it beside a table.
    """
    labels = [tick(group_name(group.key), 20 if values else 46) for group in groups]
    widest = max((len(part) for label in labels for part in label.split("<br>")), default=0)
    breaks = max((label.count("<br>") for label in labels), default=0)
    if values:
        return figure(
            [*traces, scatter([None], [None], yaxis="y2", showlegend=False)],
            height=100 + max(len(groups), 2) * (26 + 13 * breaks),
            **_fixed_frame(across, labels, values, left=24 + 7 * widest) | layout,
        )
    top = (46 if len(traces) > 3 else 28) if layout.get("showlegend") else 4  # a long legend wraps
    small = {"tickfont": {"size": 11}, "automargin": False}
    axes = {"xaxis": across} | {name: layout.pop(name) for name in list(layout) if name.startswith("xaxis")}
    for name, own in axes.items():
        layout[name] = own | small | {"title": own["title"] | {"font": {"size": 12}, "standoff": 6}}
    return figure(
        traces,
        height=top + 42 + max(len(groups), 2) * (17 + 13 * breaks),
        margin={"l": 20 + 6 * widest, "r": 16, "t": top, "b": 42, "autoexpand": False},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 11}},
        yaxis=rows_axis(labels, ticklabelstandoff=6, **small),
        **layout,
    )


def _fixed_frame(across: dict[str, Any], labels: list[str], values: list[str], left: int) -> dict[str, Any]:
    """Lays out rows with a label and a value.

    The margins are fixed, because automatic margins cause redraws.
    """
    return {
        "margin": {"l": left, "r": 72, "t": 40, "b": 58, "autoexpand": False},
        "xaxis": across | {"automargin": False},
        "yaxis": rows_axis(labels, automargin=False),
        "yaxis2": rows_axis(values, overlaying="y", side="right", automargin=False),
    }


def matrices_chart(audit: Audit) -> Chart:
    groups = worst.of_audit(audit, most=_MOST_MATRICES, strict=True)

    def draw() -> Figure:
        across = 2 if len(groups) <= 4 else 3
        down = -(-len(groups) // across)
        sides: dict[str, Any] = {"type": "category", "showgrid": False, "fixedrange": True}
        above = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
        traces, layout, titles = [], {}, []
        for place, group in enumerate(groups):
            row, column = divmod(place, across)
            n, left, top = str(place + 1) if place else "", column / across, 1 - row / down
            tall = [top - 0.85 / down, top - 0.22 / down]
            traces.append(_matrix(group) | {"xaxis": f"x{n}", "yaxis": f"y{n}"})
            layout[f"xaxis{n}"] = axis(domain=[left, left + 0.94 / across], anchor=f"y{n}", **sides)
            layout[f"yaxis{n}"] = axis(
                domain=tall, anchor=f"x{n}", autorange="reversed", showticklabels=not column, **sides
            )
            title = f"<b>{tick(group_name(group.key), 26)}</b>"
            titles.append(caption(title, left + 0.47 / across, tall[1], font={"size": 13}, **above))
        margin = {"l": 8, "r": 0, "t": 8, "b": 8}
        return figure(traces, height=30 + 190 * down, annotations=titles, margin=margin, **layout)

    return Chart(
        f"Confusion matrices by {group_name(audit.by)}",
        draw,
        "Each group's true and false positives and negatives. The table of counts has the same numbers.",
        "TP and FP are true and false positives. TN and FN are true and false negatives. A darker cell "
        "holds a larger share of its row." + worst.chart_note(len(groups), len(audit.groups)),
    )


def _matrix(group: Group) -> Trace:
    cells = [["tp", "fn"], ["fp", "tn"]]
    totals = [sum(group.counts[cell] for cell in row) or 1 for row in cells]
    return heatmap(
        [[group.counts[cell] / total for cell in row] for row, total in zip(cells, totals, strict=True)],
        [[0, "#F1F4F8"], [1, theme.colour(group.place)]],
        gap=3,
        zmax=1.25,
        x=["Predicted +", "Predicted −"],
        y=["Truly +", "Truly −"],
        text=[[f"{cell.upper()}<br>{round(group.counts[cell], 1):,}" for cell in row] for row in cells],
        textfont={"size": 14, "color": "#1C2430"},
        hovertemplate="%{z:.1%} of %{y}<extra></extra>",
    )
