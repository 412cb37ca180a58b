"""Charts of the replays: what the bandits choose as time passes, and how their runs differ."""

import numpy as np

from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.ordinary.charts import LEARNER_COLOURS, arm_labels
from fairness_core.bandit.ordinary.compute import SAFE, Comparison, Performance
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    labelled_axis,
    share_axis,
    translucent,
)
from fairness_core.render.traces import (
    caption,
    line,
    points,
)

_MOST_ARMS = 5
_MOST_RUNS = 200
_ARM_COLOURS = (theme.GREEN, theme.RED, theme.VIOLET, theme.SKY, theme.OLIVE)


def time_charts(comparison: Comparison) -> tuple[Chart, Chart]:
    """Draws the bandits that learn, and the arms that they choose most."""
    about = comparison.safe.log
    learners = [each for each in comparison.learners if each.key != SAFE and LEARNERS[each.key].learns]
    played = np.sum([list(each.policy.values()) for each in learners], axis=0)
    arms = {arm: arm_labels(about)[arm] for arm in sorted(np.argsort(-played)[:_MOST_ARMS].tolist())}
    favourite = about.action_label(about.actions[played.argmax()])
    few = f" The chart shows the {_MOST_ARMS} arms that are chosen most." * (len(about.actions) > _MOST_ARMS)
    return (
        Chart(
            "Arm choice over time",
            lambda: _choices(learners, arms),
            f"The chance of choosing each arm at each step. Overall, {favourite} is chosen most.",
            f"Each line is the chance of choosing an arm, until half of the runs have ended.{few}",
        ),
        Chart(
            f"How often each run chooses the arm “{favourite}”",
            lambda: _spread(learners, played.argmax()),
            f"A dot for each run of each learner, at the share of its choices that went to {favourite}.",
            "Each dot is a run. The wider the dots spread, the more a bandit's choices depend on luck.",
        ),
    )


def _choices(learners: list[Performance], arms: dict[int, str]) -> Figure:
    traces, layout, titles = [], {}, []
    rows = -(-len(learners) // 2)
    for place, each in enumerate(learners):
        assert each.replays is not None
        (row, column), n = divmod(place, 2), str(place + 1) if place else ""
        across, top = [0.54 * column, 0.54 * column + 0.46], 1 - row / rows * 1.08 - 0.07
        up = share_axis(domain=[max(top - 0.74 / rows, 0), top], anchor=f"x{n}", range=[0, 1.02], dtick=0.5)
        layout[f"xaxis{n}"] = axis("Step" if row == rows - 1 else "", domain=across, anchor=f"y{n}", nticks=4)
        layout[f"yaxis{n}"] = up | {"showticklabels": not column}
        titles.append(caption(each.name, 0.5, 1, xref=f"x{n} domain", yref=f"y{n} domain", yanchor="bottom"))
        panel = {"xaxis": f"x{n}", "yaxis": f"y{n}", "showlegend": not place}
        for (arm, name), colour, dash in zip(arms.items(), _ARM_COLOURS, theme.DASHES, strict=False):
            x, y = each.replays.times, each.replays.choices[:, arm]
            traces.append(line(x, y, colour, dash, name=name, legendgroup=str(arm)) | panel)
    return figure(traces, height=360, annotations=titles, **layout)


def _spread(learners: list[Performance], arm: int) -> Figure:
    """Draws a dot for each run, which shows how often the run chose this arm."""
    traces = []
    for place, each in enumerate(learners):
        assert each.replays is not None
        played = each.replays.policies[:_MOST_RUNS, arm]
        colour = LEARNER_COLOURS[list(LEARNERS).index(each.key) % len(LEARNER_COLOURS)]
        y = place + np.linspace(-0.3, 0.3, played.size)
        traces.append(points(played, y, translucent(colour, 0.55), 6, name=each.name, hoverinfo="x"))
    across = share_axis("Share of the run's choices")
    down = labelled_axis([each.name for each in learners], autorange="reversed")
    return figure(traces, height=360, showlegend=False, xaxis=across, yaxis=down)
