"""A search for hidden subgroups in words, a chart and a table."""

import pandas as pd

from fairness_core.audit.findings.words import cut, people
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.subgroups.compute import Search, Subgroup
from fairness_core.audit.subgroups.scan import FEWEST_PEOPLE
from fairness_core.base.prose import joined
from fairness_core.render import theme
from fairness_core.render.blocks import Block, Chart, Finding, Paragraph, Sheet
from fairness_core.render.labels import confidence, tick
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    rows_axis,
)
from fairness_core.render.traces import (
    points,
    whiskers,
)
from fairness_core.result import Glance, glance

_STATUSES = {
    "confirmed": ("Confirmed", theme.RED, "diamond"),
    "explained": ("Explained by the others", theme.ORANGE, "square"),
    "unconfirmed": ("Not confirmed", theme.BLUE, "circle"),
}


def present(result: Search) -> list[Block]:
    return [finding(result), *_charts(result), *_sheets(result), method(result)]


@glance.register
def _(result: Search) -> Glance:
    numbers = dict.fromkeys(["value", "low", "high", "others", "bps", "bps_at_most"], float)
    rows = [vars(one) | {"subgroup": _described(one)} for one in (*result.subgroups, *result.unconfirmed)]
    frame = pd.DataFrame(rows, columns=["subgroup", "status", "n", *numbers]).astype(numbers)
    sheet = next(iter(_sheets(result)), Sheet("", pd.DataFrame()))
    return Glance([finding(result)], sheet, next(iter(_charts(result)), None), frame)


def finding(result: Search) -> Finding:
    metric, columns = METRICS[result.metric], joined(result.attributes, 12)
    if result.constant and not result.subgroups:
        return Finding(
            "The search cannot find anything, because everyone gets the same decision.",
            "Check the threshold or the positive value.",
            "unsure",
        )
    if not result.searched:
        return Finding(
            f"No subgroup of {columns} is large enough to search.",
            f"A subgroup needs at least {FEWEST_PEOPLE} people who count towards its {metric.name} in half "
            "of the data, and other people to compare with.",
            "unsure",
        )
    searched = f"{result.searched:,} subgroup{'s' * (result.searched != 1)} of {columns}"
    if not result.subgroups:
        return Finding(
            f"No subgroup is confirmed to have a {result.worse} {metric.name} than everyone else.",
            f"The search covered {searched}. This does not prove fairness: the search can miss a small "
            "subgroup or a small gap.",
        )
    worst, count = result.subgroups[0], len(result.subgroups)
    # A gap in the base rate, or one that may come from pooling the strata, is not treatment by the model.
    stratum = None if result.pooled_over in worst.where else result.pooled_over
    pooled = f" This pools every {stratum}, so the gap may not hold within each {stratum}." * bool(stratum)
    fares = ("fares", "fare") if result.metric == "base_rate" or pooled else ("is treated", "are treated")
    who = f"One subgroup {fares[0]}" if count == 1 else f"{count} subgroups {fares[1]}"
    which = f"{':' if count == 1 else ', most clearly'} “{_described(worst)}”"
    return Finding(
        f"{who} worse than everyone else on the {metric.name}{which}.{pooled}",
        f"The subgroup's {metric.name} is {worst.value:{metric.spec}}, compared with "
        f"{worst.others:{metric.spec}} for everyone else. Held-out data ({people(worst.n)} in the subgroup) "
        f"confirm this with {confidence(result.alpha)} confidence, after a search of {searched}.",
        "unsure" if pooled else "bad",
    )


def _described(subgroup: Subgroup) -> str:
    return " & ".join(f"{column}: {value}" for column, value in subgroup.where.items())


def _charts(result: Search) -> list[Chart]:
    """Returns a chart of each tested subgroup beside everyone else, if the metric is defined for any."""
    metric = METRICS[result.metric]
    tested = [s for s in (*result.subgroups, *result.unconfirmed) if s.value is not None]

    def draw() -> Figure:
        traces = []
        for status, (name, colour, symbol) in _STATUSES.items():
            if rows := {row: subgroup for row, subgroup in enumerate(tested) if subgroup.status == status}:
                reach = whiskers([(s.value, s.low, s.high) for s in rows.values()], colour)
                values = [subgroup.value for subgroup in rows.values()]
                traces.append(points(values, list(rows), colour, 12, symbol, name=name, error_x=reach))
        x, y = [subgroup.others for subgroup in tested], list(range(len(tested)))
        traces.append(points(x, y, theme.GREY, 12, "circle-open", rim={"width": 2.5}, name="Everyone else"))
        across, ticks = f"{metric.short}: {result.worse} is worse", ".0%" if metric.spec == ".1%" else ""
        return figure(
            [trace | {"hoverinfo": "x+name"} for trace in traces],
            height=max(100 + 34 * len(tested), 190),
            xaxis=axis(across, tickformat=ticks, hoverformat=metric.spec, rangemode="tozero"),
            yaxis=rows_axis([tick(_described(subgroup), 32) for subgroup in tested]),
        )

    title = f"{metric.title} of each suspected subgroup, on held-out people"
    note = (
        f"The bars are each subgroup's own {confidence(result.alpha)} confidence interval. The test that "
        "confirms a subgroup is stricter. The held-out people are the half that the search did not see."
    )
    return [Chart(title, draw, finding(result).headline, note)] if tested else []


def _sheets(result: Search) -> list[Sheet]:
    metric = METRICS[result.metric]
    rows = [
        {
            "Subgroup": _described(subgroup),
            "Result": _STATUSES[subgroup.status][0],
            "People": subgroup.n,
            metric.short: (subgroup.value, metric.spec),
            "Everyone else": (subgroup.others, metric.spec),
            "BPS": (subgroup.bps, ".1f"),
            "BPS at most": (subgroup.bps_at_most or 100.0, ".1f"),
        }
        for subgroup in (*result.subgroups, *result.unconfirmed)
    ]
    note = (
        "All figures are for held-out people. “BPS” is the Bias Parity Score (100 is parity) between the "
        "subgroup and everyone else, including people with unknown values. “BPS at most” is an upper bound, "
        "corrected for the number of subgroups tested. A bound under 100 confirms the gap."
    )
    return [Sheet.of("Subgroups tested", rows, note)] if rows else []


def method(result: Search) -> Paragraph:
    threshold = result.threshold
    positive = "" if threshold is None else f"A score is positive if it is {cut(threshold, result.median)}. "
    return Paragraph(
        f"{positive}People were split at random (seed {result.seed}). The search tried combinations of up "
        f"to three columns on {result.search_people:,} people. It kept a subgroup only if the subgroups "
        "already kept did not explain its gap. Those subgroups were then tested on the other "
        f"{result.held_out_people:,} people, with exact binomial bounds and Bonferroni's correction. The "
        f"chance of wrongly confirming any subgroup is at most α = {result.alpha:g}, for one metric and one "
        "attempt. The search does not show what causes a gap."
    )
