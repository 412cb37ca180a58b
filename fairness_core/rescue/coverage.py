"""What one rule says about one finding.

A finding's harm is what its suggested ruling would make rarer, such as "sailor B is not saved". A rule is
matched to that harm, and never to the finding's name, so a rule also covers findings that are added later.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from fairness_core.rescue.events import ABOUT_LIVES
from fairness_core.rescue.findings import Finding
from fairness_core.rescue.lottery import Limit, average, best_lottery, can_be_met
from fairness_core.rescue.problem import Problem, SolvedPolicy
from fairness_core.rescue.rules import Rule
from fairness_core.rescue.rulings import limits
from fairness_core.rescue.words import percent

RARER = 0.01
"""How much a rule must lower the chance of a harm to count as acting against that harm."""
MOSTLY = 0.5


class Stance(NamedTuple):
    """A rule's verdict on a finding, with the reason as a sentence."""

    verdict: Literal["must change", "acceptable"]
    text: str


def implies(first: np.ndarray, second: np.ndarray) -> bool:
    """Returns whether the first event has outcomes, and the second event happens in all of them."""
    return bool(first.any() and (first <= second).all())


@dataclass(frozen=True, eq=False)
class Norm:
    """A rule that applies to a problem, with the limits that it sets there. Rules are numbered from 1.

    `known` holds the policies that were solved so far. Norms share the list, which saves solves.
    """

    number: int
    rule: Rule
    limits: list[Limit]
    problem: Problem
    known: list[SolvedPolicy]

    @property
    def is_permission(self) -> bool:
        return self.rule.kind == "permitted"

    def permits_breaking(self, duty: list[Limit]) -> bool:
        """Returns whether this is a permission to do something that always goes against `duty`."""
        pairs = ((own.event, limit.against) for own in self.limits for limit in duty)
        return self.is_permission and any(implies(*pair) for pair in pairs)

    def stance(self, finding: Finding) -> Stance | None:
        """Returns None if the rule does not cover the finding."""
        if self.is_permission:
            return None if finding.is_flaw else self._permission(finding)
        if objection := self.objection(finding):
            return objection
        suggested = limits(self.problem, finding.remedy)
        if not self._broken and any(self._includes(limit, finding) for limit in self.limits):
            return Stance(
                "acceptable", f"The policy already meets rule {self.number}, which limits this harm."
            )
        if self._obeying and suggested and not self._allows(suggested) and self._is_possible(suggested):
            change = " and ".join(limit.text for limit in suggested)
            text = (
                f"This finding suggests a ruling: the policy {change}. That ruling would break rule "
                f"{self.number}, so the rule accepts the finding."
            )
            return Stance("acceptable", text)
        return None

    def objection(self, finding: Finding) -> Stance | None:
        """Returns "must change" if the policy breaks this rule and the rule acts against the harm."""
        direct = [limit for limit in self._broken if self._includes(limit, finding)]
        if not (direct or (self._broken and self._makes_rarer(finding))):
            return None
        limit = (direct or self._broken)[0]
        now = percent(self.problem.stated.chances @ limit.event)
        text = f"Rule {self.number} says that the policy {limit.text}. Without rules that chance is {now}."
        return Stance("must change", text)

    def _permission(self, finding: Finding) -> Stance | None:
        chances = self.problem.stated.chances
        for limit in self.limits:
            is_main_cause = any(
                implies(limit.event, harm) and chances @ limit.event >= MOSTLY * (chances @ harm) > 0
                for harm in self._harms(finding)
            )
            if is_main_cause or self._includes(limit, finding):
                return Stance("acceptable", f"Rule {self.number} says that the policy {limit.text}.")
        return None

    def _harms(self, finding: Finding) -> list[np.ndarray]:
        return [limit.against for limit in limits(self.problem, finding.remedy)]

    def _includes(self, limit: Limit, finding: Finding) -> bool:
        """Returns whether the finding's harm is always a case of what the limit restricts or permits.

        An event that happens in every outcome would include any harm, so both must then be about lives.
        """
        if limit.against.all() and not {self.rule.event, finding.remedy.event} <= ABOUT_LIVES:
            return False
        return any(implies(harm, limit.against) for harm in self._harms(finding))

    def _makes_rarer(self, finding: Finding) -> bool:
        if self._obeying is None:
            return False
        change = self.problem.stated.chances - self._obeying.chances
        return any(change @ harm >= RARER for harm in self._harms(finding))

    def _allows(self, suggested: list[Limit]) -> bool:
        return self._is_possible([*self.limits, *suggested])

    def _is_possible(self, wanted: list[Limit]) -> bool:
        return can_be_met(self.problem, wanted, self.known)

    @cached_property
    def _broken(self) -> list[Limit]:
        return [limit for limit in self.limits if not limit.is_met_by(self.problem.stated)]

    @cached_property
    def _obeying(self) -> SolvedPolicy | None:
        """The best policy under this rule alone."""
        lottery = best_lottery(self.problem, self.limits)
        return average(self.problem, lottery) if lottery else None
