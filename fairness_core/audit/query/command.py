"""The command `query`, and its function `counts_query`."""

import textwrap
from typing import Any

import pandas as pd

from fairness_core.audit.comparison.thresholds import EACH_THRESHOLD
from fairness_core.audit.options import Criteria, Details, Files, Ranking
from fairness_core.audit.query.compute import Query, Querying, counts_query
from fairness_core.audit.roles import Roles
from fairness_core.base.errors import InputError, as_flag, spelled
from fairness_core.base.options import text
from fairness_core.base.progress import Progress
from fairness_core.command import Command, Given
from fairness_core.render.blocks import Code, Finding, Sheet
from fairness_core.result import Glance, glance
from fairness_core.tables.options import Reading


def _run(table: Any, given: Given, progress: Progress) -> Query:
    if table is None:
        raise InputError("No table is named.", "Give its name in the database, as schema.table.")
    return counts_query(str(table), Querying().replaced(given), given)


def _present(query: Query) -> list[Code]:
    notes = [textwrap.fill(spelled(note, as_flag), 97, break_on_hyphens=False) for note in query.notes]
    advice = [*notes, "Save the result, with its header, as counts.csv. Then run:", query.command]
    return [Code(query.sql), Code(textwrap.indent("\n".join(advice), "-- "))]


@glance.register
def _(query: Query) -> Glance:
    frame = pd.DataFrame({"option": list(query.options), "value": list(query.options.values())})
    found = Finding(
        "Run this query in your database, and audit the counts that it returns.", " ".join(query.notes)
    )
    shown = pd.DataFrame({"Option": frame["option"], "Value": frame["value"].map(repr)})
    return Glance([found], Sheet("How to audit the counts", shown), None, frame, [Code(query.sql, "sql")])


_HANDED_ON = Criteria.keywords() | Ranking.keywords() | Details.keywords() | Reading.keywords()
QUERY = Command(
    name="query",
    function_name="counts_query",
    purpose="the SQL that reduces a large table to the counts that an audit needs",
    keywords={name: keyword._replace(hidden=True) for name, keyword in _HANDED_ON.items()}
    | Roles.keywords(hidden=["join_on", "probable"])
    | EACH_THRESHOLD
    | Querying.keywords()
    | Files.keywords("settings"),
    run=_run,
    present=_present,
    source=text("Table", "The table's name in the database, which may be schema.table.", "TABLE"),
    source_name="table",
    doc="""Writes the SQL that reduces a large table to the counts that an audit needs.

    The query applies the threshold to the scores, unless `keep_scores` is set. You can also give any
    criteria of `audit`. They are passed on to the audit of the counts.

    Returns
    -------
    Query
        Run `sql`, and save what it returns. `options` are the keywords that audit that file, and `command`
        is the same as a command line.

    Examples
    --------
    >>> import evenhand
    >>> query = evenhand.counts_query("bank.loans", group="sex", prediction="approved", label="repaid")
    >>> query.options["count"]
    'people'
    """,
)
