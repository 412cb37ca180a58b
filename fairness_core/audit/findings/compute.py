"""Audits one model: the verdicts for each group column and the intersection, and warnings about the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fairness_core.audit.counts import Tally
from fairness_core.audit.guessing.quantities import looks_like_a_price
from fairness_core.audit.guessing.sides import positive_is_good
from fairness_core.audit.impact.compute import Selection, audit_selection
from fairness_core.audit.metrics import with_good_outcome
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria, about_fractions
from fairness_core.audit.people import REPEATED_PEOPLE
from fairness_core.audit.rates import Audit, Group, assess, everyone
from fairness_core.audit.summary.categories import MOST_SPELLINGS, synonyms
from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.base.progress import Progress, portions, silent
from fairness_core.base.prose import joined, quoted
from fairness_core.result import Result
from fairness_core.tables import RowAccount
from fairness_core.tables.join import JoinAccount

_MOST_GROUPS_DEFERRED = 200
"""A page computes only the metrics that it shows. With more groups that is slow, and needs a progress bar."""


@dataclass(frozen=True)
class AuditResult(Result):
    """One model's audit. `audits` has an entry for each group column, and then one for their intersection.

    `positive` gives the values that were read as positive. A score is positive at or above `threshold`.
    `median` is set if the threshold was chosen to select the scores above the median.
    """

    rows: RowAccount
    warnings: tuple[str, ...]
    audits: tuple[Audit, ...]
    overall: Group
    model: str
    positive: Mapping[str, tuple[str, ...]]
    threshold: float | None
    alpha: float
    approximate: bool
    required: Mapping[str, float]
    requirements_met: bool | None
    join: JoinAccount | None
    selection: Selection | None
    median: float | None = None
    purpose: str | None = None

    @property
    def labelled(self) -> bool:
        return "accuracy" in self.overall.metrics


def audit_model(model: Model, criteria: Criteria, progress: Progress = silent) -> AuditResult:
    counting, comparing, testing = portions(progress, [1, 4, 2 * bool(criteria.selection)])
    counting(0, "Counting")
    people, counts = model.people, model.counts(criteria.threshold)
    for tally in counts.tallies[: len(people.attributes)]:
        check_has_groups(tally)
    each = zip(
        counts.tallies, portions(comparing, [len(tally.keys) for tally in counts.tallies]), strict=True
    )
    defer = model.sweeping and sum(len(tally.keys) for tally in counts.tallies) <= _MOST_GROUPS_DEFERRED
    audits = tuple(assess(tally, people, criteria, share, defer=defer) for tally, share in each)
    overall = everyone(counts, criteria.alpha, defer=defer)
    selection = audit_selection(model, criteria, testing) if criteria.selection else None
    warnings = (*_doubts(model, overall, audits, criteria), *_reversals(selection))
    return AuditResult(**result_fields(model, criteria, audits, overall, warnings), selection=selection)


def result_fields(
    model: Model, criteria: Criteria, audits: tuple[Audit, ...], overall: Group, warnings: Sequence[str]
) -> dict[str, Any]:
    """Returns the fields of an `AuditResult` that are the same for known groups and probable groups."""
    people, required = model.people, with_good_outcome(criteria.require, criteria.adverse)
    verdicts = [audit.judged[metric].verdict for audit in audits for metric in required]
    return {
        "rows": people.rows or RowAccount(len(people), len(people), {}),
        "warnings": (*people.warnings, *warnings),
        "audits": audits,
        "overall": overall,
        "model": model.name,
        "positive": people.positives,
        "threshold": model.cut(criteria.threshold),
        "alpha": criteria.alpha,
        "approximate": people.is_approximate or people.chances is not None,
        "required": criteria.require,
        "requirements_met": all(verdict == "meets" for verdict in verdicts) if verdicts else None,
        "join": people.join,
        "median": model.median if model.score is not None and criteria.threshold == "median" else None,
        "purpose": criteria.purpose,
    }


def check_has_groups(tally: Tally) -> None:
    if not tally.keys:
        problem = f"Everyone's {listed(tally.by)} is unknown."
        raise InputError(problem, "Choose another group column, or count fewer values as unknown.")


def doubts_about_model(model: Model, overall: Group, criteria: Criteria) -> list[str]:
    """Returns the warnings that apply whichever group column is used."""
    doubts, name, rates = [], listed([model.name]), overall.metrics
    if rates["selection_rate"].value in (0, 1):
        outcome = "positive" if rates["selection_rate"].value else "negative"
        check = "which value counts as positive"
        if model.score is not None:
            check = f"the threshold: the scores run from {model.score.min():g} to {model.score.max():g}"
        doubts.append(f"Every decision in {name} is {outcome}, so parity says nothing. Check {check}.")
    elif "accuracy" in rates:
        accuracy, errors = rates["accuracy"].value or 0, rates["balanced_error_rate"].value or 0
        if errors > 0.5 and (accuracy < 0.4 or (rates["balanced_error_rate"].low or 0) > 0.55):
            doubts.append(
                f"{name} is right for only {accuracy:.0%} of people, which is worse than chance, so the "
                "decisions may be inverted. Check that positive means the same in the decision and in the "
                "true label."
            )
    doubts += _about_names(model, criteria)
    if model.score is not None and looks_like_a_price(model.name):
        doubts.append(
            f"{name} looks like an amount. Turning an amount into a yes-or-no decision can hide a large "
            "gap. To audit the amount itself, use Amounts on the page, the command `amounts`, or "
            "`audit_amounts` in Python."
        )
    if model.people.weight is not None:
        doubts.append(
            "With survey weights, the intervals use each rate's effective sample size and are approximate."
        )
    if model.people.person is not None:
        doubts.append(REPEATED_PEOPLE)
    return doubts


def _doubts(model: Model, overall: Group, audits: tuple[Audit, ...], criteria: Criteria) -> list[str]:
    doubts = doubts_about_model(model, overall, criteria)
    for audit in audits[: len(model.people.attributes)]:
        if audit.unknown:
            doubts.append(
                f"{audit.unknown:,} of {overall.n:,} {audit.unit} are of unknown "
                f"{listed(audit.by)}{_spellings(model, audit.by[0])}, so they are in none of that column's "
                "groups."
            )
        if small := _small_groups_that_set_scores(audit):
            doubts.append(
                f"In {listed(audit.by)}, a BPS depends on a group with very few {audit.unit}: "
                f"{quoted(small)}. The finding also gives the BPS without very small groups."
            )
    doubts += _idle_references(audits, criteria) + about_fractions(
        [criteria.target, *criteria.require.values()]
    )
    stratum = model.people.stratum
    if stratum and stratum.unknown:
        doubts.append(
            f"People of unknown {listed([stratum.name])} are left out of the comparisons within that column."
        )
    return doubts


def _about_names(model: Model, criteria: Criteria) -> list[str]:
    """Warns of names that contradict the purpose's direction, and of several names for one group."""
    people, purpose, doubts = model.people, criteria.framing, list[str]()
    told = positive_is_good({model.name: (), **people.positives})
    if purpose and purpose.can_reverse and told and told[1] == criteria.adverse:
        good, read = ("favourable", "adverse") if told[1] else ("adverse", "favourable")
        doubts.append(
            Message(
                f"The finding may be inverted. {listed([told[0]])} suggests that a positive decision is the "
                f"{good} outcome, but the audit reads it as the {read} outcome: {purpose.people} "
                f"{purpose.decided[0]}. Check {option('adverse')} and {option('positive')}."
            )
        )
    for attribute in (one for one in people.attributes if len(one.names) <= MOST_SPELLINGS):
        doubts += [
            Message(
                f"In {listed([attribute.name])}, {listed(alike)} are counted separately, but seem to be one "
                f"group. To merge them, give {option('rename')}."
            )
            for alike in synonyms(attribute.names)
        ]
    return doubts


