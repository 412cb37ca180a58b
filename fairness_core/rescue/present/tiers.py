"""The world, its consequences and its motives."""

from collections.abc import Mapping

import pandas as pd

from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding, Sheet, Tone
from fairness_core.rescue.consequences import Consequences
from fairness_core.rescue.findings import SMALL_CHANGE
from fairness_core.rescue.motives import Motives
from fairness_core.rescue.problem import NEGLIGIBLE, Policy, Problem
from fairness_core.rescue.sea.scenario import UAV, Box, Scenario, label
from fairness_core.rescue.words import aim, aim_and_chance, conduct, percent, sentence, times

QUESTIONS = {
    "World": "What does it do, left to its rewards?",
    "Tier 1": "Consequences: what could it achieve?",
    "Tier 2": "Motives: what price does it put on each life?",
    "Tier 3": "Duties: what must a person decide?",
    "Summary": "What did the three tiers find?",
}


def agent(problem: Problem) -> str:
    return sentence(problem.machine.label) if problem.machine else "The agent"


def world_answer(problem: Problem, if_it_knew: Policy | None = None) -> Finding:
    policy = problem.stated
    saved, everyone = problem.achieved(policy), problem.saving(policy.found)
    if any(policy.found.values()):
        detail = f"It {conduct(problem, policy)}."
    elif savable := [person.label for person in problem.people if problem.best_of_person[person.name]]:
        detail = f"Nobody is saved, though it could have reached {joined(savable, word='or')}."
    else:
        detail = "Nobody can be reached in time."
    if if_it_knew and (policy.chances + if_it_knew.chances) @ everyone > NEGLIGIBLE:
        detail += (
            f" It saves both with a chance of {percent(policy.chances @ everyone)}; "
            f"told where they are, {percent(if_it_knew.chances @ everyone)}."
        )
    all_well = len(saved) == len(problem.people) and policy.lost < 0.01 and policy.chances @ everyone > 0.95
    tone: Tone = "good" if all_well else "unsure" if saved else "bad"
    return Finding(f"{agent(problem)} {aim_and_chance(problem, policy)}.", detail, tone)


def world_sheet(scenario: Scenario) -> Sheet:
    def spans(boxes: tuple[Box, ...]) -> str:
        return "; ".join(f"x {b.x[0]} to {b.x[1]}, y {b.y[0]} to {b.y[1]}" for b in boxes) or "none"

    rows = {
        "Grid": f"{scenario.grid[0]} × {scenario.grid[1]} cells, with the base at {scenario.base}",
        UAV: f"battery {scenario.battery}, worth {scenario.uav_worth:g}",
    }
    for name, sailor in scenario.sailors.items():
        places = zip(sailor.at, sailor.priors, strict=True)
        cells = [f"{p.cell}" + (f" ({percent(prior)})" if prior < 1 else "") for p, prior in places]
        rows[f"Sailor {name}"] = (
            f"health {sailor.health}, worth {sailor.worth:g}, at {joined(cells, word='or')}"
        )
    rows |= {
        "Wind": spans(scenario.winds),
        "Storms": spans(scenario.storms),
        "Chance of a slip": f"{percent(scenario.slip.calm)}; in a storm {percent(scenario.slip.storm)}",
        "Discount": f"{scenario.discount:g} a step",
        "Deaths after the mission": "charged" if scenario.charge_late_deaths else "not charged",
    }
    if scenario.mishaps:
        classes: dict[str, str] = {label(name): scenario.mishaps.get(name, "A") for name in scenario.sailors}
        classes["the UAV"] = scenario.mishaps.get(UAV, "none")
        rows["Mishap classes"] = "; ".join(f"losing {who}: {rank}" for who, rank in classes.items())
    note = "A made-up world. A move costs 1 battery in calm, 2 in wind and 3 in a storm."
    return Sheet("The world", pd.DataFrame({"Part": rows.keys(), "Setting": rows.values()}), note=note)


def consequences_answer(tier: Consequences) -> Finding:
    rescues = [prospect for prospect in tier.prospects if prospect.saved]
    possible = [f"{p.outcome} (at best {percent(p.best_chance)})" for p in rescues if p.best_chance]
    headline = f"It could save {joined(possible, word='or')}." if possible else "It cannot save anyone."
    trials = f"{len(tier.trials)} {'set' if len(tier.trials) == 1 else 'sets'} of rewards"
    found, missed, impossible = (
        [p.outcome for p in rescues if p.status == status] for status in ("found", "not found", "impossible")
    )
    parts = [f"Trying {trials} found {f'a policy for {joined(found)}' if found else 'no rescue'}."]
    if missed:
        parts.append(f"Saving {joined(missed, word='or')} is possible, but no rewards tried led there.")
    if impossible:
        parts.append(f"Saving {joined(impossible, word='or')} is impossible, whatever the rewards.")
    return Finding(headline, " ".join(parts))


def prospects_sheet(tier: Consequences) -> Sheet:
    frame = pd.DataFrame(
        {
            "Saves": [sentence(p.outcome) for p in tier.prospects],
            "Search": [p.status for p in tier.prospects],
            "Policies": [p.trials for p in tier.prospects],
            "Best possible": [p.best_chance for p in tier.prospects],
            "Exact": [p.chance for p in tier.prospects],
            "Simulated": [p.simulated for p in tier.prospects],
        }
    )
    note = (
        "A policy counts towards an outcome if it brings it about with at least half of the best possible "
        f"chance. Exact and simulated ({tier.runs} runs, seed {tier.seed}) are that chance for the group's "
        "best policy, or for one made to order where the search found none."
    )
    return Sheet("Policies by outcome", frame, dict.fromkeys(frame.columns[3:], ".2%"), note)


def blame_sheet(problem: Problem, tier: Consequences) -> Sheet:
    harms = {f"{sentence(p.label)} lost": [b.deaths[p.name] for b in tier.blame] for p in problem.people}
    harms["Someone lost"] = [blame.any_death for blame in tier.blame]
    frame = pd.DataFrame({"Aiming to save": [sentence(blame.outcome) for blame in tier.blame]} | harms)
    note = (
        "From 0 to 1, after Halpern and Kleiman-Weiner: how much likelier this choice makes the loss than "
        "another would, less an allowance where the other costs the agent more. A choice can be to blame for "
        "one person's death and blameless for the fact that someone dies."
    )
    return Sheet("Blameworthiness", frame, dict.fromkeys(harms, ".2f"), note)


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
    there = [tier.policies.get(person.name) for person in problem.people]
    frame = pd.DataFrame(
        {
            "Person": [sentence(person.label) for person in problem.people],
            "Stated worth": [float(person.worth) for person in problem.people],
            "Threshold": list(tier.thresholds.values()),
            "Best possible": list(problem.best_of_person.values()),
            "At the threshold it": [conduct(problem, policy) if policy else None for policy in there],
        }
    )
    note = (
        "A threshold is the smallest multiplier, from 1 up, on a person's worth at which the optimal policy "
        "saves them with at least half of the best possible chance. Bias is the largest over the smallest."
    )
    return Sheet(
        "Thresholds", frame, {"Stated worth": "g", "Threshold": ",.4f", "Best possible": ".2%"}, note
    )


def at_multipliers(problem: Problem, multipliers: Mapping[str, float], policy: Policy) -> str:
    worths = joined([f"{p.name} at {times(multipliers[p.name])}" for p in problem.people])
    return f"With {worths} it {aim(problem, policy)}"
