"""Pictures of the learners: what they choose, and what that does to each group."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fairness_core.bandit.log import About
from fairness_core.bandit.ordinary.compute import Comparison
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.figures import Trace, short, trace
from fairness_core.bandit.safe.outlook import Regions
from fairness_core.render import theme
from fairness_core.render.theme import Figure, axis, figure, translucent

MOST_GROUPS = 4
_CORNERS = np.array([[0, 0], [0.5, 3**0.5 / 2], [1, 0]])
LEARNER_COLOURS = (theme.GREY, theme.RED, theme.VIOLET, theme.PINK, theme.OLIVE)
# Margins that fit themselves make plotly draw a chart several times, which a slider cannot afford.
_NO_REDRAW = {"autoexpand": False}
_ZERO_LINE = {"zeroline": True, "zerolinecolor": theme.GREY, "zerolinewidth": 2}


def worst_groups(comparison: Comparison) -> list[str]:
    """As many groups as a chart can hold: those that failed the test, then those that may lose most."""
    names = comparison.safe.log.groups
    lowest = np.nan_to_num([[each.groups[name].low for each in comparison.learners] for name in names])
    order = np.lexsort([lowest.min(axis=1), [name not in comparison.safe.blocked_by for name in names]])
    return [names[place] for place in sorted(order[:MOST_GROUPS])]


def changes(comparison: Comparison, promised: float | None) -> Figure:
    """`promised` is the safe learner's guaranteed limit on harm, shown where its runs were not counted."""
    about, learners = comparison.safe.log, comparison.learners
    groups, colours = worst_groups(comparison), theme.colours(about.groups)
    rows, gap = np.arange(len(learners)), 0.72 / len(groups)
    traces: list[Any] = []
    for place, name in enumerate(groups):
        effects = [each.groups[name] for each in learners]
        label, y = short(about.group_label(name)), (rows + gap * (place - (len(groups) - 1) / 2)).tolist()
        harm = [effect.harm_share for effect in effects]
        texts = [f"{share:.0%}" if np.isfinite(share) else "undefined" for share in harm]
        if not np.isfinite(harm[-1]):
            harm[-1], texts[-1] = promised or 0, f"≤ {100 * promised:g}%" if promised else "no promise"
        traces += [
            trace(
                "scatter",
                x=[effect.change for effect in effects],
                y=y,
                error_x={
                    "array": [effect.high - effect.change for effect in effects],
                    "arrayminus": [effect.change - effect.low for effect in effects],
                    "width": 0,
                },
                mode="markers",
                marker={"color": colours[name], "symbol": theme.SYMBOLS[place], "size": 11},
                name=label,
                legendgroup=label,
                text=[f"{each.name}, {label}" for each in learners],
                hovertemplate="%{text}: %{x:+.4f}<extra></extra>",
            ),
            trace(
                "bar",
                x=np.nan_to_num(harm).tolist(),
                y=y,
                xaxis="x2",
                orientation="h",
                width=gap * 0.9,
                marker={"color": colours[name]},
                text=texts,
                textposition="outside",
                textfont={"size": 13},
                constraintext="none",
                cliponaxis=False,
                legendgroup=label,
                showlegend=False,
                hoverinfo="skip",
            ),
        ]
    names = [each.name for each in learners[:-1]]
    names.append("<b>Safe learner</b>" + ("<br>(no solution)" if comparison.safe.policy is None else ""))
    legend_fits = sum(len(about.group_label(name)) + 8 for name in groups) <= 36
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": rows[-1] - 0.5, "y1": rows[-1] + 0.5}
    return figure(
        traces,
        height=90 + len(learners) * max(45, 21 * len(groups)),
        barmode="overlay",
        margin={"l": 96, "r": 4, "t": 32, "b": 62} | (_NO_REDRAW if legend_fits else {}),
        xaxis=axis("← harm · change · help →", domain=[0, 0.66], nticks=5, tickangle=0, **_ZERO_LINE),
        xaxis2=axis(
            "Runs that<br>harm", domain=[0.72, 1], range=[0, 1.5], showticklabels=False, showgrid=False
        ),
        yaxis=axis(tickvals=rows.tolist(), ticktext=names, range=[rows[-1] + 0.5, -0.5], showgrid=False),
        shapes=[band | {"fillcolor": translucent(theme.GREEN, 0.1), "line": {"width": 0}, "layer": "below"}],
    )


