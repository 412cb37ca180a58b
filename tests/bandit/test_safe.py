import json

import numpy as np
import pytest
from scipy import optimize, stats

from fairness_core import InputError
from fairness_core.bandit import Safety, learn_safely, read_log, safe_policy, split
from fairness_core.bandit.safe.algorithm import evidence
from fairness_core.bandit.safe.outlook import regions
from fairness_core.bandit.safe.search import _climb, choose_candidate, log_promise
from fairness_core.bandit.safe.thesis import separation
from fairness_core.bandit.safe.words import safe_finding
from fairness_core.stats.bounds import BOUNDS

ROLES = {"group": "g", "action": "a", "reward": "r"}


@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.parametrize("per_group", [False, True])
def test_the_reported_bound_explains_the_answer(study, bound, per_group):
    verdicts = set()
    for seed in range(12):
        margin, rows = [0, 0.02, 0.2][seed % 3], np.arange(0, study.size, 1 + 19 * (seed % 2))
        run = learn_safely(split(study.take(rows), seed), Safety(0.05, bound, margin, per_group))
        for name, test in run.groups.items():
            assert test.passed == (test.bound > -margin) == (name not in run.blocked_by)
            assert not test.bound > test.change
            verdicts.add(test.passed)
        if not per_group and run.blocked_by:
            assert run.policy is None
        json.dumps(run.to_dict(), allow_nan=False)
    assert verdicts == {True, False}


def test_the_candidate_never_sees_the_safety_rows(study):
    parts = split(study)
    scrambled = [rows.take(np.zeros(rows.size, int)) for rows in parts.safety]
    other = type(parts)(study, 0, parts.candidate, parts.forecast, tuple(scrambled))
    assert learn_safely(other, Safety()).candidate == learn_safely(parts, Safety()).candidate
    assert parts.candidate.counts + sum(rows.counts for rows in parts.safety) == pytest.approx(study.counts)


def test_evidence_stays_within_its_declared_limits_and_has_the_predicted_spread(experiment):
    frame = experiment([[0.2, 0.5, 0.9]], 40_000, design=[0.1, 0.3, 0.6])
    parts = split(read_log(frame, **ROLES, propensity="p"))
    for policy in np.random.default_rng(0).dirichlet([0.5] * 3, 10):
        values, known = evidence(parts, 0, policy)
        assert (values.min(), values.max()) == pytest.approx((known.low, known.high))
        assert values.std() == pytest.approx(known.sd, rel=0.05)
        truth = (policy - [0.1, 0.3, 0.6]) @ [0.2, 0.5, 0.9]
        assert values.mean() == pytest.approx(truth, abs=4 * known.sd / values.size**0.5)


def test_the_optimiser_matches_the_grid_and_a_global_search(study, experiment):
    parts, hurdle, shares = split(study), Safety().hurdle(2), np.array([0.75, 0.25])
    objective = log_promise(parts.forecast, hurdle, shares, parts.tested)
    on_grid = choose_candidate(parts.forecast, hurdle, shares, parts.tested)
    assert _climb(objective, np.array([0.5, 0.4, 0.1])) == pytest.approx(on_grid, abs=0.01)

    parts = split(read_log(experiment(np.random.default_rng(1).random((2, 8)), 3000), **ROLES))
    objective = log_promise(parts.forecast, hurdle, shares, parts.tested)
    best = optimize.differential_evolution(
        lambda w: -objective(w / w.sum(axis=0)),
        [(1e-9, 1)] * 8,
        vectorized=True,
        updating="deferred",
        polish=False,
        rng=0,
    )
    ours = choose_candidate(parts.forecast, hurdle, shares, parts.tested)
    assert objective(ours[:, None])[0] >= -best.fun - 0.01


