"""One model's audit. `Model` keeps what is costly, so that each new set of criteria is quick."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fairness_core.audit import local_law_144
from fairness_core.audit.assessing import Audit, Group, assess, everyone
from fairness_core.audit.counts import Counts, Grid
from fairness_core.audit.cutting import SortedScores, median, median_cut, no_threshold
from fairness_core.audit.joining import JoinAccount
from fairness_core.audit.local_law_144 import Counted, LawTable
from fairness_core.audit.metrics import with_good_outcome
from fairness_core.audit.selection import AdverseImpact, Spread, adverse_impact, score_spreads
from fairness_core.audit.settings import Criteria
from fairness_core.errors import InputError, listed
from fairness_core.results import Result
from fairness_core.tables import RowAccount


@dataclass(frozen=True)
class Selection:
    """`adverse` says that being selected is the bad outcome."""

    adverse: bool
    stratum: str | None
    impacts: tuple[AdverseImpact, ...]
    local_law_144: tuple[LawTable, ...]
    unit: str = field(default="people", repr=False)
    weighted: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class AuditResult(Result):
    """`positive` gives the values that were read as positive; a score is positive at or above `threshold`.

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

    @property
    def labelled(self) -> bool:
        return "accuracy" in self.overall.metrics


class Model:
    """A column of decisions or of scores. `sweeping` sorts scores once, for a threshold that will move."""

    def __init__(self, grid: Grid, name: str, *, sweeping: bool = False) -> None:
        self.grid, self.people, self.name, self._sweeping = grid, grid.people, name, sweeping
        self.score = self.people.scores.get(name)
        self._latest: tuple[float | None, Counts] | None = None
        self._counted_by_score: dict[bool, Counted] = {}

    @cached_property
    def sorted_scores(self) -> SortedScores:
        assert self.score is not None
        return SortedScores(self.grid, self.score)

    def cut(self, threshold: float | str | None) -> float | None:
        if self.score is None:
            return None
        if threshold is None:
            raise no_threshold(self.score)
        return self._median_cut if isinstance(threshold, str) else threshold

    def decisions(self, threshold: float | str | None) -> np.ndarray:
        return self.people.decisions[self.name] if self.score is None else self.score >= self.cut(threshold)

    def sums(self, threshold: float | str | None) -> list[np.ndarray]:
        """For each of the grid's amounts, its cells by the four outcomes."""
        cut = self.cut(threshold)
        if cut is not None and self._sweeping:
            return self.sorted_scores.sums(cut)
        return self.grid.sums(self.decisions(cut))

    def counts(self, threshold: float | str | None) -> Counts:
        cut, latest = self.cut(threshold), self._latest
        if latest is None or latest[0] != cut:
            self._latest = latest = (cut, self.grid.counts(self.sums(cut)))
        return latest[1]

    def audit(self, criteria: Criteria) -> AuditResult:
        people, counts = self.people, self.counts(criteria.threshold)
        for tally in counts.tallies[: len(people.attributes)]:
            if not tally.keys:
                problem = f"Everyone's {listed(tally.by)} is unknown."
                raise InputError(problem, "Choose another group column, or count fewer values as unknown.")
        audits, overall = assess(counts, criteria), everyone(counts, criteria.alpha)
        selection = self._selection(counts, criteria) if criteria.selection else None
        required = with_good_outcome(criteria.require, criteria.adverse)
        verdicts = [audit.judged[metric].verdict for audit in audits for metric in required]
        return AuditResult(
            rows=people.rows or RowAccount(len(people), len(people), {}),
            warnings=(*people.warnings, *self._doubts(overall, audits, criteria), *_reversals(selection)),
            audits=audits,
            overall=overall,
            model=self.name,
            positive=people.positives,
            threshold=self.cut(criteria.threshold),
            alpha=criteria.alpha,
            approximate=people.weight is not None or people.person is not None,
            required=criteria.require,
            requirements_met=all(verdict == "meets" for verdict in verdicts) if verdicts else None,
            join=people.join,
            selection=selection,
            median=self.median if self.score is not None and criteria.threshold == "median" else None,
        )

    @cached_property
    def median(self) -> float:
        assert self.score is not None
        return median(self.score, self.people.mass)

    @cached_property
    def _median_cut(self) -> float:
        assert self.score is not None
        return median_cut(self.score, self.median)

    @cached_property
    def _counted_by_tier(self) -> list[Counted]:
        return local_law_144.by_tier(self.grid)

    def _law_tables(self, criteria: Criteria) -> tuple[LawTable, ...]:
        adverse, by_score = criteria.adverse, self._counted_by_score
        counted = [local_law_144.by_decision(self.grid, self.counts(criteria.threshold).sums, adverse)]
        if self.score is not None:
            if adverse not in by_score:
                by_score[adverse] = local_law_144.by_score(self.grid, self.score, adverse)
            counted.append(by_score[adverse])
        return local_law_144.tables([*counted, *self._counted_by_tier], criteria, self.people.unit)

    @cached_property
    def _spreads(self) -> list[Spread] | list[None]:
        if self.score is None:
            return [None] * len(self.grid.groupings)
        return score_spreads(self.grid, self.counts("median"), self.score)

    def _selection(self, counts: Counts, criteria: Criteria) -> Selection:
        people, pairs = self.people, zip(counts.tallies, self._spreads, strict=True)
        return Selection(
            criteria.adverse,
            people.stratum.name if people.stratum else None,
            tuple(adverse_impact(tally, people, criteria, spread) for tally, spread in pairs),
            self._law_tables(criteria),
            people.unit,
            people.weight is not None,
        )

    def _doubts(self, overall: Group, audits: tuple[Audit, ...], criteria: Criteria) -> list[str]:
        doubts, name, rates = [], listed([self.name]), overall.metrics
        if rates["selection_rate"].value in (0, 1):
            outcome = "positive" if rates["selection_rate"].value else "negative"
            check = "the positive value"
            if self.score is not None:
                check = f"the threshold: the scores run from {self.score.min():g} to {self.score.max():g}"
            doubts.append(f"Every decision in {name} is {outcome}, so parity says nothing. Check {check}.")
        elif "accuracy" in rates:
            accuracy, errors = rates["accuracy"].value or 0, rates["balanced_error_rate"].value or 0
            if errors > 0.5 and (accuracy < 0.4 or (rates["balanced_error_rate"].low or 0) > 0.55):
                doubts.append(
                    f"{name} is right for {accuracy:.0%} of people, worse than chance: the prediction may be "
                    "inverted. Check that positive means the same in the decision and in the true label."
                )
        if self.people.weight is not None:
            doubts.append(
                "With weights, intervals use each rate's effective sample size and are approximate."
            )
        if self.people.person is not None:
            doubts.append(
                "Counts are of records, several to a person. Intervals allow for that, and are approximate."
            )
        for audit in audits[: len(self.people.attributes)]:
            if audit.unknown:
                doubts.append(
                    f"{audit.unknown:,} of {overall.n:,} {audit.unit} are of unknown {listed(audit.by)} "
                    "and are in "
                    f"none of its groups{self._spellings(audit.by[0])}."
                )
            if small := _small_groups_that_set_scores(audit):
                doubts.append(
                    f"In {listed(audit.by)}, a group with very few {audit.unit} sets a score: "
                    f"{listed(small)}. The finding also gives the score without such groups."
                )
        doubts += _idle_references(audits, criteria)
        stratum = self.people.stratum
        if stratum and stratum.unknown:
            doubts.append(f"People of unknown {listed([stratum.name])} are in no stratum.")
        return doubts

    def _spellings(self, column: str) -> str:
        unknown = next(attribute.unknown for attribute in self.people.attributes if attribute.name == column)
        return f" (given as {listed(spelling or 'blank' for spelling in unknown)})" if unknown else ""


def _small_groups_that_set_scores(audit: Audit) -> list[str]:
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
