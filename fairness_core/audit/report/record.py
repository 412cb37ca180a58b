"""The record in a report: exclusions, the auditor's statements, terms, methods, files and settings."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd

from fairness_core import __version__
from fairness_core.audit.case import AuditCase
from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.findings import methods, words
from fairness_core.audit.impact.local_law_144 import Category
from fairness_core.audit.labels import group_name
from fairness_core.audit.options import Details
from fairness_core.audit.rates import Group
from fairness_core.audit.report.facts import Facts
from fairness_core.audit.report.terms import terms_used
from fairness_core.base.prose import joined, quoted
from fairness_core.render.blocks import Block, Bullets, Code, Finding, Heading, Paragraph, Sheet, shown

NOT_STATED = "not stated"
UNCONFIRMED = "Some of the auditor's statements are not confirmed for this file."
CONFIRM = "Have the auditor confirm or correct the saved statements before signing."
_ALWAYS_STATED = ("organisation", "tool", "auditor", "audit_date", "first_use", "data_source")
_STATED_ELSEWHERE = ("independent", "exclusion_reason", "remarks")
_SIGNATURE = f"Signed  {'_' * 38}    Date  {'_' * 16}"
_MOST_NAMED = 40


def carried_over(names: Sequence[str]) -> str:
    labels = quoted(Details.keywords()[name].option.label for name in names)
    return f"The text under {labels} comes from saved settings, and may describe an earlier file."


def without_green(block: Block) -> Block:
    """Shows a good finding as neutral, because green could be read as approval in a signed report."""
    return replace(block, tone="neutral") if isinstance(block, Finding) and block.tone == "good" else block


def cautions(facts: Facts) -> list[Block]:
    blocks: list[Block] = (
        [Heading("Notes on the data", 3), Bullets(tuple(facts.notes))] if facts.notes else []
    )
    remarks = [Paragraph(line) for line in facts.case.settings.details.remarks.splitlines() if line.strip()]
    return blocks + ([Heading("The auditor's remarks", 3), *remarks] if remarks else [])


def exclusions(facts: Facts, too_small: Sequence[Any] = ()) -> list[Block]:
    """Lists what is left out. `too_small` adds groups that are left out but are not in the facts' audits."""
    settings = facts.case.settings
    lines = [
        f"Only rows whose {column} is {' or '.join(kept)} are used."
        for column, kept in settings.roles.keep.items()
    ]
    left_out: list[tuple[str, Sequence[Group | Category]]] = [
        ("ratios and the BPS", [g for g in audit.groups if not g.compared]) for audit in facts.audits
    ]
    left_out.append(("the verdicts", too_small))
    selection, groupings = (
        facts.result.selection if facts.result else None,
        [audit.by for audit in facts.audits],
    )
    left_out += [
        ("the Local Law 144 ratios", [category for category in table.categories if category.excluded])
        for table in (selection.local_law_144 if selection else ())
        if table.by not in groupings
    ]
    for what, groups in left_out:
        if small := [f"{group_name(group.key)} ({words.people(group.n)})" for group in groups]:
            lines.append(
                f"These groups are under the minimum size, so they are left out of {what}: "
                f"{joined(small, _MOST_NAMED)}."
            )
    if not lines:
        return [Paragraph("No group is excluded.")]
    reason = settings.details.exclusion_reason or NOT_STATED
    return [Bullets(tuple(dict.fromkeys(lines))), Paragraph(f"The auditor's reason: {reason}")]


def closing(facts: Facts, title: str, own_methods: tuple[str, ...] = ()) -> list[Block]:
    """Returns the last sections. `title` is the printed title, which may be shorter than the auditor's."""
    case = facts.case
    unconfirmed = [Finding(UNCONFIRMED, carried_over(case.carried), "unsure")] if case.carried else []
    outcomes = [taken.step.outcome for taken in facts.steps if taken.step.outcome]
    stated = (*_methods(facts), *(method for outcome in outcomes for method in outcome.methods))
    return [
        *terms_used(facts),
        Heading("Methods", 3),
        Bullets(own_methods or tuple(dict.fromkeys(stated))),
        Heading("Limits", 3),
        Bullets((*(limit for outcome in outcomes for limit in outcome.limits), *methods.LIMITS)),
        Heading("Record", 3),
        _settings(case),
        _details(case.settings.details, title),
        *unconfirmed,
        Code(f"\n\n{_SIGNATURE}\n\n{case.settings.details.auditor}"),
    ]


def _methods(facts: Facts) -> tuple[str, ...]:
    """Returns the methods that the audit of the decisions used, if there is such an audit."""
    if not facts.audits:
        return ()
    first, selection = facts.audits[0], facts.selection
    unused = [methods.ADVERSE_METHOD] * (first.good_outcome is None)
    unused += [methods.WEIGHTS_METHOD] * (not first.weighted and first.unit == "people")
    stated = [method for method in methods.METHODS if method not in unused]
    if selection:
        stated += [*methods.SELECTION_METHODS, *[methods.LAW_METHOD] * bool(selection.local_law_144)]
    return tuple(stated)


def _details(details: Details, title: str) -> Sheet:
    keywords, elsewhere = Details.keywords(), (*_STATED_ELSEWHERE, *["title"] * (details.title == title))
    rows = [
        (keywords[name].option.label, shown(text or NOT_STATED))
        for name, text in details
        if name in _ALWAYS_STATED or (text and name not in elsewhere)
    ]
    return Sheet("About this audit", pd.DataFrame(rows, columns=["Item", "As stated by the auditor"]))


def _settings(case: AuditCase) -> Sheet:
    settings = case.settings
    record = [(f"SHA-256 of {table.name}", table.digest) for table in case.files]
    record += [("Evenhand version", __version__), ("Report made on", date.today().isoformat())]
    unused = ["ranking"] * (COMPARE.chosen(settings) is None)
    for part, fields in settings.model_dump(exclude={"details", *unused}).items():
        record += [
            (f"{part.capitalize()}: {name.replace('_', ' ')}", _setting(value))
            for name, value in (fields.items() if isinstance(fields, dict) else ())
            if value not in (None, "", (), {}) and name != "attempts"  # attempts have their own table
        ]
    return Sheet("Files, version and settings", pd.DataFrame(record, columns=["Item", "Value"]))


def _setting(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value)
