"""Charts of a certificate."""

from itertools import cycle

from fairness_core.audit.certificate.aim import Aim
from fairness_core.audit.certificate.result import Candidate, Certificate
from fairness_core.audit.certificate.words import compared_with, who_gains_and_loses
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS, METRICS
from fairness_core.audit.scores.charts import HEIGHT, curve, marks
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import tick
from fairness_core.render.theme import Figure, axis, figure, rows_axis
from fairness_core.render.traces import Trace, bars, guide

_COLOURS = (theme.VIOLET, theme.RED, theme.OLIVE, theme.PINK, theme.SKY)


def charts(result: Certificate) -> list[Chart]:
    if (candidate := result.candidate) is None:
        return []
    choice = _choice_chart(result, candidate)
    return [choice] if result.thresholds is None else [choice, _cost_chart(result, candidate)]


def _choice_chart(result: Certificate, candidate: Candidate) -> Chart:
    def draw() -> Figure:
        sweep, requirements, cuts = candidate.sweep, candidate.requirements, candidate.sweep.thresholds
        traces = [curve(cuts, 100 * METRICS["accuracy"].value(sweep.overall), "Accuracy, %", theme.GREEN)]
        if result.in_use is not None or result.approve:
            approved = 100 * Aim(adverse=result.adverse).approved(sweep.overall)
            traces.append(curve(cuts, approved, "Approved, %", theme.BLUE, theme.DASHES[1]))
        for requirement, colour, dash in zip(requirements, cycle(_COLOURS), cycle(theme.DASHES[2:])):
            metric = JUDGED_METRICS[requirement.metric]
            bps = sweep.bps(metric, candidate.compared)
            traces.append(curve(cuts, bps, f"{metric.short} BPS", colour, dash))
        for level in sorted({requirement.required for requirement in requirements}):
            traces.append(guide(cuts[[0, -1]], [level] * 2, f"Required: {level:g}"))
        marked = {"most accurate": candidate.most_accurate}
        if result.in_use is not None:
            marked = {"in use": result.in_use}
        if not result.per_group:
            marked["certified" if result.thresholds else "tried"] = candidate.others
        up = axis("Per cent, or BPS", range=[-2, 102], hoverformat=".1f")
        across = axis("One threshold for everyone")
        return figure(traces, height=HEIGHT, xaxis=across, yaxis=up, **marks(marked))

    return Chart(
        "For comparison: one threshold for all" if result.per_group else "Accuracy and BPS by threshold",
        draw,
        "Accuracy and each required BPS against the threshold, on the half of the data used to choose it.",
        "This chart uses the half of the data on which the threshold was chosen. A threshold needs a margin "
        "above the required BPS to pass on the held-out half too.",
    )


def _cost_chart(result: Certificate, candidate: Candidate) -> Chart:
    groups = candidate.groups

    def changes(x: list[float], name: str, colour: str, hatched: bool) -> Trace:
        y, text = list(range(len(x))), [f"{change:+z.1f}" for change in x]
        return bars(x, y, colour, hatched=hatched, name=name, text=text, hoverinfo="name+text")

    def draw() -> Figure:
        right = [100 * (group.accuracy.by or 0) for group in groups]
        positive = [100 * (group.approved.by or 0) for group in groups]
        low, high = min([0, *right, *positive]), max([0, *right, *positive])
        room = max(0.25 * (high - low), 0.5)
        across = axis("Change, in percentage points", range=[low - room, high + room])
        return figure(
            [
                changes(right, "Accuracy", theme.GREEN, hatched=False),
                changes(positive, "Approved", theme.GREY, hatched=True),
            ],
            height=max(HEIGHT, 90 + 38 * len(groups)),
            barmode="group",
            xaxis=across | {"zeroline": True, "zerolinecolor": theme.GREY},
            yaxis=rows_axis([tick(group_name(group.key), 22) for group in groups]),
        )

    note = (
        f"Changes on the held-out half, compared with {compared_with(result, candidate)}. “Approved” means "
        f"the favourable outcome, which is a {'negative' if result.adverse else 'positive'} decision."
    )
    return Chart("Who gains and who loses", draw, who_gains_and_loses(groups), note)
