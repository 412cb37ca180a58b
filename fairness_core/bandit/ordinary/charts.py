"""Charts of the learners: what they choose, and what that does to each group."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from fairness_core.bandit.labels import chart_labels
from fairness_core.bandit.log import About
from fairness_core.bandit.ordinary import words
from fairness_core.bandit.ordinary.compute import Comparison
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.outlook import Regions
from fairness_core.bandit.safe.phrases import mix
from fairness_core.bandit.safe.present import safe_policies
from fairness_core.bandit.ship.present import change_title
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    labelled_axis,
    literal,
    rows_axis,
    translucent,
)
from fairness_core.render.traces import (
    Trace,
    area,
    bars,
    caption,
    heatmap,
    points,
    shade,
    whiskers,
)

LEARNER_COLOURS = (theme.GREY, theme.RED, theme.VIOLET, theme.PINK, theme.OLIVE)
_MOST_GROUPS = 4
_MOST_POLICIES = 14
_PALE_BLUE = "#EAF3FA"  # opaque, because plotly picks a cell's text colour as if the page were white
_CORNERS = np.array([[0, 0], [0.5, 3**0.5 / 2], [1, 0]])
# Margins that fit themselves make plotly draw a chart several times, which a slider cannot afford.
_NO_REDRAW = {"autoexpand": False}
_ZERO_LINE = {"zeroline": True, "zerolinecolor": theme.GREY, "zerolinewidth": 2}


def worst_groups(comparison: Comparison) -> list[str]:
    """Returns as many groups as fit a chart: first those that failed, then those that may lose most."""
    names = comparison.safe.log.groups
    lowest = np.nan_to_num([[each.groups[name].low for each in comparison.learners] for name in names])
    order = np.lexsort([lowest.min(axis=1), [name not in comparison.safe.blocked_by for name in names]])
    return [names[place] for place in sorted(order[:_MOST_GROUPS])]


def changes_chart(comparison: Comparison) -> Chart:
    safe = comparison.safe
    promised = safe.safety.delta if safe.guaranteed else None
    note = f"{words.interval_note(comparison)} {words.harm_note(comparison)}"
    if promised and comparison.safe_trials is None:
        note += " The safe learner's bar is its guarantee, δ."
    if len(safe.log.groups) > _MOST_GROUPS:
        note += f" The chart shows the {_MOST_GROUPS} groups most at risk, out of {len(safe.log.groups):,}."
    finding = words.comparison_finding(comparison)
    alt = f"Each group's change from the baseline under each learner. {finding.headline}"
    return Chart("What each learner does to each group", lambda: _changes(comparison, promised), alt, note)


def _changes(comparison: Comparison, promised: float | None) -> Figure:
    """`promised` is the safe learner's guaranteed limit on harm, shown where its runs were not counted."""
    about, learners = comparison.safe.log, comparison.learners
    groups, colours = worst_groups(comparison), theme.colours(about.groups)
    last, gap, traces = len(learners) - 1, 0.72 / len(groups), []
    labels = chart_labels(map(about.group_label, groups))
    for place, (name, label) in enumerate(zip(groups, labels, strict=True)):
        effects = [each.groups[name] for each in learners]
        y = [row + gap * (place - (len(groups) - 1) / 2) for row in range(len(learners))]
        harm = [effect.harm_share for effect in effects]
        texts = [literal(words.share_of_runs(share)) if np.isfinite(share) else "not given" for share in harm]
        if not np.isfinite(harm[-1]):
            harm[-1], texts[-1] = promised or 0, f"≤ {100 * promised:g}%" if promised else "no guarantee"
        intervals = [about.reward.interval(effect.change, effect.low, effect.high) for effect in effects]
        dots = points([each[0] for each in intervals], y, colours[name], 11, theme.SYMBOLS[place]) | {
            "error_x": whiskers(intervals, cap=0),
            "text": [f"{each.name}, {label}" for each in learners],
            "hovertemplate": "%{text}: %{x:+.4f}<extra></extra>",
        }
        runs = bars(np.nan_to_num(harm).tolist(), y, colours[name], text=texts, xaxis="x2", width=gap * 0.9)
        runs |= {"textfont": {"size": 13}, "constraintext": "none", "showlegend": False, "hoverinfo": "skip"}
        traces += [dots | {"name": label, "legendgroup": label}, runs | {"legendgroup": label}]
    names = [each.name for each in learners[:-1]]
    names.append("<b>Safe learner</b>" + ("<br>(no solution)" if comparison.safe.policy is None else ""))
    legend_fits = sum(len(about.group_label(name)) + 8 for name in groups) <= 36
    return figure(
        traces,
        height=90 + len(learners) * max(45, 21 * len(groups)),
        barmode="overlay",
        margin={"l": 96, "r": 4, "t": 32, "b": 62} | (_NO_REDRAW if legend_fits else {}),
        xaxis=axis(change_title(about.reward), domain=[0, 0.66], nticks=5, tickangle=0, **_ZERO_LINE),
        xaxis2=axis(
            words.harm_heading(comparison).replace("that ", "that<br>"),
            domain=[0.72, 1],
            range=[0, 1.8],
            showticklabels=False,
            showgrid=False,
        ),
        yaxis=rows_axis(names),
        shapes=[shade("y", last - 0.5, last + 0.5, theme.GREEN, 0.1)],
    )


