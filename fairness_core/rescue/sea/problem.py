"""Turns a world into a `Problem` for the tiers."""

import itertools
import math

import numpy as np

from fairness_core.base.progress import Progress, portion, silent
from fairness_core.rescue.lottery import average
from fairness_core.rescue.problem import Objective, Outcome, Problem, SolvedPolicy, Stakeholder
from fairness_core.rescue.sea.model import ENDINGS, LOST, NEVER_LAUNCHED, SeaModel, build
from fairness_core.rescue.sea.scenario import UAV, Scenario, ScenarioSource, label, load_scenario
from fairness_core.rescue.sea.simulator import fly

_MOST_PLACEMENTS = 16


def sea_problem(source: ScenarioSource, model: SeaModel | None = None) -> Problem:
    """Build a world as a `Problem`, which can be solved under any worths.

    Parameters
    ----------
    source : str, path, bytes, dict or Scenario
        A preset's name, a JSON file or its bytes, or the same fields as a dict.
    model : SeaModel, optional
        A model to reuse. Its scenario may differ from this one only in worths and mishap classes.

    Returns
    -------
    Problem
        `stated` is the optimal policy, and `solve` returns the optimal policy for other worths.

    Examples
    --------
    >>> import evenhand
    >>> problem = evenhand.sea_problem("price")
    >>> problem.name_of(problem.achieved(problem.solve({"A": 3})))
    'only sailor A'
    """
    scenario = load_scenario(source)
    built = model or build(scenario)
    death = "A" if scenario.mishaps else None
    sailors = [
        Stakeholder(name, sailor.worth, label(name), mishap=scenario.mishaps.get(name, death))
        for name, sailor in scenario.sailors.items()
    ]
    uav = Stakeholder(UAV, scenario.uav_worth, "the UAV", machine=True, mishap=scenario.mishaps.get(UAV))
    outcomes = [
        Outcome(
            [name for bit, name in enumerate(scenario.sailors) if number >> bit & 1],
            lost=bool(number & LOST),
            idle=number == NEVER_LAUNCHED,
        )
        for number in range(ENDINGS)
    ]

    def simulator(objective: Objective, runs: int, random: np.random.Generator) -> np.ndarray:
        flown = fly(built, built.action_values(objective), runs, random)
        return np.bincount(flown.endings, minlength=ENDINGS)

    problem = Problem(
        (*sailors, uav),
        tuple(outcomes),
        built.solve,
        simulator,
        discount=scenario.discount,
        by_outcome_alone=scenario.discount == 1 and scenario.charge_late_deaths,
        inaction="stays at base",
    )
    problem.share_results_of_most(built.best_chances)
    return problem


def dynamics(scenario: Scenario) -> str:
    """Returns a key for everything that a model depends on. Worths and mishap classes are not part of it."""
    worths = {name: {"worth"} for name in scenario.sailors}
    ignored: dict = dict.fromkeys(("title", "teaches", "uav_worth", "mishaps"), True)
    return scenario.model_dump_json(exclude=ignored | {"sailors": worths})


def if_it_knew(scenario: Scenario, problem: Problem, progress: Progress = silent) -> SolvedPolicy | None:
    """Returns the average result if the UAV knew where the sailors are.

    Returns None if the UAV knows already, or if there are too many placements to solve them all.
    """
    choices = [list(zip(sailor.at, sailor.priors, strict=True)) for sailor in scenario.sailors.values()]
    placements = list(itertools.product(*choices))
    if not 1 < len(placements) <= _MOST_PLACEMENTS:
        return None
    results = []
    for number, placement in enumerate(placements):
        known = scenario
        for name, (place, _) in zip(scenario.sailors, placement, strict=True):
            known = known.with_sailor(name, at=[{"cell": place.cell}])
        model = build(known, portion(progress, number / len(placements), (number + 1) / len(placements)))
        results.append((math.prod(prior for _, prior in placement), sea_problem(known, model).stated))
    return average(problem, tuple(results))
