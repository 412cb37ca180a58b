"""The tables of a selection audit: adverse impact, and Local Law 144."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from fairness_core.audit.findings import worst
from fairness_core.audit.four_fifths import ImpactRatio
from fairness_core.audit.impact.compute import AdverseImpact, Impact, Selection
from fairness_core.audit.impact.local_law_144 import SMALL_PER_CENT, Category, LawTable
from fairness_core.audit.labels import group_name
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Sheet
from fairness_core.render.labels import confidence, exactly

_MOST_RATIOS = 200


def impact_sheets(impact: AdverseImpact, selection: Selection, alpha: float) -> list[Sheet]:
    return [
        ratios_sheet(impact, selection),
        *tests_sheets(impact, alpha),
        *strata_sheets(impact, selection, alpha),
    ]


def shown_groups(impact: AdverseImpact, most: int = worst.MOST_IN_A_TABLE) -> Sequence[Impact]:
    """Returns the groups to show.

    With more than `most`, these are the groups in the finding and the worst off.
    """
    lowest = min((g for g in impact.groups if g.compared), key=lambda group: group.rate, default=None)
    reversing = (group for group in impact.groups if group.stratified and group.stratified.reversed)
    named = [group.key for group in (lowest, max(reversing, key=lambda g: g.n, default=None)) if group]
    return worst.by_rate(impact.groups, [*named, impact.highest, impact.reference], most)


def ratios_sheet(impact: AdverseImpact, selection: Selection, law: LawTable | None = None) -> Sheet:
    """Returns the adverse impact table. Given a `law` table with the same rates, one table serves as both."""
    has_scores = any(group.standardised_difference is not None for group in _tested(impact))
    is_named = impact.reference != impact.highest
    to_reference = f"Ratio to {group_name(impact.reference or ())}"
    count, rate = _law_headers(law) if law else ("", _rate_header(selection))
    selected = {category.key: category.selected for category in (law.categories if law else ())}

    def row(group: Impact) -> dict[str, Any]:
        aside = None if group.compared else "left out"
        unjudged = "highest" if group.key == impact.highest else aside
        untested = "reference" if group.key == impact.reference else aside
        return {
            "Group": group_name(group.key),
            selection.unit.capitalize(): group.n,
            **({count: selected[group.key]} if law else {}),
            rate: (group.rate, ".1%"),
            "Impact ratio": (aside or group.impact_ratio, ".3f"),
            "Under four-fifths": unjudged or group.under_four_fifths,
            **({to_reference: (untested or group.reference_ratio, ".3f")} if is_named else {}),
            "Shortfall": (untested or group.shortfall, ",.1f"),
            **({"Score gap, d": (untested or group.standardised_difference, ".2f")} if has_scores else {}),
        }

    note = (
        "“Impact ratio” is the group's rate divided by the highest rate. "
        + "Rates are weighted. " * selection.weighted
    )
    note += (
        "“Shortfall” is how many more people would get the favourable outcome at the pooled rate of this "
        "group and the reference group."
    )
    note += (
        " “Score gap, d” is the difference in mean score from the reference group, in standard deviations."
        * has_scores
    )
    if law:
        note = " ".join([note, "This is also the Local Law 144 table.", *_law_notes(law)])
    title = f"Adverse impact by {group_name(impact.by)}"
    return worst.table(
        lambda some: Sheet.of(title, map(row, some), note), impact.groups, shown_groups(impact)
    )


def twin(impact: AdverseImpact, selection: Selection) -> LawTable | None:
    """Returns the Local Law 144 table that has the same groups, rates and ratios, if there is one."""
    own = [(group.key, group.n, round(group.rate, 12), group.compared) for group in impact.groups]
    for table in () if selection.weighted else selection.local_law_144:
        is_alike = table.by == impact.by and table.basis != "tier"
        if is_alike and own == [(c.key, c.n, round(c.rate, 12), not c.excluded) for c in table.categories]:
            return table
    return None


def tests_sheets(impact: AdverseImpact, alpha: float) -> list[Sheet]:
    return _of_tested(impact, lambda some: _tests(some, impact, alpha))


def strata_sheets(impact: AdverseImpact, selection: Selection, alpha: float) -> list[Sheet]:
    """Returns the tables of the ratios in each stratum, and of their averages."""
    sheets = []
    if each := impact.strata:
        rule = "the lowest ratios, allowing for the number of people in each"
        some = each if len(each) <= _MOST_RATIOS else each.clearest_first()[: worst.WORST_SHOWN]
        sheets.append(Sheet.abridged(partial(_each_stratum, impact, selection), each, some, rule, "ratios"))
    title = f"On average within each {selection.stratum}, by {group_name(impact.by)}"
    return sheets + (
        _of_tested(impact, lambda some: _strata(some, title, alpha)) if selection.stratum else []
    )


def _tested(impact: AdverseImpact) -> list[Impact]:
    return [group for group in impact.groups if group.compared and group.key != impact.reference]


def _of_tested(impact: AdverseImpact, build: Callable[[Sequence[Impact]], Sheet]) -> list[Sheet]:
    tested = _tested(impact)
    return [worst.table(build, tested, worst.in_order(tested, shown_groups(impact)))] if tested else []


def _rate_header(selection: Selection) -> str:
    return "Favourable outcome" if selection.adverse else "Selected"


def _tests(groups: Sequence[Impact], impact: AdverseImpact, alpha: float) -> Sheet:
    title = f"Tests by {group_name(impact.by)}"
    rows = [
        {
            "Group": group_name(group.key),
            "z": (group.z, ".2f"),
            "z test p": (group.z_p, ".3g"),
            "z test p, corrected": (group.z_p_adjusted, ".3g"),
            "Fisher p": (group.fisher_p, ".3g"),
            "Fisher p, corrected": (group.fisher_p_adjusted, ".3g"),
            "Significant": group.significant,
        }
        for group in groups
    ]
    corrected = f", with Holm's correction for {impact.comparisons:,} comparisons" * (impact.comparisons > 1)
    note = f"Each test is two-sided and compares the group with the reference group{corrected}. "
    if any(group.fisher_p is not None for group in groups):
        return Sheet.of(
            title, rows, f"{note}“Significant” means that the corrected Fisher p is under {alpha:g}."
        )
    note += (
        "Fisher's test is not run on weighted or repeated rows, or on hundreds of groups. “Significant” "
        f"means that the corrected p is under {alpha:g}, and that the exact interval of the ratio excludes 1."
    )
    return Sheet.of(title, rows, note).without("Fisher p", "Fisher p, corrected")


def _each_stratum(impact: AdverseImpact, selection: Selection, ratios: Sequence[ImpactRatio]) -> Sheet:
    rows = [
        {
            "Stratum": own.stratum,
            "Group": group_name(own.key),
            selection.unit.capitalize(): own.n,
            _rate_header(selection): (own.rate, ".1%"),
            "Impact ratio": (own.impact_ratio, ".3f"),
            "Under four-fifths": "highest" if own.key == own.highest else own.under_four_fifths,
        }
        for own in ratios
    ]
    note = (
        f"Ratios use the highest rate in each stratum ({selection.stratum}). A stratum needs two groups of "
        "the minimum size, and at least one favourable outcome. Small strata are often flagged by chance."
    )
    return Sheet.of(f"Impact ratios in each {selection.stratum}, by {group_name(impact.by)}", rows, note)


def _strata(groups: Sequence[Impact], title: str, alpha: float) -> Sheet:
    rows = [
        {
            "Group": group_name(group.key),
            "Pooled ratio": (group.reference_ratio, ".3f"),
            "Ratio within": (within.ratio, ".3f"),
            "Low": (within.low, ".3f"),
            "High": (within.high, ".3f"),
            "p, corrected": (within.p_adjusted, ".3g"),
            "p, ratios differ": (within.homogeneity_p, ".3g"),
            "Strata": within.strata,
            "Reverses": within.reversed,
        }
        for group in groups
        if (within := group.stratified)
    ]
    note = (
        "“Ratio within” is the average (Mantel-Haenszel) ratio to the reference group, with its "
        f"{confidence(alpha)} confidence interval. “p, ratios differ” tests whether the strata agree "
        "(Cochran's Q). Strata closely tied to the groups can hide a real gap."
    )
    return Sheet.of(title, rows, note)


def law_subject(table: LawTable) -> str:
    return f"Tier {table.tier}" if table.basis == "tier" else f"{table.basis.capitalize()} rates"


def law_sheet(table: LawTable) -> Sheet:
    count, rate = _law_headers(table)
    title, note = (
        f"Local Law 144: {law_subject(table)} by {group_name(table.by)}",
        " ".join(_law_notes(table)),
    )

    def build(some: Sequence[Category]) -> Sheet:
        rows = [
            (group_name(c.key), c.n, c.selected, c.rate, "left out" if c.excluded else c.ratio) for c in some
        ]
        frame = pd.DataFrame(rows, columns=["Category", table.unit.capitalize(), count, rate, "Impact ratio"])
        return Sheet(title, frame, {rate: ".1%", "Impact ratio": ".3f"}, note)

    rated = [category for category in table.categories if not category.excluded]
    ends = [end(rated, key=lambda category: category.rate).key for end in (min, max) if rated]
    return worst.table(build, table.categories, worst.by_rate(table.categories, ends))


def _law_headers(table: LawTable) -> tuple[str, str]:
    return {
        "selection": ("Favourable outcome" if table.adverse else "Selected", "Selection rate"),
        "scoring": ("Below median" if table.adverse else "Above median", "Scoring rate"),
        "tier": ("In tier", "Rate"),
    }[table.basis]


def _law_notes(table: LawTable) -> list[str]:
    notes = [f"{table.unit.capitalize()} of unknown category, not in this table: {table.unknown:,}."]
    if table.median is not None:
        notes.append(f"The whole sample's median score is {exactly(table.median)}.")
    if table.adverse:
        who = "scored below the median" if table.basis == "scoring" else "avoided that outcome"
        notes.append(f"A positive decision is the adverse outcome, so the table counts the people who {who}.")
    if table.weighted:
        notes.append("The rule counts individuals, so survey weights are not used here.")
    if table.unit != "people":
        notes.append("The rule counts individuals, but here each of a person's records is counted.")
    excluded = [category for category in table.categories if category.excluded]
    if excluded:
        notes.append(
            "The ratios use the highest rate among the categories that the auditor has not left out."
        )
    elif any(category.small for category in table.categories):
        notes.append(
            f"The rule allows categories under {SMALL_PER_CENT}% to be left out. None is left out here, so "
            "the ratios use the highest rate of all."
        )
    if too_large := [group_name(category.key) for category in excluded if not category.small]:
        notes.append(
            f"The rule does not allow leaving out {joined(too_large)}. Only categories under "
            f"{SMALL_PER_CENT}% may be left out."
        )
    return notes
