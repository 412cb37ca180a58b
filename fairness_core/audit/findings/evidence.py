"""The tables that support one finding. The main metrics come first, and each rate is in only one table."""

from dataclasses import replace

from fairness_core.audit.findings import sheets
from fairness_core.audit.impact import sheets as impact_sheets
from fairness_core.audit.impact.compute import AdverseImpact, Selection
from fairness_core.audit.labels import VERDICTS
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS
from fairness_core.audit.rates import Audit
from fairness_core.render.blocks import Sheet
from fairness_core.render.labels import against, confidence


def impact_of(audit: Audit, selection: Selection | None) -> AdverseImpact | None:
    impacts = selection.impacts if selection else ()
    return next((impact for impact in impacts if impact.by == audit.by and impact.groups), None)


def is_labelled(audit: Audit) -> bool:
    return "accuracy" in audit.parity


def leading_sheets(audit: Audit, alpha: float, selection: Selection | None) -> list[Sheet]:
    """Returns the tables of parity and of each group's rates, without what the adverse impact table gives."""
    parity, groups = sheets.parity_sheet(audit, alpha, audit.led), sheets.groups_sheet(audit, alpha)
    if impact_of(audit, selection) is None:
        return [parity, groups]
    if not is_labelled(audit):
        return [] if _is_impact_ratio(audit) else [parity]
    rates = (JUDGED_METRICS[name].short for name in ("selection_rate", GOOD_OUTCOME))
    return [parity, groups.without(*(rate for rate in rates if rate in groups.frame))]


def ratios_sheet(audit: Audit, impact: AdverseImpact, selection: Selection, alpha: float) -> Sheet:
    """Returns the adverse impact table.

    It replaces the Local Law 144 or parity table if that would repeat it.
    """
    law = impact_sheets.twin(impact, selection)
    sheet = impact_sheets.ratios_sheet(impact, selection, law)
    notes = (
        []
        if law or is_labelled(audit)
        else [f"{audit.unit.capitalize()} of unknown group: {audit.unknown:,}."]
    )
    if _is_impact_ratio(audit):
        parity = audit.parity["selection_rate"]
        low, high = (against(limit or 0, parity.target) for limit in (parity.low, parity.high))
        notes.append(
            f"The BPS is 100 times the lowest impact ratio. Its {confidence(alpha)} confidence interval is "
            f"{low} to {high}, and the target is {parity.target:g}. The verdict is "
            f"“{VERDICTS[parity.verdict]}”."
        )
    return replace(sheet, note=" ".join([sheet.note, *notes]))


def other_law_sheets(selection: Selection | None) -> list[Sheet]:
    """Returns the Local Law 144 tables that no adverse impact table replaces."""
    if selection is None:
        return []
    twins = [impact_sheets.twin(impact, selection) for impact in selection.impacts if impact.groups]
    return [
        impact_sheets.law_sheet(table)
        for table in selection.local_law_144
        if not any(table is twin for twin in twins)
    ]


def _is_impact_ratio(audit: Audit) -> bool:
    """Says whether the audit has only one BPS, which is then 100 times the lowest impact ratio."""
    return len(audit.judged) == 1 and audit.parity["selection_rate"].bps is not None
