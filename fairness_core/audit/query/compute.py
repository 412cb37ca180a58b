"""The query that reduces a table too big to move to the counts that an audit needs."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from fairness_core.audit.comparison.thresholds import split_thresholds, with_thresholds
from fairness_core.audit.options import Criteria, Ranking
from fairness_core.audit.purposes import PURPOSES
from fairness_core.audit.query.sql import DIALECTS, NAME_CASES, Writer
from fairness_core.audit.reading import check_roles, with_tier
from fairness_core.audit.roles import Roles
from fairness_core.audit.settings import Settings, settings_from
from fairness_core.audit.steps import STEPS
from fairness_core.audit.unused import no_effect
from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.base.options import Options, as_flags, choice, switch
from fairness_core.base.shell import command_line
from fairness_core.result import Result
from fairness_core.tables.values.spelling import bare, fold

_LONGEST_NAME = 60  # PostgreSQL cuts a name at 63 bytes
_YES_AND_NO = (("true", "false"), ("yes", "no"), ("t", "f"), ("y", "n"))


@dataclass(frozen=True)
class Query(Result):
    """A query for counts. Save what `sql` returns as counts.csv; `options` or `command` audits it.

    `warnings` say what that audit will lack. `notes` are for the person who runs the query.
    """

    sql: str
    options: dict[str, Any]
    command: str
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Querying(Options):
    heading = "query"

    dialect: Annotated[str, choice("Database", "The kind of database.", DIALECTS)] = "standard"
    name_case: Annotated[
        str,
        choice(
            "Case of names",
            "Whether the database stores your names as typed, or in lower or upper case.",
            NAME_CASES,
        ),
    ] = "exact"
    keep_scores: Annotated[
        bool,
        switch(
            "Keep each score",
            "Return the scores and apply the threshold in the audit. The query returns more rows, but you "
            "can still change the threshold.",
        ),
    ] = False


def counts_query(table: str, querying: Querying, options: Mapping[str, Any]) -> Query:
    """`options` are those of an audit, with any `settings`."""
    common, each = split_thresholds(options.get("threshold"))
    chosen = settings_from(options.get("settings"), {**options, "threshold": common})
    idle = []
    if common is not None or each:
        if chosen.roles.score:
            chosen = with_thresholds(chosen, common, each, chosen.roles.score)
        else:
            idle.append(no_effect("threshold", "no column of scores is given"))
    check_roles(with_tier(chosen.roles))
    if chosen.roles.join_on:
        raise InputError(
            "The query can read only one table.", "Join the two tables in a view, and query that view."
        )
    writer, usual = Writer(DIALECTS[querying.dialect], table, querying.name_case), chosen.criteria.threshold
    thresholds = {score: chosen.ranking.threshold_for(score, score, usual) for score in chosen.roles.score}
    # The median is not known until the scores are back.
    cuts = {
        score: cut for score, cut in thresholds.items() if isinstance(cut, float) and not querying.keep_scores
    }
    chosen = chosen.model_copy(update={"ranking": chosen.ranking.replaced({"thresholds": {}})})
    sql, roles = _reduced(writer, chosen.roles, cuts)
    if not writer.dialect.text_is_as_printed and not _names_null(chosen):
        roles = roles.replaced({"unknown": [*roles.unknown, "NULL"]})
    criteria = chosen.criteria.replaced({"threshold": None})
    parts = (roles, criteria, *([chosen.ranking] if _is_comparison(roles) else []))
    options = {
        name: value for part in parts for name, value in part.model_dump(exclude_defaults=True).items()
    }
    if criteria.purpose:  # pass these on, or the purpose would reset them to its defaults
        options |= criteria.model_dump(include=set(PURPOSES[criteria.purpose].sets))
    uncut = {score: thresholds[score] for score in roles.score}
    if given := {score: cut for score, cut in uncut.items() if cut is not None}:
        shared = set(uncut.values())
        options["threshold"] = shared.pop() if len(shared) == 1 else given
    warnings = (*idle, *_about_scores(uncut, cuts), *_about_options(chosen, roles))
    return Query(sql, options, _command(roles, options), warnings, _notes(writer, chosen.roles, roles))


def _reduced(writer: Writer, roles: Roles, cuts: Mapping[str, float]) -> tuple[str, Roles]:
    """The SQL, and the roles of the columns that it returns."""
    singles = (roles.label, roles.stratum, roles.tier, roles.fold, roles.person)
    words = [name for name in (*roles.group, *roles.keep, *roles.prediction, *singles) if name]
    scores = [score for score in roles.score if score not in cuts]
    columns = {name: writer.column(name) for name in (*words, *scores, roles.weight) if name}
    # In other dialects a cast changes spellings, such as PostgreSQL's t to true. That is harmless for IDs.
    as_text = words if writer.dialect.text_is_as_printed else filter(None, [roles.person])
    columns |= {name: writer.text(name) for name in as_text}
    apart = [key for name in words for key in writer.exact(name)]
    changes: dict[str, Any] = {
        "score": scores,
        "prediction": list(roles.prediction),
        "bands": _of(roles.bands, columns),
        "rename": _of(roles.rename, columns),
    }
    for score, cut in cuts.items():
        decision = _unused(_shortened(score, "_positive"), columns)
        columns[decision] = writer.decision(score, cut, *_yes_and_no(roles.positive))
        changes["prediction"].append(decision)
    amounts: dict[str, str] = {}
    for role in ("count", "selected", "total"):
        if name := getattr(roles, role):
            changes[role] = _unused(name, [*columns, *amounts])
            amounts[changes[role]] = name
    if amounts:
        return writer.summed(columns, apart, amounts), roles.replaced(changes)
    count = _unused("people", columns)
    return writer.counted(columns, apart, count), roles.replaced(changes | {"count": count})


def _yes_and_no(positive: Collection[str]) -> tuple[str, str]:
    """Returns SQL values for yes and no that keep their meaning under the label's `positive` values."""
    if not positive:
        return "1", "0"
    for yes, no in _YES_AND_NO:
        if no not in map(fold, positive):
            return f"'{yes}'", f"'{no}'"
    raise InputError(
        "The positive values include every usual word for no.",
        "Name only the values that are in the true label column.",
    )


