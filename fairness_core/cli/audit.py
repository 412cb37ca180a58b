"""`evenhand audit`"""

import argparse
from typing import Any

from fairness_core.audit import audit
from fairness_core.cli.audit_flags import add_criteria_flags, add_role_flags
from fairness_core.cli.output import call_and_print
from fairness_core.cli.reading import add_reading_flags
from fairness_core.report.audit.overview import in_full


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_role_flags(parser)
    add_criteria_flags(parser)
    add_reading_flags(parser)
    parser.add_argument("--save-settings", metavar="FILE", help="write the settings that repeat this audit")
    parser.epilog = "The exit status is 1 if a --require is not shown to be met, and 2 on bad input."


def run(options: dict[str, Any]) -> int:
    return 1 if call_and_print(audit, options, in_full).requirements_met is False else 0
