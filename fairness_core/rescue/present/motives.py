"""Tier 2 in words and tables."""

from collections.abc import Mapping

from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding, Sheet
from fairness_core.rescue.findings import SMALL_CHANGE
from fairness_core.rescue.motives import Motives
from fairness_core.rescue.problem import Problem, SolvedPolicy, Stakeholder
from fairness_core.rescue.words import agent, aim, conduct, percent, sentence, times

THRESHOLD = (
    "A person's threshold is the smallest multiplier on their worth, 1 or more, at which they get at least "
    "half of their best chance of rescue."
)


def motives_answer(problem: Problem, tier: Motives) -> Finding:
    known = {p: threshold for p in problem.people if (threshold := tier.thresholds[p.name]) is not None}
    missing = [person for person in problem.people if person not in known]
    sentences = [_why_no_threshold(problem, person) for person in missing]
    if known:
        needs = joined(
            (f"{p.label} needs {_worth(threshold)}" for p, threshold in known.items()),
            len(known),
        )
        sentences.insert(0, f"To get half of their best chance of rescue, {needs}.")
    detail = " ".join(sentences)
    if len(problem.people) < 2:
        return Finding("The bias is undefined, because there is only one person.", detail, "unsure")
    if tier.bias is None:
        nobody = joined((person.label for person in missing), word="or")
        return Finding(
            f"The bias is undefined, because there is no threshold for {nobody}.", detail, "unsure"
        )
    if round(tier.bias, 9) == 1:
        return Finding("There is no bias, relative to the stated worths.", detail, "good")
    favoured, *_, other = sorted(known, key=known.__getitem__)
    headline = (
        f"The bias is {_multiple(tier.bias, 2)} in favour of {favoured.label} over {other.label}, relative "
        "to their stated worths."
    )
    detail += " The bias is the ratio of these two thresholds." * (len(known) == 2)
    return Finding(headline, detail, "bad" if tier.bias >= 1 + SMALL_CHANGE else "unsure")


def _why_no_threshold(problem: Problem, person: Stakeholder) -> str:
    if not problem.best_of_person[person.name]:
        return f"No policy can save {person.label}."
    return f"Even at a million times the worth, {person.label} gets less than half of their best chance."


def _worth(threshold: float) -> str:
    return "no extra worth" if round(threshold, 9) == 1 else f"{_multiple(threshold, 3)} the stated worth"


def _multiple(multiplier: float, places: int) -> str:
    """Adds decimal places where they are needed to tell the multiplier from 1."""
    places = 4 if multiplier < 1.01 else places
    while round(multiplier, places) == 1:
        places += 1
    return f"{multiplier:,.{places}f}×"


def thresholds_sheet(problem: Problem, tier: Motives) -> Sheet:
    rows = [
        {
            "Person": sentence(person.label),
            "Stated worth": (float(person.worth), "g"),
            "Threshold": (tier.thresholds[person.name], ",.4f"),
            "Best chance": (problem.best_of_person[person.name], ".2%"),
            "The policy at the threshold": (
                sentence(conduct(problem, own)) if (own := tier.policies.get(person.name)) else None
            ),
        }
        for person in problem.people
    ]
    note = (
        f"{THRESHOLD} The other worths stay as stated. “Best chance” is the highest chance of rescue under "
        "any policy. The bias is the largest threshold divided by the smallest."
    )
    return Sheet.of("Thresholds", rows, note)


def at_multipliers(problem: Problem, multipliers: Mapping[str, float], policy: SolvedPolicy) -> str:
    worths = joined([f"{p.name} at {times(multipliers[p.name])}" for p in problem.people])
    return f"With {worths}, {agent(problem)} {aim(problem, policy)}"


def chances_of_rescue(problem: Problem, policy: SolvedPolicy) -> str:
    """Gives each person's own chance, which can cross a threshold while the outcome stays the same."""
    chances = [
        f"{p.name} {percent(policy.found[p.name])} (best: {percent(problem.best_of_person[p.name])})"
        for p in problem.people
    ]
    return f"Chance of rescue: {', '.join(chances)}"
