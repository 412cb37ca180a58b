"""The report's first page: what was audited, what was found, how sure that is, and what to do next."""

from collections.abc import Iterator, Sequence

from fairness_core.audit.comparison.compute import Comparison
from fairness_core.audit.explanation.compute import Explanation
from fairness_core.audit.findings import words
from fairness_core.audit.labels import grouping
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.monitoring.result import Monitoring
from fairness_core.audit.parity import Parity
from fairness_core.audit.rates import Audit
from fairness_core.audit.report import found
from fairness_core.audit.report.actions import actions
from fairness_core.audit.report.facts import Facts
from fairness_core.audit.report.record import UNCONFIRMED, carried_over
from fairness_core.audit.report.room import Room, clipped, fitted
from fairness_core.audit.subgroups.compute import Search
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Block, Bullets, Heading, Paragraph
from fairness_core.render.labels import confidence

LONGEST_TITLE = 120
BPS_IN_WORDS = (
    "A gap is measured by the Bias Parity Score (BPS): the lowest group's rate as a percentage of the "
    "highest group's, so 100 means no gap."
)
_MOST_SERIOUS_NOTES = (
    "parity says nothing",
    "may be inverted",
    "looks like an amount",
    "seem to be one group",
    "asks almost nothing",
    "left out",
    "of unknown",
)
"""Words that identify the warnings that most affect a finding, most serious first."""


def opening(title: str, facts: Facts) -> list[Block]:
    def write(room: Room) -> list[Block]:
        return [
            found.in_sum(facts, room),
            Heading("What was audited"),
            Paragraph(" ".join(_subject(facts, room))),
            Paragraph(" ".join(_measure(facts, room))),
            Heading("What was found"),
            *found.findings(facts, room),
            Heading("How sure this is"),
            Bullets(tuple(_doubts(facts, room))),
            Heading("What to do next"),
            Bullets(tuple(actions(facts, room))),
        ]

    return fitted(title, write, _names(facts))


def _names(facts: Facts) -> Iterator[str]:
    """Yields the names from the user's data that the page may show."""
    roles, search, comparison = facts.case.roles, facts.taken(Search), facts.taken(Comparison)
    yield from filter(None, [facts.model, roles.label, roles.stratum, roles.selected, *roles.keep])
    for audit in facts.audits:
        yield from (*audit.by, *audit.small_strata, *audit.flags.stratum_names())
        yield from (part for group in audit.groups for part in group.key)
    for values in (*roles.keep.values(), *(facts.result.positive.values() if facts.result else ())):
        yield from values
    for subgroup in search.subgroups if search else ():
        yield from (*subgroup.where, *subgroup.where.values())
    yield from search.attributes if search else ()
    if explanation := facts.taken(Explanation):
        yield from (feature.name for feature in explanation.drivers)
    yield from (model.name for model in (comparison.models if comparison else ()))
    yield from (table.tier or "" for table in (facts.selection.local_law_144 if facts.selection else ()))


def _subject(facts: Facts, room: Room) -> Iterator[str]:
    case, purpose = facts.case, facts.case.criteria.framing
    stated = {
        name: clipped(text, 2 * room.letters) for name, text in case.settings.details if isinstance(text, str)
    }
    tool = stated["tool"] or f"the decisions in {clipped(case.table.name, room.letters)}"
    if facts.result is None and (comparison := facts.taken(Comparison)):
        models = joined([model.name for model in comparison.models], room.listed + 1)
        tool = f"{counted(len(comparison.models), 'model')} ({models})" + f" for {tool}" * bool(
            stated["tool"]
        )
    whose = f" for {stated['organisation']}" * bool(stated["organisation"])
    yield f"This report audits {tool}{whose}."
    if purpose and case.criteria.purpose != "other":
        yield f"The purpose is {purpose.label.lower()}."
    first = facts.audits[0]
    count = first.unknown + sum(group.n for group in first.groups)
    who = purpose.people if purpose and first.unit == "people" else first.unit
    columns = joined([audit.by[0] for audit in facts.audits if len(audit.by) == 1], room.listed + 1)
    together = ", separately and combined" * (len(facts.audits) > 1)
    yield f"It compares {words.people(count, who)} by {columns}{together}."
    period = stated.get("data_period")
    if period:
        yield f"The data cover this period: {period.rstrip('.')}."
    elif watched := facts.taken(Monitoring):
        ends = dict.fromkeys(clipped(watched.periods[end].name, room.letters) for end in (0, -1))
        yield f"The section “Over time” covers {' to '.join(ends)}."
    else:
        yield "The period is not stated."
    if len(case.series) > 1:
        yield f"Only “Over time” uses all {len(case.series)} files."
    yield from _reading(facts, room)
    yield from about_rows(facts, room)


def about_rows(facts: Facts, room: Room) -> Iterator[str]:
    rows, keep = facts.rows, facts.case.roles.keep
    if left_out := rows.read - rows.used:
        yield f"The audit leaves out {left_out:,} of the {counted(rows.read)} read."
    if kept := [f"{column} is {joined(values, room.listed, word='or')}" for column, values in keep.items()]:
        yield f"Only rows where {joined(kept, room.listed)} are used."


