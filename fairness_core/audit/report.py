"""The report to sign: one HTML file, and the same tables as a workbook."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from fairness_core import __version__
from fairness_core.audit.case import AuditCase
from fairness_core.audit.comparison import present as ranking
from fairness_core.audit.comparison.compute import Comparison
from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.findings import charts, methods, present, sheets, words
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.impact import present as impact
from fairness_core.audit.labels import group_name
from fairness_core.audit.options import Details, SharedSettings
from fairness_core.audit.step import Step
from fairness_core.audit.steps import STEPS
from fairness_core.base.errors import InputError
from fairness_core.base.prose import joined
from fairness_core.base.saving import write_file
from fairness_core.render.blocks import Block, Bullets, Code, Finding, Heading, Paragraph, Sheet
from fairness_core.render.spreadsheets import to_xlsx

SUFFIXES = (".html", ".htm", ".xlsx")
_STATED_ELSEWHERE = ("title", "exclusion_reason", "remarks")
NOT_STATED = "not stated"
_SIGNATURE = f"Signed  {'_' * 38}    Date  {'_' * 16}"


@dataclass(frozen=True)
class Report:
    """Blocks under a title. `appendix` holds tables too long for paper: the workbook has them."""

    title: str
    blocks: Sequence[Block]
    appendix: Sequence[Sheet] = ()

    def html(self) -> bytes:
        from fairness_core.render.html import to_html  # its templates would slow every start

        return to_html(self.title, self.blocks).encode()

    def xlsx(self) -> bytes:
        lines = []
        for block in self.blocks:
            match block:
                case Finding():
                    lines.append(f"{block.headline} {block.detail}".strip())
                case Heading() | Paragraph():
                    lines.append(block.text)
                case Bullets():
                    lines += block.items
        prose = Sheet("In words", pd.DataFrame({self.title: lines}))
        return to_xlsx([prose, *(block for block in self.blocks if isinstance(block, Sheet)), *self.appendix])

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.xlsx() if Path(path).suffix.lower() == ".xlsx" else self.html())


def audit_report(case: AuditCase) -> Report:
    """The audit, and each further step that the case's settings choose."""
    result, settings = case.audit(), case.settings
    alpha = result.alpha
    selection = result.selection if settings.adverse_impact or settings.criteria.selection else None
    blocks: list[Block] = [*_details(case), Heading("Findings"), Paragraph(words.reading(result))]
    blocks += [*present.findings(result), *_cautions(result.warnings, settings.details)]
    for audit in result.audits:
        blocks += [Heading(f"By {group_name(audit.by)}"), charts.parity_chart(audit, alpha)]
        blocks += [sheets.parity_sheet(audit, alpha), charts.rates_chart(audit, words.clearest(audit), alpha)]
        blocks += [sheets.counts_sheet(audit), *sheets.printed_rates_sheets(audit, alpha)]
    blocks += impact.present(selection, alpha) if selection else []
    for step in STEPS:
        if step.chosen(settings) is not None and not (step.by_default and step.lacks(case.roles)):
            blocks += [Heading(step.heading), *_section(step, case, result.warnings)]
    blocks += [Heading("Rows and exclusions"), *sheets.account_sheets(result), *_exclusions(result, settings)]
    blocks += _closing(case, methods.METHODS + (methods.SELECTION_METHODS if selection else ()))
    return Report(settings.details.title, blocks, [sheets.rates_sheet(one, alpha) for one in result.audits])


def comparison_report(case: AuditCase, comparison: Comparison) -> Report:
    details = case.settings.details
    blocks: list[Block] = [*_details(case), Heading("Findings"), *ranking.present(comparison)]
    blocks += _cautions(comparison.warnings, details)
    for model in comparison.models:
        blocks += [Heading(model.name), Paragraph(ranking.taken_alone(model)), sheets.rows_sheet(model.rows)]
        for audit in model.audits:
            blocks += [words.finding(audit, comparison.alpha), sheets.parity_sheet(audit, comparison.alpha)]
            blocks.append(sheets.counts_sheet(audit))
    return Report(details.title, [*blocks, *_closing(case, methods.METHODS)])


