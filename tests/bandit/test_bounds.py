import math

import numpy as np
import pytest
from scipy import stats

from fairness_core.stats.bounds import BOUNDS, Known

KNOWN = Known(low=-1, high=1, mean=0, sd=0.4, weight=10)


def test_t_is_scipys():
    values = np.random.default_rng(0).uniform(-1, 1, 40)
    expected = stats.ttest_1samp(values, 0, alternative="greater").confidence_interval(0.9).low
    assert BOUNDS["t"].lower(values, KNOWN, 0.1, 0) == pytest.approx(expected)


def test_hoeffding_by_hand_and_with_a_value_over_the_guessed_top():
    values = np.array([0.5] * 199 + [50.0])
    expected = (0.5 * 199 + 1) / 200 - 2 * math.sqrt(math.log(20) / 400)
    assert BOUNDS["hoeffding"].lower(values, KNOWN, 0.05, 0) == pytest.approx(expected)


def test_the_bet_refutes_just_the_claims_under_its_bound():
    values = np.random.default_rng(1).uniform(-0.5, 1, 300)

    def best_wealth(claim):
        wealth, best, squares = 1.0, 1.0, KNOWN.weight * KNOWN.sd**2
        for seen, value in enumerate(values):
            sd = math.sqrt(squares / (KNOWN.weight + seen))
            wealth *= 1 + min(math.sqrt(2 * math.log(20) / 300) / sd, 0.75 / (claim + 1)) * (value - claim)
            best, squares = max(best, wealth), squares + value**2
        return best

    bound = BOUNDS["bet"].lower(values, KNOWN, 0.05, 0)
    assert best_wealth(bound - 1e-5) > 20 > best_wealth(bound + 1e-5)


@pytest.mark.parametrize("name", [name for name, bound in BOUNDS.items() if bound.exact])
@pytest.mark.parametrize(("size", "chance"), [(5, 0.3), (60, 0.02), (300, 0.5)])
def test_exact_bounds_hold_for_skewed_values_and_bad_guesses(name, size, chance):
    rng, known = np.random.default_rng(2), Known(-1, 0.05, mean=0.05, sd=0.001, weight=1000)
    truth = 0.05 - 1.05 * chance
    samples = np.where(rng.random((600, size)) < chance, -1, 0.05)
    assert np.mean([BOUNDS[name].clears(values, known, 0.1, truth) for values in samples]) <= 0.1


@pytest.mark.parametrize("name", BOUNDS)
def test_the_decision_agrees_with_the_bound_even_at_the_bound(name):
    rng, bound = np.random.default_rng(3), BOUNDS[name]
    for _ in range(40):
        values = rng.uniform(rng.uniform(-1, 0), 1, rng.integers(1, 200))
        found = bound.lower(values, KNOWN, 0.05, 0)
        for threshold in (0, -1.5, -1, found, found - 1e-13, found + 1e-13):
            if not math.isnan(threshold):
                lower = bound.lower(values, KNOWN, 0.05, threshold)
                assert bound.clears(values, KNOWN, 0.05, threshold) == (lower > threshold)
                assert not lower > values.mean()


@pytest.mark.parametrize("name", BOUNDS)
@pytest.mark.parametrize("values", [[], [math.nan, 1.0] * 50])
def test_what_is_undefined_fails(name, values):
    assert math.isnan(BOUNDS[name].lower(np.array(values), KNOWN, 0.05, -5))
    assert not BOUNDS[name].clears(np.array(values), KNOWN, 0.05, -5)


@pytest.mark.parametrize("name", BOUNDS)
def test_the_predicted_width_is_near_the_real_one(name):
    values = np.random.default_rng(4).uniform(-1, 1, 20_000)
    predicted = BOUNDS[name].width(*map(np.array, (values.std(), -1, 1, values.size)), 0.05)
    assert values.mean() - BOUNDS[name].lower(values, KNOWN, 0.05, 0) == pytest.approx(predicted, rel=0.3)
