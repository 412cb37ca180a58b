"""A selection audit in words and tables."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from fairness_core.audit.findings.words import flags, group_names, without_strata
from fairness_core.audit.impact.compute import AdverseImpact, Impact, Selection
from fairness_core.audit.impact.figures import impact_chart
from fairness_core.audit.impact.law_sheets import law_sheet
from fairness_core.audit.labels import group_name, impact_ratio, in_prose
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Block, Chart, Finding, Heading, Sheet, Tone
from fairness_core.render.labels import confidence

_MOST_STRATA_NAMED = 6


def finding(impact: AdverseImpact, selection: Selection, alpha: float) -> Finding:
    by, rated = group_name(impact.by), [g for g in impact.groups if g.impact_ratio is not None]
    others = [group for group in rated if group.key != impact.highest]
    if not others or impact.highest is None or impact.reference is None:
        return Finding(
            f"By {by}, impact ratios are undefined.", "They need two groups, and a highest rate above zero."
        )
    if all(group.rate == 1 for group in rated):
        return Finding(
            f"By {by}, impact ratios say nothing, because everyone gets the good outcome.", tone="unsure"
        )
    worst = min(others, key=lambda group: group.rate)
    highest = next(group for group in rated if group.key == impact.highest)
    flagged = [group.key for group in others if group.under_four_fifths]
    significant = [group.key for group in impact.groups if group.significant]
    within = [*impact.unweighted_flags, *(own for own in impact.strata if own.under_four_fifths)]
    is_reversed = bool(worst.stratified and worst.stratified.reversed)

    headline = f"By {by}, the four-fifths rule flags {group_names(impact.by, flagged) or 'no group'}"
    headline += " overall" * bool(impact.strata) + " on weighted rates" * selection.weighted
    headline += f", against the highest rate ({in_prose(impact.by, highest.key)})"
    if left_out := sum(not group.compared for group in impact.groups):
        headline += f" and leaving out {counted(left_out, 'group')} under the minimum size"
    if is_reversed:
        headline += f", but the gap reverses within {selection.stratum}, on average"
    elif significant and not (flagged or within):
        headline += ", but there is a significant gap"
    if unsaid := [own for own in within if own.key not in flagged]:
        headline += f". It flags {flags(impact.by, unsaid, selection.stratum)}"

    outcome = "avoid the adverse decision" if selection.adverse else "are selected"
    tested = (
        f"the gap is significant for {group_names(impact.by, significant)}"
        if significant
        else "no gap is significant"
    )
    if impact.reference != impact.highest:
        tested += f", measured from the reference group ({in_prose(impact.by, impact.reference)})"
    detail = (
        f"{worst.rate:.1%} of the group “{in_prose(impact.by, worst.key)}” {outcome}, against "
        f"{highest.rate:.1%} of “{in_prose(impact.by, highest.key)}”: an impact ratio of "
        f"{impact_ratio(worst.impact_ratio or 0)}. At α = {alpha:g}"
        f"{f', corrected for {impact.comparisons:,} comparisons' if impact.comparisons > 1 else ''}, "
        f"{tested}.{_by_stratum(impact, worst, selection.stratum, alpha)}"
    )
    is_clear = set(flagged) & set(significant) and not is_reversed
    tone: Tone = "bad" if is_clear else "unsure" if flagged or significant or within else "neutral"
    return Finding(f"{headline}.{without_strata(selection.stratum, impact.small_strata)}", detail, tone)


def _by_stratum(impact: AdverseImpact, group: Impact, stratum: str | None, alpha: float) -> str:
    each = sorted(
        (own for own in impact.strata if own.key == group.key), key=lambda own: round(own.impact_ratio, 9)
    )
    if not each:
        return f" No {stratum} has enough people of this group and another to compare." * bool(stratum)
    ratios = [f"{impact_ratio(own.impact_ratio)} in {own.stratum}" for own in each]
    text = f" By {stratum}, this group's impact ratio is {joined(ratios, _MOST_STRATA_NAMED)}."
    if (average := group.stratified) and average.ratio is not None and impact.reference:
        p = "" if average.p_adjusted is None else f" (p = {average.p_adjusted:.3g})"
        reference = in_prose(impact.by, impact.reference)
        text += f" On average within {stratum}, its rate is {average.ratio:.3f} of that of {reference}{p}."
        if average.homogeneity_p is not None and average.homogeneity_p < alpha:
            text += f" The ratio differs by {stratum} (p = {average.homogeneity_p:.2g}), "
            text += "so do not rely on that average."
    return text


def chart(impact: AdverseImpact) -> list[Chart]:
    if impact.highest is None or all(group.impact_ratio is None for group in impact.groups):
        return []
    title = f"Impact ratios by {group_name(impact.by)}, against {group_name(impact.highest)}"
    return [
        Chart(
            title, lambda: impact_chart(impact), f"{title}: a bar for each group, and a line at four-fifths."
        )
    ]


def impact_sheets(impact: AdverseImpact, selection: Selection, alpha: float) -> list[Sheet]:
    by, rate = group_name(impact.by), "Good outcome" if selection.adverse else "Selected"
    tested = [group for group in impact.groups if group.compared and group.key != impact.reference]
    has_scores = any(group.standardised_difference is not None for group in tested)
    is_named = impact.reference != impact.highest
    to_reference = f"Ratio to {group_name(impact.reference or ())}"

    def row(group: Impact) -> dict[str, Any]:
        aside = None if group.compared else "left out"
        untested = "reference" if group.key == impact.reference else aside
        return {
            "Group": group_name(group.key),
            selection.unit.capitalize(): group.n,
            rate: group.rate,
            "Impact ratio": aside or group.impact_ratio,
            "Under four-fifths": "highest"
            if group.key == impact.highest
            else aside or group.under_four_fifths,
            **({to_reference: untested or group.reference_ratio} if is_named else {}),
            "Shortfall": untested or group.shortfall,
            **({"Score gap, d": untested or group.standardised_difference} if has_scores else {}),
        }

    note = "The impact ratio is to the highest rate. " + "Rates are weighted. " * selection.weighted
    note += "Shortfall is how many more would get the good outcome if pooled with the reference."
    note += " d is the standardised mean difference in scores from the reference." if has_scores else ""
    formats = {
        rate: ".1%",
        "Impact ratio": ".3f",
        to_reference: ".3f",
        "Shortfall": ",.1f",
        "Score gap, d": ".2f",
    }
    sheets = [Sheet(f"Adverse impact by {by}", pd.DataFrame(map(row, impact.groups)), formats, note)]
    if tested:
        sheets.append(_tests(tested, impact, alpha))
    if impact.strata:
        sheets.append(_each_stratum(impact, selection, rate))
    if tested and selection.stratum:
        sheets.append(_strata(tested, f"On average within {selection.stratum}, by {by}", alpha))
    return sheets


def _each_stratum(impact: AdverseImpact, selection: Selection, rate: str) -> Sheet:
    frame = pd.DataFrame(
        {
            "Stratum": own.stratum,
            "Group": group_name(own.key),
            selection.unit.capitalize(): own.n,
            rate: own.rate,
            "Impact ratio": own.impact_ratio,
            "Under four-fifths": "highest" if own.key == own.highest else own.under_four_fifths,
        }
        for own in impact.strata
    )
    note = (
        "Each ratio is to the highest rate in its own stratum. A stratum is shown if it has two groups of "
        "the minimum size, and somebody in them gets the good outcome. Small strata are often flagged by "
        "chance."
    )
    title = f"Impact ratios in each {selection.stratum}, by {group_name(impact.by)}"
    return Sheet(title, frame, {rate: ".1%", "Impact ratio": ".3f"}, note)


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
        note += (
            "Fisher's test is not run on weighted or repeated rows, or on hundreds of groups. Significant "
            f"means that the corrected p is under {alpha:g}, and that exact limits agree."
        )
    else:
        note += f"Significant means that the corrected Fisher p is under {alpha:g}."
    return Sheet(
        f"Tests by {group_name(impact.by)}", frame, {"z": ".2f"} | dict.fromkeys(columns[2:6], ".3g"), note
    )


def _strata(groups: Sequence[Impact], title: str, alpha: float) -> Sheet:
    columns = [
        "Group",
        "Pooled ratio",
        "Ratio within",
        "Low",
        "High",
        "p, corrected",
        "p, ratios differ",
        "Strata",
        "Reverses",
    ]
    rows = [
        (
            group_name(g.key),
            g.reference_ratio,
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
        f"The Mantel-Haenszel ratio to the reference, with its {confidence(alpha)} interval. Cochran's Q "
        "tests whether the ratio differs between strata. A stratum that stands in for the group can hide a "
        "real gap."
    )
    return Sheet(
        title,
        pd.DataFrame(rows, columns=columns),
        dict.fromkeys(columns[1:5], ".3f") | dict.fromkeys(columns[5:7], ".3g"),
        note,
    )


def present(selection: Selection, alpha: float) -> list[Block]:
    blocks: list[Block] = [Heading("Adverse impact")]
    for impact in selection.impacts:
        blocks += [finding(impact, selection, alpha), *chart(impact)]
        blocks += impact_sheets(impact, selection, alpha) if impact.groups else []
    return [*blocks, Heading("Local Law 144"), *map(law_sheet, selection.local_law_144)]
