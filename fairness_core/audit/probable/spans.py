"""Figures that span both estimates: each group's rate, each metric's BPS and verdict, and impact ratios."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairness_core.audit.metrics import Metric
from fairness_core.audit.parity import SAME_DECISION, Key, bps_of, verdict_of
from fairness_core.audit.probable.estimates import Fit, Fits
from fairness_core.audit.probable.limits import Ratios, metric_limits, ratios
from fairness_core.audit.probable.result import Estimate, Score, SpanImpact, SpanParity, SpanRate
from fairness_core.audit.rates import optional
from fairness_core.stats.intervals import Limits, divide, pair_tail


@dataclass(frozen=True, eq=False)
class Span:
    """One metric under both estimates. Ratios are among the groups that are `compared`."""

    fits: Fits
    metric: Metric
    keys: Sequence[Key]
    compared: np.ndarray
    alpha: float

    @cached_property
    def _each(self) -> list[Limits]:
        return [metric_limits(fit, self.metric, self.alpha / 2) for fit in self._both]

    @property
    def _both(self) -> tuple[Fit, Fit]:
        return self.fits.weighting, self.fits.regression

    @cached_property
    def halfway(self) -> np.ndarray:
        weighting, regression = (self._possible(limits.value) for limits in self._each)
        return np.where(np.isnan(regression), weighting, (weighting + regression) / 2)

    @cached_property
    def _judged(self) -> np.ndarray:
        return self.compared & ~np.isnan(self.halfway)

    @cached_property
    def _ratios(self) -> list[Ratios]:
        tail = pair_tail(self.alpha, int(self._judged.sum()))
        return [ratios(fit, self.metric, self._judged, tail) for fit in self._both]

    def rates(self, reference: int | None) -> list[SpanRate]:
        value, (weighting, regression) = self.halfway, self._each
        low = self._possible(np.minimum(weighting.low, regression.low))
        high = self._possible(np.maximum(weighting.high, regression.high))
        own = np.where(self.compared, value, np.nan)
        base = np.fmax.reduce(own, initial=np.nan) if reference is None else value[reference]
        columns = (value, low, high, divide(own, base), own - base)
        figures = zip(*(optional(np.where(np.isnan(value), np.nan, one)) for one in columns), strict=True)
        return [
            SpanRate(rate, low, high, ratio, gap, self.metric.undefined_when if rate is None else None, *both)
            for (rate, low, high, ratio, gap), *both in zip(
                figures, *map(_estimates, self._each), strict=True
            )
        ]

    def parity(self, target: float, *, constant: bool) -> SpanParity:
        """Returns the parity. A `constant` model, with one decision for everyone, meets no target."""
        missing = tuple(self.keys[row] for row in np.flatnonzero(self.compared & ~self._judged).tolist())
        values = self.halfway[self._judged]
        if math.isnan(bps := float(bps_of(values))):
            return SpanParity("undefined", target, missing=missing, reason=self._why_undefined())
        low, high = self._ratios[0].spanning(self._ratios[1]).bps
        weighting, regression = map(self._score, self._each, self._ratios)
        verdict, reason = verdict_of(low, high, target), None
        if constant and verdict != "below":
            verdict, reason = "inconclusive", SAME_DECISION
        elif missing and verdict != "below":
            count = int(self.compared.sum())
            verdict, reason = "inconclusive", f"it is undefined for {len(missing)} of the {count} groups"
        elif verdict == "inconclusive":
            reason = _why_unsettled(weighting, regression, target)
        return SpanParity(
            verdict,
            target,
            min(max(bps, low), high),
            low,
            high,
            *self._ends(values),
            difference=float(np.ptp(values)),
            differs=high < 100,
            missing=missing,
            reason=reason,
            weighting=weighting,
            regression=regression,
        )

    def impacts(self, sizes: Sequence[int], reference: int | None) -> tuple[SpanImpact, ...]:
        """Returns the impact ratios. The metric must be the favourable-outcome rate."""
        figures = np.full((5, len(self.keys)), np.nan)
        if not math.isnan(bps_of(self.halfway[self._judged])):
            own = (np.maximum(one[self._judged], 0) for one in (self.halfway, *(e.value for e in self._each)))
            span = self._ratios[0].spanning(self._ratios[1]).to_highest
            figures[:, self._judged] = [*span, *(divide(values, values.max()) for values in own)]
            figures[2] = np.clip(figures[2], figures[0], figures[1])
        rows = zip(self.rates(reference), *map(optional, figures), strict=True)
        return tuple(
            SpanImpact(
                self.keys[row],
                sizes[row],
                rate.value or 0,
                bool(self.compared[row]),
                ratio,
                None if low is None or high is None or low < 0.8 <= high else high < 0.8,
                reference_ratio=rate.ratio,
                low=low,
                high=high,
                weighting=weighting,
                regression=regression,
            )
            for row, (rate, low, high, ratio, weighting, regression) in enumerate(rows)
        )

    def _possible(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, 0, 1 if self.metric.is_plain_share else np.inf)

    def _score(self, limits: Limits, pairs: Ratios) -> Score:
        values = limits.value[self._judged]
        if np.isnan(values).any() or values.max() <= 0:
            return Score(None, *pairs.bps)
        return Score(float(bps_of(np.maximum(values, 0))), *pairs.bps, *self._ends(values))

    def _ends(self, values: np.ndarray) -> tuple[Key, Key]:
        lowest, *_, highest = np.flatnonzero(self._judged)[np.argsort(values, kind="stable")]
        return self.keys[lowest], self.keys[highest]

    def _why_undefined(self) -> str:
        if self.compared.sum() < 2:
            return "there are not two groups to compare"
        if self._judged.sum() < 2:
            return f"it is defined for fewer than two groups: {self.metric.undefined_when}"
        return "it is zero in every group"


def _estimates(limits: Limits) -> list[Estimate]:
    rows = zip(*(optional(np.where(np.isfinite(column), column, np.nan)) for column in limits), strict=True)
    return [Estimate() if row[0] is None else Estimate(*row) for row in rows]


def _why_unsettled(weighting: Score, regression: Score, target: float) -> str:
    if weighting.bps is None or regression.bps is None:
        return "the probabilities do not tell the groups apart well enough for a regression"
    verdicts = {verdict_of(score.low or 0, score.high or 0, target) for score in (weighting, regression)}
    if verdicts == {"below", "meets"}:
        return (
            "the two estimates are on opposite sides of the target. More data would not decide it, but "
            "knowing each person's group would"
        )
    if verdicts == {"below"}:
        return "the two estimates disagree on which groups are lower, so the groups may be nearly equal"
    if (weighting.bps < target) != (regression.bps < target):
        return "the two estimates are on opposite sides of the target, so more data may not decide it"
    return "the target is within the span, and more data would narrow the span"
