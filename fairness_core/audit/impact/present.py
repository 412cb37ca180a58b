"""A selection audit in words and a chart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairness_core.audit.findings.charts import MOST_GROUPS, by_group
from fairness_core.audit.findings.words import by_chance, flags, without_groups, without_strata
from fairness_core.audit.findings.worst import MOST_IN_A_TABLE, chart_note, in_order
from fairness_core.audit.four_fifths import ImpactRatio
from fairness_core.audit.impact.compute import AdverseImpact, Impact, Selection
from fairness_core.audit.impact.sheets import impact_sheets, law_sheet, shown_groups
from fairness_core.audit.labels import group_name, impact_ratio, quoted_group, the_group, the_groups
from fairness_core.base.prose import joined
from fairness_core.render import theme
from fairness_core.render.blocks import Block, Chart, Finding, Heading, Tone
from fairness_core.render.theme import (
    Figure,
    axis,
    literal,
)
from fairness_core.render.traces import (
    Trace,
    bars,
    guide,
    hints,
    points,
    whiskers,
)

_MOST_STRATA_NAMED = 6
_MOST_MARKS = 1_000
_WIDEST_RATIO = 2
_BARS = {False: ("Not flagged", theme.BLUE), True: ("Under four-fifths", theme.RED)}


def finding(impact: AdverseImpact, selection: Selection, alpha: float) -> Finding:
    by, rated = group_name(impact.by), [g for g in impact.groups if g.impact_ratio is not None]
    others = [group for group in rated if group.key != impact.highest]
    if not others or impact.highest is None or impact.reference is None:
        return Finding(
            f"By {by}, impact ratios are undefined.",
            "A ratio needs two groups, and a highest rate above zero.",
        )
    if all(group.rate == 1 for group in rated):
        return Finding(
            f"By {by}, impact ratios say nothing, because everyone gets the favourable outcome.",
            tone="unsure",
        )
    worst = min(others, key=lambda group: group.rate)
    highest = next(group for group in rated if group.key == impact.highest)
    named = impact.groups
    if len(named) > MOST_IN_A_TABLE:  # only the first few groups are named
        named = tuple(sorted(named, key=lambda group: (group.rate / highest.rate - 1) * group.n**0.5))
    flagged = dict.fromkeys(group.key for group in named if group.under_four_fifths)
    significant = [group.key for group in named if group.significant]
    in_strata = impact.strata.flagged()
    within = bool(impact.unweighted_flags or in_strata)
    is_reversed = bool(worst.stratified and worst.stratified.reversed)

    headline = f"By {by}, the four-fifths rule flags {the_groups(impact.by, list(flagged)) or 'no group'}"
    headline += " overall" * bool(impact.strata) + " on weighted rates" * selection.weighted
    headline += f", compared with the highest rate ({quoted_group(impact.by, highest.key)})."
    headline += without_groups(sum(not group.compared for group in impact.groups))
    if is_reversed:
        headline += f" But the gap reverses within each {selection.stratum}, on average{by_chance(worst)}."
    elif significant and not (flagged or within):
        headline += " But a gap is statistically significant."
    unflagged = [group.key for group in impact.groups if group.key not in flagged]
    if unsaid := impact.unweighted_flags.of(unflagged) + in_strata.of(unflagged):
        headline += f" The rule {'also ' * bool(flagged)}flags {flags(impact.by, unsaid, selection.stratum)}."

    outcome = "avoid the adverse decision" if selection.adverse else "are selected"
    whose = the_groups(impact.by, significant)
    tested = (
        f"the gap is statistically significant for {whose}"
        if whose
        else "no gap is statistically significant"
    )
    if impact.reference != impact.highest:
        tested += f", compared with the reference group ({quoted_group(impact.by, impact.reference)})"
    corrected = f", corrected for {impact.comparisons:,} comparisons" * (impact.comparisons > 1)
    detail = (
        f"{worst.rate:.1%} of {the_group(impact.by, worst.key)} {outcome}, compared with {highest.rate:.1%} "
        f"of {quoted_group(impact.by, highest.key)}. The impact ratio (the first rate divided by the "
        f"second) is {impact_ratio(worst.impact_ratio or 0)}. At α = {alpha:g}{corrected}, "
        f"{tested}.{_by_stratum(impact, worst, selection.stratum, alpha)}"
    )
    is_clear = set(flagged) & set(significant) and not is_reversed
    tone: Tone = "bad" if is_clear else "unsure" if flagged or significant or within else "neutral"
    return Finding(headline + without_strata(selection.stratum, impact.small_strata), detail, tone)


def _by_stratum(impact: AdverseImpact, group: Impact, stratum: str | None, alpha: float) -> str:
    each = sorted(impact.strata.of([group.key]), key=lambda own: round(own.impact_ratio, 9))
    if not each:
        return f" No {stratum} has enough people to compare this group with another." * bool(stratum)
    ratios = [f"{impact_ratio(own.impact_ratio)} in {own.stratum}" for own in each]
    text = (
        f" By {stratum}, the impact ratio of {quoted_group(impact.by, group.key)} is "
        f"{joined(ratios, _MOST_STRATA_NAMED)}."
    )
    if (average := group.stratified) and average.ratio is not None and impact.reference:
        p = "" if average.p_adjusted is None else f" (p = {average.p_adjusted:.3g})"
        reference = quoted_group(impact.by, impact.reference)
        text += (
            f" Within each {stratum}, on average, its rate is {average.ratio:.3f} times the rate of "
            f"{reference}{p}."
        )
        if average.homogeneity_p is not None and average.homogeneity_p < alpha:
            text += f" The ratio differs by {stratum} (p = {average.homogeneity_p:.2g}), "
            text += "so do not rely on that average."
    return text


def flagged_elsewhere(impact: AdverseImpact, selection: Selection, alpha: float) -> list[Finding]:
    """Points to another grouping in which a group is flagged, if no group is flagged in this one."""
    flagged = [one for one in selection.impacts if any(group.under_four_fifths for group in one.groups)]
    if not flagged or impact.by in [one.by for one in flagged]:
        return []
    where = f"To see the details, compare by {group_name(flagged[0].by)}."
    return [replace(finding(flagged[0], selection, alpha), detail=where)]


def chart(impact: AdverseImpact, *, numbered: bool = True) -> list[Chart]:
    """Returns the chart of impact ratios. Beside a table that has the ratios, `numbered` can be false."""
    rated = [group for group in impact.groups if group.impact_ratio is not None]
    if impact.highest is None or not rated:
        return []
    groups = in_order(rated, shown_groups(impact, MOST_GROUPS))
    each = impact.strata.of(group.key for group in groups)
    each = each.take(each.rows["key"] != each.rows["highest"])

    def draw() -> Figure:
        traces = []
        for flagged, (name, colour) in _BARS.items():
            if rows := {
                row: g.impact_ratio for row, g in enumerate(groups) if g.under_four_fifths == flagged
            }:
                x, y = list(rows.values()), list(rows)
                traces.append(bars(x, y, colour, hatched=flagged, name=name, width=0.6, hoverinfo="x"))
        traces += _strata_marks(impact, groups, each)
        traces.append(guide([0.8, 0.8], [-0.5, len(groups) - 0.5], "0.8", width=2, showlegend=False))
        values = [f"<b>{impact_ratio(group.impact_ratio or 0)}</b>" for group in groups if numbered]
        across = axis("Impact ratio", rangemode="tozero", hoverformat=".3f")
        if any(group.stratified and (group.stratified.high or 0) > _WIDEST_RATIO for group in groups):
            across["range"] = [0, _WIDEST_RATIO]  # one long interval would make the bars too small to see
        return by_group(traces, groups, values, across, showlegend=True, barmode="overlay")

    title = f"Impact ratios by {group_name(impact.by)}, compared with {group_name(impact.highest)}"
    note = "The four-fifths rule flags a group whose impact ratio is under 0.8, the dashed line."
    note += " The rule does not allow for chance, so the bars do not depend on α."
    note += chart_note(len(groups), len(rated))
    note += " There are too many ratios within strata to mark." * (len(each) > _MOST_MARKS)
    return [Chart(title, draw, f"{title}: a bar for each group, and a line at four-fifths.", note)]


def _strata_marks(
    impact: AdverseImpact, groups: Sequence[Impact], each: Sequence[ImpactRatio]
) -> Iterator[Trace]:
    """Yields marks for each group's average ratio within strata, and for its ratio in each stratum."""
    averages = {row: s for row, group in enumerate(groups) if (s := group.stratified) and s.low is not None}
    if averages and impact.reference == impact.highest:
        dots = points([s.ratio for s in averages.values()], list(averages), theme.ORANGE, 12, "diamond")
        reach = whiskers([(s.ratio, s.low, s.high) for s in averages.values()], theme.ORANGE)
        yield dots | {"name": "Average within strata", "error_x": reach, "hoverinfo": "x"}
    row_of = {group.key: row for row, group in enumerate(groups)}
    if 0 < len(each) <= _MOST_MARKS:
        x, y = [own.impact_ratio for own in each], [row_of[own.key] for own in each]
        dots = points(x, y, "#FFFFFF", 8, rim={"color": "#1C2430", "width": 1.5}, name="One stratum")
        yield dots | hints(
            [f"{literal(own.stratum or '')}: {impact_ratio(own.impact_ratio)}" for own in each]
        )


def present(selection: Selection, alpha: float) -> list[Block]:
    blocks: list[Block] = [Heading("Adverse impact")]
    for impact in selection.impacts:
        blocks += [finding(impact, selection, alpha), *chart(impact)]
        blocks += impact_sheets(impact, selection, alpha) if impact.groups else []
    law = list(map(law_sheet, selection.local_law_144))
    return [*blocks, Heading("Local Law 144"), *law] if law else blocks