def _reading(facts: Facts, room: Room) -> Iterator[str]:
    """Says how the file is read, in the purpose's words."""
    roles, result = facts.case.roles, facts.result
    said = found.framing(facts)
    positive = {
        column: f"{column} is {joined(values, room.listed, word='or')}"
        for column, values in (result.positive.items() if result else ())
        if values
    }
    decision = positive.get(facts.model)
    if result and result.threshold is not None:
        decision = f"{facts.model} is {words.cut(result.threshold, result.median)}"
    elif not result and (comparison := facts.taken(Comparison)):
        cut = next(model.threshold for model in comparison.models if model.name == facts.model)
        decision = None if cut is None else f"{facts.model} is {words.cut(cut, None)}"
    if roles.selected:
        yield f"The column {roles.selected} counts the {said.people} who {said.decided[0]}."
    elif decision:
        truth = positive.get(roles.label or "")
        truly = f", and they {said.truly[0]} if {truth}" * bool(truth)
        yield f"{said.people.capitalize()} {said.decided[0]} if {decision}{truly}."
    if roles.label and roles.label not in positive:
        yield f"The true label (what really happened) is in the column {roles.label}."
    if facts.case.criteria.adverse:
        yield f"The outcome is adverse for {said.people} who {said.decided[0]}."
    if not roles.label:
        yield "There are no true labels, so the audit cannot say whether the decisions are correct."


def _measure(facts: Facts, room: Room) -> Iterator[str]:
    criteria, first = facts.case.criteria, facts.audits[0]
    yield BPS_IN_WORDS
    if len(first.leading) > 1 and not room.terse:
        titles = (JUDGED_METRICS[name].title for name in first.leading)
        yield f"The main metrics are {joined((title[0].lower() + title[1:] for title in titles), 5)}."
    required = ", like any required BPS," * bool(criteria.require)
    yield f"The target of {criteria.target:g}{required} is the auditor's own choice, and is not a legal test."
    if criteria.purpose == "hiring" or (facts.selection and facts.selection.local_law_144):
        yield "New York City's Local Law 144 sets no minimum impact ratio."
    if not room.terse:
        yield "The appendix explains the other terms used."


def _doubts(facts: Facts, room: Room) -> Iterator[str]:
    if carried := facts.case.carried:
        yield UNCONFIRMED if room.terse else f"{UNCONFIRMED} {carried_over(carried)}"
    sure = "about " * (facts.audits[0].weighted or facts.audits[0].unit != "people") + confidence(facts.alpha)
    yield f"Each verdict holds with {sure} confidence. A gap does not show its cause."
    if open_ := [_unsettled(*one) for one in found.inconclusive(facts)]:
        yield f"Some results are inconclusive: {joined(open_, room.listed)}."
    if facts.flagged:
        yield (
            "The four-fifths rule flags a group whose favourable-outcome rate is under 0.8 times the "
            f"highest rate. The rule does not allow for chance.{_significance(facts)}"
        )
    yield from about_notes(facts, sorted(facts.notes, key=_seriousness), room)


def about_notes(facts: Facts, notes: Sequence[str], room: Room) -> Iterator[str]:
    """Yields the first notes that there is room for, and says where to find the rest."""
    shown = [clipped(note, 5 * room.letters) for note in notes[: room.notes]]
    rest = len(notes) - len(shown)
    later = [counted(rest, f"{'more ' * bool(shown)}note") + " on the data"] * bool(rest)
    later += ["the auditor's remarks"] * bool(facts.case.settings.details.remarks.strip())
    yield from shown
    if later:
        yield f"Also read {joined(later)}, after the evidence."


def _unsettled(audit: Audit, name: str, parity: Parity) -> str:
    why = parity.reason
    if parity.more_rows:
        why = f"about {parity.more_rows:,} more {audit.unit} would decide it"
    elif why and "too near" in why:
        why = "it is too near the target"
    return f"{JUDGED_METRICS[name].in_text} by {grouping(audit.by)} ({why})"


def _significance(facts: Facts) -> str:
    """Says how many of the pooled flags are statistically significant."""
    impacts = facts.selection.impacts if facts.selection else ()
    tested = [
        g.significant for i in impacts for g in i.groups if g.under_four_fifths and g.significant is not None
    ]
    if not tested:
        return ""
    if len(tested) == 1:
        return f" The flagged overall gap is {'not ' * (not tested[0])}statistically significant."
    count, verb = f"{sum(tested):,}" if any(tested) else "none", "are" if sum(tested) > 1 else "is"
    return f" Tests find that {count} of the {len(tested):,} overall flags {verb} statistically significant."


def _seriousness(note: str) -> int:
    marks = _MOST_SERIOUS_NOTES
    return next((place for place, mark in enumerate(marks) if mark in note), len(marks))
