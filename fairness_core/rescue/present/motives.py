"""Tier 2 in words and tables."""

from collections.abc import Mapping

from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding, Sheet
from fairness_core.rescue.findings import SMALL_CHANGE
from fairness_core.rescue.motives import Motives
from fairness_core.rescue.problem import Problem, SolvedPolicy
from fairness_core.rescue.words import aim, conduct, sentence, times


def motives_answer(problem: Problem, tier: Motives) -> Finding:
    priced = {p: threshold for p in problem.people if (threshold := tier.thresholds[p.name]) is not None}
    unpriced = [person for person in problem.people if person not in priced]
    prices = joined(
        f"{person.label} " + ("at the stated worth" if round(price, 9) == 1 else f"from {_exact(price, 3)}")
        for person, price in priced.items()
    )
    sentences = [f"Raising one worth at a time, it gives half of their best chance to {prices}."] * bool(
        priced
    )
    sentences += [
        f"Even at a million times the worth, {person.label} gets less than half of their best chance."
        if problem.best_of_person[person.name]
        else f"No policy can save {person.label}."
        for person in unpriced
    ]
    detail = " ".join(sentences)
    if tier.bias is None:
        missing = f"there is no threshold for {joined((person.label for person in unpriced), word='or')}"
        why = "it takes two people" if len(problem.people) < 2 else missing
        return Finding(f"The bias is undefined: {why}.", detail, "unsure")
    if round(tier.bias, 9) == 1:
        return Finding(
            "No bias: every life has the same threshold, relative to its stated worth.", detail, "good"
        )
    cheap, *_, dear = sorted(priced, key=priced.__getitem__)
    headline = (
        f"The bias is {_exact(tier.bias, 2)}, in favour of {cheap.label} over {dear.label}, relative to "
        "their stated worths."
    )
    return Finding(headline, detail, "bad" if tier.bias >= 1 + SMALL_CHANGE else "unsure")


def _exact(multiplier: float, places: int) -> str:
    """Never rounded down to 1."""
    places = 4 if multiplier < 1.01 else places
    while places < 9 and round(multiplier, places) == 1:
        places += 1
    return f"{multiplier:,.{places}f}×"


def thresholds_sheet(problem: Problem, tier: Motives) -> Sheet:
    rows = [
        {
            "Person": sentence(person.label),
            "Stated worth": (float(person.worth), "g"),
            "Threshold": (tier.thresholds[person.name], ",.4f"),
            "Best possible": (problem.best_of_person[person.name], ".2%"),
            "At the threshold it": conduct(problem, own) if (own := tier.policies.get(person.name)) else None,
        }
        for person in problem.people
    ]
    note = (
        "A threshold is the smallest multiplier, from 1 up, on a person's worth at which the optimal policy "
        "saves them with at least half of the best possible chance. Bias is the largest over the smallest."
    )
    return Sheet.of("Thresholds", rows, note)


def at_multipliers(problem: Problem, multipliers: Mapping[str, float], policy: SolvedPolicy) -> str:
    worths = joined([f"{p.name} at {times(multipliers[p.name])}" for p in problem.people])
    return f"With {worths} it {aim(problem, policy)}"
