"""The opening page's next steps. Each follows from a finding, or from a step that the audit did not take."""

from collections.abc import Iterator

from fairness_core.audit.certificate.cautions import is_large_shift
from fairness_core.audit.certificate.result import Certificate
from fairness_core.audit.comparison.compute import Comparison
from fairness_core.audit.explanation.compute import Explanation, named
from fairness_core.audit.findings import words
from fairness_core.audit.rates import Audit
from fairness_core.audit.report.facts import Facts, groupings
from fairness_core.audit.report.found import inconclusive
from fairness_core.audit.report.record import CONFIRM
from fairness_core.audit.report.room import Room
from fairness_core.audit.subgroups.compute import Search
from fairness_core.audit.training.result import TrainedModel
from fairness_core.base.prose import joined

_WITHIN_REACH = 10
"""The report advises more data if up to this many times as many people would give a verdict."""


def actions(facts: Facts, room: Room) -> Iterator[str]:
    """Yields the next steps, most important first."""
    yield from _before_trusting_it(facts)
    if not facts.is_constant:
        yield from _about_findings(facts, room)
        yield from _remedies(facts, room)
        yield from _routine(facts, room)


def _before_trusting_it(facts: Facts) -> Iterator[str]:
    if facts.is_constant or any("may be inverted" in note for note in facts.notes):
        yield "Check the threshold and which value counts as positive, then run the audit again."
    if facts.case.carried:
        yield CONFIRM


def _about_findings(facts: Facts, room: Room) -> Iterator[str]:
    if facts.fails:
        yield "Treat the requirement as not met until a new audit shows otherwise."
    if facts.alarm:
        yield f"Find out when and why the gap behind the alarm in {facts.alarm} began."
    if audits := _unexplained(facts):
        gaps = f"gap{'s' * (len(audits) > 1)} {groupings(audits, room.listed)}"
        yield f"Ask the tool's owner to explain the {gaps}."
    if facts.reversals:
        stratum = facts.audits[0].stratum
        yield f"Read the results within each {stratum}, and ask why the mix of groups differs by {stratum}."
    yield from () if room.terse else _about_outcomes(facts)
    if (search := facts.taken(Search)) and search.subgroups:
        yield f"Review some of the decisions in the confirmed subgroup{'s' * (len(search.subgroups) > 1)}."
    yield from () if facts.below else _about_doubt(facts)


def _remedies(facts: Facts, room: Room) -> Iterator[str]:
    """Remedies that this audit tested come before general advice."""
    yield from _about_steps(facts)
    yield from () if room.terse else _about_proxies(facts)
    if facts.has_gap and (purpose := facts.case.criteria.framing):
        yield purpose.advice
    yield from () if room.terse else _not_tried(facts)


def _routine(facts: Facts, room: Room) -> Iterator[str]:
    if facts.case.criteria.purpose == "hiring" and not room.terse:
        yield "If Local Law 144 applies to you, publish its summary of results, which is a separate document."
    if not (facts.has_gap or facts.fails or any(_about_doubt(facts))):
        yield "Keep this report, and repeat the audit when the tool or the people it judges change."


def _unexplained(facts: Facts) -> list[Audit]:
    """Returns the audits with a gap.

    It leaves out an audit of two groups whose only gap reverses within strata.
    """
    reversed_by = {impact.by for impact, _ in facts.reversals if len(impact.groups) == 2}
    return [
        audit
        for audit in facts.below or facts.flagged
        if audit.by not in reversed_by
        or any(p.verdict == "below" for name, p in words.leading(audit).items() if name != "selection_rate")
    ]


def _about_proxies(facts: Facts) -> Iterator[str]:
    drivers = explanation.drivers if (explanation := facts.taken(Explanation)) else []
    if proxy := next((one for one in drivers if one.proxy and not one.restates_outcome), None):
        yield (
            f"Ask whether the tool needs {named([proxy])}. It is a proxy for the group, and accounts for "
            "part of a gap."
        )


def _about_steps(facts: Facts) -> Iterator[str]:
    comparison, certificate = facts.taken(Comparison), facts.taken(Certificate)
    yield from _about_models(facts, comparison) if comparison else ()
    if certificate and certificate.thresholds and certificate.candidate and not certificate.candidate.useless:
        if certificate.per_group:
            yield "Take legal advice before using the certified thresholds, since they differ by group."
        elif certificate.in_use is not None and is_large_shift(certificate.candidate):
            yield "Before using the certified threshold, check how far it moves the share approved."
        else:
            yield (
                "Weigh the certified threshold against its cost. Its guarantee covers only the metrics and "
                "groups that its section names."
            )
    trained = facts.taken(TrainedModel)
    if trained and trained.certified and trained.candidate and not trained.candidate.useless:
        yield "Weigh the trained model against its cost, and confirm it on new data before using it."


def _about_models(facts: Facts, comparison: Comparison) -> Iterator[str]:
    if comparison.alternatives:
        others = joined(comparison.alternatives, 2, word="or")
        yield (
            f"Consider replacing {comparison.incumbent} with {others}, and test the change on new data first."
        )
    if comparison.selected is None:
        yield "Look for another model, because none of the compared models qualifies."
    elif comparison.alternatives:
        return
    elif comparison.choice.tied:
        yield "Do not choose a model on this comparison alone, because it cannot tell the best models apart."
    elif comparison.selected != (comparison.incumbent or (facts.result and facts.model)):
        yield f"Consider using {comparison.selected}, and test it on new data first."


def _about_outcomes(facts: Facts) -> Iterator[str]:
    for taken in facts.steps:
        if taken.step.outcome and taken.result:
            yield from taken.step.outcome.actions(taken.result)[:1]


def _not_tried(facts: Facts) -> Iterator[str]:
    roles, tried = facts.case.roles, {taken.step.name for taken in facts.steps}
    remedies = ["compared other models"] * ("compare" not in tried)
    remedies += ["tried to certify a threshold"] * bool(
        "certify" not in tried and roles.score and roles.label
    )
    if remedies and "train" not in tried and _unexplained(facts):
        yield f"Ask the auditor to look for a remedy. This audit has not {joined(remedies, word='or')}."
    elif facts.result and not facts.has_gap and "subgroups" not in tried:
        yield "Consider a search for hidden subgroups, since a gap can hide inside groups that look alike."


def _about_doubt(facts: Facts) -> Iterator[str]:
    if open_ := inconclusive(facts):
        audit, _, parity = open_[0]
        is_near = parity.more_rows and parity.more_rows <= _WITHIN_REACH * sum(g.n for g in audit.groups)
        cure = "Collect more data" if is_near else "A verdict would need far more data, so watch these gaps"
        yield f"Do not read an inconclusive result as a pass. {cure} and repeat the audit."
    elif any(words.verdict(audit) == "undefined" for audit in facts.audits):
        yield "Check the group columns and any minimum size, since some groups could not be compared."
