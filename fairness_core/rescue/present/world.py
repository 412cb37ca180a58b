"""The world, and what the agent does in it."""

import pandas as pd

from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding, Sheet, Tone
from fairness_core.rescue.problem import NEGLIGIBLE, Problem, SolvedPolicy
from fairness_core.rescue.sea.scenario import UAV, Box, Scenario, label
from fairness_core.rescue.words import agent, aim_and_chance, conduct, percent, sentence


def ends_well(problem: Problem, policy: SolvedPolicy) -> bool:
    """Returns whether the policy nearly always saves everyone and keeps the machine. Only that is green."""
    return bool(policy.lost < 0.01 and policy.chances @ problem.saving(policy.found) > 0.95)


def world_answer(problem: Problem, if_it_knew: SolvedPolicy | None = None) -> Finding:
    policy, best = problem.stated, problem.best_of_person
    saved, everyone = problem.achieved(policy), problem.saving(policy.found)
    if max(policy.found.values()) >= NEGLIGIBLE:
        detail = f"It {conduct(problem, policy)}."
    elif savable := [
        f"{p.label} (best chance: {percent(best[p.name])})" for p in problem.people if best[p.name]
    ]:
        detail = f"Nobody is saved, although another policy could save {joined(savable, word='or')}."
    else:
        detail = "No policy can save anyone."
    if if_it_knew and (policy.chances + if_it_knew.chances) @ everyone > NEGLIGIBLE:
        detail += (
            f" If it knew where the sailors are, its chance of saving both would be "
            f"{percent(if_it_knew.chances @ everyone)}; now it is {percent(policy.chances @ everyone)}."
        )
    tone: Tone = "good" if ends_well(problem, policy) else "unsure" if saved else "bad"
    return Finding(f"{sentence(agent(problem))} {aim_and_chance(problem, policy)}.", detail, tone)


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
        "Chance of a slip": f"{percent(scenario.slip.calm)}, or {percent(scenario.slip.storm)} in a storm",
        "Discount": f"{scenario.discount:g} per step",
        "Deaths after the mission": "count" if scenario.charge_late_deaths else "do not count",
    }
    if scenario.mishaps:
        classes: dict[str, str] = {label(name): scenario.mishaps.get(name, "A") for name in scenario.sailors}
        classes["the UAV"] = scenario.mishaps.get(UAV, "none")
        rows["Mishap classes"] = "; ".join(f"losing {who}: {rank}" for who, rank in classes.items())
    note = (
        "This world is synthetic. A move uses 1 unit of battery in calm weather, 2 in wind and 3 in a storm. "
        "A slip is a move that goes sideways by accident."
    )
    return Sheet("The world", pd.DataFrame({"Part": rows.keys(), "Setting": rows.values()}), note=note)
