import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairness_core.bandit import read_log
from fairness_core.bandit.contrasts import change_limits
from fairness_core.bandit.ordinary.estimates import ESTIMATORS, estimate

POLICY, DESIGN, MEANS = np.array([0.7, 0.3, 0.0]), np.array([0.2, 0.3, 0.5]), np.array([0.8, 0.5, 0.3])


@pytest.fixture
def log(experiment):
    frame = experiment([MEANS], 500, design=DESIGN)
    frame["p"] *= np.random.default_rng(1).uniform(0.9, 1.1, 500)
    return read_log(frame, group="g", action="a", reward="r", propensity="p")


def test_each_estimator_against_its_formula_on_the_rows(log):
    r, w = log.reward, POLICY[log.action] / log.propensity
    model = np.array(
        [np.average(r[log.action == a], weights=1 / log.propensity[log.action == a]) for a in range(3)]
    )
    expected = {
        "plain": np.mean(w * r),
        "self-normalised": np.average(r, weights=w),
        "doubly-robust": np.mean(POLICY @ model + w * (r - model[log.action])),
    }
    for name, value in expected.items():
        (found,) = estimate(log.sums, POLICY, 0.05, name, "paired")
        assert (found.value, found.change) == pytest.approx((value, value - r.mean()))
        assert found.effective_rows == pytest.approx(w.sum() ** 2 / (w**2).sum())


@pytest.mark.parametrize(("interval", "test"), [("paired", stats.ttest_rel), ("pooled", stats.ttest_ind)])
def test_intervals_are_scipys(log, interval, test):
    (found,) = estimate(log.sums, POLICY, alpha=0.025, estimator="plain", interval=interval)
    returns = POLICY[log.action] / log.propensity * log.reward
    assert (found.low, found.high) == pytest.approx(test(returns, log.reward).confidence_interval(0.975))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_intervals_cover_the_true_change(log, estimator):
    rng, truth, covered = np.random.default_rng(2), (POLICY - DESIGN) @ MEANS, []
    for _ in range(300):
        arm = rng.choice(3, 500, p=DESIGN)
        fresh = type(log)(log.about, log.group, arm, (rng.random(500) < MEANS[arm]) * 1.0, DESIGN[None])
        (found,) = estimate(fresh.sums_by(np.arange(500) % 5, 5), POLICY, 0.1, estimator, "paired")
        covered.append(found.low < truth < found.high)
    assert np.mean(covered) == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("estimator", ["self-normalised", "doubly-robust"])
def test_a_policy_of_arms_that_no_row_has_is_undefined(log, estimator):
    (found,) = estimate(log.take(np.flatnonzero(log.action == 2)).sums, POLICY, 0.05, estimator, "paired")
    assert np.isnan([found.value, found.low]).all()
    assert found.effective_rows == 0


@pytest.mark.parametrize("hits", [0, 1, 12, 40])
def test_a_cells_limits_are_wilsons_for_zeros_and_ones(hits):
    frame = pd.DataFrame({"g": "x", "a": [0, 1] * 40, "r": np.repeat(np.arange(40) < hits, 2) * 1.0})
    log = read_log(frame, group="g", action="a", reward="r")
    limits = change_limits(log.about, log.sums, np.array([1.0, 0]), np.zeros(2), fitted=False)
    wilson = stats.binomtest(hits, 40).proportion_ci(method="wilson")
    assert (limits.low[0], limits.high[0]) == pytest.approx(wilson, abs=1e-9)
