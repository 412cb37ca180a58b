"""What the opening page says about the further steps."""

from collections.abc import Iterator
from dataclasses import replace

from fairness_core.audit.comparison.compute import Comparison
from fairness_core.audit.findings import words
from fairness_core.audit.report.facts import Facts, Taken, gravity
from fairness_core.audit.report.room import Room, clipped
from fairness_core.audit.step import Opening
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding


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


def _briefly(taken: Taken, worst: Finding, room: Room) -> Finding:
    if own := taken.step.brief(taken.result, Opening(taken.findings, worst, room.terse, room.is_bare)):
        return own
    headline = clipped(worst.headline, max(6 * room.letters, 100)) if room.terse else worst.headline
    return Finding(headline, tone=worst.tone)
