"""Certifying a threshold: choose it on half of the people, and test that one choice on the other half."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairness_core.audit import four_fifths
from fairness_core.audit.certificate import cautions
from fairness_core.audit.certificate.aim import Aim
from fairness_core.audit.certificate.candidate import (
    MOST_CUTS,
    best_single,
    choose_cuts,
    most_accurate,
    most_cuts_each,
    nearest_share,
)
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.certificate.result import Candidate, Certificate, Change, GroupCost, key_name
from fairness_core.audit.certificate.safety import other_gaps, refusal, tested
from fairness_core.audit.counts import Grid, Tally
from fairness_core.audit.halves import approximations, attributes_named, halves, headcount
from fairness_core.audit.metrics import METRICS, with_good_outcome
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria, about_fractions
from fairness_core.audit.parity import Key
from fairness_core.audit.people import People
from fairness_core.audit.rates import large_enough, optional
from fairness_core.audit.scores.curves import Curves, Sweep
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress, portions, silent

MAX_CERTIFIED_GROUPS = 40
PER_GROUP_NOTE = (
    "Some laws forbid a different threshold for each group, even if the result is fair. Take legal advice "
    "first."
)
Remember = Callable[[str, Hashable, Callable[[], Any]], Any]


@dataclass(frozen=True, eq=False)
class Chosen:
    """The thresholds chosen on the candidate half. The threshold in use does not affect them."""

    cuts: Mapping[Key, float]
    others: float
    sweep: Sweep
    compared: np.ndarray
    nearest_share: float | None


def certify_model(
    model: Model,
    criteria: Criteria,
    certifying: Certifying,
    remember: Remember = lambda kind, key, compute: compute(),
    progress: Progress = silent,
) -> Certificate:
    """Returns the certificate. `remember` caches the split and choice while the threshold in use moves."""
    require = with_good_outcome(certifying.require or criteria.require, criteria.adverse)
    people, aim = _people(model, certifying, require), Aim.of(certifying, criteria.adverse)
    given = certifying.in_use(criteria)
    in_use = None if given is None else model.cut(given)

    def split() -> tuple[Tally, list[Key], int, People, Chosen | str]:
        whole = Grid(people).count(np.zeros(len(people), dtype=np.int8)).tallies[-1]
        covered = [key for key, is_in in zip(whole.keys, large_enough(whole, criteria), strict=True) if is_in]
        _check_groups(whole, covered)
        first, second = halves(people, certifying.seed)
        chosen = _obstacle(first, second, covered) or _choose(
            first, covered, require, certifying, aim, progress
        )
        return whole, covered, headcount(first), second, chosen

    key = tuple(part.replaced({"threshold": None}).key for part in (criteria, certifying))
    whole, covered, candidate_people, second, chosen = remember("candidate threshold", key, split)
    candidate, reason, nearest = None, chosen, None
    if isinstance(chosen, Chosen):
        candidate = _try(chosen, second, require, certifying.delta, aim, in_use)
        reason = refusal(candidate)
        if aim.share is not None and (reason or not aim.is_near(candidate.approved.after or 0)):
            nearest = chosen.nearest_share
            reason = cautions.share_not_met(candidate, aim, reason, nearest)
    cuts = {key_name(g.key): g.threshold for g in candidate.groups if g.covered} if candidate else None
    return Certificate(
        thresholds=None if reason else cuts,
        reason=reason,
        by=whole.by,
        required=require,
        delta=certifying.delta,
        per_group=certifying.per_group,
        adverse=criteria.adverse,
        seed=certifying.seed,
        approximate=people.is_approximate,
        candidate_people=candidate_people,
        held_out_people=headcount(second),
        candidate=candidate,
        rows=model.people.rows,
        warnings=(
            *model.people.warnings,
            *approximations(people, "the guarantee"),
            *about_fractions(require.values()),
            *cautions.uncovered(whole, covered),
            *([PER_GROUP_NOTE] if certifying.per_group else []),
            *(cautions.about_in_use(candidate, in_use) if candidate else []),
            *(cautions.doubts(candidate, aim, in_use) if candidate and not reason else []),
        ),
        in_use=in_use,
        cost=certifying.cost,
        approve=aim.share,
        approve_within=None if aim.share is None else aim.within,
        nearest_share=nearest,
    )


def _people(model: Model, certifying: Certifying, require: Mapping[str, float]) -> People:
    people = model.people
    if model.score is None:
        raise InputError("A threshold needs scores, and these are decisions.", f"Give {option('score')}.")
    if people.label is None:
        raise InputError(
            "The most accurate threshold cannot be found without true labels.", f"Give {option('label')}."
        )
    if not require:
        raise InputError(
            "No BPS is required.", f"Give {option('require')}, such as an FPR BPS of 80 (fpr=80)."
        )
    if "base_rate" in require:
        raise InputError("No threshold can change the base rate.", "Require another metric.")
    return People(
        attributes_named(people, certifying.by),
        scores={model.name: model.score},
        label=people.label,
        count=people.count,
        weight=people.weight,
        person=people.person,
    )


def _check_groups(whole: Tally, covered: list[Key]) -> None:
    if len(covered) < 2:
        raise InputError(
            f"There are fewer than two groups of {listed(whole.by)} to compare.",
            "Choose another group column, or lower the minimum size of a group.",
        )
    if len(covered) > MAX_CERTIFIED_GROUPS:
        raise InputError(
            f"There are {len(covered):,} groups of {listed(whole.by)}; a certificate covers "
            f"{MAX_CERTIFIED_GROUPS} at most.",
            "Choose fewer group columns, merge groups, or set a minimum size.",
        )


def _obstacle(first: People, second: People, covered: list[Key]) -> str | None:
    for half in (first, second):
        present = Grid(half).count(np.zeros(len(half), dtype=np.int8)).tallies[-1].keys if len(half) else ()
        if absent := [key_name(key) for key in covered if key not in present]:
            return f"There are too few people in {listed(absent)}: one half of the data has none."
    (score,) = first.scores.values()
    if score.min() == score.max():
        return (
            "Everyone in the half used to choose a threshold has the same score, so any threshold gives "
            "them all the same decision."
        )
    return None


def _choose(
    first: People,
    covered: list[Key],
    require: Mapping[str, float],
    certifying: Certifying,
    aim: Aim,
    progress: Progress,
) -> Chosen:
    (name,), delta, per_group = first.scores, certifying.delta, certifying.per_group
    curves = Curves(Model(Grid(first), name), -1)
    sweep = curves.sweep_of(MOST_CUTS)
    tried = curves.sweep_of(most_cuts_each(len(covered))) if per_group else sweep
    compared = np.array([key in covered for key in sweep.tally.keys])
    choosing, nearing = portions(progress, [4, 1])
    cuts = tried.thresholds[choose_cuts(tried, compared, require, delta, per_group, aim, choosing)].tolist()
    others = float(sweep.thresholds[best_single(sweep, aim)]) if per_group else cuts[0]
    nearest = None if per_group else nearest_share(sweep, compared, require, delta, aim, nearing)
    return Chosen(dict(zip(covered, cuts, strict=True)), others, sweep, compared, nearest)


def _try(
    chosen: Chosen, second: People, require: Mapping[str, float], delta: float, aim: Aim, in_use: float | None
) -> Candidate:
    (score,), grid = second.scores.values(), Grid(second)
    plain = float(chosen.sweep.thresholds[most_accurate(chosen.sweep)])
    before = grid.count(score >= (plain if in_use is None else in_use))
    tally = before.tallies[-1]
    cuts = np.array([*(chosen.cuts.get(key, chosen.others) for key in tally.keys), chosen.others])
    after = grid.count(score >= cuts[grid.group_of_rows(tally, grid.groupings[-1])])
    is_covered = np.array([key in chosen.cuts for key in tally.keys])
    (overall,), each = _changes(before.overall, after.overall, aim), _changes(tally, after.tallies[-1], aim)
    base_rate = float(METRICS["base_rate"].value(after.overall.weights)[0])
    sizes = tally.people.sum(axis=1)
    return Candidate(
        others=chosen.others,
        most_accurate=plain,
        **overall,
        constant_accuracy=max(base_rate, 1 - base_rate),
        useless=aim.is_useless(after.overall.weights[0]),
        requirements=tuple(tested(m, bps, before, after, is_covered, delta) for m, bps in require.items()),
        groups=tuple(
            GroupCost(key, int(sizes[g]), key in chosen.cuts, float(cuts[g]), **each[g], place=int(place))
            for g, (key, place) in enumerate(zip(tally.keys, tally.places, strict=True))
        ),
        flags=tuple(four_fifths.pooled(after.tallies[-1], is_covered, aim.adverse)),
        sweep=chosen.sweep,
        compared=chosen.compared,
        other_gaps=other_gaps(require, after, is_covered),
    )


def _changes(before: Tally, after: Tally, aim: Aim) -> list[dict[str, Any]]:
    """For each group, the fields that hold a `Change`."""
    measures = {name: METRICS[name].value for name in ("accuracy", "selection_rate")}
    measures |= {"approved": aim.approved} | ({"cost": aim.mean_cost} if aim.cost else {})
    return [
        {"cost": None} | {name: Change(*optional(measure(counts))) for name, measure in measures.items()}
        for counts in np.stack([before.weights, after.weights], axis=1)
    ]
