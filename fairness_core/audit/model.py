"""One model's audit. `Model` keeps what is costly, so that each new set of criteria is quick."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairness_core.audit import local_law_144
from fairness_core.audit.assessing import Audit, Group, assess, everyone
from fairness_core.audit.counts import Counts, Grid
from fairness_core.audit.cutting import SortedScores, median, median_cut, no_threshold
from fairness_core.audit.joining import JoinAccount
from fairness_core.audit.local_law_144 import LawTable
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


@dataclass(frozen=True)
class AuditResult(Result):
    """`positive` gives the values that were read as positive; a score is positive at or above `threshold`."""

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

    @property
    def labelled(self) -> bool:
        return "accuracy" in self.overall.metrics


class Model:
    """A column of decisions or of scores. `sweeping` sorts scores once, for a threshold that will move."""

    def __init__(self, grid: Grid, name: str, *, sweeping: bool = False) -> None:
        self.grid, self.people, self.name, self._sweeping = grid, grid.people, name, sweeping
        self.score = self.people.scores.get(name)
        self._latest: tuple[float | None, Counts] | None = None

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
        verdicts = [audit.parity[metric].verdict for audit in audits for metric in criteria.require]
        return AuditResult(
            rows=people.rows or RowAccount(len(people), len(people), {}),
            warnings=(*people.warnings, *self._doubts(overall, audits), *_reversals(selection)),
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
        )

    @cached_property
    def _median_cut(self) -> float:
        assert self.score is not None
        return median_cut(self.score, median(self.people, self.score))

    @cached_property
    def _fixed_tables(self) -> list[LawTable]:
        scoring = [] if self.score is None else local_law_144.scoring_tables(self.grid, self.score)
        return scoring + local_law_144.tier_tables(self.grid)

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
            (*local_law_144.selection_tables(counts), *self._fixed_tables),
        )

    def _doubts(self, overall: Group, audits: tuple[Audit, ...]) -> list[str]:
        doubts, name, rates = [], listed([self.name]), overall.metrics
        if rates["selection_rate"].value in (0, 1):
            outcome = "positive" if rates["selection_rate"].value else "negative"
            check = "the positive value" if self.score is None else "the threshold"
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
        stratum = self.people.stratum
        if stratum and stratum.unknown:
            doubts.append(f"People of unknown {listed([stratum.name])} are in no stratum.")
        return doubts

    def _spellings(self, column: str) -> str:
        unknown = next(attribute.unknown for attribute in self.people.attributes if attribute.name == column)
        return f" (given as {listed(spelling or 'blank' for spelling in unknown)})" if unknown else ""


def _reversals(selection: Selection | None) -> list[str]:
    return [
        f"Pooling reverses the finding for {listed([' & '.join(group.key)])}: its impact ratio is "
        f"{group.impact_ratio:.3f} overall, but {group.stratified.ratio:.3f} within "
        f"{listed([selection.stratum])} (Simpson's paradox)."
        for impact in (selection.impacts if selection else ())
        for group in impact.groups
        if selection and group.impact_ratio is not None and group.stratified and group.stratified.reversed
    ]