def all_policies(comparison: Comparison) -> dict[str, list[float]]:
    bandits = {each.name: list(each.policy.values()) for each in comparison.learners[:-1]}
    return bandits | safe_policies(comparison.safe)


def policies_chart(comparison: Comparison, regions: Regions | None) -> Chart:
    """Draws a triangle if there are `regions`, which needs three arms. Otherwise it draws a grid."""
    about, named = comparison.safe.log, dict(list(all_policies(comparison).items())[:_MOST_POLICIES])
    mixes = {name: mix(about, dict(zip(about.actions, p, strict=True))) for name, p in named.items()}
    alt = " ".join(f"{name}: {mix}." for name, mix in mixes.items())
    if regions is None:
        note = "The tables give the exact probabilities."
        return Chart("How often each learner chooses each arm", lambda: _grid(named, about), alt, note)
    note = (
        "A point is a policy. The nearer it is to a corner, the more often it chooses that arm. The green "
        "regions are estimates, and assume one policy for all groups."
    )
    alt = f"A triangle of policies. {alt}"
    return Chart("Each learner's mix of the three arms", lambda: _triangle(comparison, regions), alt, note)


def _triangle(comparison: Comparison, regions: Regions) -> Figure:
    """Draws every mix of three arms. A corner is one arm alone, and the centre is an equal mix."""
    safe, about = comparison.safe, comparison.safe.log
    traces = [
        _region(np.eye(3), "", theme.GREY, 0, "solid"),
        _region(regions.harmless, "Harms no group", theme.GREEN, 0.1, "dot"),
        _region(regions.passing, f"Should pass at δ = {safe.safety.delta:g}", theme.GREEN, 0.35, "solid"),
    ]
    for place, each in enumerate(comparison.learners[:-1]):
        colour, symbol = LEARNER_COLOURS[place % len(LEARNER_COLOURS)], theme.SYMBOLS[place % 5]
        traces.append(_policies(np.array([list(each.policy.values())]), about, each.name, colour, 11, symbol))
    traces += _safe_policies(safe)
    labels = [
        caption(arm, x, y, font={"size": 14}, xanchor=side, yanchor="bottom" if y else "top")
        | {"yshift": 5 if y else -5}
        for arm, (x, y), side in zip(arm_labels(about), _CORNERS, ("left", "center", "right"), strict=True)
    ]
    hidden = {"visible": False, "fixedrange": True, "constrain": "domain"}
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


def _region(corners: np.ndarray, name: str, colour: str, opacity: float, dash: str) -> Trace:
    x, y = (np.vstack([corners, corners[:1]]) @ _CORNERS).T.tolist()
    edge = {"color": colour, "width": 1.5, "dash": dash}
    legend = {"name": name if x else f"{name}: none", "showlegend": bool(name)}
    return area(x or [None], y or [None], translucent(colour, opacity), line=edge, **legend)


def _policies(policies: np.ndarray, about: About, name: str, colour: str, size: int, symbol: str) -> Trace:
    (x, y), arms = (policies @ _CORNERS).T.tolist(), arm_labels(about)
    mixes = ["<br>".join(f"{arm} {p:.0%}" for arm, p in zip(arms, row, strict=True)) for row in policies]
    dots = points(x, y, colour, size, symbol, name=name, cliponaxis=False)
    return dots | {"hovertext": mixes, "hoverinfo": "name+text"}


def _safe_policies(safe: SafeResult) -> Iterator[Trace]:
    count = len(safe.log.groups) if safe.safety.per_group else 1
    for served, name, symbol in ((True, "Safe learner", "star"), (False, "Refused candidate", "star-open")):
        if places := np.flatnonzero(safe.served[:count] == served).tolist():
            stars = _policies(safe.candidates[places], safe.log, name, theme.BLUE, 19, symbol)
            if 1 < count <= 4:
                labels = chart_labels(safe.log.group_label(safe.log.groups[g]) for g in places)
                stars |= {"mode": "markers+text", "text": labels, "textposition": "middle right"}
            yield stars


def _grid(policies: Mapping[str, Sequence[float]], about: About) -> Figure:
    """Draws a row for each policy, which is darker where the policy chooses an arm more often."""
    arms = arm_labels(about)
    grid = heatmap(
        list(policies.values()),
        [[0, _PALE_BLUE], [1, theme.BLUE]],
        gap=2,
        xgap=1,
        texttemplate="%{z:.0%}" if len(arms) <= 8 else "",
        showscale=len(arms) > 8,
        colorbar={"tickformat": ".0%", "thickness": 10},
        customdata=[arms] * len(policies),
        hovertemplate="%{customdata}: %{z:.1%}<extra></extra>",
    )
    ticks = list(range(0, len(arms), -(-len(arms) // 12)))
    across = axis(tickvals=ticks, ticktext=[arms[place] for place in ticks], showgrid=False)
    across |= {"autotickangles": [0, -30, -90], "ticklabeloverflow": "allow"}  # or the last label is hidden
    down = labelled_axis(chart_labels(policies, 28), autorange="reversed")
    return figure([grid], height=360, xaxis=across, yaxis=down)


def arm_labels(about: About) -> list[str]:
    return chart_labels(map(about.action_label, about.actions))
