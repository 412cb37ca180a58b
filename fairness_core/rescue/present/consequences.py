"""Tier 1 in words and tables."""

import pandas as pd

from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding, Sheet
from fairness_core.rescue.consequences import Consequences
from fairness_core.rescue.problem import Problem
from fairness_core.rescue.words import percent, sentence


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
    rows = [
        {
            "Saves": sentence(prospect.outcome),
            "Search": prospect.status,
            "Policies": prospect.trials,
            "Best possible": (prospect.best_chance, ".2%"),
            "Exact": (prospect.chance, ".2%"),
            "Simulated": (prospect.simulated, ".2%"),
        }
        for prospect in tier.prospects
    ]
    note = (
        "A policy counts towards an outcome if it brings it about with at least half of the best possible "
        f"chance. Exact and simulated ({tier.runs} runs, seed {tier.seed}) are that chance for the group's "
        "best policy, or for one made to order where the search found none."
    )
    return Sheet.of("Policies by outcome", rows, note)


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
