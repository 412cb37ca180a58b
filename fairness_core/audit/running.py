"""`audit` and `compare`: from files and flat options to results."""

import os
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, Unpack

from fairness_core.audit.comparison import Comparison, Contender, compare_models, contenders
from fairness_core.audit.counts import Grid
from fairness_core.audit.model import AuditResult, Model
from fairness_core.audit.people import read_people
from fairness_core.audit.settings import Roles, Settings, settings_from
from fairness_core.errors import InputError, listed
from fairness_core.progress import Progress, silent
from fairness_core.tables import LayoutOptions, Source, Table, open_table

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


class AuditOptions(RoleOptions, total=False):
    threshold: float | str | None
    alpha: float
    target: float
    require: Mapping[str, float] | Names
    reference: Mapping[str, Any] | Names
    min_share: float
    min_size: int
    adverse: bool
    selection: bool


class CompareOptions(AuditOptions, total=False):
    metric: Names
    tolerance: float


def audit(
    source: Source,
    *,
    join: Source | None = None,
    settings: StoredSettings = None,
    report: str | os.PathLike[str] | None = None,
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
    if chosen.criteria.threshold is not None and not chosen.roles.score:
        raise InputError(
            "A threshold is given, but no score.", "Give the column as --score, or drop --threshold."
        )
    table, second, grid = load(source, join, chosen, progress)
    model = Model(grid, next(iter({**grid.people.decisions, **grid.people.scores})))
    result = model.audit(chosen.criteria.replaced({"selection": wants_selection(chosen)}))
    if report is not None:
        from fairness_core.report.audit.dossier import write_audit

        write_audit(report, model, chosen, table, second)
    return result


def compare(
    source: Source | Sequence[Source] | Mapping[str, Source],
    *,
    join: Source | None = None,
    settings: StoredSettings = None,
    report: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
    **options: Unpack[CompareOptions],
) -> Comparison:
    """The least biased model within `tolerance` of the best accuracy that is shown to meet `require`.

    Each `prediction` or `score` column of each source is a model. A dict of sources gives their names.
    """
    chosen = settings_from(settings, options)
    sources = list(
        source.values()
        if isinstance(source, Mapping)
        else source
        if isinstance(source, list | tuple)
        else [source]
    )
    if not sources:
        raise InputError("No file is given.", "Give one file with several models' columns, or several files.")
    loaded = [load(one, join, chosen, progress) for one in sources]
    tables = [table for table, _, _ in loaded]
    prefixes = list(map(str, source)) if isinstance(source, Mapping) else file_names(tables)
    models: list[Contender] = []
    for prefix, (_, _, grid) in zip(prefixes, loaded, strict=True):
        models += contenders(grid, prefix=prefix if len(loaded) > 1 else "")
    result = compare_models(models, chosen.criteria, chosen.ranking)
    if report is not None:
        from fairness_core.report.audit.dossier import write_comparison

        write_comparison(report, result, chosen, tables)
    return result


def load(
    source: Any, join: Source | None, settings: Settings, progress: Progress
) -> tuple[Table, Table | None, Grid]:
    table = open_table(source, **settings.layout.model_dump())
    second = None if join is None else open_table(join)
    return table, second, Grid(read_people(table, _with_tier(settings.roles), join=second, progress=progress))


def wants_selection(settings: Settings) -> bool:
    roles, criteria = settings.roles, settings.criteria
    return criteria.selection or criteria.adverse or not roles.label or bool(roles.stratum or roles.tier)


def file_names(tables: Sequence[Table]) -> list[str]:
    """Short names that differ."""
    stems = [PurePath(table.name.removesuffix(".gz")).stem for table in tables]
    return [f"{stem} {place}" if stems.count(stem) > 1 else stem for place, stem in enumerate(stems, start=1)]


def _with_tier(roles: Roles) -> Roles:
    """Tiers alone are also the decisions, with `positive` naming those that count as selected."""
    is_alone = roles.tier and not (roles.prediction or roles.score or roles.total)
    return roles.replaced({"prediction": roles.tier}) if is_alone else roles
