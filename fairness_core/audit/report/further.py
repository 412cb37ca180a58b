"""What the opening page says about the further steps."""

from collections.abc import Iterator
from dataclasses import replace

from fairness_core.audit.certificate import words as certificate_words
from fairness_core.audit.certificate.result import Certificate
from fairness_core.audit.comparison.compute import Comparison
from fairness_core.audit.explanation.compute import Explanation
from fairness_core.audit.explanation.present import caveat
from fairness_core.audit.findings import words
from fairness_core.audit.report.facts import Facts, Taken, gravity, grouping
from fairness_core.audit.report.room import Room, clipped
from fairness_core.audit.scores.compute import ScoreAudit
from fairness_core.audit.subgroups.compute import Search
from fairness_core.audit.training import words as training_words
from fairness_core.audit.training.result import TrainedModel
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Finding, Tone


def findings(facts: Facts, room: Room) -> Iterator[Finding]:
    """Yields each step's most serious finding. A step that is in every report yields only a bad finding."""
    for taken in facts.steps if facts.result else ():
        worst = min(taken.findings, key=gravity, default=None)
        if worst is None or (taken.step.by_default and taken.result and worst.tone != "bad"):
            continue
        if taken.result is None:
            yield Finding(f"The step “{taken.step.heading}” could not be run.", tone="unsure")
        else:
            yield _briefly(taken, worst, room)


def ranking(facts: Facts, room: Room) -> list[Finding]:
    """Returns the result of a comparison. It comes before the findings about one of the models."""
    if facts.result or not (comparison := facts.taken(Comparison)):
        return []
    others = [model for model in comparison.models if model.name != facts.model]
    troubles = {
        "a gap is wider than the target allows for": lambda audit: words.verdict(audit) == "below",
        "the four-fifths rule flags a group for": words.flagged,
    }
    clauses = [
        f"{trouble} {joined(names, room.listed)}"
        for trouble, has in troubles.items()
        if (names := [model.name for model in others if any(map(has, model.audits))])
    ]
    detail = f"Among the other models, {', and '.join(clauses)}. " * bool(clauses)
    detail += f"The findings below are about {facts.model} alone."
    answer = _briefly(facts.steps[0], min(facts.steps[0].findings, key=gravity), room)
    return [replace(answer, detail=f"{answer.detail} {detail}".strip())]


def about_model(facts: Facts, clause: str) -> str:
    """Makes the clause a sentence. In a comparison, it first names the model that the clause is about."""
    if facts.result or not (comparison := facts.taken(Comparison)):
        return f"{clause[0].upper()}{clause[1:]}."
    choice = f"The comparison {'leans to' if comparison.choice.tied else 'chooses'} {facts.model}."
    if comparison.selected is None:
        choice = f"No model qualifies, and {facts.model} is the least biased."
    return f"{choice} For that model by itself, {clause}."


def _briefly(taken: Taken, finding: Finding, room: Room) -> Finding:
    result, tone = taken.result, finding.tone
    if isinstance(result, Search) and result.subgroups and not room.is_bare:
        return Finding(finding.headline, "" if room.terse else finding.detail, tone)
    if isinstance(result, Explanation) and not room.is_bare:
        return Finding(finding.headline, caveat(result), tone)
    if isinstance(result, Comparison) and result.rivals:
        return _against_incumbent(taken, tone, room)
    if room.terse:
        return Finding(_tersely(taken, finding, room), tone=tone)
    if isinstance(result, ScoreAudit):
        more = sum(one.tone == "bad" for one in taken.findings) - 1
        rest = f" The section on scores has {counted(more, 'more finding')} of a gap." * bool(more)
        return Finding(finding.headline, finding.detail + rest, tone)
    return Finding(finding.headline, tone=tone)


def _against_incumbent(taken: Taken, tone: Tone, room: Room) -> Finding:
    """Returns the finding about the current model, followed by the choice among all the models."""
    against, choice = taken.findings
    if not room.terse:
        figures = against.detail * (len(taken.result.rivals) == 1)
        return Finding(f"{against.headline} {choice.headline}", figures, tone)
    count = len(taken.result.alternatives)
    found = (
        counted(count, "less discriminatory alternative") if count else "no less discriminatory alternative"
    )
    return Finding(
        f"The comparison shows {found} to the current model. {_tersely(taken, choice, room)}", tone=tone
    )


def _but(faults: str) -> str:
    return f", but {faults}" if faults else ""


def _tersely(taken: Taken, finding: Finding, room: Room) -> str:
    match result := taken.result:
        case Search(subgroups=[_, *_]):
            return (
                f"A search confirms {counted(len(result.subgroups), 'subgroup')} as worse off than the rest."
            )
        case Comparison(selected=None):
            return "No model in the comparison qualifies."
        case Comparison():
            doubt = ", with reservations" * (finding.tone == "unsure")
            return (
                f"The comparison of models chooses {result.selected}{doubt}. That model may still be unfair."
            )
        case Certificate(thresholds=None):
            return "No threshold could be certified."
        case Certificate():
            faults = certificate_words.in_brief(result, result.candidate) if result.candidate else ""
            return f"A threshold is certified by {grouping(result.by)}{_but(faults)}."
        case Explanation():
            return "A later section shows which features are linked to one of the gaps."
        case TrainedModel(certified=False):
            return "No trained model could be certified."
        case TrainedModel():
            faults = training_words.in_brief(result, result.candidate) if result.candidate else ""
            return f"A trained model passes its test by {grouping(result.by)}{_but(faults)}."
        case ScoreAudit():
            return "The scores themselves show a gap between groups."
    return clipped(finding.headline, max(6 * room.letters, 100))
