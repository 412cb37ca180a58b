"""The learners side by side, as tables and a report."""

import pandas as pd

from fairness_core.bandit.contrasts import why_no_intervals
from fairness_core.bandit.log import Log
from fairness_core.bandit.ordinary import words
from fairness_core.bandit.ordinary.charts import all_policies, changes_chart, policies_chart, worst_groups
from fairness_core.bandit.ordinary.compute import SAFE, Comparison
from fairness_core.bandit.ordinary.estimates import ESTIMATORS, INTERVALS
from fairness_core.bandit.safe.notes import TERMS, propensity_note
from fairness_core.bandit.safe.outlook import Regions
from fairness_core.bandit.safe.present import evidence, policy_sheet
from fairness_core.bandit.ship.present import ENDS
from fairness_core.render.blocks import Block, Bullets, Heading, Sheet
from fairness_core.result import Glance, glance, plain_fields


def present(comparison: Comparison) -> list[Block]:
    return [words.comparison_finding(comparison), *tables(comparison), *evidence(comparison.safe)]


def report(comparison: Comparison, log: Log, regions: Regions | None) -> list[Block]:
    finding, *rest = present(comparison)
    warnings: list[Block] = [Heading("Warnings"), Bullets(comparison.warnings)] if comparison.warnings else []
    charts = [changes_chart(comparison), policies_chart(comparison, regions)]
    return [finding, *warnings, *charts, *rest, cells(log), Heading("Terms"), Bullets(TERMS)]


@glance.register
def _(comparison: Comparison) -> Glance:
    safe, groups = comparison.safe, worst_groups(comparison)
    own, spec = safe.log.reward.change, f"+.{safe.log.reward.decimals}f"
    rows = [
        {
            "Learner": each.name + " (no solution)" * (each.key == SAFE and safe.policy is None),
            "Overall": (own(each.gain), spec),
            **{f"For {safe.log.group_label(name)}": (own(each.groups[name].change), spec) for name in groups},
        }
        for each in comparison.learners
    ]
    note = "Only the groups most at risk are shown. See to_frame()." * (len(groups) < len(safe.log.groups))
    sheet = Sheet.of(f"Change in {safe.log.reward.name} from the baseline", rows, note)
    frame = pd.DataFrame(
        {"learner": each.key, "group": name, **plain_fields(effect)}
        for each in comparison.learners
        for name, effect in each.groups.items()
    )
    frame = frame.astype(dict.fromkeys(frame.columns[2:], float))
    return Glance([words.comparison_finding(comparison)], sheet, changes_chart(comparison), frame)


def tables(comparison: Comparison) -> list[Sheet]:
    return [policy_sheet(all_policies(comparison), comparison.safe), effects(comparison)]


def effects(comparison: Comparison) -> Sheet:
    reward = comparison.safe.log.reward
    spec = f".{reward.decimals}f"
    rows = [
        {
            "Learner": each.name,
            "Group": name,
            "Mean reward": (reward.level(effect.value), spec),
            "Change": (change, f"+{spec}"),
            "Low": (low, f"+{spec}"),
            "High": (high, f"+{spec}"),
            words.harm_heading(comparison): (effect.harm_share, ".1%"),
            "Effective rows": (effect.effective_rows, ",.0f"),
        }
        for each in comparison.learners
        for name, effect in each.groups.items()
        for change, low, high in [reward.interval(effect.change, effect.low, effect.high)]
    ]
    note = (
        f"{words.replay_note(comparison)} Estimator: {ESTIMATORS[comparison.estimator].name}. "
        "“Effective rows” is the number of equally weighted rows that would give the same precision. "
        f"{ENDS} {words.interval_note(comparison)}"
    )
    if not why_no_intervals(comparison.safe.log):
        note += (
            f" Intervals: {INTERVALS[comparison.interval]}, widened to allow for rare rewards and for "
            "learning from the same log. They describe a learner's mean policy, and are not the safety test."
        )
    return Sheet.of("Each group's mean reward and change from the baseline", rows, note)


def cells(log: Log) -> Sheet:
    reward = log.about.reward
    rows = [
        {
            "Group": group,
            "Arm": arm,
            "Rows": int(log.sums[0, 0, g, a]),
            "Mean reward": (
                reward.level(log.sums[1, 1, g, a] / log.sums[1, 0, g, a]),
                f".{reward.decimals}f",
            ),
            "Propensity": ("varies" if log.design is None else log.design[g, a], ".4f"),
        }
        for g, group in enumerate(log.about.groups)
        for a, arm in enumerate(log.about.actions)
    ]
    return Sheet.of("The log", rows, propensity_note(log.about))
