"""The safe learner finds solutions often. Most checks of δ are in benchmarks/confidence/learning.py."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.confidence.learning import HiddenContext, coins, true_changes
from fairness_core.bandit import HARD_WORLDS, Safety, World, learn_safely, run_trials, split
from fairness_core.bandit.safe.algorithm import decide

WOMEN = {"women": 0.25}


def test_real_rows_certify_both_groups_on_nine_splits_in_ten(real_study):
    runs = [learn_safely(split(real_study, seed), Safety(), {"1": 0.25}) for seed in range(300)]
    policies = [list(run.policy.values()) for run in runs if run.policy]
    assert len(policies) >= 0.9 * len(runs)
    assert np.median(policies, axis=0) == pytest.approx([0.63, 0.37, 0], abs=0.03)


def test_thesis_preset_reproduces_the_printed_policy_on_the_real_rows(real_study):
    safety = Safety(preset="thesis")
    runs = [learn_safely(split(real_study, seed), safety, {"1": 0.25}) for seed in range(200)]
    assert np.mean([bool(run.policy) and run.policy["1"] >= 0.95 for run in runs]) == pytest.approx(
        0.95, abs=0.035
    )
    median = np.median([list(run.policy.values()) for run in runs if run.policy], axis=0)
    assert median == pytest.approx([0.9767, 0.0147, 0.0086], abs=0.01)


def test_thesis_test_cannot_certify_both_groups(study):
    safety = Safety(preset="thesis", protect=("men", "women"))
    assert not any(learn_safely(split(study, seed), safety, WOMEN).policy for seed in range(25))


def test_solutions_and_gain_in_the_studys_world(study):
    world = World.of_log(study, study.shares(WOMEN))
    assert world.best_gain() == pytest.approx(0.0668, abs=1e-4)
    assert world.best_gain(per_group=True) == pytest.approx(0.161, abs=1e-3)
    small, large = (run_trials(world, rows, Safety(), trials=600) for rows in (1784, 5000))
    assert small.solution >= 0.85
    assert small.gain >= 0.8 * world.best_gain()
    assert large.solution >= 0.97
    assert max(small.harm, large.harm) <= 0.05


@pytest.mark.parametrize("world", ["rare-prizes", "rare-zeros"])
def test_the_hard_worlds_catch_students_t(world):
    assert run_trials(HARD_WORLDS[world].world, 500, Safety(bound="t"), trials=150).harm_low > 0.05


def test_a_margin_buys_solutions():
    world = World.of_payouts({"few": coins(0.39, 0.5), "many": coins(0.9, 0.1)}, (0.25, 0.75))
    assert run_trials(world, 4000, Safety(delta=0.2, margin=0.05), trials=200).solution > 0.5


def test_fifty_arms():
    slope = np.linspace(0, 1, 50)
    helpful = World.of_payouts({"few": coins(*0.2 + 0.4 * slope), "many": coins(*slope)}, (0.25, 0.75))
    trials = run_trials(helpful, 50_000, Safety(), trials=4)
    assert trials.solution == 1
    assert trials.gain >= 0.8 * helpful.best_gain()
    zero_sum = World.of_payouts({"few": coins(*0.502 - 0.004 * slope), "many": coins(*slope)}, (0.25, 0.75))
    assert run_trials(zero_sum, 5000, Safety(delta=0.2), trials=25).harm <= 0.2


def test_varying_propensities_still_find_solutions_and_a_floor_finds_more():
    def gains(floor):
        world, rng = HiddenContext((0.3, 0.6), [[0.7, 0.82], [0.7, 0.82]], floor), np.random.default_rng(0)
        return np.mean([true_changes(world, 2000, Safety(delta=0.1), rng) > 0 for _ in range(150)])

    without, with_floor = gains(None), gains(0.3)
    assert 0.1 < without < with_floor
    assert with_floor > 0.9


def test_a_file_sorted_with_its_best_rows_first_cannot_win_the_bet_early():
    world, rng, passes = HARD_WORLDS["zero-sum"].world, np.random.default_rng(5), 0
    for seed in range(150):
        log = world.draw(1000, rng)
        log = log.take(np.argsort(-np.where(log.action == 0, 1, -1) * (log.reward - 0.5), kind="stable"))
        passes += decide(split(log, seed), Safety().hurdle(2), world.shares, False)[2].any()
    assert passes / 150 <= 0.08


def test_the_rows_asked_for_are_about_enough(study):
    world, rng, solved = World.of_log(study, study.shares(WOMEN)), np.random.default_rng(6), []
    for seed in range(60):
        run = learn_safely(split(world.draw(500, rng), seed), Safety())
        needs = [run.groups[name] for name in run.blocked_by]
        if needs and all(test.rows_needed for test in needs):
            rows = round(500 * max(test.rows_needed / test.rows for test in needs))
            solved.append(run_trials(world, min(rows, 20_000), Safety(), trials=3, seed=seed).solution)
    assert len(solved) > 20
    assert np.mean(solved) > 0.75


def test_a_world_made_from_a_log_keeps_its_means(study):
    tiny = replace(study, reward=study.reward / 5000)
    assert World.of_log(tiny, tiny.shares()).means == pytest.approx(tiny.sums[0, 1] / tiny.counts)
