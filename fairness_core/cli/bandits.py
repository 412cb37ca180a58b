"""`evenhand bandits`."""

import argparse
from typing import Any

from fairness_core.bandit import compare_learners
from fairness_core.bandit.estimates import ESTIMATORS, INTERVALS
from fairness_core.bandit.present.sheets import describe_comparison
from fairness_core.cli import safe
from fairness_core.cli.output import call_and_print


def add_arguments(parser: argparse.ArgumentParser) -> None:
    safe.add_arguments(parser)
    add = parser.add_argument_group("the ordinary bandits").add_argument
    add("--epsilon", type=float, help="how often epsilon-greedy explores (default: 0.1)")
    add("--tau", type=float, help="Boltzmann's temperature; 0 is greedy (default: 0.1)")
    add("--runs", type=int, help="replays of each learner (default: 500, or 100 past ten arms)")
    add("--horizon", type=int, help="steps a run, with replacement (default: until a cell's rows run out)")
    add("--estimator", choices=ESTIMATORS, help="default: self-normalised")
    add("--interval", choices=INTERVALS, help="default: paired; pooled is the thesis's")


def run(options: dict[str, Any]) -> int:
    call_and_print(compare_learners, safe.with_roles(options), describe_comparison)
    return 0
