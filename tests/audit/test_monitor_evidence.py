"""The test martingale behind the alarm."""

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.confidence.running import misses
from benchmarks.confidence.watching import CLAIMS, months_to_catch
from fairness_core.audit.monitoring import evidence
from fairness_core.audit.monitoring.evidence import Pairs, log_e_values, weigh
from fairness_core.lessons import checking


def test_no_bet_is_expected_to_gain_while_the_requirement_holds():
    random, means = np.random.default_rng(0), []
    for _ in range(150):
        (n_low, n_high), (ratio, guess, high) = random.integers(1, 40, 2), random.uniform(0.01, 0.99, 3)
        low = max(ratio * high, random.choice([0, random.random()]))
        hits_low, hits_high = np.indices((n_low + 1, n_high + 1)).reshape(2, -1)
        pairs = Pairs(hits_low, np.array(n_low), hits_high, np.array(n_high))
        chances = binom.pmf(hits_low, n_low, low) * binom.pmf(hits_high, n_high, high)
        means += list(chances @ np.exp(log_e_values(pairs, ratio, np.array(guess))))
    assert 0.999 < max(means) <= 1 + 1e-12


def test_the_whole_evidence_is_not_expected_to_gain_over_every_history():
    """Two periods, and a third group that arrives in the second."""
    sizes, rates = np.array([[2, 2, 0], [2, 1, 2]]), np.array([[0.4, 0.5, 0], [0.2, 0.16, 0.16]])
    histories = np.indices(sizes.ravel() + 1).reshape(6, -1).T.reshape(-1, 2, 3)
    chances = binom.pmf(histories, sizes, rates).prod(axis=(1, 2))
    first, second = chances @ np.exp([weigh(hits, sizes, 0.8).logs for hits in histories])
    assert 0.9 < second <= first <= 1


def test_a_fall_is_caught_and_a_larger_one_sooner():
    random = np.random.default_rng(0)
    small, large = ([months_to_catch(random, bps, (200, 800)) for _ in range(100)] for bps in (70, 60))
    assert np.isfinite(small).mean() >= 0.95
    assert np.median(large) <= 4 < np.median(small) <= 12


@pytest.mark.parametrize("rate", [0.002, 0.05, 0.5, 0.99])
def test_one_large_period_is_enough_at_any_rate(rate):
    sizes = np.full((1, 2), round(10_000 / rate))
    assert weigh(sizes * [0.7 * rate, rate], sizes, 0.8).crossing(20) == 0
    assert weigh(sizes * [0.8 * rate, rate], sizes, 0.8).crossing(20) is None


def test_the_simulation_catches_a_guess_that_has_seen_the_period(monkeypatch):
    def hindsight(now, past, ratio):
        return np.maximum(log_e_values(now, ratio, evidence._guess(now, ratio)), 0)

    monkeypatch.setattr(evidence, "_gains", hindsight)
    assert misses(CLAIMS[0], 20).exceed(0.05)


def test_a_monthly_test_raises_false_alarms_and_running_evidence_does_not(monkeypatch):
    monkeypatch.setattr(checking, "RUNS", 100)
    alarms = checking.false_alarms(80)
    assert alarms.test[-1] == pytest.approx(1 - 0.95**36, abs=0.12) and alarms.evidence[-1] <= 0.05
