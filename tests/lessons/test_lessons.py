"""The numbers behind the lessons show what the lessons are meant to teach."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import sample_data
from fairness_core.audit import audit
from fairness_core.audit.counts import Grid
from fairness_core.audit.model import Model
from fairness_core.audit.reading import read_people
from fairness_core.audit.roles import Roles
from fairness_core.bandit import World, read_log
from fairness_core.lessons import proxies, small_samples
from fairness_core.lessons.impossibility import every_attempt
from fairness_core.lessons.price import price_of_safety
from fairness_core.tables import open_table
from sample_data import tutoring


def test_no_setting_solves_the_challenge_though_each_part_can_be():
    keep = {"race": ["African-American", "Caucasian"]}
    roles = Roles(group="race", score="decile_score", label="two_year_recid", count="count", keep=keep)
    people = read_people(open_table(sample_data.path("compas_decile_counts.csv")), roles)
    attempts = every_attempt(Model(Grid(people), "decile_score"), range(1, 11))
    assert attempts[5, 5].bps["fpr"] == pytest.approx(52.30, abs=0.005)
    assert max(len(attempt.met) for attempt in attempts.values()) < 3
    assert {metric for attempt in attempts.values() for metric in attempt.met} == {"fpr", "fnr", "ppv"}


def test_the_four_fifths_rule_flags_a_fair_model_and_the_interval_does_not():
    flagged, below = small_samples.false_alarms(200)
    assert flagged == pytest.approx(0.44, abs=3 * (0.44 * 0.56 / small_samples.DRAWS) ** 0.5)
    assert below < 0.05
    assert small_samples.false_alarms(5000)[0] < 0.01


def test_bias_returns_as_the_proxy_strengthens():
    def bps(segregation, sees_district=True):
        frame = proxies.decisions(segregation, sees_district=sees_district)[1].to_frame()
        return audit(frame, group="group", prediction="hired").audits[0].parity["selection_rate"].bps

    assert bps(1) < bps(0.5) < 90 < min(bps(0), bps(1, sees_district=False))


def test_the_proxy_lessons_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features = np.column_stack([np.ones(2000), random.normal(size=2000), random.random(2000) < 0.5])
    outcome = features @ [0.5, 1, -1] + random.normal(0, 0.5, 2000) > 0
    theirs = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-9).fit(features, outcome).coef_[0]
    assert proxies._logistic_regression(features, outcome) == pytest.approx(theirs, rel=1e-4)


def test_data_lowers_one_price_of_safety_and_not_the_other():
    log = read_log(sample_data.path(tutoring.FILE), **tutoring.ROLES)
    world = World.of_log(log, log.shares({"women": 0.25}))
    little, much = (price_of_safety(world, rows, 0.05) for rows in (200, 5000))
    assert little.learner.gain < much.learner.gain < much.best_safe == little.best_safe < much.greedy
    assert (much.harmed, much.greedy_harm < 0) == ("women", True)
