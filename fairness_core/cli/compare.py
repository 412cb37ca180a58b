"""`evenhand compare`"""

import argparse
from typing import Any

from fairness_core.audit import compare
from fairness_core.cli.audit_flags import add_criteria_flags, add_role_flags
from fairness_core.cli.output import call_and_print
from fairness_core.cli.reading import add_reading_flags
from fairness_core.report.audit.comparison import finding, sheets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_role_flags(parser)
    add_criteria_flags(parser, several_models=True)
    add_reading_flags(parser)
    parser.add_argument(
        "more", metavar="MORE", nargs="*", default=[], help="more files with the same columns"
    )
    add = parser.add_argument_group("ranking").add_argument
    add(
        "--metric",
        action="append",
        help="rank on this metric (default: those required, else the paper's six)",
    )
    add("--tolerance", metavar="GAP", help="the accuracy that may be given up (default: 0.02)")
    add("--fold", metavar="COL", help="also show the spread over these folds")


def run(options: dict[str, Any]) -> int:
    options["source"] = [options["source"], *options.pop("more")]
    call_and_print(compare, options, lambda result: [finding(result.choice), *sheets(result)])
    return 0
