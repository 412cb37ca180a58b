"""What a report is written from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from fairness_core.audit.case import AuditCase
from fairness_core.audit.findings import words
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.findings.gate import gate
from fairness_core.audit.findings.verdicts import worst_first
from fairness_core.audit.impact.compute import AdverseImpact, Impact, Selection
from fairness_core.audit.labels import grouping
from fairness_core.audit.monitoring.result import Monitoring
from fairness_core.audit.rates import Audit
from fairness_core.audit.step import Step
from fairness_core.audit.subgroups.compute import Search
from fairness_core.base.errors import InputError, as_flag, spelled
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Block, Bullets, Finding, gravity
from fairness_core.tables import RowAccount

R = TypeVar("R")


@dataclass(frozen=True)
class Taken:
    """A further step and the blocks that it presents. `result` is None if the step could not be run."""

    step: Step
    result: Any
    blocks: Sequence[Block]

    @staticmethod
    def of(step: Step, case: AuditCase) -> "Taken":
        try:
            result = step.result(case)
        except InputError as error:
            return Taken(step, None, [Finding("This step could not be run.", error.problem, "unsure")])
        return Taken(step, result, step.present(result))

    @property
    def findings(self) -> list[Finding]:
        return [block for block in self.blocks if isinstance(block, Finding)]

    @property
    def has_bad_finding(self) -> bool:
        return any(finding.tone == "bad" for finding in self.findings)

    def notes(self, said: Sequence[str]) -> list[Bullets]:
        """Returns the step's warnings, except any that were `said` already."""
        unsaid = tuple(warning for warning in getattr(self.result, "warnings", ()) if warning not in said)
        return [Bullets(tuple(spelled(warning, self._setting) for warning in unsaid))] if unsaid else []

    def _setting(self, name: str, value: str | None) -> str:
        """Writes an option as its label and its flag, since a report may come from the page or a command."""
        own, flag = self.step.options.keywords().get(name), as_flag(name, value)
        return f"“{own.option.label}” ({flag})" if own else flag


@dataclass(frozen=True, eq=False)
class Facts:
    """The `audits` of one `model`, and the further `steps`.

    A comparison has no `result`, and its `model` is the chosen model. `selection` is the audit of adverse
    impact, if the report has one.
    """

    case: AuditCase
    model: str
    audits: Sequence[Audit]
    rows: RowAccount
    warnings: Sequence[str]
    steps: Sequence[Taken]
    result: AuditResult | None = None
    selection: Selection | None = None

    @property
    def alpha(self) -> float:
        return self.case.criteria.alpha

    @cached_property
    def findings(self) -> list[tuple[Audit, Finding]]:
        """Each audit with its finding, most serious first."""
        audits = worst_first(self.result) if self.result else self.audits
        pairs = [(audit, words.finding(audit, self.alpha)) for audit in audits]
        return sorted(pairs, key=lambda pair: (gravity(pair[1]), not words.flagged(pair[0])))

    @cached_property
    def gate(self) -> Finding | None:
        return gate(self.result) if self.result and self.result.required else None

    @property
    def fails(self) -> bool:
        return self.result is not None and self.result.requirements_met is False

    @property
    def alarm(self) -> str | None:
        """The period in which monitoring raised an alarm, if it did."""
        watched = self.taken(Monitoring)
        return watched.alarm.period[:40] if watched and watched.alarm else None

    @cached_property
    def below(self) -> list[Audit]:
        return [audit for audit, _ in self.findings if words.verdict(audit) == "below"]

    @cached_property
    def flagged(self) -> list[Audit]:
        """The audits with a four-fifths flag that the report shows anywhere."""
        return [
            audit for audit, _ in self.findings if words.flagged(audit) or (self.selection and audit.flags)
        ]

    @cached_property
    def reversals(self) -> list[tuple[AdverseImpact, Impact]]:
        return self.result.selection.reversals if self.result and self.result.selection else []

    @cached_property
    def notes(self) -> list[str]:
        """The warnings, except warnings about reversals, which the findings already give."""
        return [warning for warning in self.warnings if not warning.startswith("Pooling reverses")]

    @property
    def has_gap(self) -> bool:
        search = self.taken(Search)
        return bool(self.below or self.flagged or self.alarm or (search and search.subgroups))

    @property
    def is_constant(self) -> bool:
        return all(audit.constant for audit in self.audits)

    def taken(self, kind: type[R]) -> R | None:
        """Returns the result of this type, if its step was run."""
        return next((one.result for one in self.steps if isinstance(one.result, kind)), None)


def groupings(audits: Sequence[Audit], most: int) -> str:
    """Returns a phrase such as "by race, by sex and by 2 other groupings"."""
    names = [f"by {grouping(audit.by)}" for audit in audits]
    if len(names) > most + 1:
        names[most:] = [f"by {counted(len(names) - most, 'other grouping')}"]
    return joined(names)
