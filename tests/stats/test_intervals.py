import itertools

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binom, binomtest

from fairness_core.audit.counts import Tally
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.parity import bps_interval
from fairness_core.stats.intervals import (
    clopper_pearson,
    pair_lower_limit,
    pair_tail,
    parity_interval,
    ratio_lower_limit,
    too_few_for_mover,
)


def interval_of(metric, counts, alpha):
    places = np.arange(len(counts))
    tally = Tally((), tuple((str(place),) for place in places), places, 0, *[counts] * 3, weighted=False)
    return bps_interval(tally.estimates(metric), places >= 0, alpha)


def selection_counts(*groups):
    return np.array([[size - hits, hits, 0, 0] for hits, size in groups], dtype=float)


@pytest.mark.parametrize(("hits", "size"), [(0, 20), (3, 3), (12, 40), (1, 1), (80_000, 160_000), (1, 10**9)])
def test_clopper_pearson_is_scipys(hits, size):
    _, low, high = clopper_pearson(np.array(hits / size), np.array(size), 0.025)
    assert (low, high) == pytest.approx(tuple(binomtest(hits, size).proportion_ci(0.95)), rel=1e-6, abs=1e-11)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((12, 40), (48, 80), (27.08, 81.74)),
        ((555, 1181), (667, 1390), (90.12, 100)),
        ((805, 1795), (349, 1488), (46.95, 58.12)),
        ((0, 20), (5, 20), (0, 89.03)),
    ],
)
def test_known_bps_intervals(first, second, expected):
    found = interval_of(METRICS["selection_rate"], selection_counts(first, second), 0.05)
    assert found == pytest.approx(expected, abs=0.005)


def test_the_ratio_limit_solves_the_mover_equation():
    top, bottom = (clopper_pearson(np.array(p), np.array(n), 0.025) for p, n in [(0.3, 40), (0.6, 80)])

    def gap(ratio):
        return (
            top.value
            - ratio * bottom.value
            - np.hypot(top.value - top.low, ratio * (bottom.high - bottom.value))
        )

    assert ratio_lower_limit(top, bottom) == pytest.approx(brentq(gap, 0, 0.5))


@pytest.mark.parametrize("seed", range(30))
def test_passing_over_pairs_changes_nothing(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 10 ** random.integers(1, 7), 90)
    shares = random.binomial(sizes, random.uniform(random.choice([0, 0.3, 0.49]), 0.5, 90)) / sizes
    limits = clopper_pearson(shares, sizes, pair_tail(0.05, 90))
    few = sizes < random.choice([0, 30])
    pairs = pair_lower_limit(limits.pick(np.arange(90)[:, None]), limits, few[:, None] | few)
    pairs = pairs[~np.eye(90, dtype=bool)]
    assert parity_interval(limits, few) == pytest.approx((min(1, pairs.min()), 1 / max(1, pairs.max())))


@pytest.mark.parametrize("metric", ["selection_rate", "fpr", "treatment_equality", "balanced_error_rate"])
@pytest.mark.parametrize(
    ("sizes", "tilts"),
    [
        ([200] * 6, [0] * 6),
        ([60, 3000], [0, 0.1]),
        ([2000, 2000], [0, 0.1]),
        ([80, 400, 2000], [0.1, 0, 0.05]),
    ],
)
def test_the_bps_interval_covers_the_truth(metric, sizes, tilts):
    random, trials = np.random.default_rng(0), 500
    cells = np.array([[0.35 - tilt, 0.15 + tilt, 0.15, 0.35] for tilt in tilts])
    truth = METRICS[metric].value(cells)
    samples = random.multinomial(sizes, cells, (trials, len(sizes))).astype(float)
    low, high = np.array([interval_of(METRICS[metric], sample, 0.05) for sample in samples]).T
    bps = 100 * truth.min() / truth.max()
    misses = int((~((low <= bps) & (bps <= high + 1e-9))).sum())
    assert binomtest(misses, trials, 0.05, alternative="greater").pvalue > 0.01


@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.025, 0.01, 0.001])
def test_the_interval_of_two_groups_misses_no_more_than_alpha_over_every_possible_sample(alpha):
    shares = np.array([0.02, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99])
    for sizes in itertools.product([3, 10, 21, 30, 100], [10, 100, 400]):
        first, second = (clopper_pearson(np.arange(n + 1) / n, np.array(n), alpha / 2) for n in sizes)
        first = first.pick(np.arange(sizes[0] + 1)[:, None])
        few = too_few_for_mover(np.array(sizes), alpha).any()
        both = np.array([pair_lower_limit(first, second, few), pair_lower_limit(second, first, few)])
        low, high = np.minimum(both.min(axis=0), 1), 1 / np.maximum(both.max(axis=0), 1)
        chances = [binom.pmf(np.arange(n + 1), n, shares[:, None]) for n in sizes]
        for i, j in np.ndindex(len(shares), len(shares)):
            truth = shares[min(i, j)] / shares[max(i, j)]
            assert chances[0][i] @ ((low > truth + 1e-12) | (high < truth - 1e-12)) @ chances[1][j] <= alpha