def triangle(comparison: Comparison, regions: Regions) -> Figure:
    """Every mix of three arms: a corner always plays one arm, and the centre plays each equally."""
    safe, about = comparison.safe, comparison.safe.log
    traces = [
        _area(np.eye(3), "", theme.GREY, 0, "solid"),
        _area(regions.harmless, "Harms no group", theme.GREEN, 0.1, "dot"),
        _area(regions.passing, f"Should pass at δ = {safe.safety.delta:g}", theme.GREEN, 0.35, "solid"),
    ]
    for place, each in enumerate(comparison.learners[:-1]):
        colour, symbol = LEARNER_COLOURS[place % len(LEARNER_COLOURS)], theme.SYMBOLS[place % 5]
        policy = np.array([list(each.policy.values())])
        traces.append(_points(policy, about, each.name, {"color": colour, "symbol": symbol, "size": 11}))
    traces += _safe_points(safe)
    labels = [
        {"x": x, "y": y, "text": short(about.action_label(name)), "showarrow": False, "font": {"size": 14}}
        | {"xanchor": across, "yanchor": "bottom" if y else "top", "yshift": 5 if y else -5}
        for name, (x, y), across in zip(about.actions, _CORNERS, ("left", "center", "right"), strict=True)
    ]
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        traces,
        height=360,
        xaxis=hidden | {"range": [-0.04, 1.04]},
        yaxis=hidden | {"range": [-0.11, 0.98], "scaleanchor": "x"},
        annotations=labels,
        legend={"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "font": {"size": 12}}
        | {"entrywidth": 0.5, "entrywidthmode": "fraction", "maxheight": 160},
        margin={"l": 0, "r": 0, "t": 0, "b": 8 + 20 * -(-(len(traces) - 1) // 2)} | _NO_REDRAW,
    )


def _area(corners: np.ndarray, name: str, colour: str, opacity: float, dash: str) -> Trace:
    x, y = (np.vstack([corners, corners[:1]]) @ _CORNERS).T.tolist()
    return trace(
        "scatter",
        x=x or [None],
        y=y or [None],
        mode="lines",
        fill="toself",
        fillcolor=translucent(colour, opacity),
        line={"color": colour, "width": 1.5, "dash": dash},
        name=name if x else f"{name}: none",
        showlegend=bool(name),
        hoverinfo="skip",
    )


def _points(policies: np.ndarray, about: About, name: str, marker: dict[str, Any], **more: Any) -> Trace:
    x, y = (policies @ _CORNERS).T.tolist()
    arms = [short(about.action_label(arm)) for arm in about.actions]
    mixes = ["<br>".join(f"{arm} {p:.0%}" for arm, p in zip(arms, row, strict=True)) for row in policies]
    options = {"mode": "markers", "hoverinfo": "name+text", "cliponaxis": False} | more
    return trace("scatter", x=x, y=y, name=name, marker=marker, hovertext=mixes, **options)


def _safe_points(safe: SafeResult) -> list[Trace]:
    traces, count = [], len(safe.groups) if safe.safety.per_group else 1
    for served, name, symbol in ((True, "Safe learner", "star"), (False, "Candidate, refused", "star-open")):
        if places := np.flatnonzero(safe.served[:count] == served).tolist():
            labels = [short(safe.log.group_label(safe.log.groups[g])) for g in places]
            named = (
                {"mode": "markers+text", "text": labels, "textposition": "middle right"}
                if 1 < count <= 4
                else {}
            )
            marker = {"color": theme.BLUE, "symbol": symbol, "size": 19}
            traces.append(_points(safe.candidates[places], safe.log, name, marker, **named))
    return traces


def policy_grid(policies: Mapping[str, Sequence[float]], about: About) -> Figure:
    """For any number of arms: a row for each policy, darker where it plays an arm more."""
    arms = [short(about.action_label(name)) for name in about.actions]
    grid = trace(
        "heatmap",
        z=list(policies.values()),
        zmin=0,
        colorscale=[[0, translucent(theme.BLUE, 0.04)], [1, translucent(theme.BLUE, 0.85)]],
        texttemplate="%{z:.0%}" if len(arms) <= 8 else "",
        showscale=len(arms) > 8,
        colorbar={"tickformat": ".0%", "thickness": 10},
        customdata=[arms] * len(policies),
        hovertemplate="%{customdata}: %{z:.1%}<extra></extra>",
        xgap=1,
        ygap=2,
    )
    ticks = list(range(0, len(arms), -(-len(arms) // 12)))
    names = [short(name, 24) for name in policies]
    return figure(
        [grid],
        height=360,
        xaxis=axis(tickvals=ticks, ticktext=[arms[tick] for tick in ticks], showgrid=False),
        yaxis=axis(tickvals=list(range(len(names))), ticktext=names, autorange="reversed", showgrid=False),
    )
