"""`evenhand subgroups`"""

import argparse
from typing import Any

from fairness_core.audit import find_subgroups
from fairness_core.cli.audit_flags import add_role_flags
from fairness_core.cli.output import call_and_print
from fairness_core.cli.reading import add_reading_flags
from fairness_core.report.audit.subgroups import in_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_role_flags(parser)
    add = parser.add_argument_group("search").add_argument
    add("--metric", help="such as fnr (default: accuracy, or selection_rate without true labels)")
    add("--threshold", metavar="CUT", help="the lowest score that is positive, or 'median'")
    add("--alpha", metavar="A", help="the risk of reporting a subgroup by chance (default: 0.05)")
    add("--adverse", action="store_true", help="being selected is the bad outcome")
    add("--seed", metavar="N", help="of the split into searched and held-out people (default: 0)")
    parser.add_argument("--settings", metavar="FILE", help="saved settings, which other flags override")
    add_reading_flags(parser)


def run(options: dict[str, Any]) -> int:
    call_and_print(find_subgroups, options, in_words)
    return 0
