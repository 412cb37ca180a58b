"""Audits several models in the same way, and ranks them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fairness_core.audit.comparison.choice import Choice, Entry, Score, choose, lowest, ranked_on
from fairness_core.audit.comparison.incumbent import Rival, checked_incumbent, rivals_of, with_paired_ties
from fairness_core.audit.comparison.paired import MOST_GROUPS, Side
from fairness_core.audit.counts import Grid, Tallies, Tally
from fairness_core.audit.findings.compute import AuditResult, audit_model
from fairness_core.audit.halves import approximations
from fairness_core.audit.metrics import (
    JUDGED_METRICS,
    METRICS,
    available,
    check_measurable,
    with_good_outcome,
)
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria, Ranking
from fairness_core.audit.parity import bps_interval, bps_of
from fairness_core.audit.rates import Audit, large_enough
from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress, portions, silent, watched
from fairness_core.result import Result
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
    threshold: float | None


@dataclass(frozen=True)
class Comparison(Result):
    """Several models, and the one `selected`.

    A model's `audits` consider that model alone. The intervals in `choice` hold for all the models at once.
    With an `incumbent` (the current model), `rivals` compares each other model with it, and `alternatives`
    names those that are significantly less biased and within the accuracy tolerance.
    """

    models: tuple[ModelResult, ...]
    selected: str | None
    choice: Choice
    alpha: float
    warnings: tuple[str, ...]
    incumbent: str | None = field(default=None, kw_only=True)
    alternatives: tuple[str, ...] = field(default=(), kw_only=True)
    rivals: tuple[Rival, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Contender:
    """A named model, with the same model restricted to each fold's rows."""

    name: str
    model: Model
    folds: Mapping[str, Model]


def contenders(grid: Grid, *, prefix: str = "", sweeping: bool = False) -> list[Contender]:
    """Returns a contender for each column of decisions or scores. `prefix` distinguishes files."""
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


