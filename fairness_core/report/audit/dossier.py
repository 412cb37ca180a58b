"""The report to sign: one HTML file, and the same tables as a workbook."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from fairness_core import __version__
from fairness_core.audit.comparison import Comparison, compare_models
from fairness_core.audit.counts import Grid
from fairness_core.audit.model import AuditResult, Model
from fairness_core.audit.people import read_people
from fairness_core.audit.running import contenders_of, file_names, only_model, with_selection
from fairness_core.audit.settings import Details, Rivals, Roles, Searching, Settings
from fairness_core.errors import InputError
from fairness_core.figures.labels import by_name, group_name
from fairness_core.prose import joined
from fairness_core.report.audit import (
    certificate,
    methods,
    overview,
    scores,
    selection,
    sheets,
    subgroups,
    words,
)
from fairness_core.report.audit import comparison as ranking
from fairness_core.report.audit.local_law_144 import law_sheet
from fairness_core.report.document import Block, Bullets, Code, Finding, Heading, Paragraph, Sheet
from fairness_core.report.html import to_html
from fairness_core.report.spreadsheets import to_xlsx
from fairness_core.saving import write_file
from fairness_core.tables import Table

FIELDS = {
    "organisation": "Organisation",
    "tool": "Tool audited",
    "auditor": "Auditor",
    "audit_date": "Date of the audit",
    "first_use": "Date of the tool's first use",
    "data_source": "Source of the data",
}
NOT_STATED = "not stated"
_SIGNATURE = f"Signed  {'_' * 38}    Date  {'_' * 16}"


@dataclass(frozen=True)
class Dossier:
    """`appendix` holds tables that are too long for paper, and go in the workbook alone."""

    title: str
    blocks: Sequence[Block]
    appendix: Sequence[Sheet] = ()

    def html(self) -> bytes:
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


def audit_dossier(
    model: Model,
    settings: Settings,
    table: Table,
    *,
    second: Table | None = None,
    others: Sequence[Table] = (),
) -> Dossier:
    """`second` is the joined file, and `others` hold more models to compare."""
    result = model.audit(with_selection(settings))
    alpha = result.alpha
    blocks: list[Block] = [_details(settings.details), Heading("Findings"), Paragraph(words.reading(result))]
    blocks += [words.gate(result)] if result.required else []
    blocks += [words.finding(audit, alpha) for audit in result.audits]
    blocks += _cautions(result.warnings, settings.details)
    for audit in result.audits:
        blocks += [Heading(f"By {by_name(audit.by)}"), overview.parity_chart(audit, alpha)]
        blocks += [
            sheets.parity_sheet(audit, alpha),
            overview.rates_chart(audit, words.clearest(audit), alpha),
        ]
        blocks += [sheets.counts_sheet(audit), *sheets.printed_rates_sheets(audit, alpha)]
    if result.selection:
        blocks += [Heading("Adverse impact"), *selection.section(result.selection, alpha)]
        blocks += [Heading("Local Law 144"), *map(law_sheet, result.selection.local_law_144)]
    blocks += _further_steps(model, settings, [table, *others], second, result.warnings)
    blocks += [Heading("Rows and exclusions"), *sheets.account_sheets(result), *_exclusions(result, settings)]
    stated = methods.METHODS + (methods.SELECTION_METHODS if result.selection else ())
    files = [table, *others, *filter(None, [second])]
    appendix = [sheets.rates_sheet(audit, alpha) for audit in result.audits]
    return Dossier(settings.details.title, [*blocks, *_closing(settings, files, stated)], appendix)


def comparison_dossier(comparison: Comparison, settings: Settings, files: Sequence[Table]) -> Dossier:
    blocks: list[Block] = [_details(settings.details), Heading("Findings"), *ranking.section(comparison)]
    blocks += _cautions(comparison.warnings, settings.details)
    for model in comparison.models:
        blocks += [Heading(model.name), Paragraph(ranking.taken_alone(model)), sheets.rows_sheet(model.rows)]
        for audit in model.audits:
            blocks += [words.finding(audit, comparison.alpha), sheets.parity_sheet(audit, comparison.alpha)]
            blocks.append(sheets.counts_sheet(audit))
    return Dossier(settings.details.title, [*blocks, *_closing(settings, files, methods.METHODS)])


def _further_steps(
    model: Model, settings: Settings, tables: Sequence[Table], second: Table | None, said: tuple[str, ...]
) -> list[Block]:
    criteria = settings.criteria

    def read(roles: Roles, table: Table = tables[0]) -> Grid:
        return Grid(read_people(table, roles, join=second))

    def compared(rivals: Rivals) -> list[Block]:
        grids = [read(rivals.beside(settings.roles), table) for table in tables]
        found = compare_models(
            contenders_of(dict(zip(file_names(tables), grids, strict=True))), criteria, settings.ranking
        )
        unsaid = tuple(warning for warning in found.warnings if warning not in said)
        return [*ranking.section(found), *([Bullets(unsaid)] if unsaid else [])]

    def searched(searching: Searching) -> list[Block]:
        return subgroups.section(only_model(read(searching.applied_to(settings.roles))), criteria, searching)

    steps: list[tuple[str, Any, Callable[[Any], list[Block]]]] = [
        ("Models compared", settings.compare, compared),
        ("Scores", settings.scores and model.score is not None, lambda _: scores.section(model, criteria)),
        ("A certified threshold", settings.certify, lambda how: certificate.section(model, criteria, how)),
        ("Hidden subgroups", settings.subgroups, searched),
    ]
    blocks: list[Block] = []
    for heading, wanted, section in steps:
        try:
            blocks += [Heading(heading), *section(wanted)] if wanted else []
        except InputError as error:
            blocks += [Heading(heading), Finding("This step could not be taken.", error.problem, "unsure")]
    return blocks


def _details(details: Details) -> Sheet:
    rows = [(label, getattr(details, name) or NOT_STATED) for name, label in FIELDS.items()]
    return Sheet("About this audit", pd.DataFrame(rows, columns=["Item", "As stated by the auditor"]))


def _cautions(warnings: tuple[str, ...], details: Details) -> list[Block]:
    blocks: list[Block] = [Heading("Notes on the data", 3), Bullets(warnings)] if warnings else []
    remarks = [Paragraph(line) for line in details.remarks.splitlines() if line.strip()]
    return blocks + ([Heading("The auditor's remarks", 3), *remarks] if remarks else [])


def _exclusions(result: AuditResult, settings: Settings) -> list[Block]:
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


def _closing(settings: Settings, files: Sequence[Table], stated: tuple[str, ...]) -> list[Block]:
    record = [(f"SHA-256 of {table.name}", table.digest) for table in files]
    record += [("Evenhand version", __version__), ("Report made on", date.today().isoformat())]
    for part, fields in settings.model_dump(exclude={"format", "details", "scores"}).items():
        if part != "ranking" or settings.compare or len(settings.roles.prediction + settings.roles.score) > 1:
            record += [
                (f"{part.capitalize()}: {name.replace('_', ' ')}", _setting(value))
                for name, value in (fields or {}).items()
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
    return (
        ("no", "yes")[value]
        if isinstance(value, bool)
        else json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict)
        else str(value)
    )
