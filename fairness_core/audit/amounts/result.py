"""What the audit of an amount gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fairness_core.audit.averages import Estimate
from fairness_core.audit.parity import Key, Parity, Verdict
from fairness_core.result import Result
from fairness_core.tables import RowAccount
from fairness_core.tables.join import JoinAccount


@dataclass(frozen=True)
class Gap(Estimate):
    """A group's value minus the reference's, with its own interval. `error` is its standard error.

    The `verdict` is corrected for the number of groups compared. It is "below" if the gap is significantly
    wider than the largest acceptable gap, and "meets" if it is significantly narrower. It is "undefined" if
    no verdict is given, and `reason` says why. `differs` says that the gap is significantly different from
    zero.
    """

    error: float | None
    verdict: Verdict
    differs: bool
    reason: str | None


@dataclass(frozen=True)
class Errors:
    """The amount minus the actual value, for the `n` people with both. `gap` is the gap in its mean."""

    n: int
    mean: Estimate
    gap: Gap
    mae: Estimate
    rmse: Estimate


@dataclass(frozen=True)
class GroupAmounts:
    """`adjusted` is None without controls, and `errors` without actual values."""

    key: Key
    n: int
    mean: Estimate
    quantiles: Mapping[str, float]
    gap: Gap
    adjusted: Gap | None
    errors: Errors | None
    compared: bool
    place: int = field(repr=False)


@dataclass(frozen=True)
class Grouping:
    """One group column, or their intersection. `parity` may have "mean", "mae" and "rmse".

    `verdict` is the worst among the adjusted gaps, or among the raw ones where there are no controls.
    """

    by: tuple[str, ...]
    unknown: int
    reference: Key
    groups: tuple[GroupAmounts, ...]
    verdict: Verdict
    parity: Mapping[str, Parity]

    def group(self, key: Key | str | None) -> GroupAmounts:
        return {group.key: group for group in self.groups}[(key,) if isinstance(key, str) else key or ()]

    @property
    def others(self) -> list[GroupAmounts]:
        """Those that are compared with the reference."""
        return [group for group in self.groups if group.compared and group.key != self.reference]


@dataclass(frozen=True)
class AmountAudit(Result):
    """`audits` has one for each group column, and then for their intersection."""

    rows: RowAccount
    warnings: tuple[str, ...]
    audits: tuple[Grouping, ...]
    amount: str
    actual: str | None
    controls: tuple[str, ...]
    log: bool
    max_gap: float
    alpha: float
    join: JoinAccount | None
    unit: str = field(repr=False)
    decimals: int = field(repr=False)