def _shortened(name: str, ending: str) -> str:
    return name.encode()[: _LONGEST_NAME - len(ending)].decode(errors="ignore") + ending


def _unused(name: str, taken: Collection[str]) -> str:
    return _unused(f"{name}_", taken) if name.casefold() in map(str.casefold, taken) else name


def _of(options: Mapping[str, Any], columns: Iterable[str]) -> dict[str, Any]:
    """Keeps the options that are about one of `columns`. Names are matched as they are in a file."""
    present = set(map(bare, columns))
    return {name: value for name, value in options.items() if bare(name) in present}


def _names_null(settings: Settings) -> bool:
    """Whether the user has said what the text NULL means."""
    roles = settings.roles
    by_column = [value for values in (*roles.keep.values(), *roles.rename.values()) for value in values]
    return "null" in map(
        fold, (*roles.known, *roles.unknown, *by_column, *settings.criteria.reference.values())
    )


def _is_comparison(roles: Roles) -> bool:
    return len(roles.prediction) + len(roles.score) > 1


def _command(roles: Roles, options: Mapping[str, Any]) -> str:
    command = "compare" if _is_comparison(roles) else "audit"
    used = {name: value for name, value in options.items() if name != "fold" or command == "compare"}
    keywords = Roles.keywords() | Criteria.keywords() | Ranking.keywords()
    return command_line(["evenhand", command, "counts.csv", *as_flags(used, keywords)])


def _about_scores(uncut: Mapping[str, Any], cuts: Mapping[str, float]) -> list[str]:
    warnings = []
    if cuts:
        warnings.append(
            f"The query applies the threshold to {listed(cuts)}, so the counts hold decisions and no "
            "scores. Their audit will lack the Local Law 144 scoring tables, the standardised differences "
            f"in score and the score curves. To keep these, use {option('keep_scores', True)}. The query "
            "then returns more rows."
        )
    if None in uncut.values():
        warnings.append("The audit of the counts needs a threshold. Add one when you run that audit.")
    return list(map(Message, warnings))


def _about_options(chosen: Settings, roles: Roles) -> list[str]:
    warnings, usual = [], Settings()
    idle = [name for name in chosen.roles.bands if name not in roles.bands]
    idle += [name for name in chosen.roles.rename if name not in roles.rename]
    if idle:
        warnings.append(
            f"The bands or new names for {listed(idle)} are left out, because the audit uses no such column."
        )
    parts = {
        "layout": "how a file is read",
        "details": "the report's details",
        **{step.name: step.heading.lower() for step in STEPS},
    } | ({} if _is_comparison(roles) else {"ranking": "the ranking of models"})
    if lost := [words for part, words in parts.items() if getattr(chosen, part) != getattr(usual, part)]:
        warnings.append(f"The query and its command leave out these settings: {'; '.join(lost)}.")
    if roles.fold and not _is_comparison(roles):
        warnings.append("The command leaves out the folds, which only a comparison of models shows.")
    renamed = [old for names in roles.rename.values() for old in names]
    keys = [*roles.keep, *roles.bands, *roles.rename, *renamed, *chosen.criteria.reference]
    if misread := [key for key in keys if "=" in key]:
        warnings.append(
            f"The command will misread {listed(misread)}, since a flag is split at its equals sign. "
            "Audit the counts on the page or from Python."
        )
    return warnings


def _notes(writer: Writer, given: Roles, roles: Roles) -> tuple[str, ...]:
    notes = []
    is_standard = writer.dialect is DIALECTS["standard"]
    if is_standard and writer.name_case == "exact":
        notes.append(
            "Table and column names are matched exactly. Unless they were created in quotes, PostgreSQL "
            "stores them in lower case, and Snowflake and Oracle in upper case. If a name is not found, set "
            "the case of names "
            f"({option('name_case')})."
        )
    if roles.unknown != given.unknown:
        notes.append(
            "Some clients print NULL for a missing value, so a group spelled NULL counts as unknown."
        )
    if given.count or given.total:
        notes.append(
            "The query adds up every row. If the table holds rows of totals, query a view without them."
        )
    if given.person and is_standard:
        notes.append(
            f"If {listed([given.person])} has a collation that ignores case or accents, the database may "
            "merge IDs that differ only in case or accents."
        )
    return tuple(map(Message, notes))
