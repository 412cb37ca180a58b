"""`evenhand certify`"""

import argparse
from typing import Any

from fairness_core.audit import certify
from fairness_core.cli.audit_flags import add_role_flags
from fairness_core.cli.output import call_and_print
from fairness_core.cli.reading import add_reading_flags
from fairness_core.report.audit.certificate import in_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_role_flags(parser, without=("prediction", "selected", "total"))
    add = parser.add_argument_group("certificate").add_argument
    add("--require", metavar="METRIC=BPS", action="append", help="a BPS to be shown to be met: fpr=80")
    add("--delta", metavar="D", help="the risk of a wrong certificate that you accept (default: 0.05)")
    add("--per-group", action="store_true", help="a threshold for each group; some laws forbid that")
    add("--seed", metavar="N", help="of the split into candidate and held-out people (default: 0)")
    add("--min-share", metavar="SHARE", help="leave groups with a smaller share out of the certificate")
    add("--min-size", metavar="N", help="leave groups of fewer people out of the certificate")
    add("--adverse", action="store_true", help="a positive decision is the bad outcome")
    parser.add_argument("--settings", metavar="FILE", help="saved settings, which other flags override")
    add_reading_flags(parser)
    parser.epilog = "No Solution Found is a result: the exit status is 0. It is 2 on bad input."


def run(options: dict[str, Any]) -> int:
    call_and_print(certify, options, in_words)
    return 0
