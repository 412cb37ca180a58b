"""A certified threshold, or No Solution Found, in words, charts and tables."""

import math
from dataclasses import astuple

import pandas as pd

from fairness_core.audit.certificate.compute import Candidate, Certificate, GroupCost
from fairness_core.audit.certificate.figures import choice_chart, cost_chart
from fairness_core.audit.findings.words import flags, required
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.scores.present import USUAL_RATES
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import EXACT, Block, Chart, Finding, Paragraph, Sheet
from fairness_core.render.labels import confidence, exactly
from fairness_core.result import Glance, glance

_NOTICEABLE = 0.0005


def present(result: Certificate) -> list[Block]:
    return [finding(result), *charts(result), *sheets(result), method(result)]


@glance.register
def _(result: Certificate) -> Glance:
    """Without a certificate no group has a threshold, lest the candidate's pass for one."""
    groups = result.candidate.groups if result.candidate and result.thresholds else ()
    rows = [
        (group_name(g.key), g.n, g.covered, g.threshold, *astuple(g.accuracy), *astuple(g.selection_rate))
        for g in groups
    ]
    rates = ["accuracy_before", "accuracy", "selection_rate_before", "selection_rate"]
    frame = pd.DataFrame(rows, columns=["group", "n", "covered", "threshold", *rates])
    sheet = next(iter(sheets(result)), Sheet("", pd.DataFrame()))
    return Glance([finding(result)], sheet, next(iter(charts(result)), None), frame)


def finding(result: Certificate) -> Finding:
    asked, candidate = f"{required(result.required)} by {group_name(result.by)}", result.candidate
    if result.thresholds is None or candidate is None:
        return Finding(
            f"No Solution Found: no threshold is shown to meet {asked}.", result.reason or "", "unsure"
        )
    subject = (
        "Thresholds for each group meet"
        if result.per_group
        else f"A threshold of {exactly(candidate.others)} meets"
    )
    claim = f"{subject} {asked}, with {'about ' * result.approximate}{confidence(result.delta)} confidence"
    if left_out := sum(not group.covered for group in candidate.groups):
        claim += f", leaving out {counted(left_out, 'group')} under the minimum size"
    cost = f"{_accuracy(candidate)} {_losers(candidate.groups, result.adverse)}"
    if not USUAL_RATES[0] <= (rate := candidate.selection_rate.after or 0) <= USUAL_RATES[1]:
        cost = f"Nearly everyone gets the same decision: {rate:.1%} are positive. {cost}"
    if result.per_group:
        cuts = [
            f"{group_name(group.key)} {exactly(group.threshold)}"
            for group in candidate.groups
            if group.covered
        ]
        cost = f"They are {joined(cuts)}. {cost}"
    if candidate.useless:
        constant = f"Giving everyone the commoner outcome is right for {candidate.constant_accuracy:.1%}."
        return Finding(f"{claim}, but the decisions are useless.", f"{constant} {cost}", "bad")
    if candidate.flags:
        flagged = f"But the four-fifths rule flags {flags(result.by, candidate.flags, None)}."
        return Finding(f"{claim}. {flagged}", cost, "unsure")
    return Finding(f"{claim}.", cost, "good")


def _accuracy(candidate: Candidate) -> str:
    accuracy, plain = candidate.accuracy, candidate.most_accurate
    if all(group.threshold == plain for group in candidate.groups):
        return f"That is also the most accurate threshold ({accuracy.after:.1%}), so it costs nothing."
    change = 100 * (accuracy.by or 0)
    return (
        f"Accuracy is {accuracy.after:.1%}, against {accuracy.before:.1%} at the most accurate threshold "
        f"({plain:.6g}): {'a cost' if change <= 0 else 'a gain'} of {abs(change):.1f} points."
    )


def _losses(group: GroupCost, adverse: bool) -> tuple[bool, bool]:
    """Whether a group gets fewer right decisions, and fewer favourable ones."""
    favourable = (group.selection_rate.by or 0) * (-1 if adverse else 1)
    return (group.accuracy.by or 0) <= -_NOTICEABLE, favourable <= -_NOTICEABLE


