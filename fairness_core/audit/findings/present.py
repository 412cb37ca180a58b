"""An audit's charts with their captions, and the whole of it for a terminal."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairness_core.audit.findings import figures, sheets, words
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.impact import present as selection
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.rates import Audit
from fairness_core.render.blocks import Block, Chart, Finding, Heading, Paragraph, Sheet
from fairness_core.render.labels import confidence
from fairness_core.result import Glance, glance


def parity_chart(audit: Audit, alpha: float) -> Chart:
    return Chart(
        f"BPS by {group_name(audit.by)}: the lowest group's rate as a share of the highest, with "
        f"{confidence(alpha)} intervals",
        lambda: figures.parity_chart(audit),
        "Each metric's Bias Parity Score and interval against the target. "
        f"{words.finding(audit, alpha).headline}",
        "The base rate describes the data, not the model, and is not counted in the finding."
        * (len(audit.parity) > 1)
        + " The selection rate and the good-outcome rate count as one metric, by the worse verdict."
        * (audit.good_outcome is not None),
    )


def rates_chart(audit: Audit, metric: str, alpha: float) -> Chart:
    note = (
        f"{METRICS[metric].meaning.capitalize()}. Each bar is that group's own {confidence(alpha)} interval."
    )
    if not all(group.compared for group in audit.groups):
        note += " An open circle is under the minimum size."
    title = f"{METRICS[metric].title} in each group"
    note += _cut_short(audit, figures.MOST_GROUPS)
    return Chart(
        title, lambda: figures.rates_chart(audit, metric), words.explanation(audit, metric, alpha), note
    )


def matrices_chart(audit: Audit) -> Chart:
    return Chart(
        f"Confusion matrices by {group_name(audit.by)}",
        lambda: figures.matrices_chart(audit),
        "Each group's true and false positives and negatives. The table of counts has the same numbers.",
        "T is true, F false, P positive and N negative. Darker is a larger share of its row."
        + _cut_short(audit, figures.MOST_MATRICES),
    )


def present(result: AuditResult) -> list[Block]:
    """For a terminal. The report has the same, with more about the files."""
    blocks: list[Block] = [Paragraph(words.reading(result)), *_gate(result)]
    if result.rows.left_out or result.join:
        blocks += sheets.account_sheets(result)
    for audit in result.audits:
        blocks += [Heading(f"By {group_name(audit.by)}"), words.finding(audit, result.alpha)]
        blocks += [sheets.parity_sheet(audit, result.alpha), sheets.counts_sheet(audit)]
        blocks += sheets.printed_rates_sheets(audit, result.alpha)
    return blocks + (selection.present(result.selection, result.alpha) if result.selection else [])


def findings(result: AuditResult) -> list[Finding]:
    return [*_gate(result), *(words.finding(audit, result.alpha) for audit in result.audits)]


def _gate(result: AuditResult) -> list[Finding]:
    return [words.gate(result)] if result.required else []


@glance.register
def _(result: AuditResult) -> Glance:
    frame = pd.DataFrame(
        {"by": group_name(audit.by), "group": group_name(group.key), "n": group.n, "compared": group.compared}
        | dict(group.counts)
        | {name: np.nan if rate.value is None else rate.value for name, rate in group.metrics.items()}
        for audit in result.audits
        for group in audit.groups
    )
    first, *_ = audits = words.gravest_first(result)
    usual = dict.fromkeys(
        ["selection_rate", "accuracy", "fpr", "fnr", words.clearest(first), *result.required]
    )
    shown = {name: METRICS[name] for name in usual if name in first.parity}
    headers = {"by": "By", "group": "Group", "n": first.unit.capitalize()}
    headers |= {name: metric.short for name, metric in shown.items()}
    formats = {metric.short: metric.spec for metric in shown.values()}
    sheet = Sheet("Each group", frame[list(headers)].rename(columns=headers), formats, words.reading(result))
    return Glance(
        findings(replace(result, audits=tuple(audits))), sheet, parity_chart(first, result.alpha), frame
    )


def _cut_short(audit: Audit, most: int) -> str:
    return f" The {most} largest of {len(audit.groups):,} groups; the tables have all." * (
        len(audit.groups) > most
    )
