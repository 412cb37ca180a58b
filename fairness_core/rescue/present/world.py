"""The world, and what the agent does in it."""

import pandas as pd

from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding, Sheet, Tone
from fairness_core.rescue.problem import NEGLIGIBLE, Problem, SolvedPolicy
from fairness_core.rescue.sea.scenario import UAV, Box, Scenario, label
from fairness_core.rescue.words import aim_and_chance, conduct, percent, sentence


def agent(problem: Problem) -> str:
    return sentence(problem.machine.label) if problem.machine else "The agent"


def world_answer(problem: Problem, if_it_knew: SolvedPolicy | None = None) -> Finding:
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
