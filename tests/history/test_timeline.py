import numpy as np
import pandas as pd
import pytest

from fairness_core.history.timeline import Features, Timeline


def histories(seed, ties=True):
    """With people who have one event, ties in time, and gaps in the features."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(30), random.geometric(0.2, 30))
    time = np.cumsum(random.integers(0 if ties else 1, 4, len(person))).astype(float)
    own = random.normal(size=(len(person), 3)).astype(np.float32)
    own[random.random(own.shape) < 0.1] = np.nan
    return person, time, own


def matrix(person, time, own, window):
    return Features(Timeline(person, time), own).matrix(window, np.arange(len(person)))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("window", [1, 2, 5, 100])
def test_features_equal_a_naive_loop(seed, window):
    person, time, own = histories(seed)
    expected = []
    for i in range(len(person)):
        earlier = sorted({t for p, t in zip(person, time, strict=True) if p == person[i] and t < time[i]})
        seen = [j for j in range(len(person)) if person[j] == person[i] and time[j] in earlier[-window:]]
        gap = time[i] - earlier[-1] if earlier else np.nan
        expected.append([*own[i], *np.nansum(own[seen], axis=0, dtype=float), len(seen), gap, not earlier])
    np.testing.assert_allclose(matrix(person, time, own, window), expected, rtol=1e-6, atol=1e-6)


def test_sums_equal_those_of_pandas():
    person, time, own = histories(0, ties=False)
    rolled = pd.DataFrame(own).groupby(person).rolling(3, min_periods=0, closed="left").sum()
    np.testing.assert_allclose(matrix(person, time, own, 3)[:, 3:6], rolled, atol=1e-6)


def test_no_history_is_the_event_alone():
    person, time, own = histories(0)
    np.testing.assert_array_equal(matrix(person, time, own, 0), own)


@pytest.mark.parametrize("seed", range(5))
def test_not_one_bit_changes_when_later_events_change_or_go(seed):
    person, time, own = histories(seed)
    cut = np.array([np.median(time[person == one]) for one in person])
    past = time <= cut
    before = matrix(person, time, own, 3)[past]
    changed = matrix(person, np.where(past, time, time + 7), np.where(past[:, None], own, 1e15 * own), 3)
    np.testing.assert_array_equal(changed[past], before)
    np.testing.assert_array_equal(matrix(person[past], time[past], own[past], 3), before)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("any_later", [False, True])
def test_derived_outcomes_equal_a_naive_loop(seed, any_later):
    person, time, _ = histories(seed)
    flags = np.random.default_rng(seed).choice([-1, 0, 0, 0, 1], len(person))
    expected, last = [], []
    for i in range(len(person)):
        later = (person == person[i]) & (time > time[i])
        last.append(not later.any())
        seen = flags[later if any_later or last[-1] else later & (time == time[later].min())]
        expected.append(1 if 1 in seen else -1 if -1 in seen else 0)
    timeline = Timeline(person, time)
    assert timeline.ahead(flags, any_later=any_later).tolist() == expected
    assert timeline.is_last.tolist() == last
