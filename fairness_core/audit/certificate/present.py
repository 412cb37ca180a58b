"""A certified threshold, or No Solution Found, in words, charts and tables."""

import math
from collections.abc import Sequence
from dataclasses import astuple

import pandas as pd

from fairness_core.audit.certificate.cautions import asked_share
from fairness_core.audit.certificate.charts import charts
from fairness_core.audit.certificate.result import Candidate, Certificate, Change, GroupCost, Requirement
from fairness_core.audit.certificate.words import compared_with, finding, moved
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.outcomes import rows_left_out
from fairness_core.base.prose import joined
from fairness_core.render.blocks import EXACT, Block, Paragraph, Sheet
from fairness_core.render.labels import confidence, exactly
from fairness_core.result import Glance, glance


def present(result: Certificate) -> list[Block]:
    return [finding(result), *charts(result), *sheets(result), method(result)]


def on_paper(result: Certificate) -> list[Block]:
    """Returns the report's blocks. It omits the chart of gains and losses, which repeats a table."""
    return [finding(result), *charts(result)[:1], *sheets(result), method(result)]


@glance.register
def _(result: Certificate) -> Glance:
    """Without a certificate the frame has no rows, so that a failed candidate is not mistaken for one."""
    groups = result.candidate.groups if result.candidate and result.thresholds else ()
    rows = [
        (group_name(g.key), g.n, g.covered, g.threshold, *astuple(g.accuracy), *astuple(g.selection_rate))
        for g in groups
    ]
    rates = ["accuracy_before", "accuracy", "selection_rate_before", "selection_rate"]
    frame = pd.DataFrame(rows, columns=["group", "n", "covered", "threshold", *rates])
    for name in ["approved", *["cost"] * bool(result.cost)]:
        changes = [getattr(group, name) for group in groups]
        frame[f"{name}_before"], frame[name] = [c.before for c in changes], [c.after for c in changes]
    sheet = next(iter(sheets(result)), Sheet("", pd.DataFrame()))
    return Glance([finding(result)], sheet, next(iter(charts(result)), None), frame)


def requirement_rows(tests: Sequence[Requirement], before: str) -> list[dict[str, object]]:
    """Returns a table row for each requirement. `before` is the heading of the column of the earlier BPS."""
    return [
        {
            "Metric": JUDGED_METRICS[test.metric].short,
            "Required": (test.required, "g"),
            before: (test.before, ".1f"),
            "BPS": (test.bps, ".1f"),
            "At least": (None if test.low is None else math.floor(100 * test.low) / 100, ".2f"),
            "Met": test.met,
            "Weakest pair": f"{group_name(test.lowest)}, {group_name(test.highest)}"
            if test.lowest and test.highest
            else None,
        }
        for test in tests
    ]


def sheets(result: Certificate) -> list[Sheet]:
    if (candidate := result.candidate) is None:
        return []
    rows = requirement_rows(candidate.requirements, "BPS before")
    note = (
        "The Bias Parity Score (BPS) is the lowest group's value as a percentage of the highest group's. "
        f"“BPS before” is at {compared_with(result, candidate)}. “At least” is a lower bound on the BPS "
        f"with {confidence(result.delta)} confidence. “Weakest pair” names the two groups that set this "
        "bound."
    )
    tests = Sheet.of("The test on held-out people", rows, note)
    return [tests, _cost_sheet(result, candidate)] if result.thresholds else [tests]


def _cost_sheet(result: Certificate, candidate: Candidate) -> Sheet:
    def both(name: str, change: Change | None, spec: str) -> dict[str, tuple[float | None, str]]:
        return {f"{name} before": (change.before, spec), name: (change.after, spec)} if change else {}

    in_money = ",.0f" if candidate.cost and (candidate.cost.before or 0) >= 100 else "#.3g"
    rows = [
        {
            "Group": group_name(group.key) + ("" if group.covered else " (not covered)"),
            "People": group.n,
            "Threshold": (group.threshold, EXACT),
            **both("Approved", group.approved, ".1%"),
            **both("Accuracy", group.accuracy, ".1%"),
            **both("Cost", group.cost, in_money),
            "Worse off in": _losses(group),
        }
        for group in candidate.groups
    ]
    note = (
        "All figures are for held-out people. The “before” columns are at "
        f"{compared_with(result, candidate)}. “Approved” is the share with the favourable outcome: a score "
        f"{'below' if result.adverse else 'at or above'} the threshold."
    )
    if result.cost:
        note += " “Cost” is the mean cost of errors per person."
    if result.per_group:
        note += f" People outside the covered groups get the threshold {exactly(candidate.others)}."
    return Sheet.of("Thresholds and their cost", rows, note)


def _losses(group: GroupCost) -> str:
    dearer = ["cost of errors"] if group.cost and (group.cost.by or 0) > 0 else []
    return joined([*moved(group, -1), *dearer]) or "nothing"


def method(result: Certificate) -> Paragraph:
    best, aims = "cheapest" if result.cost else "nearest" if result.approve else "most accurate", ""
    if result.cost:
        aims += f" A false positive costs {result.cost['fp']:g} and a false negative {result.cost['fn']:g}."
    if result.approve and result.approve_within:
        aims += f" The aim is to approve {asked_share(result.approve, result.approve_within)}."
    if aims:
        aims += " The certificate covers only the BPS. Costs and shares are estimates."
    return Paragraph(
        f"People were split at random (seed {result.seed}). One half ({result.candidate_people:,} people) "
        f"was used to choose the {best} candidate that was likely to pass. The other half "
        f"({result.held_out_people:,}) was held out to test that candidate once, with exact binomial bounds "
        "on the ratio of every pair of groups. The chance of certifying a threshold that truly misses a "
        f"requirement is at most δ = {result.delta:g}, for new people from the same population. This holds "
        "for one attempt. If you try seeds or requirements until one passes, the risks add "
        f"up.{aims}{rows_left_out(result.rows)}"
    )
