"""The audit of an amount as findings, charts and tables."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from fairness_core.audit.amounts import charts, words
from fairness_core.audit.amounts.result import AmountAudit, Gap, GroupAmounts, Grouping
from fairness_core.audit.averages import Estimate, parity_row
from fairness_core.audit.findings.worst import MOST_IN_A_TABLE
from fairness_core.audit.labels import group_name, quoted_group
from fairness_core.audit.outcomes import rows_used
from fairness_core.render.blocks import Block, Finding, Heading, Paragraph, Sheet
from fairness_core.render.labels import confidence
from fairness_core.result import Glance, glance

_MEASURES = {"mean": "Mean amount", "mae": "Mean absolute error", "rmse": "Root mean squared error"}


def present(result: AmountAudit) -> list[Block]:
    """Returns the blocks of every grouping. The worst comes first, without a heading."""
    blocks: list[Block] = []
    for audit in words.worst_groupings_first(result):
        blocks += [Heading(f"{result.amount} by {group_name(audit.by)}", 3)] * bool(blocks)
        blocks += one_grouping(result, audit)
    return [*blocks, Paragraph(rows_used(result.rows))]


def one_grouping(result: AmountAudit, audit: Grouping) -> list[Block]:
    """Each finding is followed by its chart and table."""
    blocks: list[Block] = []
    for finding, is_about_errors in words.findings_by_kind(result, audit):
        if is_about_errors:
            blocks += [finding, charts.errors_chart(result, audit), _errors_sheet(result, audit)]
        else:
            blocks += [finding, charts.gaps_chart(result, audit), _gaps_sheet(result, audit)]
    spread: list[Block] = [charts.spread_chart(result, audit), _quantiles_sheet(result, audit)]
    return [*blocks, *spread, *_parity_sheet(result, audit)]


def _gaps_sheet(result: AmountAudit, audit: Grouping) -> Sheet:
    spec, sure = f",.{result.decimals}f", confidence(result.alpha)

    def cells(name: str, gap: Gap, group: GroupAmounts) -> dict[str, Any]:
        interval = "reference" if group.key == audit.reference else words.span(result, gap, "+")
        return {name: (gap.value, f"+{spec}"), f"{name}, {sure} interval": interval}

    rows = [
        {"Group": group_name(group.key), result.unit.capitalize(): group.n, "Mean": (group.mean.value, spec)}
        | cells("Raw gap" if group.adjusted else "Gap", group.gap, group)
        | (cells("Adjusted", group.adjusted, group) if group.adjusted else {})
        | {"Verdict": _verdict(result, audit, group, group.adjusted or group.gap)}
        for group in audit.groups
    ]
    note = f"Each gap is measured from the reference group, {quoted_group(audit.by, audit.reference)}."
    note += (
        " “Raw gap” ignores the controls, and “Adjusted” allows for them. “Verdict” is about the adjusted "
        "gap."
    ) * bool(result.controls)
    note += " Each interval is for that group alone. The verdicts are corrected for the number of groups." * (
        len(audit.others) > 1
    )
    title = f"Mean {words.subject(result)} and gaps by {group_name(audit.by)}"
    return Sheet.of(title, rows, note).head(MOST_IN_A_TABLE)


def _verdict(result: AmountAudit, audit: Grouping, group: GroupAmounts, gap: Gap) -> str:
    if group.key == audit.reference:
        return ""
    if gap.verdict == "undefined":
        return "Not given" if group.compared else "Under the minimum size"
    if result.max_gap:
        return {"below": "Too wide", "meets": "Acceptable"}.get(gap.verdict, "Inconclusive")
    return "Significant gap" if gap.differs else "No significant gap"


def _errors_sheet(result: AmountAudit, audit: Grouping) -> Sheet:
    with_span = partial(words.with_span, result)
    rows = [
        {
            "Group": group_name(group.key),
            result.unit.capitalize(): errors.n,
            "Mean error": with_span(errors.mean, "+"),
            "Gap in mean error": "reference" if group.key == audit.reference else with_span(errors.gap, "+"),
            "MAE": with_span(errors.mae),
            "RMSE": with_span(errors.rmse),
        }
        for group in audit.groups
        if (errors := group.errors)
    ]
    title = f"Errors by {group_name(audit.by)}, with {confidence(result.alpha)} intervals"
    note = (
        "“MAE” is the mean absolute error, and “RMSE” is the root mean squared error. The errors are not "
        "adjusted for controls."
    )
    return Sheet.of(title, rows, note).head(MOST_IN_A_TABLE)


def _quantiles_sheet(result: AmountAudit, audit: Grouping) -> Sheet:
    rows = [
        {"Group": group_name(group.key)}
        | {
            name.replace("50%", "Median"): (value, f",.{result.decimals}f")
            for name, value in group.quantiles.items()
        }
        for group in audit.groups
    ]
    title = f"Quantiles of {words.subject(result)} by {group_name(audit.by)}"
    return Sheet.of(title, rows).head(MOST_IN_A_TABLE)


def _parity_sheet(result: AmountAudit, audit: Grouping) -> list[Sheet]:
    rows = [parity_row(_MEASURES[name], one, audit.by, result.alpha) for name, one in audit.parity.items()]
    note = (
        "The BPS is the lowest group's value as a percentage of the highest group's. The finding does not "
        "use the BPS of the mean amount, because a costly gap can still meet the target. For example, "
        "interest rates of 6.5% and 7.5% give a BPS of 87."
        if "mean" in audit.parity
        else "The mean has no BPS, because a ratio of negative numbers or of logarithms has no meaning."
    )
    return [Sheet.of(f"Bias Parity Scores of {result.amount} by {group_name(audit.by)}", rows, note)] * bool(
        rows
    )


def _columns(group: GroupAmounts) -> Iterator[tuple[str, float | None]]:
    found: dict[str, Estimate | None] = {"mean": group.mean, "gap": group.gap, "adjusted": group.adjusted}
    if errors := group.errors:
        found |= {"mean_error": errors.mean, "mae": errors.mae, "rmse": errors.rmse}
    for name, one in found.items():
        yield from ((name, one.value), (f"{name}_low", one.low), (f"{name}_high", one.high)) if one else ()
    yield from group.quantiles.items()


@glance.register
def _(result: AmountAudit) -> Glance:
    audits = words.worst_groupings_first(result)
    first, *rest = (one for audit in audits for one in words.findings(result, audit))
    rows = [
        {"by": group_name(audit.by), "group": group_name(group.key), "n": group.n, **dict(_columns(group))}
        for audit in result.audits
        for group in audit.groups
    ]
    briefly = [first, *(Finding(one.headline, tone=one.tone) for one in rest[:5])]
    return Glance(
        briefly, _gaps_sheet(result, audits[0]), charts.gaps_chart(result, audits[0]), pd.DataFrame(rows)
    )
