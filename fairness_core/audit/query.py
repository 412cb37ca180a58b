"""The SQL that reduces a table too big to move to the counts that an audit needs."""

import re
import shlex
from dataclasses import dataclass
from typing import Any

from fairness_core import checks
from fairness_core.audit.people import check_roles
from fairness_core.audit.settings import Criteria, Roles, settings_from
from fairness_core.errors import InputError, listed
from fairness_core.progress import Progress, silent
from fairness_core.results import Result


@dataclass(frozen=True)
class Dialect:
    engines: str
    opening: str
    closing: str
    forbidden: str = r"[\x00-\x1f]"
    count: str = "COUNT(*)"


DIALECTS = {
    "standard": Dialect("PostgreSQL, Snowflake, Oracle, DuckDB, SQLite", '"', '"'),
    "mysql": Dialect("MySQL, MariaDB, Spark", "`", "`"),
    "bigquery": Dialect("BigQuery", "`", "`", forbidden=r"[\x00-\x1f`\\]"),
    "sqlserver": Dialect("SQL Server", "[", "]", count="COUNT_BIG(*)"),
}


@dataclass(frozen=True)
class Query(Result):
    """Save what `sql` returns as counts.csv; `options` and `command` then audit it."""

    sql: str
    options: dict[str, Any]
    command: str


def counts_query(
    table: str,
    *,
    dialect: str = "standard",
    settings: Any = None,
    progress: Progress = silent,
    **options: Any,
) -> Query:
    """`table` may be qualified with dots. Scores are cut in the query if a threshold is given, else kept."""
    chosen = settings_from(settings, options)
    return query_for(table, chosen.roles, chosen.criteria, dialect)


def query_for(
    table: str, roles: Roles, criteria: Criteria, dialect: str, *, keep_scores: bool = False
) -> Query:
    check_roles(roles)
    engine = DIALECTS[checks.choice("dialect", dialect, DIALECTS)]
    if roles.join_on:
        raise InputError("The query reads one table.", "Join the demographics in a view, and query that.")
    cut = (
        criteria.threshold
        if roles.score and not keep_scores and isinstance(criteria.threshold, float)
        else None
    )
    singles = (roles.label, roles.stratum, roles.tier, roles.fold, roles.weight, roles.person)
    kept = [*roles.group, *roles.keep, *roles.prediction, *(() if cut is not None else roles.score), *singles]
    columns = {name: _quoted(name, engine) for name in kept if name}
    changes: dict[str, Any] = {"bands": _of(roles.bands, columns), "rename": _of(roles.rename, columns)}
    if cut is not None:
        decisions = {_unused(f"{score}_positive", columns): _quoted(score, engine) for score in roles.score}
        # Where positive values are named, 0 may be one of them, so the decisions are put in words.
        yes, no = ("'at or above'", "'below'") if roles.positive else (1, 0)
        for name, score in decisions.items():
            columns[name] = f"CASE WHEN {score} >= {cut!r} THEN {yes} WHEN {score} < {cut!r} THEN {no} END"
        positive = [*roles.positive, "at or above"] if roles.positive else []
        changes |= {"prediction": [*roles.prediction, *decisions], "score": (), "positive": positive}
    sums = {
        name: f"SUM({_quoted(name, engine)})" for name in (roles.count, roles.selected, roles.total) if name
    }
    if not sums:
        changes["count"] = _unused("people", columns)
        sums[changes["count"]] = engine.count
    selected = [
        sql if sql == _quoted(name, engine) else f"{sql} AS {_quoted(name, engine)}"
        for name, sql in (columns | sums).items()
    ]
    source = ".".join(_quoted(part, engine) for part in str(table).split("."))
    separator = ",\n  "
    grouping = separator.join(columns.values())
    sql = f"SELECT\n  {separator.join(selected)}\nFROM {source}\nGROUP BY\n  {grouping};"
    criteria = criteria.model_copy(update={"threshold": None}) if cut is not None else criteria
    options = roles.replaced(changes).model_dump(exclude_defaults=True) | criteria.model_dump(
        exclude_defaults=True
    )
    command = "compare" if len(roles.prediction) + len(roles.score) > 1 else "audit"
    return Query(sql, options, shlex.join(["evenhand", command, "counts.csv", *_flags(options)]))


def _quoted(name: str, engine: Dialect) -> str:
    if not name or re.search(engine.forbidden, name):
        raise InputError(
            f"The name {name!r} cannot be quoted for {engine.engines}.", f"Rename {listed([name])} in a view."
        )
    return engine.opening + name.replace(engine.closing, engine.closing * 2) + engine.closing


def _unused(name: str, taken: dict[str, str]) -> str:
    return _unused(f"{name}_", taken) if name.casefold() in map(str.casefold, taken) else name


def _of(options: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in columns}


def _flags(options: dict[str, Any]) -> list[str]:
    def texts(value: Any) -> list[str]:
        if isinstance(value, dict):
            return [f"{key}={text}" for key, inner in value.items() for text in texts(inner)]
        return [str(item) for item in checks.as_list(value)]

    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={text}")
        for name, value in options.items()
        for text in texts(value)
    ]