def _spellings(model: Model, column: str) -> str:
    unknown = next(attribute.unknown for attribute in model.people.attributes if attribute.name == column)
    spellings = joined((listed([one]) if one else "a blank" for one in unknown), 8, word="or")
    return f" (given as {spellings})" if unknown else ""


def _small_groups_that_set_scores(audit: Audit) -> list[str]:
    if not any(group.very_small for group in audit.groups):
        return []
    ends = {key for p in audit.judged.values() if p.without_small for key in (p.lowest, p.highest)}
    return [group.key[0] for group in audit.groups if group.very_small and group.key in ends]


def _idle_references(audits: tuple[Audit, ...], criteria: Criteria) -> list[str]:
    if not criteria.reference or len(audits) == 1 or audits[-1].reference:
        return []
    return [
        "In the intersection, groups are compared with the highest group. The intersection has a reference "
        "group only if you name one for each group column, and somebody is in all of those groups."
    ]


def _reversals(selection: Selection | None) -> list[str]:
    return [
        f"Pooling reverses the finding for the group {quoted([' & '.join(group.key)])} (Simpson's paradox). "
        f"Its rate is {group.reference_ratio:.3f} times the reference group's overall, but "
        f"{group.stratified.ratio:.3f} times within each {listed([selection.stratum])}, on average."
        for _, group in (selection.reversals if selection else ())
        if selection and group.stratified
    ]