def _losers(groups: tuple[GroupCost, ...], adverse: bool) -> str:
    sentences = []
    for kind, loss in enumerate(("Accuracy falls", "Favourable decisions fall")):
        if names := [group_name(group.key) for group in groups if _losses(group, adverse)[kind]]:
            sentences.append(f"{loss} for {'every group' if len(names) == len(groups) else joined(names)}.")
    return " ".join(sentences) or "No group loses."


def charts(result: Certificate) -> list[Chart]:
    candidate = result.candidate
    if candidate is None:
        return []
    chosen = None if result.per_group else "certified" if result.thresholds else "tried"
    choice = Chart(
        "For comparison: one cut for all" if result.per_group else "Accuracy and BPS on the candidate half",
        lambda: choice_chart(candidate, chosen),
        "Accuracy and each required BPS against the threshold, on the candidate half.",
        "On the candidate half, a cut needs room above the requirement to pass on the held-out half too.",
    )
    if result.thresholds is None:
        return [choice]
    cost = Chart(
        "Who gains and who loses",
        lambda: cost_chart(candidate.groups),
        _losers(candidate.groups, result.adverse),
        "On the held-out half, against the most accurate threshold. A positive decision is taken to be "
        f"the {'bad' if result.adverse else 'favourable'} outcome.",
    )
    return [choice, cost]


def sheets(result: Certificate) -> list[Sheet]:
    candidate = result.candidate
    if candidate is None:
        return []
    tests = pd.DataFrame(
        {
            "Metric": JUDGED_METRICS[test.metric].short,
            "Required": test.required,
            "BPS before": test.before,
            "BPS": test.bps,
            "At least": None if test.low is None else math.floor(100 * test.low) / 100,
            "Met": test.met,
            "Weakest pair": f"{group_name(test.lowest)}, {group_name(test.highest)}"
            if test.lowest and test.highest
            else None,
        }
        for test in candidate.requirements
    )
    test = Sheet(
        "The test on held-out people",
        tests,
        {"Required": "g", "BPS before": ".1f", "BPS": ".1f", "At least": ".2f"},
        f"Before is at the most accurate threshold, {candidate.most_accurate:.6g}. At least is a lower bound "
        f"with {confidence(result.delta)} confidence, set by the weakest pair of groups.",
    )
    return [test, _cost_sheet(result, candidate)] if result.thresholds else [test]


def _cost_sheet(result: Certificate, candidate: Candidate) -> Sheet:
    kinds = ("accuracy", "favourable decisions")
    frame = pd.DataFrame(
        {
            "Group": group_name(group.key) + ("" if group.covered else " (not covered)"),
            "People": group.n,
            "Threshold": group.threshold,
            "Accuracy before": group.accuracy.before,
            "Accuracy": group.accuracy.after,
            "Positive before": group.selection_rate.before,
            "Positive": group.selection_rate.after,
            "Loses": joined(
                [kind for kind, lost in zip(kinds, _losses(group, result.adverse), strict=True) if lost]
            )
            or "nothing",
        }
        for group in candidate.groups
    )
    note = "On held-out people. A score at or above the threshold is positive."
    if result.per_group:
        note += f" People in no covered group get {exactly(candidate.others)}."
    rates = dict.fromkeys(["Accuracy before", "Accuracy", "Positive before", "Positive"], ".1%")
    return Sheet("Thresholds and their cost", frame, rates | {"Threshold": EXACT}, note)


def method(result: Certificate) -> Paragraph:
    return Paragraph(
        f"People were split at random (seed {result.seed}): {result.candidate_people:,} to choose the most "
        f"accurate candidate that was likely to pass, and {result.held_out_people:,} held out to test it "
        "once, with exact binomial bounds on the ratio of every pair of groups. The chance of certifying "
        f"something that truly misses a requirement is at most δ = {result.delta:g}, for new people drawn "
        "like these. That is for one attempt: trying seeds or requirements until one passes adds up the "
        "risks."
    )
