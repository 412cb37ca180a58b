"""The parts of the safe learner's answer."""

import math
from dataclasses import dataclass
from typing import Any

from fairness_core.bandit.log import About
from fairness_core.bandit.outcomes import rounded_up
from fairness_core.bandit.rules.rule import Rule


@dataclass(frozen=True)
class GroupTest:
    """The candidate's `change` from `baseline` and its lower `bound`, on the group's safety rows.

    They are of the reward, scaled to run from 0, the worst, to 1. `passed` covers the guardrails too, and is
    None where the group was not tested. `rows_needed` is set for a group that failed, unless no number of
    rows looks enough.
    """

    share: float
    candidate_rows: int
    safety_rows: int
    baseline: float
    change: float
    bound: float
    passed: bool | None
    rows_needed: int | None

    @property
    def rows(self) -> int:
        return self.candidate_rows + self.safety_rows


@dataclass(frozen=True)
class OutcomeTest:
    """One group's test on one outcome, in the outcome's own units.

    `bound` is the worst change that the test could not rule out, so where less is better it is an upper one.
    The group is `unchanged` if the policy serves it the baseline. Of its `size` rows, or people, `tested`
    were used in the test. If it failed, a new experiment with `size_needed` should pass, and this policy
    would have passed with `margin_needed`.
    """

    attribute: str
    group: str
    outcome: str
    baseline: float
    change: float
    bound: float
    margin: float
    margin_needed: float | None
    passed: bool | None
    unchanged: bool
    tested: int
    size: int
    size_needed: int | None


def outcome_test(
    about: About, places: tuple[int, int, int], scaled: tuple[float, float, float, float], **rest: Any
) -> OutcomeTest:
    """Builds a test's record in the outcome's own units.

    `places` holds the indices of the group column, the group and the outcome. `scaled` holds the baseline,
    the change, the bound and the margin.
    """
    (attribute, names), outcome = list(about.protected.items())[places[0]], about.results[places[2]]
    level, change, bound, margin = scaled
    could_pass = rest["passed"] is False and math.isfinite(bound)
    needed = (
        min(rounded_up(max(-bound, 1e-9) * outcome.span * (1 + 1e-6)), outcome.span) if could_pass else None
    )
    figures = outcome.level(level), outcome.change(change), outcome.change(bound), margin * outcome.span
    return OutcomeTest(attribute, names[places[1]], outcome.column, *figures, needed, **rest)


@dataclass(frozen=True)
class RivalEffect:
    """A group's change in the reward on the test's rows, in the reward's own units."""

    attribute: str
    group: str
    change: float
    low: float
    high: float


@dataclass(frozen=True)
class Rival:
    """A policy that was learned from the same rows. Its intervals hold for all groups together, at 1 - δ.

    `key` is "candidate", "without_features" or "ordinary". Only the candidate is tested.
    """

    key: str
    rule: Rule
    gain: float
    groups: tuple[RivalEffect, ...]
