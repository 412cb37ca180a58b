"""Every arm against the baseline, and a rule beside other policies, as charts and tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from fairness_core.bandit.arms import ArmEffect
from fairness_core.bandit.contrasts import why_no_intervals
from fairness_core.bandit.labels import chart_labels
from fairness_core.bandit.log import About
from fairness_core.bandit.outcomes import Outcome
from fairness_core.bandit.rules.drawing import tree_chart
from fairness_core.bandit.rules.words import in_words
from fairness_core.bandit.safe import phrases
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.needs import unit
from fairness_core.bandit.safe.records import Rival, RivalEffect
from fairness_core.base.prose import joined
from fairness_core.render import theme
from fairness_core.render.blocks import Chart, Sheet
from fairness_core.render.labels import confidence, short
from fairness_core.render.theme import Figure, axis, figure, rows_axis
from fairness_core.render.traces import caption, points, rule, whiskers

Effects = Mapping[str, Sequence[ArmEffect] | Sequence[RivalEffect]]
"""Each group's change, under the name of an arm or a policy."""
ENDS = "“Low” and “High” give the confidence interval of the change."
_MOST_ROWS = 60
_RIVALS = {"without_features": "Best policy without features", "ordinary": "Ordinary contextual learner"}


def change_title(outcome: Outcome) -> str:
    left, right = ("help", "harm") if outcome.minimise else ("harm", "help")
    return f"← {left} · {short(outcome.column, 14)} · {right} →"


def _interval_note(safe: SafeResult, what: str) -> str:
    return (
        f"The {confidence(safe.safety.delta)} confidence intervals hold for {what} together. So an interval "
        "can include zero for a group that passes the safety test."
    )


def _arms_note(safe: SafeResult) -> str:
    if np.isnan([effect.low for effect in safe.arms]).all():
        return f"No intervals are given, because {why_no_intervals(safe.log)}."
    return _interval_note(
        safe, "all arms and groups of one outcome" if safe.log.results[1:] else "all arms and groups"
    )


def arms_chart(safe: SafeResult, outcome: Outcome) -> Chart:
    about, by_arm = safe.log, dict[str, list[ArmEffect]]()
    for effect in safe.arms:
        if effect.outcome == outcome.column:
            by_arm.setdefault(about.action_label(effect.arm), []).append(effect)
    title = f"Change in {outcome.name} under each arm, compared with {phrases.baseline(safe)}"
    return _effects_chart(title, about, outcome, by_arm, _arms_note(safe))


def arms_sheet(safe: SafeResult) -> Sheet:
    about, spec = safe.log, f".{max(outcome.decimals for outcome in safe.log.results)}f"
    rows = [
        {
            "Outcome": about.outcome(effect.outcome).name,
            "Arm": effect.arm,
            "Group": about.group_label(effect.group, effect.attribute),
            unit(safe).capitalize(): effect.rows,
            "Baseline": (effect.baseline, spec),
            "Change": (effect.change, f"+{spec}"),
            "Low": (effect.low, f"+{spec}"),
            "High": (effect.high, f"+{spec}"),
        }
        for outcome in about.results
        for effect in safe.arms
        if effect.outcome == outcome.column
    ]
    return Sheet.of("Every arm against the baseline", rows, f"{ENDS} {_arms_note(safe)}")


def rule_chart(safe: SafeResult) -> Chart:
    title = "The rule" if safe.policy else "The refused candidate, which must not be served"
    return tree_chart(safe.rivals[0].rule, title, safe.log.action_column)


def _name(safe: SafeResult, rival: Rival) -> str:
    return _RIVALS.get(rival.key, "Safe learner" if safe.policy else "Refused candidate")


def rivals_chart(safe: SafeResult) -> Chart:
    effects, reward = {_name(safe, rival): rival.groups for rival in safe.rivals}, safe.log.reward
    note = "The changes are estimated on the safety rows. Only the first policy is tested. " + _interval_note(
        safe, "all groups of one policy"
    )
    return _effects_chart(f"Change in {reward.name} under each policy", safe.log, reward, effects, note)


