"""The order of a report: the opening page, the evidence, the row summary, and the appendix."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from fairness_core.audit.case import AuditCase
from fairness_core.audit.comparison import present as ranking
from fairness_core.audit.comparison.compute import Comparison
from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.findings import charts, evidence, sheets, words
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.impact import present as adverse
from fairness_core.audit.impact.sheets import impact_sheets, law_sheet, strata_sheets, tests_sheets
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS, METRICS, short_names
from fairness_core.audit.probable.result import ProbableResult
from fairness_core.audit.rates import Audit
from fairness_core.audit.report import record
from fairness_core.audit.report.document import Report
from fairness_core.audit.report.facts import Facts, Taken
from fairness_core.audit.report.opening import LONGEST_TITLE, opening
from fairness_core.audit.report.probable import probable_report
from fairness_core.audit.report.room import clipped
from fairness_core.audit.report.standing import standing_report
from fairness_core.audit.steps import STEPS, standing_in
from fairness_core.render.blocks import Block, Bullets, Finding, Heading, Paragraph, Sheet


def audit_report(case: AuditCase) -> Report:
    """Returns the report on the audit, and on each further step that the case's settings choose."""
    if standing := standing_in(case.settings):
        return standing_report(case, standing)
    result, settings = case.audit(), case.settings
    if isinstance(result, ProbableResult):
        return probable_report(case, result)
    selection = result.selection if settings.adverse_impact or settings.criteria.selection else None
    steps = [
        Taken.of(step, case)
        for step in STEPS
        if step.chosen(settings) is not None and not (step.by_default and step.lacks(case.roles))
    ]
    facts = Facts(case, result.model, result.audits, result.rows, result.warnings, steps, result, selection)
    body: list[Block] = [Heading("The evidence"), *_metrics(facts), *filter(None, [facts.gate])]
    for audit in result.audits:
        body += _grouping(facts, audit)
    if law := evidence.other_law_sheets(selection):
        body += [Heading("Local Law 144", 3), *law]
    for taken in steps:
        body += _section(taken, result.warnings)
    body += [Heading("Rows and exclusions"), *sheets.account_sheets(result), *record.exclusions(facts)]
    return _report(
        facts, body, _other_metrics(facts.audits, facts.alpha), lambda: _audit_tables(facts, result)
    )


def comparison_report(case: AuditCase, comparison: Comparison) -> Report:
    alpha, ranked = comparison.alpha, Taken(COMPARE, comparison, ranking.present(comparison))
    nearest = max(
        comparison.choice.standings, key=lambda standing: standing.worst.bps if standing.worst else -1
    )
    first = next(model for model in comparison.models if model.name == (comparison.selected or nearest.name))
    facts = Facts(case, first.name, first.audits, first.rows, comparison.warnings, [ranked])
    body = [*_section(ranked, comparison.warnings), *_metrics(facts)]
    for model in comparison.models:
        body += [Heading(model.name), Paragraph(ranking.taken_alone(model)), sheets.rows_sheet(model.rows)]
        for audit in model.audits:
            body += [_headline(words.finding(audit, alpha)), *evidence.leading_sheets(audit, alpha, None)]
    body += [Heading("Exclusions"), *record.exclusions(facts)]

    def tables() -> Iterator[Sheet]:
        yield from _sheets_in(ranked.blocks)
        for model in comparison.models:
            own = [sheet for audit in model.audits for sheet in _whole_grouping(audit, alpha)]
            for sheet in (sheets.rows_sheet(model.rows), *own):
                yield replace(sheet.whole(), title=f"{model.name}: {sheet.title}")

    others = [
        replace(sheet, title=f"{model.name}: {sheet.title}")
        for model in comparison.models
        for sheet in _other_metrics(model.audits, alpha)
    ]
    return _report(facts, body, others, tables)


def _report(
    facts: Facts, body: Sequence[Block], other_metrics: Sequence[Block], tables: Callable[[], Iterable[Sheet]]
) -> Report:
    title = clipped(facts.case.settings.details.title, LONGEST_TITLE)
    first_page, closing = opening(title, facts), record.closing(facts, title)
    head, *rest = (block for block in body if not (facts.result and _is_told(block, first_page)))
    assert isinstance(head, Heading)
    blocks = [*first_page, replace(head, new_page=True), *rest, *record.cautions(facts)]
    blocks += [Heading("Appendix"), *_appendix(facts, other_metrics), *closing]
    return Report(title, list(map(record.without_green, blocks)), lambda: [*tables(), *_sheets_in(closing)])