def compare_models(
    models: Sequence[Contender],
    criteria: Criteria,
    ranking: Ranking,
    incumbent: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    if len(models) > MAX_MODELS:
        raise InputError(
            f"There are {len(models):,} models; the limit is {MAX_MODELS}.", "Compare fewer models."
        )
    if incumbent is not None:
        incumbent = checked_incumbent(incumbent, [one.name for one in models])
    criteria = criteria.replaced({"selection": False})
    cuts = [ranking.threshold_for(one.name, one.model.name, criteria.threshold) for one in models]
    own = [criteria.replaced({"threshold": cut}) for cut in cuts]
    auditing, measuring, pairing, comparing = portions(progress, [1] * 4)
    audited = watched(models, auditing, "Auditing each model")
    results = [audit_model(contender.model, its) for contender, its in zip(audited, own, strict=True)]
    measured = results[0].audits[0].judged
    check_measurable(ranking.metric, results[0].labelled)
    metrics = ranking.metric or (() if criteria.require else results[0].audits[0].leading)
    deciding = {
        *ranked_on(metrics, criteria.require, measured, criteria.adverse),
        *with_good_outcome(criteria.require, criteria.adverse),
    }
    candidates, summaries = [], []
    for contender, its, result in zip(watched(models, measuring, "Ranking"), own, results, strict=True):
        candidate = _candidate(contender, result, its, criteria.alpha / len(models), deciding)
        candidates.append(candidate)
        folds = _folds(contender, its)
        summaries.append(
            ModelResult(
                contender.name, candidate.accuracy, result.audits, result.rows, folds, result.threshold
            )
        )
    choice = choose(
        candidates,
        metrics=metrics,
        require=criteria.require,
        tolerance=ranking.tolerance,
        target=criteria.target,
        adverse=criteria.adverse,
    )
    warnings = [warning for result in results for warning in result.warnings] + _doubts(candidates, results)
    sides = {one.name: Side(one.model, its, choice.metrics) for one, its in zip(models, own, strict=True)}
    choice = with_paired_ties(choice, sides, criteria.alpha, pairing)
    constant = [c.name for c in candidates if c.constant]
    rivals = (
        () if incumbent is None else rivals_of(incumbent, choice, sides, constant, criteria.alpha, comparing)
    )
    warnings += _about_pairing(choice, incumbent, rivals, sides)
    return Comparison(
        tuple(summaries),
        choice.selected,
        choice,
        criteria.alpha,
        tuple(dict.fromkeys(warnings)),
        incumbent=incumbent,
        alternatives=tuple(rival.name for rival in rivals if rival.verdict == "alternative"),
        rivals=rivals,
    )


def _candidate(
    contender: Contender, result: AuditResult, criteria: Criteria, alpha: float, deciding: Collection[str]
) -> Entry:
    """Returns the model's entry in the ranking. `alpha` is this model's share of the significance level.

    The level is shared because, among many models that just miss a requirement, one would pass by luck. The
    lower limit of the worst BPS is wrong only if the limit of the truly worst BPS is wrong. The upper limit
    is wrong if any upper limit is wrong, so those share `alpha` again, over the groupings and the `deciding`
    metrics.
    """
    tallies = contender.model.counts(criteria.threshold).tallies

    def score(name: str, audit: Audit, tally: Tally) -> Score | None:
        parity = audit.judged[name]
        if parity.bps is None or parity.lowest is None or parity.highest is None:
            return None
        compared, shared = large_enough(tally, criteria), alpha / (len(deciding) * len(tallies))
        estimates = tally.estimates(JUDGED_METRICS[name])
        low, high = bps_interval(estimates, compared, alpha)
        if name in deciding and shared < alpha:
            _, high = bps_interval(estimates, compared, shared)
        without = parity.without_small.bps if parity.without_small else None
        is_complete = not (parity.missing or audit.constant)
        return Score(parity.bps, low, high, is_complete, audit.by, (parity.lowest, parity.highest), without)

    def worst(name: str) -> Score | None:
        scores = [score(name, audit, tally) for audit, tally in zip(result.audits, tallies, strict=True)]
        found = lowest([score for score in scores if score])
        return replace(found, complete=False) if found and None in scores else found

    rates = result.overall.metrics
    accuracy, base = (rates[name].value if result.labelled else None for name in ("accuracy", "base_rate"))
    flags = ((flag, audit.by) for audit in result.audits for flag in audit.flags[:1])
    flag, flag_by = min(flags, key=lambda pair: pair[0].impact_ratio, default=(None, ()))
    return Entry(
        contender.name,
        accuracy,
        {name: worst(name) for name in result.audits[0].judged},
        all(audit.constant for audit in result.audits),
        result.threshold,
        flag,
        accuracy is not None and base is not None and accuracy <= max(base, 1 - base),
        flag_by,
    )


def _folds(contender: Contender, criteria: Criteria) -> tuple[Fold, ...]:
    whole, cut = contender.model.counts(criteria.threshold), contender.model.cut(criteria.threshold)
    compared = [
        {key for key, ok in zip(t.keys, large_enough(t, criteria), strict=True) if ok} for t in whole.tallies
    ]
    return tuple(
        _fold(name, model.counts(cut), compared, criteria.adverse) for name, model in contender.folds.items()
    )


def _fold(name: str, counts: Tallies, compared: Sequence[set[tuple[str, ...]]], adverse: bool) -> Fold:
    labelled = counts.people.label is not None
    groups = [
        tally.weights[np.array([key in keys for key in tally.keys], dtype=bool)]
        for tally, keys in zip(counts.tallies, compared, strict=True)
    ]
    worst = {
        metric: float(np.fmin.reduce([bps_of(JUDGED_METRICS[metric].value(part)) for part in groups]))
        for metric in with_good_outcome(dict.fromkeys(available(labelled)), adverse)
    }
    accuracy = float(METRICS["accuracy"].value(counts.overall.weights)[0]) if labelled else None
    return Fold(name, accuracy, {metric: None if np.isnan(bps) else bps for metric, bps in worst.items()})


def _doubts(candidates: Sequence[Entry], results: Sequence[AuditResult]) -> list[str]:
    doubts = []
    if len({tuple((g.key, g.n) for a in result.audits for g in a.groups) for result in results}) > 1:
        doubts.append(
            "The files do not contain the same people, so part of each difference may come from the data "
            "and not from the models."
        )
    for candidate, result in zip(candidates, results, strict=True):
        if candidate.useless:
            base = result.overall.metrics["base_rate"].value or 0
            doubts.append(
                f"{listed([candidate.name])} is right for {candidate.accuracy:.1%} of people. That is no "
                f"better than always predicting the most common label ({max(base, 1 - base):.1%})."
            )
    return doubts


def _about_pairing(
    choice: Choice, incumbent: str | None, rivals: Sequence[Rival], sides: Mapping[str, Side]
) -> list[str]:
    notes = []
    pairs = [(choice.selected, name) for name in choice.paired]
    pairs += [(incumbent, rival.name) for rival in rivals if rival.paired]
    if any(one is not None and sides[one].model.grid is not sides[other].model.grid for one, other in pairs):
        notes.append(
            "The files match row by row except for the decisions, so they are treated as the same people."
        )
    if incumbent is None:
        return notes
    if apart := [rival.name for rival in rivals if not rival.paired]:
        why = "the rows cannot be matched. Put the models' columns in one file"
        if sides[incumbent].groups > MOST_GROUPS:
            why = f"there are over {MOST_GROUPS} groups. Choose fewer group columns, or set a minimum size"
        notes.append(
            f"The changes for {listed(apart)} are not compared row by row, so their intervals are wide. "
            f"This is because {why}."
        )
    return notes + approximations(sides[incumbent].model.people, "the comparison with the current model")