def test_thesis_test_is_two_t_bounds_on_the_rows(study):
    women, policy = study.group == 1, np.array([0.9, 0.06, 0.04])
    new, old = 3 * policy[study.action[women]] * study.reward[women], study.reward[women]
    t = stats.t.ppf(1 - 0.0125, 999)
    expected = new.mean() - t * stats.sem(new) - (old.mean() + t * stats.sem(old))
    assert separation(study, policy[:, None], np.array([784, 1000]), 0.05)[1][1, 0] == pytest.approx(expected)


def test_the_thesis_preset_says_whom_it_leaves_untested(study):
    run = learn_safely(split(study), Safety(preset="thesis"))
    assert (run.groups["men"].passed, run.groups["women"].passed) == (None, True)
    assert "the group “women” only" in safe_finding(run).headline
    assert safe_finding(run).tone == "unsure"


def test_a_rare_group_blocks_one_policy_and_is_told_how_many_rows_it_needs(experiment):
    frame = experiment([[0.9, 0.1], [0.9, 0.1]], 3000, shares=[0.995, 0.005])
    run = safe_policy(frame, **ROLES)
    assert (run.policy, run.blocked_by) == (None, ("g1",))
    assert run.groups["g1"].rows < run.groups["g1"].rows_needed < 500
    assert "No Solution Found" in safe_finding(run).headline
    assert f"{run.groups['g1'].rows_needed} rows for the group “g g1”" in safe_finding(run).detail

    each = safe_policy(frame, **ROLES, per_group=True)
    assert each.policy == {"g0": {"0": 1, "1": 0}, "g1": {"0": 0.5, "1": 0.5}}
    assert each.kept == ("g1",)


def test_opposed_groups_are_not_promised_that_more_rows_will_help(experiment):
    run = safe_policy(experiment([[0.9, 0.1], [0.1, 0.9]], 4000, shares=[0.8, 0.2]), **ROLES)
    assert run.policy is None
    assert "more rows may not help" in safe_finding(run).detail


@pytest.mark.parametrize("bound", BOUNDS)
def test_rewards_that_never_vary_certify_nothing(experiment, bound):
    for mean in (0, 1):
        assert safe_policy(experiment([[mean] * 3] * 2, 600), **ROLES, bound=bound).policy is None


def test_a_margin_does_not_buy_a_policy_that_is_worse_for_all(experiment):
    frame = experiment([[0.9, 0.1], [0.1, 0.9]], 4000, design=[[0.9, 0.1], [0.1, 0.9]])
    run = safe_policy(frame, **ROLES, propensity="p", margin=0.9)
    assert (run.policy, run.blocked_by) == (None, ())


def test_the_region_that_should_pass_grows_with_delta_inside_the_harmless_one(study):
    def span(corners):
        return corners[corners[:, 2] == 0, 0].min(), corners[corners[:, 2] == 0, 0].max()

    strict, loose = (regions(study, Safety(delta), [True, True]) for delta in (0.01, 0.3))
    (a, b), (c, d), (e, f) = span(strict.passing), span(loose.passing), span(loose.harmless)
    assert e < c < a < b < d < f
    assert e == pytest.approx(0.478, abs=0.005)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"delta": 0}, "delta"),
        ({"delta": float("nan")}, "delta"),
        ({"margin": 2}, "margin"),
        ({"bound": "chebyshev"}, "bound"),
        ({"seed": -1}, "seed"),
        ({"rows": 10**6}, "rows"),
        ({"preset": "thesis", "per_group": True}, "thesis"),
        ({"protect": "g0"}, "every group"),
        ({"share": {"g7": 0.5}}, "g7"),
        ({"share": {"g0": 1}}, "add up"),
        ({"share": ["g0=0.5", "g1=0.2"]}, "add up"),
        ({"share": {"g0": 0}}, "above 0"),
    ],
)
def test_bad_options_are_named(experiment, options, named):
    with pytest.raises(InputError, match=named):
        safe_policy(experiment([[0.5] * 2] * 2, 100), **ROLES, **options)
