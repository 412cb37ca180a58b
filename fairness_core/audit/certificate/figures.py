"""Charts of a certified threshold."""

from collections.abc import Sequence

from fairness_core.audit.certificate.compute import Candidate, Change, GroupCost
from fairness_core.audit.findings.figures import rows_axis
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS, METRICS
from fairness_core.audit.scores.figures import HEIGHT, guide, line, marks
from fairness_core.render import theme
from fairness_core.render.labels import tick
from fairness_core.render.theme import Figure, axis, figure

_COLOURS = (theme.VIOLET, theme.RED, theme.OLIVE, theme.PINK, theme.SKY)


def choice_chart(candidate: Candidate, chosen: str | None) -> Figure:
    """Accuracy and each required BPS by threshold, on the candidate half. `chosen` labels the one cut."""
    sweep, requirements = candidate.sweep, candidate.requirements
    traces = [
        line(sweep.thresholds, 100 * METRICS["accuracy"].value(sweep.overall), "Accuracy, %", theme.GREEN)
    ]
    for place, requirement in enumerate(requirements):
        metric, colour = JUDGED_METRICS[requirement.metric], _COLOURS[place % len(_COLOURS)]
        dash = theme.DASHES[2 + place % (len(theme.DASHES) - 2)]
        traces.append(
            line(sweep.thresholds, sweep.bps(metric, candidate.compared), f"{metric.short} BPS", colour, dash)
        )
    for required in sorted({requirement.required for requirement in requirements}):
        traces.append(guide(sweep.thresholds[[0, -1]], [required] * 2, f"Required: {required:g}"))
    cuts = {"most accurate": candidate.most_accurate} | ({chosen: candidate.others} if chosen else {})
    return figure(
        traces,
        height=HEIGHT,
        xaxis=axis("One threshold for everyone"),
        yaxis=axis("Accuracy and BPS", range=[-2, 102], hoverformat=".1f"),
        **marks(cuts),
    )


def cost_chart(groups: Sequence[GroupCost]) -> Figure:
    """What each group gains or loses against the most accurate threshold."""

    def bars(name: str, changes: list[Change], colour: str, pattern: str) -> dict[str, object]:
        points = [100 * (change.by or 0) for change in changes]
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": points,
            "y": list(range(len(groups))),
            "text": [f"{point:+z.1f}" for point in points],
            "textposition": "outside",
            "cliponaxis": False,
            "marker": {"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
            "hoverinfo": "name+text",
        }

    accuracies, rates = [group.accuracy for group in groups], [group.selection_rate for group in groups]
    points = [0, *(100 * (change.by or 0) for change in accuracies + rates)]
    margin = max(0.25 * (max(points) - min(points)), 0.5)
    return figure(
        [bars("Accuracy", accuracies, theme.GREEN, ""), bars("Positive decisions", rates, theme.GREY, "/")],
        height=max(HEIGHT, 100 + 38 * len(groups)),
        barmode="group",
        xaxis=axis(
            "Change, in percentage points",
            range=[min(points) - margin, max(points) + margin],
            zeroline=True,
            zerolinecolor=theme.GREY,
        ),
        yaxis=rows_axis([tick(group_name(group.key), 22) for group in groups]),
    )
