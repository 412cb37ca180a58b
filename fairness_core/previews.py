"""One small result of each subject, as a sentence and a chart, for the home page."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fairness_core.audit.findings.compute import AuditResult
from fairness_core.bandit.ordinary.compute import Comparison
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import confidence
from fairness_core.render.theme import Figure, axis, figure, rows_axis
from fairness_core.render.traces import bars, rule

_HEIGHT = 128


class Bar(NamedTuple):
    label: str
    value: float
    text: str
    colour: str


def of_compas(result: AuditResult) -> Chart:
    """The false positive rates of the first group column, with their BPS."""
    audit = result.audits[0]
    rates = [(group, group.metrics["fpr"].value or 0) for group in audit.groups]
    rows = [Bar(group.key[0], rate, f"{rate:.0%}", theme.colour(group.place)) for group, rate in rates]
    parity = audit.parity["fpr"]
    return _chart(
        "Share of defendants with no new offence whom the COMPAS risk score rated high-risk",
        rows,
        f"The Bias Parity Score is {parity.bps:.0f}, where 100 means equal rates. Its "
        f"{confidence(result.alpha)} confidence interval is {parity.low:.0f} to {parity.high:.0f}.",
    )


def of_tutoring(comparison: Comparison, ordinary: str, points: float) -> Chart:
    """What one `ordinary` bandit and the safe learner do to each group's score, out of so many `points`."""
    bandit = next(learner for learner in comparison.learners if learner.key == ordinary)
    learners = {"Ordinary": bandit, "Safe": comparison.learners[-1]}
    rows = [
        Bar(f"{name}: {group}", effect.change, _signed(points * effect.change), theme.colour(place))
        for name, learner in learners.items()
        for place, (group, effect) in enumerate(learner.groups.items())
    ]
    return _chart(
        f"Change in quiz score (out of {points:g}) when a learner picks the tutorial, in a synthetic study",
        rows,
        f"An ordinary learner ({bandit.name} sampling) and the safe learner, each compared with picking at "
        "random.",
    )


def of_rescue(thresholds: Mapping[str, float]) -> Chart:
    rows = [
        Bar(f"Sailor {name}", worth, f"{worth:.2f}×", theme.colour(place))
        for place, (name, worth) in enumerate(thresholds.items())
    ]
    cheapest, dearest = (
        min(thresholds, key=thresholds.__getitem__),
        max(thresholds, key=thresholds.__getitem__),
    )
    return _chart(
        "How far each sailor's reward must be raised before a drone will try a risky rescue",
        rows,
        f"The designers valued both equally, but sailor {dearest} needs "
        f"{thresholds[dearest] / thresholds[cheapest]:.2f} times the reward that sailor {cheapest} does.",
    )


def _signed(number: float) -> str:
    return f"{number:+.2f}".replace("-", "−")


def _chart(title: str, rows: Sequence[Bar], note: str) -> Chart:
    def draw() -> Figure:
        labels, values, texts, colours = map(list, zip(*rows, strict=True))
        lowest, highest = min(*values, 0), max(*values, 0)
        room = 0.3 * (highest - lowest)
        hidden: dict[str, Any] = {"visible": False, "range": [lowest - room * (lowest < 0), highest + room]}
        trace = bars(values, list(range(len(rows))), colours, text=texts, hoverinfo="skip")
        return figure(
            [trace | {"textfont": {"size": 14}}],
            height=_HEIGHT,
            margin={"l": 116, "r": 0, "t": 4, "b": 4, "autoexpand": False},
            xaxis=axis(fixedrange=True, **hidden),
            yaxis=rows_axis(labels, fixedrange=True, automargin=False, ticklabelstandoff=4),
            shapes=[rule("x", 0, theme.GREY)],
            bargap=0.3 if len(rows) > 2 else 0.45,
        )

    return Chart(title, draw, f"{title}. " + "; ".join(f"{row.label}: {row.text}" for row in rows), note)