def _is_told(block: Block, first_page: Sequence[Block]) -> bool:
    """Says whether the opening page already gives this finding in full."""
    return isinstance(block, Finding) and any(
        isinstance(one, Finding) and one.headline == block.headline and one.detail.startswith(block.detail)
        for one in first_page
    )


def _headline(finding: Finding) -> Finding:
    """Returns the finding without its detail, to go above the tables that have its figures."""
    return replace(finding, detail="")


def _metrics(facts: Facts) -> list[Block]:
    """Explains the short names in the tables, and why these are the main metrics."""
    audit, purpose = facts.audits[0], facts.case.criteria.framing
    if not evidence.is_labelled(audit):
        return []
    reasons = purpose.leading if purpose else {}
    lines = [
        f"{JUDGED_METRICS[name].title}: {words.meaning(audit, name)}. {reasons.get(name, '')}".strip()
        for name in audit.led
    ]
    return [Bullets((*lines, sheets.CELLS_IN_WORDS))]


def _grouping(facts: Facts, audit: Audit) -> list[Block]:
    alpha, selection = facts.alpha, facts.selection
    impact = evidence.impact_of(audit, selection)
    blocks: list[Block] = [Heading(f"By {group_name(audit.by)}", 3), _headline(words.finding(audit, alpha))]
    if evidence.is_labelled(audit) or impact is None:
        blocks += charts.leading_chart(audit, alpha)
    blocks += evidence.leading_sheets(audit, alpha, selection)
    if selection and impact:
        blocks.append(_headline(adverse.finding(impact, selection, alpha)))
        # Skip the chart if it has only two bars, or if the chart above already shows the rates.
        if impact.strata or (len(impact.groups) > 2 and not evidence.is_labelled(audit)):
            blocks += adverse.chart(impact, numbered=False)
        blocks += [
            evidence.ratios_sheet(audit, impact, selection, alpha),
            *strata_sheets(impact, selection, alpha),
        ]
    return blocks


def _section(taken: Taken, said: Sequence[str]) -> list[Block]:
    """Returns a step's section. The step's warnings follow its first finding."""
    on_paper = taken.step.on_paper if taken.result else None
    blocks = list(on_paper(taken.result) if on_paper else taken.blocks)
    first = next((place for place, block in enumerate(blocks) if isinstance(block, Finding)), -1)
    blocks[first + 1 : first + 1] = taken.notes(said)
    return [Heading(taken.step.heading), *blocks]


def _other_metrics(audits: Sequence[Audit], alpha: float) -> list[Sheet]:
    """Returns tables of the parity and the rates of the metrics that are not main metrics."""
    if not evidence.is_labelled(audits[0]):
        return []
    names = [name for name in audits[0].judged if name not in audits[0].led]
    tables: list[Sheet] = []
    for audit in audits:
        tables += [sheets.parity_sheet(audit, alpha, names)] if names else []
        tables += [sheets.other_rates_sheet(audit)] if set(audit.parity) - set(audit.leading) else []
    return tables


def _appendix(facts: Facts, others: Sequence[Block]) -> list[Block]:
    audit, blocks = facts.audits[0], list(others)
    if others:
        key = short_names(name for name in METRICS if name not in audit.led)
        said = (
            f"The tables use the short names {key}. " * bool(key) + "The workbook has each rate's interval."
        )
        blocks = [Heading("The other metrics", 3), Paragraph(said), *blocks]
    impacts = facts.selection.impacts if facts.selection else ()
    if tests := [sheet for impact in impacts for sheet in tests_sheets(impact, facts.alpha)]:
        blocks += [Heading("Tests of adverse impact", 3), *tests]
    return blocks


def _audit_tables(facts: Facts, result: AuditResult) -> Iterator[Sheet]:
    for audit in facts.audits:
        yield from _whole_grouping(audit, facts.alpha)
    if selection := facts.selection:
        for impact in selection.impacts:
            yield from impact_sheets(impact, selection, facts.alpha) if impact.groups else ()
        yield from map(law_sheet, selection.local_law_144)
    for taken in facts.steps:
        yield from _sheets_in(taken.blocks)
    yield from sheets.account_sheets(result)


def _whole_grouping(audit: Audit, alpha: float) -> list[Sheet]:
    return [
        sheets.parity_sheet(audit, alpha),
        sheets.groups_sheet(audit, alpha),
        sheets.rates_sheet(audit, alpha),
    ]


def _sheets_in(blocks: Iterable[Block]) -> list[Sheet]:
    return [block for block in blocks if isinstance(block, Sheet)]
