"""A whole audit, for a terminal and at a glance."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairness_core.audit.findings import charts, sheets, words
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.impact import present as selection
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import METRICS
from fairness_core.render.blocks import Block, Finding, Heading, Paragraph, Sheet
from fairness_core.result import Glance, glance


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
    usual = ["selection_rate", "accuracy", "fpr", "fnr", words.clearest(first), *result.required]
    metrics = {name: (METRICS[name].short, METRICS[name].spec) for name in usual if name in first.parity}
    headers = {"by": "By", "group": "Group", "n": first.unit.capitalize(), **metrics}
    sheet = Sheet.picked("Each group", frame, headers, words.reading(result))
    found = findings(replace(result, audits=tuple(audits)))
    return Glance(found, sheet, charts.parity_chart(first, result.alpha), frame)
