"""`evenhand query`"""

import argparse
import textwrap
from typing import Any

from fairness_core.audit.query import Query, counts_query
from fairness_core.audit.sql import DIALECTS, NAME_CASES
from fairness_core.cli.audit_flags import add_role_flags
from fairness_core.cli.output import call_and_print
from fairness_core.report.document import Code


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="TABLE", help="the table's name in the database, as schema.table")
    add_role_flags(parser, without=("join", "join-on"))
    add = parser.add_argument
    add("--stratum", metavar="COL", help="a job or site to keep apart")
    add("--tier", metavar="COL", help="tiers to keep apart")
    add("--fold", metavar="COL", help="folds to keep apart, for a comparison")
    add(
        "--threshold",
        metavar="CUT",
        action="append",
        help="cut the scores in the query; may repeat",
    )
    add("--keep-scores", action="store_true", help="keep each score, and leave the cut to the audit")
    add("--dialect", choices=DIALECTS, help="the kind of database (default: standard)")
    add("--name-case", choices=NAME_CASES, help="how the database stores the names (default: exact)")
    add("--settings", metavar="FILE", help="saved settings, which other flags override")


def run(options: dict[str, Any]) -> int:
    call_and_print(counts_query, options, _describe)
    return 0


def _describe(query: Query) -> list[Code]:
    notes = [line for note in query.notes for line in textwrap.wrap(note, 97, break_on_hyphens=False)]
    advice = [*notes, "Save the result, with its header, as counts.csv. Then run:", query.command]
    return [Code(query.sql), Code(textwrap.indent("\n".join(advice), "-- "))]
