"""The audit's own result, with both estimates beside each figure.

Intervals cover both estimates. A single figure, such as `value` or `bps`, is halfway between the two, so that
scripts written for known groups still run. It is not an estimate of the true value, and no page shows it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.impact.compute import Impact
from fairness_core.audit.metrics import GOOD_OUTCOME
from fairness_core.audit.parity import Key, Parity
from fairness_core.audit.probable.adding_up import Misfit
from fairness_core.audit.rates import Audit, Group, Rate

BY = "probable group"
ASSUMPTIONS = (
    "The probabilities are calibrated: among people with a 30% probability of a group, 30% are in that "
    "group.",
    "Group and neighbourhood affect a rate in the same direction. If being in a group lowers the rate, then "
    "living among that group (and so having a high probability of it) does not raise the rate.",
)


@dataclass(frozen=True)
class Estimate:
    """One way of estimating a group's metric, with its own interval."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Score:
    """One way of estimating a BPS, with its own interval."""

    bps: float | None = None
    low: float | None = None
    high: float | None = None
    lowest: Key | None = None
    highest: Key | None = None


@dataclass(frozen=True)
class SpanRate(Rate):
    weighting: Estimate
    regression: Estimate


@dataclass(frozen=True)
class SpanParity(Parity):
    weighting: Score = field(default_factory=Score)
    regression: Score = field(default_factory=Score)


@dataclass(frozen=True)
class SpanImpact(Impact):
    """`under_four_fifths` is None if the span from `low` to `high` includes 0.8."""

    low: float | None = None
    high: float | None = None
    weighting: float | None = None
    regression: float | None = None


@dataclass(frozen=True)
class SpanAudit(Audit):
    """A group's `n` and `counts` are expected numbers: sums of its probabilities."""

    impacts: tuple[SpanImpact, ...] = field(repr=False)
    good_outcome_rates: Mapping[Key, SpanRate] = field(repr=False)

    def span(self, metric: str) -> SpanParity:
        return cast(SpanParity, self.judged[metric])

    def rate(self, group: Group, metric: str) -> SpanRate:
        if metric == GOOD_OUTCOME:
            return self.good_outcome_rates[group.key]
        return cast(SpanRate, group.metrics[metric])


@dataclass(frozen=True)
class ProbableResult(AuditResult):
    """`probable` has each group's column. `misfits` has up to 1,000 rows whose probabilities are unusable."""

    probable: Mapping[str, str] = field(default_factory=dict)
    assumptions: tuple[str, ...] = ASSUMPTIONS
    misfits: tuple[Misfit, ...] = ()

    @property
    def audit(self) -> SpanAudit:
        return cast(SpanAudit, self.audits[0])
