"""What a threshold is chosen for: accuracy, a low cost of errors, or a share to approve."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from fairness_core.audit.certificate.options import USUAL_WITHIN, Certifying
from fairness_core.audit.metrics import EVERYONE, FN, FP, TN, TP, Share
from fairness_core.stats.intervals import divide


@dataclass(frozen=True)
class Aim:
    """What the threshold is chosen for.

    To approve is to give the favourable outcome, which is the negative decision if `adverse`.
    """

    cost: Mapping[str, float] = field(default_factory=dict)
    share: float | None = None
    within: float = USUAL_WITHIN
    adverse: bool = False

    @classmethod
    def of(cls, certifying: Certifying, adverse: bool) -> Self:
        return cls(certifying.cost, certifying.approve, certifying.approve_within, adverse)

    @property
    def gains(self) -> np.ndarray:
        """The value of each kind of decision, from 0 to 1. A right one saves the cost of an error."""
        if not self.cost:
            return TP + TN
        return (self.cost["fn"] * TP + self.cost["fp"] * TN) / max(self.cost.values())

    @property
    def good(self) -> np.ndarray:
        return TN + FN if self.adverse else TP + FP

    def approved(self, counts: np.ndarray) -> np.ndarray:
        return Share(self.good, EVERYONE).value(counts)

    def mean_cost(self, counts: np.ndarray) -> np.ndarray:
        return divide(counts, counts.sum(axis=-1, keepdims=True)) @ (
            self.cost["fp"] * FP + self.cost["fn"] * FN
        )

    def is_near(self, approved: float) -> bool:
        return self.share is None or abs(approved - self.share) <= self.within + 1e-12

    def without_scores(self, counts: np.ndarray) -> float:
        """Returns the gain from ignoring the scores: one decision for all, or approving as many at random."""
        all_negative, all_positive = counts.reshape(2, 2).sum(axis=1) @ self.gains.reshape(2, 2)
        if self.share is None:
            return float(max(all_negative, all_positive))
        positive = counts @ (TP + FP) / counts.sum()
        return float(positive * all_positive + (1 - positive) * all_negative)

    def is_useless(self, counts: np.ndarray) -> bool:
        return bool(counts @ self.gains <= self.without_scores(counts) + 1e-12 * counts.sum())
