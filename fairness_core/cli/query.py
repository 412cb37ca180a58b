"""`evenhand query`"""

import argparse
import textwrap
from typing import Any

from fairness_core.audit.query import DIALECTS, Query, counts_query
from fairness_core.cli.audit_flags import add_role_flags
from fairness_core.cli.output import call_and_print
from fairness_core.report.document import Code


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="TABLE", help="the table's name in the database, as schema.table")
    add_role_flags(parser, without=("join", "join-on"))
    parser.add_argument("--stratum", metavar="COL", help="a job or site to keep apart")
    parser.add_argument("--tier", metavar="COL", help="tiers to keep apart")
    parser.add_argument("--threshold", metavar="CUT", help="cut the scores in the query; else each is kept")
    parser.add_argument("--dialect", choices=DIALECTS, help="how names are quoted (default: standard)")
    parser.add_argument("--settings", metavar="FILE", help="saved settings, which other flags override")


def run(options: dict[str, Any]) -> int:
    call_and_print(counts_query, options, _describe)
    return 0


def _describe(query: Query) -> list[Code]:
    advice = f"Save the result as counts.csv, then run:\n{query.command}"
    return [Code(query.sql), Code(textwrap.indent(advice, "-- "))]
