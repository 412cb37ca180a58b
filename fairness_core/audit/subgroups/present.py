"""A search for hidden subgroups in words, a chart and a table."""

import pandas as pd

from fairness_core.audit.findings.words import cut, people
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.subgroups.compute import Search
from fairness_core.audit.subgroups.figures import STATUSES, described, subgroups_chart
from fairness_core.audit.subgroups.scan import FEWEST_PEOPLE
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Block, Chart, Finding, Paragraph, Sheet
from fairness_core.render.labels import confidence
from fairness_core.result import Glance, glance


def present(result: Search) -> list[Block]:
    return [finding(result), *_charts(result), *_sheets(result), method(result)]


@glance.register
def _(result: Search) -> Glance:
    numbers = ["value", "low", "high", "others", "bps", "bps_at_most"]
    rows = [vars(one) | {"subgroup": described(one)} for one in (*result.subgroups, *result.unconfirmed)]
    frame = pd.DataFrame(rows, columns=["subgroup", "status", "n", *numbers]).astype(
        dict.fromkeys(numbers, float)
    )
    sheet = next(iter(_sheets(result)), Sheet("", pd.DataFrame()))
    return Glance([finding(result)], sheet, next(iter(_charts(result)), None), frame)


def finding(result: Search) -> Finding:
    metric, columns = METRICS[result.metric], joined(result.attributes, 12)
    if result.constant and not result.subgroups:
        return Finding(
            "The search says nothing, because everyone gets the same decision.",
            "Check the threshold or the positive value.",
            "unsure",
        )
    if not result.searched:
        return Finding(
            f"No subgroup of {columns} is large enough to search.",
            f"One needs {FEWEST_PEOPLE} people behind its {metric.name} in half of the data, and others to "
            "compare with.",
            "unsure",
        )
    searched = f"{result.searched:,} subgroup{'s' * (result.searched != 1)} of {columns}"
    if not result.subgroups:
        return Finding(
            f"No subgroup is confirmed to have a {result.worse} {metric.name} than everyone else.",
            f"The search took in {searched}. That is no proof of fairness: a small subgroup or a slight gap "
            "can be missed.",
        )
    worst, count = result.subgroups[0], len(result.subgroups)
    # The base rate describes the data, so a gap in it is no treatment by the model.
    fares = ("fares", "fare") if result.metric == "base_rate" else ("is treated", "are treated")
    on = f"on the {metric.name}"
    headline = (
        f"One subgroup {fares[0]} worse than everyone else {on}: “{described(worst)}”."
        if count == 1
        else f"{count} subgroups {fares[1]} worse than everyone else {on}, most clearly “{described(worst)}”."
    )
    return Finding(
        headline,
        f"Its {metric.name} is {worst.value:{metric.spec}} ({people(worst.n)} held out), against "
        f"{worst.others:{metric.spec}} for everyone else. That is confirmed with {confidence(result.alpha)} "
        f"confidence after a search of {searched}.",
        "bad",
    )


def _charts(result: Search) -> list[Chart]:
    tested = [s for s in (*result.subgroups, *result.unconfirmed) if s.value is not None]
    if not tested:
        return []
    metric = METRICS[result.metric]
    return [
        Chart(
            f"{metric.title} of each suspected subgroup, on held-out people",
            lambda: subgroups_chart(tested, metric, result.worse),
            finding(result).headline,
            f"Whiskers are each subgroup's own {confidence(result.alpha)} interval; confirming asks for "
            "more.",
        )
    ]


def _sheets(result: Search) -> list[Sheet]:
    metric = METRICS[result.metric]
    rows = [
        {
            "Subgroup": described(subgroup),
            "Result": STATUSES[subgroup.status],
            "People": subgroup.n,
            metric.short: subgroup.value,
            "Everyone else": subgroup.others,
            "BPS": subgroup.bps,
            "BPS at most": subgroup.bps_at_most or 100.0,
        }
        for subgroup in (*result.subgroups, *result.unconfirmed)
    ]
    formats = {metric.short: metric.spec, "Everyone else": metric.spec, "BPS": ".1f", "BPS at most": ".1f"}
    note = (
        "On held-out people. BPS is between the subgroup and everyone else, unknown values included; its "
        "bound is corrected for the number tested, and under 100 confirms the gap."
    )
    return [Sheet("Subgroups tested", pd.DataFrame(rows), formats, note)] if rows else []


def method(result: Search) -> Paragraph:
    positive = (
        ""
        if result.threshold is None
        else f"A score is positive if it is {cut(result.threshold, result.median)}. "
    )
    return Paragraph(
        f"{positive}"
        f"People were split at random (seed {result.seed}). Combinations of up to three attributes were "
        f"searched among {result.search_people:,} of them, each new suspect having to stand out beyond those "
        f"before it. Only the suspects were tested on the other {result.held_out_people:,}, with exact "
        "binomial bounds and Bonferroni's correction. The chance of confirming any subgroup that is no "
        f"worse off than everyone else is at most α = {result.alpha:g}, for one metric and one attempt. A "
        "gap does not show its cause."
    )
