import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from fairness_core import InputError
from fairness_core.bandit import Safety, compare_learners, learn_safely, read_log, split
from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.ordinary.compute import compare
from fairness_core.bandit.ordinary.deck import SLICES, deal, held_out
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.ordinary.replay import replay
from fairness_core.bandit.ordinary.rewards import rewards_for
from fairness_core.bandit.ordinary.words import comparison_finding

ROLES = {"group": "g", "action": "a", "reward": "r"}
MEANS, PULLS = np.array([0.5, 0.4, 0.1]), np.array([100.0, 5.0, 20.0])


def replayed(deck, learner, shares, how):
    return replay(rewards_for(deck, shares, how), learner, how)


def frequencies(learner, setting, means=MEANS, runs=40_000):
    pulls = np.tile(PULLS[:, None], runs)
    arms = LEARNERS[learner].choose(means[:, None] * pulls, pulls, 125, setting, np.random.default_rng(0))
    return np.bincount(arms, minlength=3) / runs


@pytest.mark.parametrize(
    ("learner", "setting", "expected"),
    [
        ("uniform", 0, [1 / 3] * 3),
        ("ucb", 0, np.eye(3)[np.argmax(MEANS + 0.5 * np.sqrt(math.log(125) / PULLS))]),
        ("epsilon_greedy", 0.3, [0.8, 0.1, 0.1]),
        ("boltzmann", 0.2, special.softmax(MEANS / 0.2)),
        ("boltzmann", 1e-6, [1, 0, 0]),
        ("boltzmann", 0, [1, 0, 0]),
    ],
)
def test_each_rule_is_the_thesiss(learner, setting, expected):
    assert frequencies(learner, setting) == pytest.approx(expected, abs=0.01)


def test_thompson_plays_an_arm_as_often_as_it_may_be_the_best():
    grid = np.linspace(0, 1, 4001)[:, None]
    below = special.betainc(1 + MEANS * PULLS, 1 + PULLS - MEANS * PULLS, grid)
    best = [np.diff(below[:, a]) @ np.delete(below[1:], a, axis=1).prod(axis=1) for a in range(3)]
    assert frequencies("thompson", 0) == pytest.approx(best, abs=0.01)


def test_ties_favour_no_arm():
    assert frequencies("epsilon_greedy", 0, np.array([0.5, 0.5, 0.0])) == pytest.approx(
        [0.5, 0.5, 0], abs=0.01
    )


@pytest.mark.parametrize("cell_rows", [2, 7, 60])
@pytest.mark.parametrize("how", ["without", "with", "weighted"])
def test_a_run_draws_all_its_own_rows_and_none_that_it_is_judged_on(cell_rows, how):
    rows, runs, rng = np.arange(2 * cell_rows), 25, np.random.default_rng(0)
    frame = pd.DataFrame({"g": "x", "a": rows % 2, "r": rows / rows.size, "p": 0.45 + rows / rows.size / 10})
    deck = deal(read_log(frame, **ROLES, propensity="p" if how == "weighted" else None))
    draw = deck.drawer(runs, replace=how != "without", rng=rng)
    drawn = [
        draw(np.arange(runs), np.ones(runs, int)) for _ in range(cell_rows if how == "without" else 1200)
    ]
    part = np.repeat(np.arange(SLICES), np.diff(deck.edges[1]))
    for run, judged_on in enumerate(held_out(runs)):
        own = sorted(deck.rows.reward[cell_rows:][~judged_on[part]])
        rewards = [reward[run] for reward, _ in drawn]
        if how == "without":
            assert sorted(rewards[: len(own)]) == own
            assert [emptied[run] for _, emptied in drawn].index(True) == len(own) - 1
        else:
            assert sorted(set(rewards)) == own


def test_rows_are_drawn_by_their_inverse_propensity():
    frame = pd.DataFrame({"g": "x", "a": [0, 0, 1, 1] * 100, "r": [0, 1] * 200, "p": [0.8, 0.2] * 200})
    rng = np.random.default_rng(0)
    draw = deal(read_log(frame, **ROLES, propensity="p")).drawer(4000, replace=True, rng=rng)
    assert draw(np.arange(4000), np.zeros(4000, int))[0].mean() == pytest.approx(0.8, abs=0.03)


