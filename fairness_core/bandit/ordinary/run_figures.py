"""Pictures of the replays: what the bandits choose as time passes, and how their runs differ."""

from typing import Any

import numpy as np

from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.ordinary.compute import SAFE, Comparison, Performance
from fairness_core.bandit.ordinary.figures import LEARNER_COLOURS
from fairness_core.bandit.safe.figures import short, trace
from fairness_core.render import theme
from fairness_core.render.theme import Figure, axis, figure, translucent

MOST_ARMS = 5
_ARM_COLOURS = (theme.GREEN, theme.RED, theme.VIOLET, theme.SKY, theme.OLIVE)


def _learning(comparison: Comparison) -> tuple[list[Performance], list[int]]:
    """The learners that learn, and the arms that they choose most."""
    learners = [each for each in comparison.learners if each.key != SAFE and LEARNERS[each.key].learns]
    played = np.sum([list(each.policy.values()) for each in learners], axis=0)
    return learners, sorted(np.argsort(-played)[:MOST_ARMS].tolist())


def choices_over_time(comparison: Comparison) -> Figure:
    about, (learners, arms) = comparison.safe.log, _learning(comparison)
    traces, layout, titles = [], {}, []
    rows = -(-len(learners) // 2)
    for place, each in enumerate(learners):
        assert each.replays is not None
        (row, column), n = divmod(place, 2), str(place + 1) if place else ""
        across, top = [0.54 * column, 0.54 * column + 0.46], 1 - row / rows * 1.08 - 0.07
        layout[f"xaxis{n}"] = axis("Step" if row == rows - 1 else "", domain=across, anchor=f"y{n}", nticks=4)
        layout[f"yaxis{n}"] = axis(
            domain=[max(top - 0.74 / rows, 0), top],
            anchor=f"x{n}",
            range=[0, 1.02],
            tickformat=".0%",
            dtick=0.5,
        ) | {"showticklabels": not column}
        titles.append(
            {"text": each.name, "x": 0.5, "y": 1, "xref": f"x{n} domain", "yref": f"y{n} domain"}
            | {"showarrow": False, "yanchor": "bottom"}
        )
        traces += [
            trace(
                "scatter",
                x=each.replays.times,
                y=each.replays.choices[:, arm],
                xaxis=f"x{n}",
                yaxis=f"y{n}",
                mode="lines",
                line={"color": _ARM_COLOURS[k], "dash": theme.DASHES[k], "width": 2.5},
                name=short(about.action_label(about.actions[arm])),
                legendgroup=str(arm),
                showlegend=not place,
            )
            for k, arm in enumerate(arms)
        ]
    return figure(traces, height=360, annotations=titles, **layout)


def spread_of_runs(comparison: Comparison, most: int = 200) -> Figure:
    """A dot for each run: how often it played the arm that the learners favour."""
    learners, arm = _learning(comparison)[0], favourite_arm(comparison)
    traces = []
    for place, each in enumerate(learners):
        assert each.replays is not None
        played = each.replays.policies[:most, arm]
        colour = LEARNER_COLOURS[list(LEARNERS).index(each.key) % len(LEARNER_COLOURS)]
        marker = {"color": translucent(colour, 0.55), "size": 6}
        y = place + np.linspace(-0.3, 0.3, played.size)
        traces.append(
            trace("scatter", x=played, y=y, mode="markers", marker=marker, name=each.name, hoverinfo="x")
        )
    ticks: dict[str, Any] = {
        "tickvals": list(range(len(learners))),
        "ticktext": [each.name for each in learners],
    }
    return figure(
        traces,
        height=360,
        showlegend=False,
        xaxis=axis("Share of the run's choices", range=[-0.02, 1.02], tickformat=".0%"),
        yaxis=axis(autorange="reversed", showgrid=False, **ticks),
    )


def favourite_arm(comparison: Comparison) -> int:
    return int(np.sum([list(each.policy.values()) for each in _learning(comparison)[0]], axis=0).argmax())
