"""One model's audit: the kernel's verdicts for each grouping, with what casts doubt on them."""

from collections.abc import Mapping
from dataclasses import dataclass

from fairness_core.audit.guessing.quantities import looks_like_a_price
from fairness_core.audit.guessing.sides import positive_is_good
from fairness_core.audit.impact.compute import Selection, audit_selection
from fairness_core.audit.metrics import with_good_outcome
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria, about_fractions
from fairness_core.audit.rates import Audit, Group, assess, everyone
from fairness_core.audit.summary.categories import synonyms
from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.base.progress import Progress, portions, silent
from fairness_core.result import Result
from fairness_core.tables import RowAccount
from fairness_core.tables.join import JoinAccount

_MOST_SPELLINGS = 40
_MOST_GROUPS_DEFERRED = 200
"""A page computes only the metrics that it shows. With more groups that is slow, and needs a progress bar."""


@dataclass(frozen=True)
class AuditResult(Result):
    """One model's audit: `audits` has one for each group column, and then for their intersection.

    `positive` gives the values that were read as positive; a score is positive at or above `threshold`.
    `median` is given where the threshold was set to select the scores above it.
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
        if not tally.keys:
            problem = f"Everyone's {listed(tally.by)} is unknown."
            raise InputError(problem, "Choose another group column, or count fewer values as unknown.")
    each = zip(
        counts.tallies, portions(comparing, [len(tally.keys) for tally in counts.tallies]), strict=True
    )
    defer = model.sweeping and sum(len(tally.keys) for tally in counts.tallies) <= _MOST_GROUPS_DEFERRED
    audits = tuple(assess(tally, people, criteria, share, defer=defer) for tally, share in each)
    overall = everyone(counts, criteria.alpha, defer=defer)
    selection = audit_selection(model, criteria, testing) if criteria.selection else None
    required = with_good_outcome(criteria.require, criteria.adverse)
    verdicts = [audit.judged[metric].verdict for audit in audits for metric in required]
    return AuditResult(
        rows=people.rows or RowAccount(len(people), len(people), {}),
        warnings=(*people.warnings, *_doubts(model, overall, audits, criteria), *_reversals(selection)),
        audits=audits,
        overall=overall,
        model=model.name,
        positive=people.positives,
        threshold=model.cut(criteria.threshold),
        alpha=criteria.alpha,
        approximate=people.is_approximate,
        required=criteria.require,
        requirements_met=all(verdict == "meets" for verdict in verdicts) if verdicts else None,
        join=people.join,
        selection=selection,
        median=model.median if model.score is not None and criteria.threshold == "median" else None,
        purpose=criteria.purpose,
    )


def doubts_about_model(model: Model, overall: Group, criteria: Criteria) -> list[str]:
    """Those that hold however people are grouped."""
    doubts, name, rates = [], listed([model.name]), overall.metrics
    if rates["selection_rate"].value in (0, 1):
        outcome = "positive" if rates["selection_rate"].value else "negative"
        check = "the positive value"
        if model.score is not None:
            check = f"the threshold: the scores run from {model.score.min():g} to {model.score.max():g}"
        doubts.append(f"Every decision in {name} is {outcome}, so parity says nothing. Check {check}.")
    elif "accuracy" in rates:
        accuracy, errors = rates["accuracy"].value or 0, rates["balanced_error_rate"].value or 0
        if errors > 0.5 and (accuracy < 0.4 or (rates["balanced_error_rate"].low or 0) > 0.55):
            doubts.append(
                f"{name} is right for {accuracy:.0%} of people, worse than chance: the prediction may be "
                "inverted. Check that positive means the same in the decision and in the true label."
            )
    doubts += _about_names(model, criteria)
    if model.score is not None and looks_like_a_price(model.name):
        doubts.append(
            f"{name} looks like an amount, and cutting it in two can hide a costly gap. Audit the amount "
            "itself: use Amounts on the page, the command `amounts`, or `audit_amounts` in Python."
        )
    if model.people.weight is not None:
        doubts.append("With weights, intervals use each rate's effective sample size and are approximate.")
    if model.people.person is not None:
        doubts.append(
            "Counts are of records, several to a person. Intervals allow for that, and are approximate."
        )
    return doubts


def _doubts(model: Model, overall: Group, audits: tuple[Audit, ...], criteria: Criteria) -> list[str]:
    doubts = doubts_about_model(model, overall, criteria)
    for audit in audits[: len(model.people.attributes)]:
        if audit.unknown:
            doubts.append(
                f"{audit.unknown:,} of {overall.n:,} {audit.unit} are of unknown {listed(audit.by)} "
                f"and are in none of its groups{_spellings(model, audit.by[0])}."
            )
        if small := _small_groups_that_set_scores(audit):
            doubts.append(
                f"In {listed(audit.by)}, a group with very few {audit.unit} sets a score: "
                f"{listed(small)}. The finding also gives the score without such groups."
            )
    doubts += _idle_references(audits, criteria) + about_fractions(
        [criteria.target, *criteria.require.values()]
    )
    stratum = model.people.stratum
    if stratum and stratum.unknown:
        doubts.append(f"People of unknown {listed([stratum.name])} are in no stratum.")
    return doubts


def _about_names(model: Model, criteria: Criteria) -> list[str]:
    """Names that say the opposite of the purpose's reading, and several names for one group."""
    people, purpose, doubts = model.people, criteria.framing, list[str]()
    told = positive_is_good({model.name: (), **people.positives})
    if purpose and purpose.can_reverse and told and told[1] == criteria.adverse:
        good, read = ("good", "bad") if told[1] else ("bad", "good")
        doubts.append(
            Message(
                f"The finding may be inverted. {listed([told[0]])} suggests that a positive decision is the "
                f"{good} outcome, but it is read as the {read} one: {purpose.people} {purpose.decided[0]}. "
                f"Check {option('adverse')} and {option('positive')}."
            )
        )
    for attribute in (one for one in people.attributes if len(one.names) <= _MOST_SPELLINGS):
        doubts += [
            Message(
                f"In {listed([attribute.name])}, {listed(alike)} are counted apart, but seem to be one "
                f"group. To merge them, give {option('rename')}."
            )
            for alike in synonyms(attribute.names)
        ]
    return doubts


def _spellings(model: Model, column: str) -> str:
    unknown = next(attribute.unknown for attribute in model.people.attributes if attribute.name == column)
    return f" (given as {listed(spelling or 'blank' for spelling in unknown)})" if unknown else ""


def _small_groups_that_set_scores(audit: Audit) -> list[str]:
    if not any(group.very_small for group in audit.groups):
        return []
    ends = {key for p in audit.judged.values() if p.without_small for key in (p.lowest, p.highest)}
    return [group.key[0] for group in audit.groups if group.very_small and group.key in ends]


def _idle_references(audits: tuple[Audit, ...], criteria: Criteria) -> list[str]:
    if not criteria.reference or len(audits) == 1 or audits[-1].reference:
        return []
    return [
        "The intersection is measured against its highest group. It has a reference only if one is named for "
        "each group column, and somebody is in all of them."
    ]


def _reversals(selection: Selection | None) -> list[str]:
    return [
        f"Pooling reverses the finding for {listed([' & '.join(group.key)])}: its ratio to the reference is "
        f"{group.reference_ratio:.3f} overall, but {group.stratified.ratio:.3f} within "
        f"{listed([selection.stratum])} (Simpson's paradox)."
        for impact in (selection.impacts if selection else ())
        for group in impact.groups
        if selection and group.reference_ratio is not None and group.stratified and group.stratified.reversed
    ]
