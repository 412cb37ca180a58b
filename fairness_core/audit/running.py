"""`audit` and `compare`: from files and flat options to results."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Unpack

from fairness_core.audit.comparison import Comparison, Contender, compare_models, contenders
from fairness_core.audit.counts import Grid
from fairness_core.audit.model import AuditResult, Model
from fairness_core.audit.people import read_people
from fairness_core.audit.settings import Criteria, Ranking, Settings, settings_from
from fairness_core.audit.thresholds import split_thresholds, with_thresholds
from fairness_core.audit.unused import unused_options
from fairness_core.errors import InputError, listed
from fairness_core.progress import Progress, silent
from fairness_core.saving import Destination, check_destination, write_file
from fairness_core.tables import LayoutOptions, Source, Table, open_table

REPORT_SUFFIXES = (".html", ".htm", ".xlsx")
Names = str | Sequence[str] | None
StoredSettings = Settings | Mapping[str, Any] | str | os.PathLike[str] | None


class RoleOptions(LayoutOptions, total=False):
    """What the columns mean. docs/audit.md describes each."""

    group: Names
    prediction: Names
    score: Names
    label: str | None
    positive: Any
    count: str | None
    weight: str | None
    selected: str | None
    total: str | None
    tier: str | None
    stratum: str | None
    fold: str | None
    person: str | None
    join_on: str | None
    unknown: Any
    known: Any
    keep: Mapping[str, Any] | Names
    bands: Mapping[str, Sequence[float]] | Names
    rename: Mapping[str, Mapping[str, str]] | Names


class CriteriaOptions(RoleOptions, total=False):
    alpha: float
    target: float
    require: Mapping[str, float] | Names
    reference: Mapping[str, Any] | Names
    min_share: float
    min_size: int
    adverse: bool
    selection: bool


class AuditOptions(CriteriaOptions, total=False):
    threshold: float | str | None


class CompareOptions(CriteriaOptions, total=False):
    threshold: float | str | Sequence[float | str] | Mapping[str, float | str] | None
    metric: Names
    tolerance: float


def audit(
    source: Source,
    *,
    join: Source | None = None,
    settings: StoredSettings = None,
    report: Destination = None,
    save_settings: Destination = None,
    progress: Progress = silent,
    **options: Unpack[AuditOptions],
) -> AuditResult:
    """Per-group metrics and the Bias Parity Score of one model, for each `group` and their intersection.

    `settings` is a saved file, which the other options override. `join` is a second file of demographics.
    `report` is an .html or .xlsx file to write.
    """
    chosen = settings_from(settings, options)
    if len(named := (*chosen.roles.prediction, *chosen.roles.score)) > 1:
        raise InputError(f"An audit is of one model, and {listed(named)} are {len(named)}.", "Use compare.")
    check_threshold(options, chosen)
    check_destination(report, REPORT_SUFFIXES, inputs=[source, join, settings])
    check_destination(save_settings, [".json"], inputs=[source, join])
    writes = report is not None or save_settings is not None
    ranks = save_settings is not None or (report is not None and chosen.compare is not None)
    given = {name: value for name, value in options.items() if not (ranks and name in Ranking.model_fields)}
    notes = unused_options("audit", given, chosen.roles, writes=writes)
    table, second, grid = load(source, join, chosen, progress, notes)
    model = only_model(grid)
    result = model.audit(with_selection(chosen))
    if report is not None:
        from fairness_core.report.audit.dossier import audit_dossier

        audit_dossier(model, chosen, table, second=second).save(report)
    if save_settings is not None:
        write_file(save_settings, chosen.to_json().encode())
    return result


def compare(
    source: Source | Sequence[Source] | Mapping[str, Source],
    *,
    join: Source | None = None,
    settings: StoredSettings = None,
    report: Destination = None,
    progress: Progress = silent,
    **options: Unpack[CompareOptions],
) -> Comparison:
    """The least biased model within `tolerance` of the best accuracy that is shown to meet `require`.

    Each `prediction` or `score` column of each source is a model. A dict of sources gives their names.
    `threshold` is one for all, a list with one for each score or each model, or a dict by their names.
    """
    common, each = split_thresholds(options.get("threshold"))
    chosen = settings_from(settings, {**options, "threshold": common})
    if chosen.compare and not (options.get("prediction") or options.get("score")):
        chosen = chosen.model_copy(update={"roles": chosen.compare.beside(chosen.roles)})
    sources: list[Any] = [source]
    if isinstance(source, Mapping | list | tuple):
        sources = list(source.values() if isinstance(source, Mapping) else source)
    if not sources:
        raise InputError("No file is given.", "Give one file with several models' columns, or several files.")
    check_destination(report, REPORT_SUFFIXES, inputs=[*sources, join, settings])
    notes = unused_options("compare", options, chosen.roles, writes=report is not None)
    tables, seconds, grids = zip(*(load(one, join, chosen, progress, notes) for one in sources), strict=True)
    names = list(map(str, source)) if isinstance(source, Mapping) else file_names(tables)
    models = contenders_of(dict(zip(names, grids, strict=True)))
    if chosen.roles.score and (common is not None or each):
        scored = [contender.name for contender in models if contender.model.score is not None]
        chosen = with_thresholds(chosen, common, each, scored)
    result = compare_models(models, chosen.criteria, chosen.ranking)
    if report is not None:
        from fairness_core.report.audit.dossier import comparison_dossier

        comparison_dossier(result, chosen, [*tables, *filter(None, seconds[:1])]).save(report)
    return result


def load(
    source: Any, join: Source | None, settings: Settings, progress: Progress, notes: Sequence[str] = ()
) -> tuple[Table, Table | None, Grid]:
    """`notes` join the warnings about the people, and so reach every result and report."""
    table = open_table(source, **settings.layout.model_dump())
    second = None if join is None else open_table(join)
    people = read_people(table, settings.roles, join=second, progress=progress)
    return table, second, Grid(replace(people, warnings=(*notes, *people.warnings)))


def check_threshold(options: Mapping[str, Any], chosen: Settings) -> None:
    if options.get("threshold") is not None and not chosen.roles.score:
        raise InputError("A threshold is given, but no score.", "Give the column as --score, or drop it.")


def only_model(grid: Grid, *, sweeping: bool = False) -> Model:
    return Model(grid, next(iter([*grid.people.decisions, *grid.people.scores])), sweeping=sweeping)


def contenders_of(grids: Mapping[str, Grid], *, sweeping: bool = False) -> list[Contender]:
    """The models of each named file."""
    return [
        contender
        for name, grid in grids.items()
        for contender in contenders(grid, prefix=name if len(grids) > 1 else "", sweeping=sweeping)
    ]


def with_selection(settings: Settings) -> Criteria:
    """The selection audit comes unasked where there are no true labels, or where a setting implies it."""
    roles, criteria = settings.roles, settings.criteria
    is_implied = criteria.adverse or not roles.label or roles.stratum or roles.tier
    return criteria.replaced({"selection": True}) if is_implied else criteria


def file_names(tables: Sequence[Table]) -> list[str]:
    """Short names that differ."""
    stems = [PurePath(table.name.removesuffix(".gz")).stem for table in tables]
    return [f"{stem} {place}" if stems.count(stem) > 1 else stem for place, stem in enumerate(stems, start=1)]
