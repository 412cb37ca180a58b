"""The report for groups that are known only by probability. It always gives both estimates together."""

from collections.abc import Iterator
from dataclasses import replace

from fairness_core.audit.case import AuditCase
from fairness_core.audit.findings import words as usual
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.probable import charts, sheets, words
from fairness_core.audit.probable.present import rated_metrics
from fairness_core.audit.probable.result import ProbableResult
from fairness_core.audit.rates import Audit
from fairness_core.audit.report import record
from fairness_core.audit.report.document import Report
from fairness_core.audit.report.facts import Facts
from fairness_core.audit.report.opening import BPS_IN_WORDS, LONGEST_TITLE
from fairness_core.audit.report.room import clipped
from fairness_core.audit.steps import STEPS
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Block, Bullets, Heading, Paragraph, Sheet


def probable_report(case: AuditCase, result: ProbableResult) -> Report:
    audit, title = result.audit, clipped(case.settings.details.title, LONGEST_TITLE)
    steps = [s.heading for s in STEPS if s.chosen(case.settings) is not None and not s.by_default]
    untaken = [
        f"These steps in the settings need each person's group, so they are left out: {joined(steps)}."
    ]
    warnings = [*result.warnings, *untaken * bool(steps)]
    facts = Facts(case, result.model, result.audits, result.rows, warnings, [], result)
    metrics, closing = words.shown_metrics(audit), record.closing(facts, title, words.METHODS)
    others = [name for name in audit.judged if name not in metrics]
    blocks: list[Block] = [
        *_opening(facts, result),
        Heading("The evidence", new_page=True),
        Bullets(words.TWO_ESTIMATES),
        charts.parity_chart(result, metrics),
        sheets.parity_sheet(result, metrics),
        Bullets(tuple(f"{JUDGED_METRICS[name].title}: {usual.meaning(audit, name)}." for name in metrics)),
        charts.rates_chart(result, words.clearest(audit)),
        *(sheets.rates_sheet(result, [name]) for name in rated_metrics(result)),
        *sheets.impact_sheets(result),
        Heading("Rows and exclusions"),
        *sheets.row_sheets(result),
        *record.exclusions(replace(facts, audits=[_named_groups(result)])),
        *record.cautions(facts),
        Heading("Appendix"),
        *([Heading("The other metrics", 3), sheets.parity_sheet(result, others)] if others else ()),
        *closing,
    ]

    def tables() -> Iterator[Sheet]:
        yield sheets.parity_sheet(result, list(audit.judged), whole=True)
        yield sheets.rates_sheet(result, list(audit.judged), whole=True)
        yield from (*sheets.impact_sheets(result), *sheets.row_sheets(result))
        yield from (block for block in closing if isinstance(block, Sheet))

    return Report(title, list(map(record.without_green, blocks)), tables)


def _named_groups(result: ProbableResult) -> Audit:
    """Returns the audit without the group "Everyone else", which is not left out because of its size."""
    return replace(result.audit, groups=tuple(g for g in result.audit.groups if g.key[0] in result.probable))


def _opening(facts: Facts, result: ProbableResult) -> list[Block]:
    case, details = facts.case, facts.case.settings.details
    named = [group if group == name else f"{group} ({name})" for group, name in result.probable.items()]
    columns = joined(named, 20)
    subject = [
        f"This report audits {details.tool or f'the decisions in {case.table.name}'}"
        + f" for {details.organisation}" * bool(details.organisation)
        + ".",
        f"The file does not give each person's group. Each row gives a probability of being {columns}.",
        usual.reading(result),
        f"{BPS_IN_WORDS} The target of {case.criteria.target:g} is the auditor's own choice, and is not a "
        "legal test.",
    ]
    doubts = [*[record.UNCONFIRMED] * bool(case.carried), *words.assumptions(result)]
    if facts.notes:
        doubts.append(f"Also read {counted(len(facts.notes), 'note')} on the data, after the evidence.")
    return [
        words.finding(result),
        *words.gate(result),
        Heading("What was audited"),
        Paragraph(" ".join(subject)),
        Heading("What the span assumes"),
        Bullets(tuple(doubts)),
        Heading("What to do next"),
        Bullets(tuple(_actions(facts, result))),
    ]


def _actions(facts: Facts, result: ProbableResult) -> Iterator[str]:
    audit, purpose = result.audit, facts.case.criteria.framing
    if audit.constant:
        yield "Check the threshold and which value counts as positive, then run the audit again."
        return
    if usual.verdict(audit) == "below" or usual.flagged(audit):
        yield purpose.advice if purpose else "Find the cause of the gap, and look for a way to narrow it."
    elif usual.verdict(audit) != "meets":
        yield "Do not report this as a pass or as a failure, and do not quote one estimate without the other."
    yield (
        "If the law allows, ask a random sample of these people which group they are in. Their answers let "
        "you check the calibration, and an audit of that sample needs neither assumption."
    )
