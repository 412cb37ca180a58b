"""The results as tables."""

from collections.abc import Mapping

import pandas as pd

from fairness_core.bandit.comparison import Comparison
from fairness_core.bandit.contrasts import why_withheld
from fairness_core.bandit.estimates import ESTIMATORS, INTERVALS
from fairness_core.bandit.experiments import Curves
from fairness_core.bandit.log import Log
from fairness_core.bandit.present import words
from fairness_core.bandit.safe import SafeResult
from fairness_core.render.blocks import Block, Bullets, Heading, Paragraph, Sheet
from fairness_core.stats.bounds import BOUNDS
from fairness_core.tables import RowAccount

CHANGE = "+.4f"


def describe_safe(safe: SafeResult) -> list[Block]:
    return [words.safe_finding(safe), policies(safe_policies(safe), safe), *_evidence(safe)]


def describe_comparison(comparison: Comparison) -> list[Block]:
    chosen = policies(all_policies(comparison), comparison.safe)
    return [words.comparison_finding(comparison), chosen, effects(comparison), *_evidence(comparison.safe)]


def _evidence(safe: SafeResult) -> list[Block]:
    return [
        Heading("The safe learner's steps"),
        Bullets(tuple(f"{title}. {text}" for title, text in words.steps(safe).items())),
        tests(safe),
        Paragraph(f"{rows_note(safe.rows)} {words.baseline_note(safe.log)} The seed is {safe.seed}."),
        Heading("What δ covers"),
        Bullets(words.what_delta_covers(safe)),
    ]


def rows_note(rows: RowAccount) -> str:
    reasons = "; ".join(f"{reason}, {count:,}" for reason, count in rows.left_out.items())
    return f"Rows read: {rows.read:,}. Used: {rows.used:,}." + (f" Left out: {reasons}." if reasons else "")


def safe_policies(safe: SafeResult) -> dict[str, list[float]]:
    count, named = len(safe.groups) if safe.safety.per_group else 1, {}
    for name, policy, served in zip(safe.groups, safe.candidates[:count].tolist(), safe.served, strict=False):
        whom = f", {safe.log.group_label(name)}" if safe.safety.per_group else ""
        named[f"{'Safe learner' if served else 'Refused candidate'}{whom}"] = policy
    return named


def all_policies(comparison: Comparison) -> dict[str, list[float]]:
    bandits = {each.name: list(each.policy.values()) for each in comparison.learners[:-1]}
    return bandits | safe_policies(comparison.safe)


def policies(named: Mapping[str, list[float]], safe: SafeResult) -> Sheet:
    frame = pd.DataFrame({"Arm": safe.log.actions, **named})
    return Sheet("Policies: the probability of each arm", frame, dict.fromkeys(named, ".3f"))


def tests(safe: SafeResult) -> Sheet:
    verdicts = {True: "passed", False: "not passed", None: "not tested"}
    frame = pd.DataFrame(
        {
            "Group": name,
            "Share": test.share,
            "Candidate rows": test.candidate_rows,
            "Safety rows": test.safety_rows,
            "Baseline": test.baseline,
            "Change": test.change,
            "Lower bound": test.bound,
            "Test": verdicts[test.passed],
        }
        for name, test in safe.groups.items()
    )
    bound = (
        "Bound: the candidate's lower t bound less the baseline's upper one, as in the thesis."
        if safe.safety.is_thesis
        else f"Bound: {BOUNDS[safe.safety.bound].name}."
    )
    formats = {"Share": ".1%", "Baseline": ".4f", "Change": CHANGE, "Lower bound": CHANGE}
    note = f"{bound} The change is the test's own estimate, which other estimators need not match exactly."
    return Sheet("The safety test", frame, formats, note)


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
    return Sheet("The log", frame, {"Mean reward": ".4f", "Propensity": ".4f"}, words.baseline_note(about))


def sizes(curves: Mapping[str, Curves]) -> Sheet:
    frame = pd.DataFrame(
        {
            "Bound": name,
            "Rows": point.rows,
            "Logs": point.trials,
            "Gain": point.gain,
            "Chance of a solution": point.solution,
            "Chance of harm": point.harm,
            "Harm, low": point.harm_low,
            "Harm, high": point.harm_high,
        }
        for name, curve in curves.items()
        for point in curve.points
    )
    return Sheet("Against data size", frame, {"Gain": ".4f"} | dict.fromkeys(frame.columns[4:], ".1%"))
