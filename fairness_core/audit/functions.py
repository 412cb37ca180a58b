"""The audit's public functions and commands.

Each turns a source and keyword options into a case and a result.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from fairness_core.audit.case import AuditCase
from fairness_core.audit.comparison.compute import Comparison
from fairness_core.audit.comparison.step import COMPARE, contenders_in
from fairness_core.audit.comparison.thresholds import EACH_THRESHOLD, split_thresholds, with_thresholds
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.findings.present import present
from fairness_core.audit.guessing.outcomes import guess_for, guess_outcome
from fairness_core.audit.monitoring.reading import series_of
from fairness_core.audit.options import Criteria, Details, Files, Ranking, SharedSettings
from fairness_core.audit.outcomes import ABOUT_PEOPLE, without_decisions
from fairness_core.audit.probable import present as probable
from fairness_core.audit.probable.result import ProbableResult
from fairness_core.audit.query.command import QUERY
from fairness_core.audit.reading import needs_known_groups
from fairness_core.audit.report import SUFFIXES, Report, audit_report, comparison_report
from fairness_core.audit.roles import Roles
from fairness_core.audit.settings import settings_from
from fairness_core.audit.step import Step
from fairness_core.audit.steps import STEPS, standing_in
from fairness_core.audit.summary.compute import with_median
from fairness_core.audit.summary.missing import for_the_report, unconfirmed
from fairness_core.audit.summary.paper import SUMMARY_SUFFIXES, summary_of
from fairness_core.audit.training.outputs import with_outputs
from fairness_core.audit.training.step import TRAIN
from fairness_core.audit.unused import no_effect, unused_options
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.options import Keyword
from fairness_core.base.progress import Progress
from fairness_core.base.saving import check_destination, write_file
from fairness_core.command import Command, Given
from fairness_core.result import Result
from fairness_core.tables import open_table
from fairness_core.tables.options import SOURCE, Reading

R = TypeVar("R", bound=Any)
_SEVERAL = replace(SOURCE, accepts="path or table, or a list or dict of them, optional", repeats=True)
_WRITTEN = {"report": SUFFIXES, "summary": SUMMARY_SUFFIXES, "save_settings": (".json",)}


def _check_destinations(sources: list[Any], given: Given) -> None:
    for name, suffixes in _WRITTEN.items():
        settings = None if name == "save_settings" else given.get("settings")
        check_destination(given.get(name), suffixes, inputs=[*sources, given.get("join"), settings])
    papers = [Path(given[name]).expanduser().resolve() for name in ("report", "summary") if name in given]
    if len(set(papers)) < len(papers):
        problem = f"The report and the summary would both be written to '{given['summary']}'."
        raise InputError(problem, "Give each its own name.")


def _case(sources: list[Any], settings: SharedSettings, given: Given, progress: Progress) -> AuditCase:
    table, *others = (open_table(source, **settings.layout.model_dump()) for source in sources)
    second = open_table(given["join"]) if "join" in given else None
    case = AuditCase(table, settings, second, others, progress=progress)
    if isinstance(given.get("settings"), str | os.PathLike) and given.keys() & _WRITTEN.keys():
        carried = settings.carried_to(settings.details, table.digest)
        case = replace(case, carried=tuple(name for name in carried if name not in given))
    return case


def _is_several(source: Any) -> bool:
    return isinstance(source, Mapping | list | tuple)


def _unpacked(source: Any) -> tuple[list[Any], Mapping[Any, Any]]:
    """Returns the sources as a list, and also by name if they were given with names."""
    named = source if isinstance(source, Mapping) else {}
    return list(named.values() or source) if _is_several(source) else [source], named


def _series_case(source: Any, settings: SharedSettings, given: Given, progress: Progress) -> AuditCase:
    sources, named = _unpacked(source)
    _check_destinations(sources, given)
    case = _case(sources or [None], settings, given, progress)
    series = series_of([case.table, *case.others], named) if _is_several(source) else {}
    return replace(case, others=(), series=series)


def _written(result: R, case: AuditCase, given: Given, report: Callable[[AuditCase], Report]) -> R:
    """Writes the files that are asked for, and warns of what they still lack."""
    summary = summary_of(case) if "summary" in given else None  # first, because it can raise InputError
    if "report" in given:
        report(for_the_report(case)).save(given["report"])
    if summary:
        write_file(given["summary"], summary.html())
    if "save_settings" in given:
        write_file(given["save_settings"], case.to_save().to_json().encode())
    more: list[str] = summary.warnings if summary else [gap.message for gap in unconfirmed(case)]
    return replace(result, warnings=(*result.warnings, *more))


def _check_one_model(roles: Roles, given: Given) -> None:
    if len(roles.models) > 1:
        problem = f"This step audits one model, but {len(roles.models)} are given: {listed(roles.models)}."
        raise InputError(problem, "Give one model, or use compare.")
    if "threshold" in given and not roles.score:
        raise InputError(
            "A threshold is given, but no score column.",
            f"Give {option('score')}, or leave out the threshold.",
        )


def _audit(source: Any, given: Given, progress: Progress) -> AuditResult:
    settings = settings_from(given.get("settings"), given)
    report, saved = given.get("report"), given.get("save_settings")
    if step := standing_in(settings):
        cure = f"Use the command `{step.name}`, or `{step.function_name}` in Python."
        raise InputError("These settings are for an audit that has no yes-or-no decision.", cure)
    _check_one_model(settings.roles, given)
    if "summary" in given and settings.roles.probable:
        cure = f"The summary's tables count people by their reported groups. Give {option('report')} instead."
        raise needs_known_groups("The Local Law 144 summary", cure)
    _check_destinations([source], given)
    ranks = saved is not None or (report is not None and COMPARE.chosen(settings) is not None)
    doubtful = {name: value for name, value in given.items() if not (ranks and name in Ranking.model_fields)}
    notes = unused_options("audit", doubtful, settings.roles)
    case = replace(_case([source], settings, given, progress), notes=tuple(notes))
    case = with_median(case) if "summary" in given else case
    result = case.audit()
    has_tables = result.selection and result.selection.local_law_144
    if "rates" in given and not (has_tables or given.keys() & {"summary", "save_settings"}):
        idle = no_effect("rates", "this audit has no Local Law 144 tables")
        result = replace(result, warnings=(idle, *result.warnings))
    return _written(result, case, given, audit_report)


def _compare(source: Any, given: Given, progress: Progress) -> Comparison:
    common, each = split_thresholds(given.get("threshold"))
    settings = settings_from(given.get("settings"), {**given, "threshold": common})
    rivals = COMPARE.chosen(settings) or COMPARE.options()
    roles = settings.roles if given.get("prediction") or given.get("score") else rivals.beside(settings.roles)
    settings = COMPARE.choose(
        settings, rivals.replaced({**given, "prediction": (), "score": (), "fold": None})
    )
    sources, named = _unpacked(source)
    if not sources:
        raise InputError("No file is given.", "Give one file with several models' columns, or several files.")
    _check_destinations(sources, given)
    notes = unused_options("compare", given, roles)
    case = _case(sources, settings, given, progress).changed(roles=roles)
    case = replace(case, names=tuple(map(str, named)), notes=tuple(notes))
    if roles.score and (common is not None or each):
        scored = [one.name for one in contenders_in(case) if one.model.score is not None]
        case = replace(case, settings=with_thresholds(case.settings, common, each, scored))
    case = with_median(case) if "summary" in given else case
    result = COMPARE.result(case)
    return _written(result, case, given, lambda reported: comparison_report(reported, result))


def _keywords(step: Step) -> dict[str, Keyword]:
    shared = Criteria.keywords(hidden=step.ignores) | Ranking.keywords()
    heeded = {name: keyword for name, keyword in shared.items() if name in step.heeds}
    columns, files = Roles.keywords(hidden=[*step.ignores, "probable"]), Files.keywords("join", "settings")
    return columns | heeded | step.options.keywords() | files | Reading.keywords()


def _outcome_command(step: Step) -> Command:
    """Returns the command of a step that needs no decision and writes its own report."""

    def run(source: Any, given: Given, progress: Progress) -> Result:
        shared = {name: value for name, value in given.items() if name not in step.options.keywords()}
        settings = settings_from(given.get("settings"), shared)
        settings = step.choose(settings, (step.chosen(settings) or step.options()).replaced(given))
        roles = without_decisions(settings.roles)
        _check_destinations([source], given)
        case = _case([source], settings, given, progress).changed(roles=roles, stands_in=step.name)
        case = replace(case, notes=tuple(unused_options(step.name, shared, roles)))
        return _written(step.result(case), case, given, audit_report)

    stated = [name for name in Details.model_fields if name not in Details.only_in_summary]
    keywords = Roles.keywords(*ABOUT_PEOPLE) | step.options.keywords() | Criteria.keywords(*step.heeds)
    keywords |= Files.keywords("join", "settings", "report", "save_settings") | Details.keywords(*stated)
    names = (step.name, step.function_name, step.purpose)
    return Command(
        *names, keywords | Reading.keywords(), run, step.present, step.doc, guess=partial(guess_for, step)
    )


def _command(step: Step) -> Command:
    if step.outcome:
        return _outcome_command(step)

    def run(source: Any, given: Given, progress: Progress) -> Result:
        own_alone = step.options.keywords().keys() - Roles.model_fields.keys()
        shared = {name: value for name, value in given.items() if name not in own_alone}
        settings = settings_from(given.get("settings"), shared)
        own = (step.chosen(settings) or step.options()).replaced(given)
        if lacking := step.lacks(settings.roles):
            wanted = " and ".join({"label": "true labels"}.get(role, f"{role}s") for role in lacking)
            raise InputError(f"This step needs {wanted}.", f"Give {' and '.join(map(option, lacking))}.")
        _check_one_model(settings.roles, given)
        opened = _series_case if step.takes_series else lambda one, *rest: _case([one], *rest)
        case = opened(source, step.choose(settings, own), given, progress)
        notes = unused_options(step.name, shared, step.roles(own, case.roles)) + step.idle(case, own, given)
        case = replace(case, notes=tuple(notes))
        return _written(step.result(case), case, given, audit_report)

    names = (step.name, step.function_name, step.purpose)
    plain = Command(
        *names, _keywords(step), run, step.present, step.doc, status=step.status, epilog=step.epilog
    )
    if step.takes_series:
        more = Files.keywords("report", "save_settings") | Details.keywords(hidden=Details.only_in_summary)
        return replace(plain, keywords={**plain.keywords, **more}, source=_SEVERAL)
    return _EXTENSIONS[step](plain) if step in _EXTENSIONS else plain


def _with_several_models(plain: Command) -> Command:
    more = EACH_THRESHOLD | Files.keywords("report", "summary") | Details.keywords()
    return replace(plain, keywords={**plain.keywords, **more}, run=_compare, source=_SEVERAL)


_EXTENSIONS: dict[Step, Callable[[Command], Command]] = {COMPARE: _with_several_models, TRAIN: with_outputs}
"""Commands that do more than their step. These use the settings or the report, which import every step."""

AUDIT = Command(
    name="audit",
    function_name="audit",
    purpose="per-group metrics and the Bias Parity Score of one model",
    keywords=Roles.keywords(hidden=["fold"])
    | Criteria.keywords()
    | Ranking.keywords(hidden=["metric", "tolerance"])
    | Files.keywords()
    | Details.keywords()
    | Reading.keywords(),
    run=_audit,
    present=lambda result: (
        probable.present(result) if isinstance(result, ProbableResult) else present(result)
    ),
    guess=guess_outcome,
    status=lambda result: 1 if result.requirements_met is False else 0,
    epilog="The exit status is 1 unless the data show that every required BPS is met.",
    doc="""Per-group metrics and the Bias Parity Score (BPS) of one model, with intervals and verdicts.

    A metric's BPS is the lowest group's value as a percentage of the highest group's. Give a file or a
    table and name its columns. Or give no source, and pass the columns themselves as arrays.
    table and name its columns, or give no source and pass the columns themselves as arrays.

    Returns
    -------
    AuditResult
        `audits` has an entry for each group column and then one for their intersection. Each has `groups`,
        and `parity` by metric. `requirements_met` says whether the data show that every required BPS is met.
        With `probable`, each rate and each parity also has two estimates, `weighting` and `regression`.
        Its `low` and `high` then cover both estimates.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.audit(
    ...     evenhand.sample("compas_decile_counts.csv"),
    ...     group="race",
    ...     keep={"race": ["African-American", "Caucasian"]},
    ...     score="decile_score",
    ...     threshold=5,
    ...     label="two_year_recid",
    ...     count="count",
    ... )
    >>> fpr = result.audits[0].parity["fpr"]
    >>> round(fpr.bps, 1), fpr.verdict
    (52.3, 'below')

    From arrays:

    >>> result = evenhand.audit(group=["a", "a", "b", "b"], prediction=[1, 0, 1, 1])
    >>> result.to_frame()["selection_rate"].tolist()
    [0.5, 1.0]
    """,
)
COMMANDS: tuple[Command, ...] = (AUDIT, *map(_command, STEPS), QUERY)
