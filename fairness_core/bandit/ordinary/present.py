"""The learners side by side, as tables, charts and a report."""

import pandas as pd

from fairness_core.bandit.contrasts import why_withheld
from fairness_core.bandit.log import Log
from fairness_core.bandit.ordinary import figures, run_figures, words
from fairness_core.bandit.ordinary.compute import SAFE, Comparison
from fairness_core.bandit.ordinary.estimates import ESTIMATORS, INTERVALS
from fairness_core.bandit.safe.outlook import Regions
from fairness_core.bandit.safe.present import CHANGE, evidence, policy_sheet, safe_policies
from fairness_core.bandit.safe.words import baseline_note, mix
from fairness_core.render.blocks import Block, Bullets, Chart, Heading, Sheet
from fairness_core.result import Glance, glance, plain_fields

_MOST_POLICIES = 14


def present(comparison: Comparison) -> list[Block]:
    return [words.comparison_finding(comparison), *tables(comparison), *evidence(comparison.safe)]


def report(comparison: Comparison, log: Log, regions: Regions | None) -> list[Block]:
    finding, *rest = present(comparison)
    warnings: list[Block] = [Heading("Warnings"), Bullets(comparison.warnings)] if comparison.warnings else []
    charts = [changes_chart(comparison), policies_chart(comparison, regions)]
    return [finding, *warnings, *charts, *rest, cells(log)]


@glance.register
def _(comparison: Comparison) -> Glance:
    safe, groups = comparison.safe, figures.worst_groups(comparison)
    rows = pd.DataFrame(
        {
            "Learner": each.name + " (no solution)" * (each.key == SAFE and safe.policy is None),
            "Overall": each.gain,
            **{f"For {safe.log.group_label(name)}": each.groups[name].change for name in groups},
        }
        for each in comparison.learners
    )
    note = "These groups are the most at risk; to_frame() has all." * (len(groups) < len(safe.groups))
    sheet = Sheet("Change from the baseline", rows, dict.fromkeys(rows.columns[1:], CHANGE), note)
    frame = pd.DataFrame(
        {"learner": each.key, "group": name, **plain_fields(effect)}
        for each in comparison.learners
        for name, effect in each.groups.items()
    )
    frame = frame.astype(dict.fromkeys(frame.columns[2:], float))
    return Glance([words.comparison_finding(comparison)], sheet, changes_chart(comparison), frame)


def tables(comparison: Comparison) -> list[Sheet]:
    return [policy_sheet(all_policies(comparison), comparison.safe), effects(comparison)]


def all_policies(comparison: Comparison) -> dict[str, list[float]]:
    bandits = {each.name: list(each.policy.values()) for each in comparison.learners[:-1]}
    return bandits | safe_policies(comparison.safe)


def effects(comparison: Comparison) -> Sheet:
    frame = pd.DataFrame(
        {
            "Learner": each.name,
            "Group": name,
            "Return": effect.value,
            "Change": effect.change,
            "Low": effect.low,
            "High": effect.high,
            "Runs that harm": effect.harm_share,
            "Effective rows": effect.effective_rows,
        }
        for each in comparison.learners
        for name, effect in each.groups.items()
    )
    formats = {"Return": ".4f", "Runs that harm": ".0%", "Effective rows": ",.0f"}
    note = (
        f"{words.replay_note(comparison)} Estimator: {ESTIMATORS[comparison.estimator].name}. "
        f"{words.interval_note(comparison)}"
    )
    if not why_withheld(comparison.safe.log):
        note += (
            f" Intervals: {INTERVALS[comparison.interval]}, widened to allow for rare rewards and for "
            "learning from the same log. They are about the mean policy, and are not the safety test."
        )
    formats |= dict.fromkeys(("Change", "Low", "High"), CHANGE)
    return Sheet("Each group's return and change from the baseline", frame, formats, note)


def cells(log: Log) -> Sheet:
    about, sums = log.about, log.sums
    frame = pd.DataFrame(
        {
            "Group": group,
            "Arm": arm,
            "Rows": int(sums[0, 0, g, a]),
            "Mean reward": sums[1, 1, g, a] / sums[1, 0, g, a],
            "Propensity": "varies" if log.design is None else log.design[g, a],
        }
        for g, group in enumerate(about.groups)
        for a, arm in enumerate(about.actions)
    )
    return Sheet("The log", frame, {"Mean reward": ".4f", "Propensity": ".4f"}, baseline_note(about))


def policies_chart(comparison: Comparison, regions: Regions | None) -> Chart:
    """A triangle where there are `regions`, as there are with three arms."""
    about, named = comparison.safe.log, dict(list(all_policies(comparison).items())[:_MOST_POLICIES])
    mixes = {name: mix(about, dict(zip(about.actions, p, strict=True))) for name, p in named.items()}
    alt = " ".join(f"{name}: {mix}." for name, mix in mixes.items())
    if regions is None:
        note = "The tables give every policy in full."
        return Chart(
            "How often each learner plays each arm", lambda: figures.policy_grid(named, about), alt, note
        )
    note = "A corner always plays one arm. The regions are estimates, for one policy serving every group."
    alt = f"A triangle of policies. {alt}"
    return Chart("Where each learner's policy lies", lambda: figures.triangle(comparison, regions), alt, note)


def changes_chart(comparison: Comparison) -> Chart:
    safe = comparison.safe
    promised = safe.safety.delta if safe.guaranteed else None
    note = f"{words.interval_note(comparison)} Chance makes some harmless runs look harmful."
    if promised and comparison.safe_trials is None:
        note += " The safe learner's bar is its guarantee, δ."
    if len(safe.groups) > figures.MOST_GROUPS:
        note += f" Of {len(safe.groups):,} groups, these {figures.MOST_GROUPS} are most at risk."
    finding = words.comparison_finding(comparison)
    alt = f"Each group's change from the baseline under each learner. {finding.headline}"
    return Chart(
        "What each learner does to each group", lambda: figures.changes(comparison, promised), alt, note
    )


def time_charts(comparison: Comparison) -> tuple[Chart, Chart]:
    about = comparison.safe.log
    favourite = about.action_label(about.actions[run_figures.favourite_arm(comparison)])
    few = f" The {run_figures.MOST_ARMS} most played arms are shown." * (
        len(about.actions) > run_figures.MOST_ARMS
    )
    return (
        Chart(
            "Arm choice over time",
            lambda: run_figures.choices_over_time(comparison),
            f"The share of runs that choose each arm at each step. Overall, {favourite} is chosen most.",
            f"The share of runs choosing each arm, until half of the runs have ended.{few}",
        ),
        Chart(
            f"How much single runs play {favourite}",
            lambda: run_figures.spread_of_runs(comparison),
            f"A dot for each run of each learner, at the share of its choices that went to {favourite}.",
            "A dot is a run. Dots at both ends mean that runs lock onto whichever arm started well.",
        ),
    )
