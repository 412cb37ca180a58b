"""The report on a file that has no yes-or-no decision. One step's findings replace the audit's findings."""

from collections.abc import Iterator, Sequence

from fairness_core.audit.case import AuditCase
from fairness_core.audit.findings import sheets
from fairness_core.audit.findings.words import people
from fairness_core.audit.labels import group_name
from fairness_core.audit.report import record
from fairness_core.audit.report.document import Report
from fairness_core.audit.report.facts import Facts, Taken, gravity
from fairness_core.audit.report.opening import LONGEST_TITLE, about_notes, about_rows
from fairness_core.audit.report.room import Room, clipped, fitted
from fairness_core.audit.step import Outcome, Step
from fairness_core.audit.steps import STEPS
from fairness_core.base.prose import counted, joined, quoted
from fairness_core.render.blocks import Block, Bullets, Finding, Heading, Paragraph, Sheet
from fairness_core.render.labels import confidence


def standing_report(case: AuditCase, step: Step) -> Report:
    """Reports on `step`, then on other steps that need no decision. It names any steps that are left out."""
    result, title = step.result(case), clipped(case.settings.details.title, LONGEST_TITLE)
    chosen = [one for one in STEPS if one is not step and one.chosen(case.settings) is not None]
    steps = [
        Taken(step, result, step.present(result)),
        *(Taken.of(one, case) for one in chosen if one.outcome),
    ]
    idle = quoted(one.heading for one in chosen if not (one.outcome or one.by_default))
    warnings = [
        *result.warnings,
        *[f"These steps need a yes-or-no decision, and are left out: {idle}."] * bool(idle),
    ]
    facts = Facts(case, "", (), result.rows, warnings, steps)
    first_page = fitted(title, lambda room: _opening(facts, room), _names(facts))
    account, closing = sheets.account_sheets(result), record.closing(facts, title)
    blocks = [*first_page, Heading("The evidence", new_page=True), *steps[0].blocks]
    for taken in steps[1:]:
        blocks += [Heading(taken.step.heading), *taken.blocks[:1], *taken.notes(warnings), *taken.blocks[1:]]
    small = [group for audit in result.audits for group in audit.groups if not group.compared]
    blocks += [Heading("Rows and exclusions"), *account, *record.exclusions(facts, small)]
    blocks += [*record.cautions(facts), Heading("Appendix"), *closing]
    tables = [block for block in blocks if isinstance(block, Sheet)]
    return Report(title, list(map(record.without_green, blocks)), lambda: (one.whole() for one in tables))


def _outcome(taken: Taken) -> Outcome:
    assert taken.step.outcome
    return taken.step.outcome


def _names(facts: Facts) -> Iterator[str]:
    for taken in facts.steps:
        yield from getattr(taken.result, "controls", ()) + getattr(taken.result, "names", ())
        yield from _outcome(taken).names(taken.step.chosen(facts.case.settings))
    for audit in facts.steps[0].result.audits:
        yield from (*audit.by, *(part for group in audit.groups for part in group.key))


def _opening(facts: Facts, room: Room) -> list[Block]:
    lead, *others = facts.steps
    first, *rest = sorted(lead.findings, key=gravity)
    shown = rest[: room.groupings]
    more = Paragraph(
        f"The evidence has {counted(len(rest) - len(shown), 'more finding')}. None is more serious."
    )
    found: list[Block] = [Finding(one.headline, tone=one.tone) for one in shown]
    found += [more] * (len(rest) > len(shown))
    found += [Finding(one.headline, tone=one.tone) for t in others for one in [min(t.findings, key=gravity)]]
    actions = [action for one in facts.steps if one.result for action in _outcome(one).actions(one.result)]
    confirm = [record.CONFIRM] * bool(facts.case.carried)
    return [
        Finding(first.headline, "" if room.is_bare else first.detail, first.tone),
        Heading("What was audited"),
        Paragraph(" ".join(_subject(facts, room))),
        Paragraph(_outcome(lead).measure(lead.result)),
        *([Heading("What else was found"), *found] if found else []),
        Heading("How sure this is"),
        Bullets(tuple(_doubts(facts, room))),
        Heading("What to do next"),
        Bullets((*confirm, *(actions or ["Keep this report, and repeat the audit when the data change."]))),
    ]


def _subject(facts: Facts, room: Room) -> Iterator[str]:
    case, lead = facts.case, facts.steps[0]
    details, audits = case.settings.details, lead.result.audits
    subject = _outcome(lead).read_back(lead.step.chosen(case.settings), str)
    source = clipped(details.tool or case.table.name, 2 * room.letters)
    whose = f", for {clipped(details.organisation, 2 * room.letters)}" * bool(details.organisation)
    yield f"This report audits {subject}, from {source}{whose}."
    count = audits[0].unknown + sum(group.n for group in audits[0].groups)
    columns: Sequence[str] = [group_name(audit.by) for audit in audits if len(audit.by) == 1]
    who, together = people(count, "records" if case.roles.person else "people"), ", separately and combined"
    yield f"It compares {who} by {joined(columns, room.listed + 1)}{together * (len(audits) > 1)}."
    period = clipped(details.data_period, 2 * room.letters).rstrip(".")
    yield f"The data cover this period: {period}." if period else "The period is not stated."
    yield from about_rows(facts, room)


def _doubts(facts: Facts, room: Room) -> Iterator[str]:
    yield from [record.UNCONFIRMED] * bool(facts.case.carried)
    sure = confidence(facts.alpha)
    yield f"Each verdict holds with about {sure} confidence. A gap does not show its cause."
    yield from about_notes(facts, facts.notes, room)
