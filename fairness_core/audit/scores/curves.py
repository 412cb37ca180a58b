"""Computes a score's results at every threshold. Nothing here depends on the threshold in use."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from fairness_core.audit.counts import Tallies, Tally, WeightedSums, row_size
from fairness_core.audit.metrics import FN, FP, METRICS, TN, TP, Metric
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import bps_of
from fairness_core.audit.rates import large_enough
from fairness_core.base.errors import InputError
from fairness_core.stats.auc import Area, area_limits, areas_differ, delong
from fairness_core.stats.effective_size import Moments, clustered_size, student_widening, weighted_size
from fairness_core.stats.intervals import (
    Limits,
    clopper_pearson,
    divide,
    pair_lower_limit,
    pair_tail,
    too_few_for_mover,
)

MOST_THRESHOLDS = 300
MOST_BANDED_GROUPS = 40
FEWEST_FOR_AUC = 10
_MOST_POINTS = 400_000
_FEW_SCORES = 20
_CALIBRATION_BANDS = 10
_HISTOGRAM_BARS = 25


@dataclass(frozen=True, eq=False)
class Sweep:
    """Weighted confusion matrices: `counts[threshold, group]`, and `overall[threshold]` for everyone.

    `tally` names the groups. `complete` says that every distinct score is among the thresholds.
    `weighted` has all three kinds of sum, laid out like `counts`, where there are weights.
    """

    tally: Tally
    thresholds: np.ndarray
    counts: np.ndarray
    overall: np.ndarray
    complete: bool
    weighted: WeightedSums | None

    def bps(self, metric: Metric, compared: np.ndarray) -> np.ndarray:
        return bps_of(metric.value(self.counts[:, compared]))

    def sizes(self, metric: Metric, compared: np.ndarray, tail: float) -> np.ndarray:
        """Returns effective sample sizes by share, threshold and group.

        Where people have several rows, the sizes shrink by the same factor as in `tally`.
        """
        tally, sizes = self.tally, np.array([self.counts[:, compared] @ s.among for s in metric.shares])
        if self.weighted:
            sums = WeightedSums(*(part[:, compared] for part in self.weighted))
            sizes = np.array([row_size(share, sums, tail) for share in metric.shares])
        if tally.moments is None:
            return sizes
        rows, everyone = replace(tally, moments=None), METRICS["selection_rate"]
        own, usual = (divide(tally.sizes(m, tail), rows.sizes(m, tail)) for m in (metric, everyone))
        return sizes * np.where(np.isnan(own), usual, own)[:, None, compared]

    def limits(self, metric: Metric, compared: np.ndarray, tail: float) -> Limits:
        """Returns the metric's interval by threshold and group."""
        return metric.limits(self.counts[:, compared], tail, self.sizes(metric, compared, tail))

    def band(self, metric: Metric, compared: np.ndarray, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        """The audit's interval for the BPS at each threshold; NaN where a group's value is undefined."""
        groups = int(compared.sum())
        if not 2 <= groups <= MOST_BANDED_GROUPS:
            return np.full(len(self.thresholds), np.nan), np.full(len(self.thresholds), np.nan)
        sizes = self.sizes(metric, compared, tail := pair_tail(alpha, groups))
        limits = metric.limits(self.counts[:, compared], tail, sizes)
        pairs = pair_limits(limits, too_few_for_mover(sizes.min(axis=0), alpha))
        defined = np.where(np.isnan(limits.value).any(axis=1) | ~limits.value.any(axis=1), np.nan, 100)
        return defined * pairs.min(axis=1, initial=1), defined / pairs.max(axis=1, initial=1)


def pair_limits(limits: Limits, too_few: np.ndarray | None = None) -> np.ndarray:
    """Returns, for each threshold, the lower limit of the ratio of each ordered pair of groups."""
    tops, bottoms = np.nonzero(~np.eye(limits.value.shape[1], dtype=bool))
    top, bottom = (Limits(*(part[:, side] for part in limits)) for side in (tops, bottoms))
    few = np.array(False) if too_few is None else too_few[:, tops] | too_few[:, bottoms]
    return pair_lower_limit(top, bottom, few)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Sums by band of score, group and true label.

    `labelled` counts people, `weights` sums their weights, `totals` their weighted scores and `squares` their
    squared weights. `persons` is given where people have several rows.
    """

    starts: np.ndarray
    labelled: np.ndarray
    totals: np.ndarray
    weights: np.ndarray
    squares: np.ndarray | None
    persons: Moments | None

    @property
    def people(self) -> np.ndarray:
        return self.labelled.sum(axis=2)

    def rates(self, alpha: float) -> Limits:
        sizes = self.people
        if self.squares is not None:
            parts = (self.labelled, self.weights, self.squares)
            people, weights, squares = ((part[..., 1], part[..., 0]) for part in parts)
            sizes = weighted_size(Moments(*weights, *squares), *people, alpha / 2)
        if self.persons is not None:
            sizes = clustered_size(sizes, self.persons, alpha / 2)
        return clopper_pearson(divide(self.weights[..., 1], self.weights.sum(axis=2)), sizes, alpha / 2)

    @property
    def score(self) -> np.ndarray:
        return divide(self.totals.sum(axis=2), self.weights.sum(axis=2))

    @property
    def mean_score(self) -> np.ndarray:
        return divide(self.totals.sum(axis=(0, 2)), self.weights.sum(axis=(0, 2)))


@dataclass(frozen=True, eq=False)
class Histogram:
    """Each group's share of people by bar. `edges` bound the bars, or are the scores when `discrete`."""

    edges: np.ndarray
    shares: np.ndarray
    discrete: bool
    trimmed: bool


def _counts_at(model: Model, threshold: float) -> Tallies:
    return model.sorted_scores.count(threshold)


class Curves:
    """One model's scores, by the grouping at index `place`. Each part is computed on first use."""

    def __init__(self, model: Model, place: int) -> None:
        if model.score is None:
            raise InputError("This step needs scores, and these are decisions.", "Give a column of scores.")
        self.people, self._sorted = model.people, model.sorted_scores
        self.scores = self._sorted.scores
        amounts = self._sorted.amounts
        self._count, self._weights, self._squares = amounts * (3 // len(amounts))
        self._running = None if self._count is None else np.cumsum(self._count)
        self.tally = model.kept(_counts_at, float(self.quantiles(np.array([0.5]))[0])).tallies[place]
        self._groups = len(self.tally.keys)
        # People of unknown group come after the last group.
        group = model.grid.group_of_cells(self.tally, model.grid.groupings[place]) % (self._groups + 1)
        self._kind = (2 * group[:, None] + [0, 1]).astype(np.uint16).ravel().take(self._sorted.slots)

    @property
    def are_probabilities(self) -> bool:
        return bool(self.scores[0] >= 0 and self.scores[-1] <= 1)

    def compared(self, criteria: Criteria) -> np.ndarray:
        return large_enough(self.tally, criteria)

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        """Returns the observed score at each share (below 1). Counts give the same result as their rows."""
        if self._running is None:
            return self.scores[(shares * len(self.scores)).astype(np.int64)]
        return self.scores[np.searchsorted(self._running, np.floor(shares * self._running[-1]), side="right")]

    @cached_property
    def sweep(self) -> Sweep:
        return self.sweep_of(min(MOST_THRESHOLDS, max(_MOST_POINTS // (self._groups + 1), _FEW_SCORES)))

    def sweep_of(self, most: int) -> Sweep:
        """Counts at every distinct score, or at `most` scores spread over the quantiles and the range."""
        thresholds = self._distinct(most)
        complete = thresholds is not None
        if thresholds is None:
            even = np.linspace(self.scores[0], self.scores[-1], most // 3)
            spread = np.linspace(0, 1, most - len(even), endpoint=False)
            thresholds = np.union1d(self.quantiles(spread), self.scores[np.searchsorted(self.scores, even)])
        counts = self._by_threshold(thresholds, self._weights)
        weighted = None
        if self.people.weight is not None:
            people, squares = (self._by_threshold(thresholds, x) for x in (self._count, self._squares))
            weighted = WeightedSums(people[:, :-1], counts[:, :-1], squares[:, :-1])
        return Sweep(self.tally, thresholds, counts[:, :-1], counts.sum(axis=1), complete, weighted)

    def _by_threshold(self, thresholds: np.ndarray, amount: np.ndarray | None) -> np.ndarray:
        bands = self._sums(thresholds, amount)
        below = np.concatenate([np.zeros_like(bands[:1]), np.cumsum(bands[:-1], axis=0)])
        return np.stack([below, np.cumsum(bands[::-1], axis=0)[::-1]], axis=-1).reshape(len(bands), -1, 4)

    @cached_property
    def areas(self) -> tuple[np.ndarray, np.ndarray]:
        """Each group's AUC and its standard error."""
        group = self._kind >> 1
        order = np.argsort(group, kind="stable")
        ends = np.searchsorted(group[order], np.arange(self._groups + 1, dtype=group.dtype))
        areas = [self._area(order[start:end]) for start, end in pairwise(ends)]
        value, error = np.reshape(areas, (-1, 2)).T
        return value, error

    def area_limits(self, alpha: float) -> Limits:
        return area_limits(self.areas[0], self._area_errors(alpha / 2), alpha / 2)

    def ranked_better(self, criteria: Criteria) -> tuple[int, int] | None:
        """Returns the two groups whose AUCs differ most significantly (higher first), or None."""
        groups = np.flatnonzero(self.compared(criteria))
        errors = self._area_errors(pair_tail(criteria.alpha, max(len(groups), 2)))
        pair = areas_differ(self.areas[0][groups], errors[groups], criteria.alpha)
        return None if pair is None else (int(groups[pair[0]]), int(groups[pair[1]]))

    def miscalibrated(self, criteria: Criteria) -> int | None:
        """Returns the group whose base rate is most significantly unlike its expected rate, or None."""
        groups, metric = np.flatnonzero(self.compared(criteria)), METRICS["base_rate"]
        if len(groups) < 2:
            return None
        tail = criteria.alpha / 2 / len(groups)
        _, least, most = metric.limits(self.tally.weights, tail, self.tally.sizes(metric, tail))
        beyond = np.maximum(least - self.expected, self.expected - most)[groups]
        return int(groups[np.argmax(beyond)]) if beyond.max() > 0 else None

    def _area_errors(self, tail: float) -> np.ndarray:
        """Returns each AUC's widened standard error, or NaN where too few people have one of the labels.

        DeLong's error is too small when the sample misses the few people who are ranked very badly, so one
        such person is added.
        """
        value, error = self.areas
        units = np.minimum(*(self.tally.units(cells) for cells in (TP + FN, TN + FP)))
        widened = np.hypot(error, divide(np.abs(value - 0.5), units)) * student_widening(units, tail)
        return np.where((units >= FEWEST_FOR_AUC) & (error > 1e-12), widened, np.nan)

    @cached_property
    def calibration(self) -> Calibration:
        starts = self._equal_bands(_CALIBRATION_BANDS)
        scored = self.scores if self._weights is None else self.scores * self._weights
        people, totals, weights = (
            self._sums(starts, x)[:, :-1] for x in (self._count, scored, self._weights)
        )
        squares = None if self.people.weight is None else self._sums(starts, self._squares)[:, :-1]
        persons = None if self.people.person is None else self._moments_of_persons(starts)
        return Calibration(starts, people, totals, weights, squares, persons)

    @cached_property
    def expected(self) -> np.ndarray:
        """The base rate of each group if its labels followed those of all people with similar scores.

        More data get narrower bands. Otherwise differences within a band would look like miscalibration.
        """
        bands = int(np.clip(np.sqrt(self.tally.people.sum()) / 2, _CALIBRATION_BANDS, 1_000))
        weights = self._sums(self._equal_bands(bands), self._weights)
        mass, pooled = weights.sum(axis=2)[:, :-1], weights.sum(axis=1)
        return divide(pooled[:, 1] / pooled.sum(axis=1) @ mass, mass.sum(axis=0))

    @cached_property
    def histogram(self) -> Histogram:
        edges = starts = self._distinct(_HISTOGRAM_BARS)
        discrete, trimmed = edges is not None, False
        if edges is None or starts is None:
            low, high = self.quantiles(np.array([0.005, 0.995]))
            trimmed = bool(0 < high - low < (self.scores[-1] - self.scores[0]) / 2)
            edges = self._bar_edges(*((low, high) if trimmed else self.scores[[0, -1]]))
            starts = np.concatenate([self.scores[:1], edges[1:-1]])
        mass = self._sums(starts, self._weights).sum(axis=2)[:, :-1]
        return Histogram(edges, divide(mass, mass.sum(axis=0)), discrete, trimmed)

    def _equal_bands(self, bands: int) -> np.ndarray:
        """Returns the starts of bands with about equal numbers of people, or every score if there are few."""
        starts = self._distinct(max(bands, _FEW_SCORES))
        return np.unique(self.quantiles(np.arange(bands) / bands)) if starts is None else starts

    def _bar_edges(self, low: float, high: float) -> np.ndarray:
        """Returns edges with a round width, so that rounded scores fall evenly among the bars."""
        least = (high - low) / _HISTOGRAM_BARS
        unit = 10.0 ** np.floor(np.log10(least))
        width = next(step * unit for step in (1, 2, 5, 10) if step * unit >= least)
        edges = np.arange(np.floor(low / width), np.ceil(high / width) + 1) * width
        return np.array([float(f"{edge:.15g}") for edge in edges])

    def _distinct(self, most: int) -> np.ndarray | None:
        """The distinct scores, unless there are more than `most`."""
        found: list[float] = []
        rank = 0
        while rank < len(self.scores) and len(found) <= most:
            found.append(self.scores[rank])
            rank = int(self.scores.searchsorted(found[-1], side="right"))
        return np.array(found) if len(found) <= most else None

    def _bands(self, starts: np.ndarray) -> list[slice]:
        return [slice(*ends) for ends in pairwise([*np.searchsorted(self.scores, starts), len(self.scores)])]

    def _sums(self, starts: np.ndarray, amount: np.ndarray | None) -> np.ndarray:
        """Sums `amount` by band of score, group and true label."""
        size = 2 * (self._groups + 1)
        sums = [
            np.bincount(self._kind[band], None if amount is None else amount[band], size)
            for band in self._bands(starts)
        ]
        return np.array(sums, dtype=float).reshape(len(starts), -1, 2)

    def _persons(self, rows: np.ndarray | slice) -> np.ndarray:
        assert self._sorted.persons is not None
        return self._sorted.persons[rows].astype(np.int64, copy=False)

    def _moments_of_persons(self, starts: np.ndarray) -> Moments:
        """Returns the moments by band of score and group. A positive true label counts as a hit."""
        width, sums = self._groups + 1, []
        for band in self._bands(starts):
            kind, weights = self._kind[band], None if self._weights is None else self._weights[band]
            owners, person = np.unique(self._persons(band) * width + (kind >> 1), return_inverse=True)
            misses, hits = np.bincount(2 * person + (kind & 1), weights, 2 * len(owners)).reshape(-1, 2).T
            parts = (hits, misses, hits**2, misses**2, hits * misses)
            sums.append([np.bincount(owners % width, part, width)[:-1] for part in parts])
        return Moments(*np.swapaxes(sums, 0, 1))

    def _area(self, rows: np.ndarray) -> Area:
        return delong(
            self.scores[rows],
            self._kind[rows] & 1,
            None if self._weights is None else self._weights[rows],
            None if self.people.weight is None or self._squares is None else self._squares[rows],
            None if self.people.person is None else self._persons(rows),
        )
