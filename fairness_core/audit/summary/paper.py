"""All the text of the summary, in the parts that its template lays out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fairness_core.audit.case import AuditCase
from fairness_core.audit.impact.local_law_144 import LawTable
from fairness_core.audit.options import Details
from fairness_core.audit.summary import words
from fairness_core.audit.summary.compute import RACE, SEX, Figures, TableSet, Tool, figures_of
from fairness_core.audit.summary.missing import Gap, advice_on, gaps_in
from fairness_core.base.errors import Message, marked
from fairness_core.render.blocks import shown

SUMMARY_SUFFIXES = (".html", ".htm")
TITLE = "Summary of bias audit results"
_THREE_TABLES = ((SEX,), (RACE,), (SEX, RACE))


class Printed(NamedTuple):
    """A table as text.

    `rows` are keyed by sex in the table by sex and race, and by "" in the other tables.
    """

    caption: str
    headers: Sequence[str]
    rows: Mapping[str, Sequence[Sequence[str]]]
    note: str


class Section(NamedTuple):
    heading: str
    text: str
    tables: Sequence[Printed]


@dataclass(frozen=True)
class Summary:
    """The summary, which is a draft if it has any `gaps`. `advice` is for the auditor, and is not printed.

    An empty text in `audit` or `data` is a required statement that is not yet made.
    """

    title: str
    scope: str
    is_synthetic: bool
    audit: Mapping[str, str]
    data: Mapping[str, str]
    how_to_read: Sequence[str]
    sections: Sequence[Section]
    exclusions: Sequence[str]
    notes: Sequence[str]
    details: Details
    independence: Sequence[str]
    digests: Sequence[str]
    gaps: Sequence[Gap]
    advice: Sequence[str]

    @property
    def warnings(self) -> list[str]:
        drafts = (Message(f"The summary is a draft. {marked(gap.message)}") for gap in self.gaps)
        return [*drafts, *self.advice]

    def html(self) -> bytes:
        from fairness_core.render.html import (
            to_summary,
        )  # imported late, because its templates are slow to load

        return to_summary(self).encode(errors="replace")


def summary_of(case: AuditCase) -> Summary:
    figures, details = figures_of(case), case.settings.details
    audit = {
        "Employer or employment agency": details.organisation,
        "Tool": details.tool,
        "Distribution date (first use)": details.first_use,
        "Date of the audit": details.audit_date,
        "Auditor": details.auditor,
    }
    unit = "Records" if any(one.repeats for one in figures.sets) else "People"
    unit = "Applications" if case.roles.stratum else unit  # one person may apply for several jobs
    data = {
        "Source and explanation": details.data_source,
        "Period": details.data_period,
        f"{unit} assessed": words.assessed(figures),
        "Rows": "\n".join(words.rows_left_out(figures)),
    }
    if words.is_test_data(case):
        data["Kind of data"] = "Synthetic test data" if words.is_synthetic(case) else "Test data"
        data["Why historical data were not used"] = details.test_data_reason
        data["How the test data were made"] = details.test_data_method
    categories = list(words.about_categories(figures))
    statements = [words.INDEPENDENCE * details.independent, details.independence_statement.strip()]
    return Summary(
        title=TITLE if details.title.strip() in ("", Details().title) else details.title,
        scope=words.scope(case, figures),
        is_synthetic=words.is_synthetic(case),
        audit=audit,
        data=data,
        how_to_read=words.how_to_read(case, figures),
        sections=[_section(case, figures, tool, one) for tool in figures.tools for one in tool.sets],
        exclusions=words.exclusions(case, figures),
        notes=list(dict.fromkeys([*categories, *words.about_counting(case, figures)])),
        details=details,
        independence=list(filter(None, statements)),
        digests=[table.digest for table in case.files],
        gaps=gaps_in(case, figures),
        advice=[*advice_on(case, figures), *categories],
    )


def _section(case: AuditCase, figures: Figures, tool: Tool, one: TableSet) -> Section:
    parts = {"Tool": tool.name if len(figures.tools) > 1 else None, "Tier": one.tier}
    named = [f"{kind}: {name}" for kind, name in parts.items() if name is not None]
    if tool.people.stratum:
        column = tool.people.stratum.name.replace("_", " ")
        named.insert(len(figures.tools) > 1, f"{column[:1].upper()}{column[1:]}: {one.job}")
    tables, unit = {table.by: table for table in one.tables}, "Records" if one.repeats else "People"
    printed = [_printed(figures, by, tables.get(by), unit) for by in _THREE_TABLES]
    return Section("; ".join(named), words.about_set(case, tool, one), printed)


def _printed(figures: Figures, by: tuple[str, ...], table: LawTable | None, unit: str) -> Printed:
    caption = f"By {' and '.join(by)}"
    if table is None:
        return Printed(caption, (), {}, "This table cannot be made from the columns that were chosen.")
    rows: dict[str, list[Sequence[str]]] = {}
    for one in table.categories:
        ratio = "excluded" if one.excluded else shown(one.ratio, ".3f")
        *sex, name = (figures.official_names.get(part, part[1]) for part in zip(by, one.key, strict=True))
        cells = (name, shown(one.n), shown(one.selected), shown(one.rate, ".1%"), ratio)
        rows.setdefault("".join(sex), []).append(cells)
    headers = ("Category", unit, _counted(table), words.RATES[figures.basis].capitalize(), "Impact ratio")
    note = f"{unit} of unknown {' or '.join(by)}, not in this table: {table.unknown:,}."
    return Printed(caption, headers, rows, note)


def _counted(table: LawTable) -> str:
    if table.basis == "tier":
        return "In this tier"
    if table.basis == "selection":
        return "Favourable outcome" if table.adverse else "Selected"
    if table.adverse:
        return "Not above median" if table.median is None else "Below median"
    return "Above median"