def test_replay_agrees_with_the_thesiss_procedure_written_plainly(study):
    rng, policies = np.random.default_rng(1), []
    for _ in range(150):
        cells = [rng.permutation(study.reward[study.cell == cell]).tolist() for cell in range(6)]
        cells = [cell[: round(0.8 * len(cell))] for cell in cells]
        total, pulls = [0.0] * 3, [0] * 3
        while all(cells):
            t = sum(pulls)
            arm = (
                t
                if t < 3
                else max(range(3), key=lambda a: total[a] / pulls[a] + 0.5 * (math.log(t) / pulls[a]) ** 0.5)
            )
            total[arm] += cells[3 * (rng.random() < 0.25) + arm].pop()
            pulls[arm] += 1
        policies.append([*(np.array(pulls) / sum(pulls)), sum(pulls) / 1000])
    ours = replayed(deal(study), "ucb", np.array([0.75, 0.25]), Replaying())
    found = [*ours.policies.mean(axis=0), ours.steps.mean() / 1000]
    assert found == pytest.approx(np.mean(policies, axis=0), abs=0.05)
    assert ours.choices.sum(axis=1) == pytest.approx(1)


def ucb_on(log, women):
    share = {log.about.groups[1]: women}
    deck, safe = deal(log), learn_safely(split(log), Safety(), share)
    return compare(
        deck, [replayed(deck, "ucb", log.shares(share), Replaying())], safe, Replaying(), truth=log
    )


def test_ucb_harms_women_only_when_they_are_few(study):
    harm = [ucb_on(study, women).learners[0].groups["women"].harm_share for women in (0.56, 0.25, 0.1)]
    assert harm == pytest.approx([0, 0.71, 0.99], abs=0.08)
    assert "UCB harms the group “women” in" in comparison_finding(ucb_on(study, 0.1)).headline
    assert "“women”" not in comparison_finding(ucb_on(study, 0.56)).headline


def test_ucb_is_near_the_printed_table_on_the_real_rows(real_study):
    groups = ucb_on(real_study, 0.25).learners[0].groups
    assert (groups["1"].value, groups["0"].value) == pytest.approx((0.1705, 0.4948), abs=0.025)


def test_a_learner_gets_no_credit_for_fitting_noise(study):
    """On rewards that are pure noise, judging on the rows that it learned from would show a steady gain."""
    rng, gains = np.random.default_rng(3), []
    small = study.take(np.arange(240))
    for seed in range(40):
        log = replace(small, reward=rng.integers(2, size=small.size) * 1.0)
        deck = deal(log, seed)
        runs = replayed(deck, "ucb", log.shares(), Replaying(runs=20, horizon=300))
        safe = learn_safely(split(log, seed), Safety())
        in_sample = log.shares() @ (log.sums[0, 1] / log.counts) @ (runs.policies.mean(axis=0) - 1 / 3)
        gains.append([compare(deck, [runs], safe, Replaying()).learners[0].gain, in_sample])
    judged, flattered = np.mean(gains, axis=0)
    assert abs(judged) < 0.008 < flattered


def test_a_long_horizon_outlasts_the_rows(study):
    runs = replayed(deal(study), "thompson", np.array([0.95, 0.05]), Replaying(runs=10, horizon=3000))
    assert runs.with_replacement
    assert (runs.steps == 3000).all()
    assert runs.choices[-1, 1] > 0.9


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"epsilon": 1.5}, "epsilon"),
        ({"tau": -1}, "tau"),
        ({"runs": 0}, "runs"),
        ({"horizon": 1}, "horizon"),
        ({"runs": 10_000, "horizon": 100_000}, "limit"),
        ({"estimator": "best"}, "estimator"),
    ],
)
def test_bad_options_are_named(experiment, options, named):
    with pytest.raises(InputError, match=named):
        compare_learners(experiment([[0.5] * 3], 100), **ROLES, **options)


@pytest.mark.parametrize("learner", ["epsilon_greedy", "boltzmann"])
def test_a_runs_policy_is_the_chances_that_it_gave(learner):
    """Arm 0 always pays 1 and arm 1 pays 0, so the chances are the same at every step after the first two."""
    log = read_log(group=["x"] * 40, action=[0, 1] * 20, reward=[1, 0] * 20)
    runs = replayed(deal(log), learner, np.ones(1), Replaying(epsilon=0.6, tau=2, runs=20, horizon=100))
    best = 0.7 if learner == "epsilon_greedy" else special.softmax([0.5, 0])[0]
    assert runs.policies[:, 0] == pytest.approx((1 + 98 * best) / 100, abs=1e-6)


@pytest.mark.parametrize("horizon", [None, 200])
def test_rewards_drawn_in_advance_give_the_same_runs_on_average(study, horizon):
    how = Replaying(horizon=horizon)
    ahead = rewards_for(deal(study), np.array([0.75, 0.25]), how)
    assert ahead.ahead is not None
    first, second = (replay(each, "boltzmann", how) for each in (ahead, replace(ahead, ahead=None)))
    assert stats.ks_2samp(first.policies[:, 0], second.policies[:, 0]).pvalue > 0.001
    assert stats.ks_2samp(first.steps, second.steps).pvalue > 0.001
