"""A selection audit in words and tables."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from fairness_core.audit.local_law_144 import SMALL_PER_CENT, LawTable
from fairness_core.audit.model import Selection
from fairness_core.audit.selection import AdverseImpact, Impact
from fairness_core.figures.audit import impact_chart
from fairness_core.figures.labels import by_name, confidence, group_name, impact_ratio, in_prose
from fairness_core.report.audit.words import group_names
from fairness_core.report.document import Block, Chart, Finding, Sheet, Tone


def finding(impact: AdverseImpact, selection: Selection, alpha: float) -> Finding:
    by, rated = by_name(impact.by), [g for g in impact.groups if g.impact_ratio is not None]
    others = [group for group in rated if group.key != impact.reference]
    if not others or impact.reference is None:
        return Finding(
            f"By {by}, impact ratios are undefined.", "They need two groups, and a reference rate above zero."
        )
    worst = min(others, key=lambda group: group.rate)
    reference = next(group for group in rated if group.key == impact.reference)
    flagged = [group.key for group in others if group.under_four_fifths]
    significant = [group.key for group in others if group.significant]
    headline = (
        f"By {by}, the four-fifths rule flags {group_names(impact.by, flagged)}."
        if flagged
        else f"By {by}, the four-fifths rule flags no group."
    )
    tested = (
        f"the gap is significant for {group_names(impact.by, significant)}"
        if significant
        else "no gap is significant"
    )
    detail = (
        f"{worst.rate:.1%} of {in_prose(impact.by, worst.key)} are "
        f"{'spared' if selection.adverse else 'selected'}, against "
        f"{reference.rate:.1%} of {in_prose(impact.by, reference.key)}: an impact ratio of "
        f"{impact_ratio(worst.impact_ratio or 0)}. At α = {alpha:g}"
        f"{f', corrected for {impact.comparisons:,} comparisons' if impact.comparisons > 1 else ''}, "
        f"{tested}."
    )
    tone: Tone = (
        "bad" if set(flagged) & set(significant) else "unsure" if flagged or significant else "neutral"
    )
    if within := worst.stratified:
        if within.ratio is not None:
            p = "" if within.p_adjusted is None else f" (p = {within.p_adjusted:.3g})"
            detail += f" Within each {selection.stratum}, the ratio is {within.ratio:.3f}{p}."
        if within.reversed:
            headline, tone = f"{headline[:-1]}, but the gap reverses within {selection.stratum}.", "unsure"
    return Finding(headline, detail, tone)


def chart(impact: AdverseImpact) -> list[Chart]:
    if impact.reference is None or all(group.impact_ratio is None for group in impact.groups):
        return []
    title = f"Impact ratios by {by_name(impact.by)}, against {group_name(impact.reference)}"
    return [Chart(title, impact_chart(impact), f"{title}: a bar for each group, and a line at four-fifths.")]


def impact_sheets(impact: AdverseImpact, selection: Selection, alpha: float) -> list[Sheet]:
    by, rate = by_name(impact.by), "Spared" if selection.adverse else "Selected"
    tested = [group for group in impact.groups if group.compared and group.key != impact.reference]
    has_scores = any(group.standardised_difference is not None for group in tested)

    def row(group: Impact) -> dict[str, Any]:
        aside = None if group in tested else "reference" if group.key == impact.reference else "left out"
        return {
            "Group": group_name(group.key),
            "People": group.n,
            rate: group.rate,
            "Impact ratio": group.impact_ratio if group.compared else aside,
            "Under four-fifths": aside or group.under_four_fifths,
            "Shortfall": aside or group.shortfall,
        } | ({"Score gap, d": aside or group.standardised_difference} if has_scores else {})

    note = (
        "Shortfall is how many more people would get the good outcome at the rate of the two groups pooled."
    )
    note += " d is the standardised mean difference in scores from the reference." if has_scores else ""
    formats = {rate: ".1%", "Impact ratio": ".3f", "Shortfall": ",.1f", "Score gap, d": ".2f"}
    sheets = [Sheet(f"Adverse impact by {by}", pd.DataFrame(map(row, impact.groups)), formats, note)]
    if tested:
        sheets.append(_tests(tested, impact, alpha))
    if tested and selection.stratum:
        sheets.append(_strata(tested, f"Within {selection.stratum}, by {by}", alpha))
    return sheets


def _tests(groups: Sequence[Impact], impact: AdverseImpact, alpha: float) -> Sheet:
    columns = [
        "Group",
        "z",
        "z test p",
        "z test p, corrected",
        "Fisher p",
        "Fisher p, corrected",
        "Significant",
    ]
    frame = pd.DataFrame(
        [
            (group_name(g.key), g.z, g.z_p, g.z_p_adjusted, g.fisher_p, g.fisher_p_adjusted, g.significant)
            for g in groups
        ],
        columns=columns,
    )
    corrected = f", with Holm's correction for {impact.comparisons:,} comparisons" * (impact.comparisons > 1)
    note = f"Two-sided, against the reference{corrected}. "
    if all(group.fisher_p is None for group in groups):
        frame = frame.drop(columns=columns[4:6])
        note += "Fisher's test is not run on weighted or repeated rows, or on hundreds of groups."
    else:
        note += f"Significant means that the corrected Fisher p is under {alpha:g}."
    return Sheet(
        f"Tests by {by_name(impact.by)}", frame, {"z": ".2f"} | dict.fromkeys(columns[2:6], ".3g"), note
    )


def _strata(groups: Sequence[Impact], title: str, alpha: float) -> Sheet:
    columns = [
        "Group",
        "Pooled ratio",
        "Ratio within",
        "Low",
        "High",
        "p, corrected",
        "Breslow-Day p",
        "Strata",
        "Reverses",
    ]
    rows = [
        (
            group_name(g.key),
            g.impact_ratio,
            s.ratio,
            s.low,
            s.high,
            s.p_adjusted,
            s.homogeneity_p,
            s.strata,
            s.reversed,
        )
        for g in groups
        if (s := g.stratified)
    ]
    note = (
        f"The Mantel-Haenszel ratio, with its {confidence(alpha)} interval. A small Breslow-Day p means "
        "that the "
        "strata differ, so that one ratio does not describe them all. A stratum that stands in for the "
        "group can hide a real gap."
    )
    return Sheet(
        title,
        pd.DataFrame(rows, columns=columns),
        dict.fromkeys(columns[1:5], ".3f") | dict.fromkeys(columns[5:7], ".3g"),
        note,
    )


def law_subject(table: LawTable) -> str:
    return f"Tier {table.tier}" if table.basis == "tier" else f"{table.basis.capitalize()} rates"


def law_sheet(table: LawTable) -> Sheet:
    count, rate = {
        "selection": ("Selected", "Selection rate"),
        "scoring": ("Above median", "Scoring rate"),
        "tier": ("In tier", "Rate"),
    }[table.basis]
    without = f"Ratio without those under {SMALL_PER_CENT}%"
    frame = pd.DataFrame(
        [
            (
                group_name(c.key),
                c.n,
                c.selected,
                c.rate,
                c.ratio,
                "left out" if c.small else c.ratio_without_small,
            )
            for c in table.categories
        ],
        columns=["Category", "People", count, rate, "Impact ratio", without],
    )
    note = f"People of unknown category, who are in no row: {table.unknown:,}."
    if table.median is not None:
        note += f" The whole sample's median score is {table.median:.10g}."
    formats = {rate: ".1%", "Impact ratio": ".3f", without: ".3f"}
    return Sheet(f"Local Law 144: {law_subject(table)} by {by_name(table.by)}", frame, formats, note)


def section(selection: Selection, alpha: float, *, charts: bool = True) -> list[Block]:
    blocks: list[Block] = []
    for impact in selection.impacts:
        blocks += [finding(impact, selection, alpha), *(chart(impact) if charts else [])]
        blocks += impact_sheets(impact, selection, alpha) if impact.groups else []
    return blocks
