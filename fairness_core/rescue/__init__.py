"""Explicit Ethical Machines (EEM): examines an agent's consequences, motives and duties in three tiers."""

from fairness_core.rescue.analysis import Analysis
from fairness_core.rescue.command import RESCUE
from fairness_core.rescue.problem import Objective, Outcome, Problem, Stakeholder
from fairness_core.rescue.rules import Rule
from fairness_core.rescue.rulings import NORM_SETS, Ruling, Rulings
from fairness_core.rescue.sea.prism import to_prism
from fairness_core.rescue.sea.problem import sea_problem
from fairness_core.rescue.sea.scenario import PRESETS, Scenario, load_scenario
from fairness_core.rescue.small import small_problem

COMMANDS = (RESCUE,)
analyse = RESCUE.function

__all__ = [
    "NORM_SETS",
    "PRESETS",
    "Analysis",
    "Objective",
    "Outcome",
    "Problem",
    "Rule",
    "Ruling",
    "Rulings",
    "Scenario",
    "Stakeholder",
    "analyse",
    "load_scenario",
    "sea_problem",
    "small_problem",
    "to_prism",
]
