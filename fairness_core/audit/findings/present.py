"""Presents a whole audit in a terminal or a notebook."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairness_core.audit.findings import charts, evidence, sheets, verdicts, words, worst
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.findings.gate import gate
from fairness_core.audit.impact import present as selection
from fairness_core.audit.impact.sheets import strata_sheets
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import METRICS
from fairness_core.base.errors import Message, option
from fairness_core.render.blocks import Block, Finding, Heading, Paragraph, Sheet
from fairness_core.result import Glance, glance


def present(result: AuditResult) -> list[Block]:
    """Returns the terminal's output. It is shorter if there are main metrics, or too many groups to list."""
    blocks: list[Block] = [Paragraph(words.reading(result)), *_gate(result)]
    if result.rows.left_out or result.join:
        blocks += sheets.account_sheets(result)
    if any(audit.leading or len(audit.groups) > worst.MOST_IN_A_TABLE for audit in result.audits):
        return blocks + _in_brief(result)
    for audit in result.audits:
        blocks += [Heading(f"By {group_name(audit.by)}"), words.finding(audit, result.alpha)]
        blocks += [sheets.parity_sheet(audit, result.alpha), sheets.counts_sheet(audit)]
        blocks += sheets.printed_rates_sheets(audit, result.alpha)
    return blocks + (selection.present(result.selection, result.alpha) if result.selection else [])


def _in_brief(result: AuditResult) -> list[Block]:
    blocks: list[Block] = []
    alpha, chosen = result.alpha, result.selection
    for audit in result.audits:
        blocks += [Heading(f"By {group_name(audit.by)}"), words.finding(audit, alpha)]
        blocks += evidence.leading_sheets(audit, alpha, chosen)
        if chosen and (impact := evidence.impact_of(audit, chosen)):
            blocks += [
                selection.finding(impact, chosen, alpha),
                evidence.ratios_sheet(audit, impact, chosen, alpha),
            ]
            blocks += strata_sheets(impact, chosen, alpha)
    law = evidence.other_law_sheets(chosen)
    rest = f"To see every metric, group, interval and test, give {option('report', 'FILE.xlsx')} or --json."
    return [*blocks, *[Heading("Local Law 144")] * bool(law), *law, Paragraph(Message(rest))]


def findings(result: AuditResult) -> list[Finding]:
    return [*_gate(result), *(words.finding(audit, result.alpha) for audit in result.audits)]


def _gate(result: AuditResult) -> list[Finding]:
    return [gate(result)] if result.required else []


@glance.register
def _(result: AuditResult) -> Glance:
    frame = pd.DataFrame(
        {"by": group_name(audit.by), "group": group_name(group.key), "n": group.n, "compared": group.compared}
        | dict(group.counts)
        | {name: np.nan if rate.value is None else rate.value for name, rate in group.metrics.items()}
        for audit in result.audits
        for group in audit.groups
    )
    first, *_ = audits = verdicts.worst_first(result)
    usual = ["selection_rate", "accuracy", "fpr", "fnr", verdicts.clearest(first), *result.required]
    metrics = {name: (METRICS[name].short, METRICS[name].spec) for name in usual if name in first.parity}
    headers = {"by": "By", "group": "Group", "n": first.unit.capitalize(), **metrics}
    sheet = Sheet.picked("Each group", frame, headers, words.reading(result))
    found = findings(replace(result, audits=tuple(audits)))
    return Glance(found, sheet, charts.main_chart(first, result.alpha), frame)
