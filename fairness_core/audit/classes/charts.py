"""Charts of several classes by group."""

from collections.abc import Sequence

import numpy as np

from fairness_core.audit.classes import words
from fairness_core.audit.classes.compute import ClassAudit, GroupClasses
from fairness_core.audit.findings.charts import LOOKS
from fairness_core.audit.findings.words import clearest
from fairness_core.audit.labels import VERDICTS, group_name
from fairness_core.audit.metrics import METRICS
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import confidence, short, tick
from fairness_core.render.theme import Figure, axis, figure, labelled_axis, literal, rows_axis
from fairness_core.render.traces import Trace, caption, guide, heatmap, hints, points, whiskers
from fairness_core.stats.intervals import divide

_MOST_MATRICES, _MOST_ROWS, _MOST_WRITTEN = 12, 30, 12
_PALE, _INK = "#F1F4F8", "#1C2430"


def classes_chart(result: ClassAudit, place: int) -> Chart:
    ranked = [(name, audit, clearest(audit)) for name, audit in words.worst_first(result, place)]

    def draw() -> Figure:
        parities = [audit.parity[metric] for _, audit, metric in ranked]
        traces = [guide([result.target] * 2, [-0.5, len(ranked) - 0.5], "Target", width=2)]
        for verdict, (colour, symbol) in LOOKS.items():
            if rows := {row: one for row, one in enumerate(parities) if one.verdict == verdict}:
                own = rows.values()
                dots = points(
                    [one.bps for one in own], list(rows), colour, 11, symbol, name=VERDICTS[verdict]
                )
                dots["error_x"] = whiskers([(one.bps, one.low, one.high) for one in own], colour)
                traces.append(
                    dots | hints([f"BPS {one.bps:.1f} ({one.low:.1f} to {one.high:.1f})" for one in own])
                )
        labels = [f"<b>{short(name, 24)}</b>: {METRICS[metric].in_text}" for name, _, metric in ranked]
        across = axis("BPS (100 is parity)", range=[-2, 102], dtick=20)
        return figure(traces, height=96 + 20 * max(len(ranked), 3), xaxis=across, yaxis=rows_axis(labels))

    return Chart(
        f"Each class's clearest gap by {group_name(result.audits[place].by)}, with the worst class first",
        draw,
        "Each class's Bias Parity Score and interval against the target. The table has the same numbers.",
        f"The lines are {confidence(result.alpha)} confidence intervals. For each metric, they hold for all "
        "the classes at once.",
    )


def shares_chart(result: ClassAudit, place: int) -> Chart:
    groups, cut = _some(result, place, _MOST_ROWS)
    audits = {one.name: one.audits[place] for one in result.classes}

    def draw() -> Figure:
        by_class = [
            {g.key: g.metrics["selection_rate"].value for g in audits[name].groups} for name in result.names
        ]
        shares = np.array([[rates[group.key] for rates in by_class] for group in groups], dtype=float)
        tiles = _tiles(
            shares, theme.BLUE, 1.25 * shares.max(), [[literal(name) for name in result.names]] * len(groups)
        )
        across = labelled_axis([short(name) for name in result.names], side="top", fixedrange=True)
        down = rows_axis([short(group_name(group.key), 34) for group in groups], fixedrange=True)
        return figure([tiles], height=60 + 32 * len(groups), xaxis=across, yaxis=down)

    return Chart(
        f"The share of each group that is given each class, by {group_name(result.audits[place].by)}",
        draw,
        "A row for each group and a column for each class. The table of rates has the same numbers.",
        ("A person may have several classes, or none." * result.sets + cut).strip(),
    )


def matrices_chart(result: ClassAudit, place: int) -> Chart:
    size = len(result.names)
    groups, cut = _some(result, place, _MOST_MATRICES if size <= _MOST_WRITTEN else 4)

    def draw() -> Figure:
        across = 2 if size <= 8 else 1
        down, tall = -(-len(groups) // across), 110 + (26 if size <= _MOST_WRITTEN else 16) * size
        labels = [short(name, 10) for name in result.names]
        pairs = [[literal(f"Truly {true}, given {given}") for given in result.names] for true in result.names]
        above = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
        traces, layout, titles = [], {}, []
        for number, group in enumerate(groups):
            row, column = divmod(number, across)
            n, left, top = str(number + 1) if number else "", column / across, 1 - row / down
            wide, high = [left, left + 0.94 / across], [top - (1 - 72 / tall) / down, top - 36 / tall / down]
            counts = np.array(group.matrix, dtype=float)
            tiles = _tiles(
                divide(counts, counts.sum(axis=1, keepdims=True)), theme.colour(group.place), 1.25, pairs
            )
            traces.append(tiles | {"xaxis": f"x{n}", "yaxis": f"y{n}"})
            layout[f"xaxis{n}"] = labelled_axis(
                labels, "Class given", domain=wide, anchor=f"y{n}", fixedrange=True
            )
            side = {"title": axis("True class" * (not column))["title"], "showticklabels": not column}
            layout[f"yaxis{n}"] = rows_axis(labels, domain=high, anchor=f"x{n}", fixedrange=True) | side
            title = f"<b>{tick(group_name(group.key), 40)}</b>: {group.accuracy:.1%} right"
            titles.append(caption(title, sum(wide) / 2, high[1], font={"size": 13}, **above))
        margin = {"l": 8, "r": 0, "t": 8, "b": 8}
        return figure(traces, height=16 + tall * down, annotations=titles, margin=margin, **layout)

    return Chart(
        f"Confusion matrices by {group_name(result.audits[place].by)}",
        draw,
        "For each group, the classes given to the people of each true class. The table of counts has the "
        "numbers of people.",
        f"Each row is a true class, and adds up to 100%. The diagonal shows the correct predictions.{cut}",
    )


def _tiles(shares: np.ndarray, colour: str, darkest: float, names: Sequence[Sequence[str]]) -> Trace:
    texts = [["" if np.isnan(share) else f"{share:.0%}" for share in row] for row in shares]
    hovered = [
        [f"{name}: {text}" for name, text in zip(*row, strict=True)] for row in zip(names, texts, strict=True)
    ]
    written = {"text": texts} if shares.shape[1] <= _MOST_WRITTEN else {"texttemplate": None}
    look = {"zmax": float(darkest), "textfont": {"size": 13, "color": _INK}, **written, **hints(hovered)}
    return heatmap(np.nan_to_num(shares).tolist(), [[0, _PALE], [1, colour]], gap=2, **look)


def _some(result: ClassAudit, place: int, most: int) -> tuple[Sequence[GroupClasses], str]:
    """Returns at most `most` groups, preferring those in the finding and the largest, with any note."""
    groups, (_, audit) = result.audits[place].groups, words.worst_first(result, place)[0]
    if len(groups) <= most:
        return groups, ""
    parity = audit.parity[clearest(audit)]
    ranked = sorted(groups, key=lambda group: (group.key not in (parity.lowest, parity.highest), -group.n))
    keys = {group.key for group in ranked[:most]}
    note = f" {most} of {len(groups):,} groups are drawn: those in the finding, and the largest."
    return [group for group in groups if group.key in keys], note