def rivals_sheet(safe: SafeResult) -> Sheet:
    about, spec = safe.log, f"+.{safe.log.reward.decimals}f"
    rows = [
        {
            "Policy": _name(safe, rival),
            "Group": about.group_label(effect.group, effect.attribute),
            "Change": (effect.change, spec),
            "Low": (effect.low, spec),
            "High": (effect.high, spec),
            "Overall change": (rival.gain, spec),
        }
        for rival in safe.rivals
        for effect in rival.groups
    ]
    return Sheet.of(f"Change in {about.reward.name} under each policy", rows, ENDS)


def about_rivals(safe: SafeResult) -> tuple[str, ...]:
    """Returns a sentence about each policy that was not tested."""
    about, reward, found = safe.log, safe.log.reward, []
    leads = (
        "The best policy without features would serve",
        "An ordinary contextual learner, which uses the features but ignores harm, would serve",
    )
    for lead, rival in zip(leads, safe.rivals[1:], strict=True):
        changes = {
            f"{about.the_group(one.group, one.attribute)} ({reward.signed(one.change)})": sorted(
                end / reward.scale for end in (one.low, one.high)
            )
            for one in rival.groups
        }
        harmed = joined((name for name, (_, high) in changes.items() if high < 0), 3)
        doubted = joined((name for name, (low, _) in changes.items() if not low >= 0), 3)
        harm = f"It harms {harmed}" if harmed else f"Harm to {doubted} is not ruled out" if doubted else ""
        found.append(
            f"{lead} {in_words(rival.rule, about.action_column)}. That policy changes {reward.name} "
            "by an estimated "
            f"{reward.signed(rival.gain)} overall." + f" {harm}." * bool(harm)
        )
    return tuple(found)


def _effects_chart(title: str, about: About, outcome: Outcome, effects: Effects, note: str) -> Chart:
    """Draws each arm's effect. If there are too many groups, it shows those with the worst estimates."""
    gains = np.array([[one.change / outcome.scale for one in each] for each in effects.values()])
    shown = sorted(np.argsort(gains.min(axis=0), kind="stable")[: max(_MOST_ROWS // len(effects) - 1, 1)])
    if len(shown) < gains.shape[1]:
        note += f" The chart shows the worst {len(shown)} of {gains.shape[1]:,} groups. The table has all."
    alt = " ".join(
        f"{name}: "
        + joined(
            f"{outcome.signed(each[g].change)} for {about.group_label(each[g].group, each[g].attribute)}"
            for g in shown
        )
        + "."
        for name, each in effects.items()
    )
    return Chart(title, lambda: _effects(about, outcome, effects, shown), alt, note)


def _effects(about: About, outcome: Outcome, effects: Effects, shown: Sequence[int]) -> Figure:
    ticks, headings, rows, drawn, colours = list[str](), [], list[int](), [], []
    for name, each in zip(chart_labels(effects, 40), effects.values(), strict=True):
        heading = f"<b>{name}</b>"
        headings.append(caption(heading, 0, len(ticks), xref="paper", xanchor="left", font={"size": 14}))
        rows += range(len(ticks) + 1, len(ticks) + 1 + len(shown))
        drawn += [each[g] for g in shown]
        ticks += ["", *chart_labels((about.group_label(each[g].group, each[g].attribute) for g in shown), 24)]
        colours += [theme.colour(g) for g in shown]
    changes, margin = [one.change for one in drawn], 16 + 7 * max(map(len, ticks))
    dots = points(changes, rows, theme.GREY, 11, marker={"color": colours, "size": 11}) | {
        "error_x": whiskers([(one.change, one.low, one.high) for one in drawn], theme.GREY, cap=0),
        "hovertext": [f"{outcome.signed(one.low)} to {outcome.signed(one.high)}" for one in drawn],
        "hoverinfo": "text",
    }
    figures = [
        caption(outcome.signed(change), 1, row, xref="paper", xanchor="left", font={"size": 13})
        for change, row in zip(changes, rows, strict=True)
    ]
    return figure(
        [dots],
        height=56 + 23 * len(ticks),
        showlegend=False,
        margin={"l": min(margin, 190), "r": 72, "t": 4, "b": 48, "autoexpand": False},
        xaxis=axis(change_title(outcome), rangemode="tozero", nticks=7, tickangle=0),
        yaxis=rows_axis(ticks),
        annotations=[*({**each, "xshift": 4 - min(margin, 190)} for each in headings), *figures],
        shapes=[rule("x", 0, theme.GREY, layer="below")],
    )
