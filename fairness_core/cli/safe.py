"""`evenhand safe`."""

import argparse
from typing import Any

from fairness_core.bandit import safe_policy
from fairness_core.bandit.present.sheets import describe_safe
from fairness_core.bandit.settings import PRESETS
from fairness_core.base.errors import InputError
from fairness_core.cli.output import call_and_print
from fairness_core.cli.reading import add_reading_flags
from fairness_core.stats.bounds import BOUNDS
from fairness_core.tutor import class_log


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_flags(parser)
    add = parser.add_argument_group("the log", "A class log from the tutor needs none of these.").add_argument
    add("--group", metavar="COLUMN", help="the groups to protect")
    add("--action", metavar="COLUMN", help="the arm that each person was given")
    add("--reward", metavar="COLUMN", help="the result; more is better")
    add(
        "--reward-range", nargs=2, type=float, metavar=("LOW", "HIGH"), help="what is possible (default: 0 1)"
    )
    add("--propensity", metavar="COLUMN", help="the probability of the logged arm (default: uniform)")
    add("--min-propensity", type=float, metavar="P", help="the lowest possible, where they vary by row")
    add("--unknown", action="append", metavar="VALUE", help="a group value that means not given; may repeat")
    add("--rows", type=int, metavar="N", help="use only this many rows, chosen at random")
    add = parser.add_argument_group("the safe learner").add_argument
    add("--share", action="append", metavar="GROUP=P", help="a group's share of those served; may repeat")
    add("--delta", type=float, help="the risk of a harmful policy that you accept (default: 0.05)")
    add("--bound", choices=BOUNDS, help="default: bet; t gives no guarantee")
    add("--margin", type=float, help="the loss allowed to a group, as a share of the range (default: 0)")
    add("--per-group", action="store_true", help="a policy for each group")
    add("--preset", choices=PRESETS, help="thesis: Algorithm 5 of Brockman (2018)")
    add("--protect", action="append", metavar="GROUP", help="whom the thesis preset tests; may repeat")
    add("--seed", type=int, help="default: 0; choose it before you look")


def with_roles(options: dict[str, Any]) -> dict[str, Any]:
    """The options, with a class log's rows and columns filled in."""
    if class_log.is_database(options["source"]):
        return class_log.ROLES | options | {"source": class_log.read(options["source"])}
    if missing := [f"--{role}" for role in ("group", "action", "reward") if role not in options]:
        raise InputError(f"No column is named for {' or '.join(missing)}.", "Name one for each.")
    return options


def run(options: dict[str, Any]) -> int:
    call_and_print(safe_policy, with_roles(options), describe_safe)
    return 0
