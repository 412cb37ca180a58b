"""What watching a model over time finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fairness_core.audit.monitoring.mix import Shift
from fairness_core.audit.parity import Key, Verdict
from fairness_core.audit.rates import Audit
from fairness_core.result import Result, plain, plain_fields
from fairness_core.tables import RowAccount


@dataclass(frozen=True)
class Period:
    """One period. It adds no evidence unless `complete`, and has only selection rates unless `labelled`.

    `unlabelled` counts the people without a true label, if there is a label column. `evidence` is the highest
    evidence of any watch at the end of the period. `gap_before` names any missing periods just before it.
    """

    name: str
    n: int
    complete: bool
    labelled: bool
    unlabelled: int | None
    evidence: float | None
    gap_before: str | None
    audit_all: Callable[[], tuple[Audit, ...]] = field(repr=False, compare=False)

    @cached_property
    def audits(self) -> tuple[Audit, ...]:
        """Every metric for each grouping. This is slower than the watch, so it is computed on first use."""
        return self.audit_all()

    def to_dict(self) -> dict[str, Any]:
        return plain_fields(self) | {"audits": plain(self.audits)}


@dataclass(frozen=True)
class Point:
    """One period's own result. `evidence` covers all periods up to this one; None if this one added none."""

    period: str
    verdict: Verdict = "undefined"
    bps: float | None = None
    low: float | None = None
    high: float | None = None
    lowest: Key | None = None
    highest: Key | None = None
    evidence: float | None = None


@dataclass(frozen=True)
class Alarm:
    """The evidence reached the alarm level in `period`, mostly for the groups `lowest` and `highest`.

    `since` estimates when the shortfall began. The two rates are averages from then to `period`.
    """

    period: str
    by: tuple[str, ...]
    metric: str
    target: float
    evidence: float
    lowest: Key
    highest: Key
    since: str
    lowest_rate: float
    highest_rate: float


@dataclass(frozen=True)
class Watch:
    """One metric in one grouping, with a point for each period."""

    by: tuple[str, ...]
    metric: str
    target: float
    points: tuple[Point, ...]
    alarm: Alarm | None

    @property
    def counted(self) -> list[Point]:
        return [point for point in self.points if point.evidence is not None]

    @property
    def evidence(self) -> float:
        """The latest evidence. It starts at 1."""
        return next((point.evidence for point in reversed(self.points) if point.evidence is not None), 1.0)


@dataclass(frozen=True)
class Monitoring(Result):
    """`alarm` is the first alarm that any of the `watches` raised, when its evidence reached `alarm_level`.

    That level is the number of watches divided by `alpha`. `mix` has the clearest change in the groups'
    shares for each group column. `unit` is the word for a period, such as "month".
    """

    rows: RowAccount
    warnings: tuple[str, ...]
    alarm: Alarm | None
    alarm_level: float
    alpha: float
    unit: str
    watches: tuple[Watch, ...]
    mix: tuple[Shift, ...]
    periods: tuple[Period, ...]

    @property
    def worst_watch(self) -> Watch:
        """The watch that raised the alarm, or else the one with most evidence."""
        if self.alarm:
            return next(watch for watch in self.watches if watch.alarm is self.alarm)
        return max(self.watches, key=lambda watch: (bool(watch.counted), watch.evidence))
