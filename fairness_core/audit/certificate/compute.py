"""Certifying a threshold: choose it on half of the people, and test that one choice on the other half."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fairness_core.audit import four_fifths
from fairness_core.audit.certificate.candidate import MOST_CUTS, choose_cuts, most_accurate, most_cuts_each
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.counts import Grid, Tallies, Tally
from fairness_core.audit.four_fifths import ImpactRatio
from fairness_core.audit.halves import approximations, attributes_named, halves, headcount, pair_bounds
from fairness_core.audit.metrics import JUDGED_METRICS, METRICS, with_good_outcome
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria, about_fractions
from fairness_core.audit.parity import Key, bps_of
from fairness_core.audit.people import People
from fairness_core.audit.rates import large_enough, optional
from fairness_core.audit.scores.curves import Curves, Sweep
from fairness_core.base.errors import InputError, listed, option
from fairness_core.result import Result
from fairness_core.tables import RowAccount

MAX_CERTIFIED_GROUPS = 40
PER_GROUP_NOTE = (
    "Some laws forbid a different threshold for each group, however fair the result: take legal advice first."
)


@dataclass(frozen=True)
class Requirement:
    """On the held-out half. `low` bounds the BPS from below; the pair `lowest`, `highest` sets that bound.

    `before` is the BPS at the most accurate threshold. `missing` lists groups with no value.
    """

    metric: str
    required: float
    met: bool
    bps: float | None
    low: float | None
    before: float | None
    lowest: Key | None
    highest: Key | None
    missing: tuple[Key, ...]


@dataclass(frozen=True)
class Change:
    """On the held-out half, from the most accurate threshold to the candidate."""

    before: float | None
    after: float | None

    @property
    def by(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before


@dataclass(frozen=True)
class GroupCost:
    """`n` counts held-out people. A group under the minimum size is not `covered` by the certificate."""

    key: Key
    n: int
    covered: bool
    threshold: float
    accuracy: Change
    selection_rate: Change
    place: int = field(repr=False)


@dataclass(frozen=True)
class Candidate:
    """What was chosen and tested. `others` is the cut for people in no covered group.

    It is `useless` if it is no more accurate than `constant_accuracy`, from the same decision for everyone.
    `flags` are the covered groups' impact ratios under four-fifths, on the held-out half.
    """

    others: float
    most_accurate: float
    accuracy: Change
    selection_rate: Change
    constant_accuracy: float
    useless: bool
    requirements: tuple[Requirement, ...]
    groups: tuple[GroupCost, ...]
    flags: tuple[ImpactRatio, ...]
    sweep: Sweep = field(repr=False)
    compared: np.ndarray = field(repr=False)


@dataclass(frozen=True)
class Certificate(Result):
    """A certified threshold, or No Solution Found.

    `thresholds` gives each covered group's cut, or is None, with the `reason`.
    """

    thresholds: Mapping[str, float] | None
    reason: str | None
    by: tuple[str, ...]
    required: Mapping[str, float]
    delta: float
    per_group: bool
    adverse: bool
    seed: int
    approximate: bool
    candidate_people: int
    held_out_people: int
    candidate: Candidate | None
    rows: RowAccount | None
    warnings: tuple[str, ...]


def certify_model(model: Model, criteria: Criteria, certifying: Certifying) -> Certificate:
    require = with_good_outcome(certifying.require or criteria.require, criteria.adverse)
    people = _people(model, certifying, require)
    whole = Grid(people).count(np.zeros(len(people), dtype=np.int8)).tallies[-1]
    covered = [key for key, is_in in zip(whole.keys, large_enough(whole, criteria), strict=True) if is_in]
    _check_groups(whole, covered)
    first, second = halves(people, certifying.seed)
    candidate = None
    reason = _obstacle(first, second, covered)
    if reason is None:
        candidate = _try(first, second, covered, require, certifying, criteria.adverse)
        reason = _refusal(candidate)
    cuts = {_name(g.key): g.threshold for g in candidate.groups if g.covered} if candidate else None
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
        candidate_people=headcount(first),
        held_out_people=headcount(second),
        candidate=candidate,
        rows=model.people.rows,
        warnings=(
            *model.people.warnings,
            *approximations(people, "the guarantee"),
            *about_fractions(require.values()),
            *_uncovered(whole, covered),
            *([PER_GROUP_NOTE] if certifying.per_group else []),
            *(_doubts(candidate) if candidate and not reason else []),
        ),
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
            f"There are not two groups of {listed(whole.by)} to compare.",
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
        if absent := [_name(key) for key in covered if key not in present]:
            return f"Too few people are in {listed(absent)}: one half of the data has none."
    (score,) = first.scores.values()
    if score.min() == score.max():
        return "The candidate half all have the same score, so any threshold gives them the same decision."
    return None


def _try(
    first: People,
    second: People,
    covered: list[Key],
    require: Mapping[str, float],
    certifying: Certifying,
    adverse: bool,
) -> Candidate:
    ((name, score),) = second.scores.items()
    curves = Curves(Model(Grid(first), name), -1)
    sweep = curves.sweep_of(MOST_CUTS)
    tried = curves.sweep_of(most_cuts_each(len(covered))) if certifying.per_group else sweep
    compared = np.array([key in covered for key in sweep.tally.keys])
    chosen = tried.thresholds[choose_cuts(tried, compared, require, certifying.delta, certifying.per_group)]
    plain = float(sweep.thresholds[most_accurate(sweep)])
    others = plain if certifying.per_group else float(chosen[0])

    grid, cut_of = Grid(second), dict(zip(covered, chosen.tolist(), strict=True))
    before = grid.count(score >= plain)
    tally = before.tallies[-1]
    cuts = np.array([*(cut_of.get(key, others) for key in tally.keys), others])
    after = grid.count(score >= cuts[grid.group_of_rows(tally, grid.groupings[-1])])
    is_covered = np.array([key in cut_of for key in tally.keys])
    (accuracy,), (rate,) = (
        _changes(m, before.overall, after.overall) for m in ("accuracy", "selection_rate")
    )
    base_rate = float(METRICS["base_rate"].value(after.overall.weights)[0])
    constant = max(base_rate, 1 - base_rate)
    accuracies, rates = (_changes(m, tally, after.tallies[-1]) for m in ("accuracy", "selection_rate"))
    sizes = tally.people.sum(axis=1)
    return Candidate(
        others,
        plain,
        accuracy,
        rate,
        constant,
        (accuracy.after or 0) <= constant + 1e-12,
        tuple(_test(m, bps, before, after, is_covered, certifying.delta) for m, bps in require.items()),
        tuple(
            GroupCost(key, int(sizes[g]), key in cut_of, float(cuts[g]), accuracies[g], rates[g], int(place))
            for g, (key, place) in enumerate(zip(tally.keys, tally.places, strict=True))
        ),
        tuple(four_fifths.pooled(after.tallies[-1], is_covered, adverse)),
        sweep,
        compared,
    )


def _changes(metric: str, before: Tally, after: Tally) -> list[Change]:
    values = (optional(METRICS[metric].value(tally.weights)) for tally in (before, after))
    return [Change(*pair) for pair in zip(*values, strict=True)]


def _test(
    name: str, required: float, before: Tallies, after: Tallies, covered: np.ndarray, delta: float
) -> Requirement:
    """Every pair of every requirement is tested at the full δ.

    A wrong certificate needs some pair that truly falls short to pass, and any one such pair passes with
    chance at most δ. So nothing is owed for the number of groups or of requirements.
    """
    metric, tally = JUDGED_METRICS[name], after.tallies[-1]
    keys = [key for key, is_covered in zip(tally.keys, covered, strict=True) if is_covered]
    counts = tally.weights[covered]
    values = metric.value(counts)
    bps, was = optional(bps_of(np.array([values, metric.value(before.tallies[-1].weights[covered])])))
    missing = tuple(key for key, value in zip(keys, values, strict=True) if np.isnan(value))
    unmet = Requirement(name, required, False, bps, None, was, None, None, missing)
    if missing or bps is None:
        return unmet
    bounds = pair_bounds(metric, counts, tally.sizes(metric, delta / 2)[:, covered], delta)
    bounds = np.where(np.eye(len(keys), dtype=bool), np.inf, np.nan_to_num(bounds))
    top, bottom = np.unravel_index(np.argmin(bounds), bounds.shape)
    low = 100 * float(bounds[top, bottom])
    return replace(unmet, met=low >= required, low=low, lowest=keys[top], highest=keys[bottom])


def _refusal(candidate: Candidate) -> str | None:
    if unmet := next((requirement for requirement in candidate.requirements if not requirement.met), None):
        sizes = {group.key: group.n for group in candidate.groups if group.covered}
        few = [
            _name(key)
            for key in (unmet.lowest, unmet.highest)
            if key and sizes[key] < 30 < max(sizes.values()) / 5
        ]
        advice = (
            f" {listed(few)} has very few people; a minimum group size would leave it out." if few else ""
        )
        return _why_not(unmet) + advice
    if {group.selection_rate.after for group in candidate.groups if group.covered} in ({0}, {1}):
        return "The best candidate gives every held-out person in these groups the same decision."
    return None


def _why_not(requirement: Requirement) -> str:
    metric = JUDGED_METRICS[requirement.metric]
    if requirement.missing:
        groups = listed(map(_name, requirement.missing))
        return f"On held-out people, {metric.in_text} is undefined for {groups}: {metric.undefined_when}."
    if requirement.bps is None or requirement.lowest is None or requirement.highest is None:
        return f"On held-out people, {metric.in_text} is zero in every group, so its BPS is undefined."
    stands = (
        f"On held-out people the best candidate's {metric.in_text} BPS is {requirement.bps:.1f}, and can be "
        f"shown only to be at least {np.floor(10 * (requirement.low or 0)) / 10:.1f} "
        f"({listed([_name(requirement.lowest)])} against {listed([_name(requirement.highest)])}); "
        f"{requirement.required:g} is required."
    )
    return stands + (" More people might settle it." if requirement.bps > requirement.required else "")


def _uncovered(whole: Tally, covered: list[Key]) -> list[str]:
    notes = []
    if small := [_name(key) for key in whole.keys if key not in covered]:
        notes.append(f"The certificate says nothing of groups under the minimum size: {listed(small)}.")
    if whole.unknown:
        notes.append(f"The certificate says nothing of {whole.unknown:,} people whose group is unknown.")
    return notes


def _doubts(candidate: Candidate) -> list[str]:
    doubts = []
    if candidate.useless:
        doubts.append(
            f"The certified decisions are right for {candidate.accuracy.after:.1%} of people, no better than "
            f"giving everyone the commoner outcome ({candidate.constant_accuracy:.1%}): even-handed, and "
            "useless."
        )
    if alike := [_name(g.key) for g in candidate.groups if g.covered and g.selection_rate.after in (0, 1)]:
        doubts.append(f"Every held-out person in {listed(alike)} gets the same decision.")
    return doubts


def _name(key: Key) -> str:
    """Parts are quoted where the joining mark would make two groups look like one."""
    return " & ".join(repr(part) if len(key) > 1 and "&" in part else part for part in key)