def _section(step: Step, case: AuditCase, said: tuple[str, ...]) -> list[Block]:
    """A step's own warnings follow its first finding."""
    try:
        result = step.result(case)
    except InputError as error:
        return [Finding("This step could not be taken.", error.problem, "unsure")]
    blocks = list(step.present(result))
    if unsaid := tuple(warning for warning in getattr(result, "warnings", ()) if warning not in said):
        first = next((place for place, block in enumerate(blocks) if isinstance(block, Finding)), -1)
        blocks.insert(first + 1, Bullets(unsaid))
    return blocks


def carried_over(names: Sequence[str]) -> str:
    labels = joined(f"“{Details.keywords()[name].option.label}”" for name in names)
    return f"The text under {labels} comes from saved settings, and may describe an earlier file."


def _details(case: AuditCase) -> list[Block]:
    details, keywords = case.settings.details, Details.keywords()
    rows = [
        (keywords[name].option.label, text or NOT_STATED)
        for name, text in details
        if name not in _STATED_ELSEWHERE
    ]
    sheet = Sheet("About this audit", pd.DataFrame(rows, columns=["Item", "As stated by the auditor"]))
    doubt = "Some statements are not confirmed for this file."
    return [sheet, Finding(doubt, carried_over(case.carried), "unsure")] if case.carried else [sheet]


def _cautions(warnings: tuple[str, ...], details: Details) -> list[Block]:
    blocks: list[Block] = [Heading("Notes on the data", 3), Bullets(warnings)] if warnings else []
    remarks = [Paragraph(line) for line in details.remarks.splitlines() if line.strip()]
    return blocks + ([Heading("The auditor's remarks", 3), *remarks] if remarks else [])


def _exclusions(result: AuditResult, settings: SharedSettings) -> list[Block]:
    lines = [
        f"Only rows whose {column} is {' or '.join(kept)} are used."
        for column, kept in settings.roles.keep.items()
    ]
    for audit in result.audits:
        if small := [f"{group_name(g.key)} ({words.people(g.n)})" for g in audit.groups if not g.compared]:
            lines.append(
                f"Under the minimum size, and so left out of ratios and the BPS: {joined(small, 40)}."
            )
    for table in result.selection.local_law_144 if result.selection else ():
        small = [f"{group_name(c.key)} ({words.people(c.n)})" for c in table.categories if c.excluded]
        if small and table.by not in [audit.by for audit in result.audits]:
            lines.append(
                f"Under the minimum size, and so left out of the Local Law 144 ratios: {joined(small, 40)}."
            )
    if not lines:
        return [Paragraph("No group is excluded.")]
    reason = settings.details.exclusion_reason or NOT_STATED
    return [Bullets(tuple(dict.fromkeys(lines))), Paragraph(f"The auditor's reason: {reason}")]


def _closing(case: AuditCase, stated: tuple[str, ...]) -> list[Block]:
    settings = case.settings
    record = [(f"SHA-256 of {table.name}", table.digest) for table in case.files]
    record += [("Evenhand version", __version__), ("Report made on", date.today().isoformat())]
    unused = ["ranking"] * (COMPARE.chosen(settings) is None)
    for part, fields in settings.model_dump(exclude={"details", *unused}).items():
        record += [
            (f"{part.capitalize()}: {name.replace('_', ' ')}", _setting(value))
            for name, value in (fields.items() if isinstance(fields, dict) else ())
            if value not in (None, "", (), {})
        ]
    return [
        Heading("Methods"),
        Bullets(stated),
        Heading("Limits"),
        Bullets(methods.LIMITS),
        Heading("Record"),
        Sheet("Files, version and settings", pd.DataFrame(record, columns=["Item", "Value"])),
        Code(f"\n\n{_SIGNATURE}\n\n{settings.details.auditor}"),
    ]


def _setting(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value)
