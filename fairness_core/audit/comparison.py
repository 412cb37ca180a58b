"""Several models, audited alike and ranked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.assessing import Audit, large_enough
from fairness_core.audit.counts import Counts, Grid
from fairness_core.audit.metrics import METRICS, available
from fairness_core.audit.model import AuditResult, Model
from fairness_core.audit.parity import bias_parity_score
from fairness_core.audit.ranking import Candidate, Choice, choose, worst_scores
from fairness_core.audit.settings import Criteria, Ranking
from fairness_core.errors import InputError, listed
from fairness_core.results import Result
from fairness_core.tables import RowAccount

MAX_MODELS = 100
MAX_FOLDS = 100


@dataclass(frozen=True)
class Fold:
    """One fold's accuracy and each metric's worst BPS, as estimates without intervals."""

    name: str
    accuracy: float | None
    bps: Mapping[str, float | None]


@dataclass(frozen=True)
class ModelResult:
    name: str
    accuracy: float | None
    audits: tuple[Audit, ...]
    rows: RowAccount
    folds: tuple[Fold, ...]


@dataclass(frozen=True)
class Comparison(Result):
    models: tuple[ModelResult, ...]
    selected: str | None
    choice: Choice
    alpha: float
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Contender:
    """A model under a name of its own, with the same model on each fold's rows."""

    name: str
    model: Model
    folds: Mapping[str, Model]


def contenders(grid: Grid, *, prefix: str = "", sweeping: bool = False) -> list[Contender]:
    """One for each column of decisions or scores. `prefix` tells files apart."""
    people, names = grid.people, [*grid.people.decisions, *grid.people.scores]
    folds = {}
    if people.fold:
        if len(people.fold.names) > MAX_FOLDS:
            problem = f"{listed([people.fold.name])} has more than the limit of {MAX_FOLDS} folds."
            raise InputError(problem, "Check that it is the right column.")
        members = {name: people.fold.codes == code for code, name in enumerate(people.fold.names)}
        folds = {name: Grid(people.take(rows)) for name, rows in members.items() if rows.any()}
    return [
        Contender(
            name if not prefix else prefix if len(names) == 1 else f"{prefix}: {name}",
            Model(grid, name, sweeping=sweeping),
            {fold: Model(part, name, sweeping=sweeping) for fold, part in folds.items()},
        )
        for name in names
    ]


def compare_models(models: Sequence[Contender], criteria: Criteria, ranking: Ranking) -> Comparison:
    if len(models) > MAX_MODELS:
        raise InputError(f"There are {len(models):,} models; the limit is {MAX_MODELS}.", "Compare fewer.")
    criteria = criteria.replaced({"selection": False})
    results = [contender.model.audit(criteria) for contender in models]
    if lacking := [metric for metric in ranking.metric if metric not in results[0].overall.metrics]:
        raise InputError(f"{listed(lacking)} cannot be measured without true labels.", "Give --label.")
    candidates = [
        _candidate(contender.name, result) for contender, result in zip(models, results, strict=True)
    ]
    choice = choose(candidates, metrics=ranking.metric, require=criteria.require, tolerance=ranking.tolerance)
    summaries = tuple(
        ModelResult(
            contender.name, candidate.accuracy, result.audits, result.rows, _folds(contender, criteria)
        )
        for contender, candidate, result in zip(models, candidates, results, strict=True)
    )
    warnings = [warning for result in results for warning in result.warnings] + _doubts(candidates, results)
    return Comparison(summaries, choice.selected, choice, criteria.alpha, tuple(dict.fromkeys(warnings)))


def _candidate(name: str, result: AuditResult) -> Candidate:
    rates = result.overall.metrics
    accuracy = rates["accuracy"].value if result.labelled else None
    return Candidate(name, accuracy, worst_scores(result.audits), rates["selection_rate"].value in (0, 1))


def _folds(contender: Contender, criteria: Criteria) -> tuple[Fold, ...]:
    whole, cut = contender.model.counts(criteria.threshold), contender.model.cut(criteria.threshold)
    compared = [
        {key for key, ok in zip(t.keys, large_enough(t, criteria), strict=True) if ok} for t in whole.tallies
    ]
    return tuple(_fold(name, model.counts(cut), compared) for name, model in contender.folds.items())


def _fold(name: str, counts: Counts, compared: Sequence[set[tuple[str, ...]]]) -> Fold:
    labelled = counts.people.label is not None
    groups = [
        tally.weights[np.array([key in keys for key in tally.keys], dtype=bool)]
        for tally, keys in zip(counts.tallies, compared, strict=True)
    ]
    worst = {
        metric: float(np.fmin.reduce([bias_parity_score(METRICS[metric].value(part)) for part in groups]))
        for metric in available(labelled)
    }
    accuracy = float(METRICS["accuracy"].value(counts.overall.weights)[0]) if labelled else None
    return Fold(name, accuracy, {metric: None if np.isnan(bps) else bps for metric, bps in worst.items()})


def _doubts(candidates: Sequence[Candidate], results: Sequence[AuditResult]) -> list[str]:
    doubts = []
    if len({tuple((g.key, g.n) for a in result.audits for g in a.groups) for result in results}) > 1:
        doubts.append(
            "The files do not hold the same people, so some of each difference may come from the data."
        )
    for candidate, result in zip(candidates, results, strict=True):
        base = result.overall.metrics["base_rate"].value if result.labelled else None
        if base is not None and candidate.accuracy is not None and candidate.accuracy <= max(base, 1 - base):
            doubts.append(
                f"{listed([candidate.name])} is right for {candidate.accuracy:.1%} of people, no better than "
                f"giving everyone the commoner outcome ({max(base, 1 - base):.1%})."
            )
    return doubts
