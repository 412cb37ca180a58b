"""What a certificate holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fairness_core.audit.four_fifths import ImpactRatio
from fairness_core.audit.parity import Key
from fairness_core.audit.scores.curves import Sweep
from fairness_core.result import Result
from fairness_core.tables import RowAccount


@dataclass(frozen=True)
class Requirement:
    """The test of one required BPS on the held-out half.

    `low` is a lower bound on the BPS, set by the groups `lowest` and `highest`. `before` is the BPS at the
    threshold that the candidate is compared with. `missing` lists the groups in which the metric is
    undefined.
    """

    metric: str
    required: float
    met: bool
    bps: float | None
    low: float | None
    before: float | None
    lowest: Key | None
    highest: Key | None
    missing: tuple[Key, ...]


@dataclass(frozen=True)
class Change:
    """A held-out figure `before` (at the threshold in use, else the most accurate) and `after`."""

    before: float | None
    after: float | None

    @property
    def by(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before


@dataclass(frozen=True)
class GroupCost:
    """`n` counts held-out people. A group under the minimum size is not `covered` by the certificate."""

    key: Key
    n: int
    covered: bool
    threshold: float
    accuracy: Change
    selection_rate: Change
    approved: Change
    cost: Change | None
    place: int = field(repr=False)


@dataclass(frozen=True)
class OtherGap:
    """An error rate that was not required, and whose estimated BPS on held-out people is low."""

    metric: str
    bps: float


@dataclass(frozen=True)
class Candidate:
    """The thresholds that were chosen and tested. `others` is for people outside the covered groups.

    The candidate is `useless` if it does no better than the same decision for everyone, whose accuracy is
    `constant_accuracy`. With a share to approve, it is useless if approving as many at random does as well.
    `approved` is the share who get the favourable outcome, and `cost` is the mean cost of errors per person.
    `flags` are the covered groups' impact ratios that are under four-fifths on the held-out half.
    """

    others: float
    most_accurate: float
    accuracy: Change
    selection_rate: Change
    approved: Change
    cost: Change | None
    constant_accuracy: float
    useless: bool
    requirements: tuple[Requirement, ...]
    groups: tuple[GroupCost, ...]
    flags: tuple[ImpactRatio, ...]
    sweep: Sweep = field(repr=False)
    compared: np.ndarray = field(repr=False)
    other_gaps: tuple[OtherGap, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Certificate(Result):
    """A certified threshold, or No Solution Found.

    `thresholds` gives each covered group's threshold. If it is None, `reason` says why. `in_use` is the
    threshold to compare with, if one was given. If there is no solution for a share to `approve`,
    `nearest_share` is the closest share that a single threshold with an even chance of passing approves on
    the candidate half.
    """

    thresholds: Mapping[str, float] | None
    reason: str | None
    by: tuple[str, ...]
    required: Mapping[str, float]
    delta: float
    per_group: bool
    adverse: bool
    seed: int
    approximate: bool
    candidate_people: int
    held_out_people: int
    candidate: Candidate | None
    rows: RowAccount | None
    warnings: tuple[str, ...]
    in_use: float | None = None
    cost: Mapping[str, float] = field(default_factory=dict)
    approve: float | None = None
    approve_within: float | None = None
    nearest_share: float | None = None


def key_name(key: Key) -> str:
    """Parts are quoted where the joining mark would make two groups look like one."""
    return " & ".join(repr(part) if len(key) > 1 and "&" in part else part for part in key)
