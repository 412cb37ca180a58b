"""Policies that use features."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.confidence import shipping
from benchmarks.confidence.running import misses
from fairness_core import InputError
from fairness_core.bandit import apply_rule, safe_policy
from fairness_core.bandit.rules.drawing import tree_chart
from fairness_core.bandit.rules.features import Feature
from fairness_core.bandit.rules.rule import Rule
from fairness_core.bandit.rules.trees import Bands, Scores, grow
from fairness_core.bandit.rules.words import in_words
from fairness_core.bandit.safe.present import present
from fairness_core.bandit.ship import trial
from fairness_core.bandit.ship.centres import centres
from fairness_core.bandit.ship.present import about_rivals
from fairness_core.render.terminal import to_text
from sample_data import checkout, path

ROLES = {"group": "g", "action": "a", "reward": "r", "baseline": "0"}
RECENT = {"feature": "recency", "branches": [{"under": 4, "serve": {"B": 1}}]}
RULE = {"format": 1, "arms": ["A", "B"], "tree": RECENT, "otherwise": {"A": 1}}


def log_of(lift, rows=4000, **columns):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(np.array(values), rows) for name, values in columns.items()})
    frame = frame.assign(a=rng.integers(2, size=rows))
    return frame.assign(r=rng.random(rows) < 0.5 + frame.a * lift(frame))


def test_the_sample_is_what_its_generator_makes():
    pd.testing.assert_frame_equal(pd.read_csv(path(checkout.FILE)), checkout.shoppers(), check_dtype=False)


def test_on_the_sample_an_ordinary_contextual_learner_harms_the_minority_and_ours_does_not():
    result, people = (
        safe_policy(path(checkout.FILE), **checkout.ROLES, baseline="control"),
        checkout.shoppers(),
    )
    lifts = checkout.chances(people) - checkout.chances(people)[:, :1]
    ours, plain, ordinary = (
        (rival.rule.probabilities(people) * lifts).sum(axis=1).groupby(people.age).mean()
        for rival in result.rivals
    )
    assert result.certified and not result.warnings
    assert ordinary["60 and over"] < 0 < ours.min() and plain.max() < ours.min()
    assert "It harms the group “60 and over”" in about_rivals(result)[1]
    assert result.probabilities(people).equals(result.rivals[0].rule.probabilities(people))


def test_in_the_first_world_it_finds_nearly_all_of_the_gain():
    rng, world = np.random.default_rng(0), shipping.TRAIT
    gains = [world.changes(world.run(10_000, rng).rule)[1] for _ in range(5)]
    assert np.mean(gains) > 0.9 * world.best_gain


def test_a_rule_reads_as_a_sentence_and_applies_to_a_new_file(evenhand, tmp_path):
    frame = log_of(
        lambda f: np.where(f.recency < 4, 0.3, -0.3), g=["x", "y"], recency=range(1, 13), z=range(50)
    )
    log, new, rule, output = (tmp_path / name for name in ("log.csv", "new.csv", "rule.json", "out.csv"))
    frame.assign(a=np.where(frame.a, "B", "control")).to_csv(log, index=False)
    flags = [
        "--group=g",
        "--action=a",
        "--reward=r",
        "--baseline=control",
        "--feature=recency",
        "--feature=z",
    ]
    printed = evenhand("safe", log, *flags, "--save-rule", rule)[1]
    assert "B where recency is under 4; otherwise control" in " ".join(printed.split())
    assert json.loads(rule.read_text())["format"] == 1
    new.write_text("id;Recency\n007;3,5\n008;4\n009;\n")
    status, _, errors = evenhand("apply", new, "--rule", rule, "--output", output)
    assert status == 0 and "fits 1 row" in errors
    written = pd.read_csv(output, dtype=str).set_index("id")["arm to serve"]
    assert written.to_dict() == {"007": "B", "008": "control", "009": "control"}


def test_categories_and_missing_values_can_decide():
    cities = ["<b>", "Leeds", "York", None]
    frame = log_of(lambda f: np.where(f.city.isna() | (f.city == "<b>"), 0.3, -0.3), g=["x"], city=cities)
    result = safe_policy(frame, **ROLES, feature="city")
    served = result.probabilities(pd.DataFrame({"city": [*cities, "Hull", "<B> "]}))
    assert served["1"].tolist() == [1, 0, 0, 1, 0, 1]
    assert "&lt;b&gt;" in [note.text for note in tree_chart(result.rule, "").figure.layout.annotations]
    assert Rule.load(result.to_dict()["policy"], "rule") == result.rule


def test_the_rule_sees_the_group_only_if_asked_and_then_may_leave_it_alone():
    frame = log_of(lambda f: np.where(f.g == "x", 0.4, -0.4), 700, g=["x", "y"], z=range(9))
    assert not safe_policy(frame, **ROLES, feature="z").certified
    result = safe_policy(frame, **ROLES, feature=["g", "z"])
    assert result.certified and [test.unchanged for test in result.tests] == [False, True]


def test_a_few_rows_that_a_rule_happens_to_miss_do_not_clear_their_group():
    frame = log_of(lambda f: np.where(f.z, 0.4, -0.4), g=["x"], z=[0, 1])
    frame.loc[frame[frame.z == 0].index[:12], "g"] = "few"
    assert safe_policy(frame, **ROLES, feature="z").blocked_by == ("few",)


def test_features_narrow_the_bounds_of_a_named_policy():
    rng = np.random.default_rng(0)
    before, arm = rng.uniform(10, 80, 4000), rng.integers(2, size=4000)
    frame = pd.DataFrame({"g": "x", "a": arm, "before": before, "r": before + arm + rng.uniform(0, 5, 4000)})
    plain, helped = (
        safe_policy(frame, **ROLES, reward_range=(0, 100), policy="1", feature=feature).tests[0]
        for feature in (None, "before")
    )
    assert helped.tested == 4000 and helped.passed and not plain.passed
    assert plain.bound < 0 < helped.bound < 1  # the true change


@pytest.mark.parametrize("share", [0, 0.35])
def test_no_centre_depends_on_its_own_persons_outcomes_or_on_later_ones(share):
    market = shipping.Market(shipping.TRAIT.lifts, features=True, visits=3)
    shuffled = trial.shuffled(market.draw(900, np.random.default_rng(0)), 0, share, 0)
    weight, reward = np.ones(shuffled.size), shuffled.experiment.log.reward
    before = centres(shuffled, 0, weight)
    assert (before.lowest <= before.value + 1e-12).all() and (before.value <= before.highest + 1e-12).all()
    for unit in (700, 512, 400):
        reward[shuffled.unit >= unit] = 1
        after, rows = centres(shuffled, 0, weight), shuffled.unit <= unit
        assert np.array_equal(np.array(after)[:, rows], np.array(before)[:, rows])


def test_the_first_split_is_scikit_learns():
    from sklearn.tree import DecisionTreeRegressor

    rng = np.random.default_rng(0)
    x, arm = rng.integers(10, size=(3000, 4)), rng.integers(3, size=3000)
    value = rng.normal(size=3000) + (x[:, 2] > 5) * (arm == 1) - 0.5 * (x[:, 0] > 2) * (arm == 2)
    scores = np.eye(3)[arm] * value[:, None]
    theirs = DecisionTreeRegressor(max_depth=1).fit(x, scores - scores.mean(axis=1, keepdims=True)).tree_
    features = [Feature(str(n), column * 1.0) for n, column in enumerate(x.T)]
    cuts = [feature.cuts(32) for feature in features]
    bands = Bands(
        features, cuts, np.array([one.banded(own) for one, own in zip(features, cuts, strict=True)])
    )
    ours = grow(bands, Scores(arm, value, np.eye(3)[0]), np.arange(3000), caution=1)
    assert (ours.feature, cuts[ours.feature][ours.band - 1]) == (theirs.feature[0], theirs.threshold[0] + 0.5)


def test_the_simulation_catches_a_test_that_takes_rows_for_people(monkeypatch):
    monkeypatch.setattr(trial.Cohort, "means", lambda cohort, values: values[cohort.rows])
    claim = next(each for each in shipping.CLAIMS if each.world.startswith("twenty rows a person, a named"))
    assert misses(claim, 60).exceed(claim.risk)


def test_what_holds_on_both_sides_of_a_question_is_said_once():
    tree = {"feature": "city", "branches": [{"one_of": [city], **RECENT} for city in ("Leeds", "York")]}
    assert in_words(Rule.load(RULE | {"tree": tree}, "rule")) == "B where recency is under 4; otherwise A"


def test_a_frame_keeps_its_index_and_its_blank_rows():
    people = pd.DataFrame({"recency": [np.nan, 1, 9]}, index=list("pqr"))
    rule = Rule.load(RULE, "rule")
    assert rule.probabilities(people)["B"].to_dict() == {"p": 0, "q": 1, "r": 0}
    assert rule.probabilities(people.head(0)).shape == (0, 2)
    assert rule.probabilities(people.head(1))["A"].tolist() == [1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "'format'"),
        ({"otherwise": {"C": 1}}, "'C' is not among the arms"),
        ({"otherwise": {"A": 0.5}}, "add up to 1"),
        ({"tree": {"feature": "recency"}}, "either 'serve'"),
        ({"tree": {"feature": "recency", "branches": [{"serve": {"A": 1}}]}}, "exactly one of"),
        ({"tree": RECENT | {"feature": "age"}}, "no column 'age'"),
    ],
)
def test_a_bad_rule_is_named(change, message):
    with pytest.raises(InputError, match=message):
        apply_rule(pd.DataFrame({"recency": [1]}), rule=RULE | change)


@pytest.mark.parametrize("seed", range(12))
def test_any_small_log_with_any_options_gets_an_answer_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    rows, arms = int(rng.choice([14, 60, 700])), int(rng.choice([2, 5]))
    frame = pd.DataFrame(
        {name: rng.integers(n, size=rows) for name, n in {"g": 2, "h": 2, "k": 2, "u": 40}.items()}
    )
    frame = frame.assign(
        a=np.resize(range(arms), rows), x=np.where(frame.k, rng.normal(size=rows), np.nan), same=1
    )
    frame = frame.assign(r=(rng.random(rows) < 0.2 + 0.7 * (frame.a == 1)) * (seed % 5 > 0))
    choices = {
        "baseline": [None, "0"],
        "policy": [None, None, "1"],
        "group": ["g", ["g", "h"]],
        "guardrail": [None, "k"],
        "person": [None, "u"],
        "feature": [["x", "same"], ["x", "g"], None],
        "bound": ["bet", "t", "hoeffding"],
        "margin": [0, 0.2],
        "minimise": [False, True],
    }
    options = {name: each[rng.integers(len(each))] for name, each in choices.items()}
    try:
        result = safe_policy(frame, action="a", reward="r", **options)
    except InputError as error:
        assert "never tried" in error.problem
        return
    assert "nan" not in to_text(present(result)) + json.dumps(result.to_dict(), allow_nan=False)
    assert result.policy is None or all(test.passed for test in result.tests)
    assert np.allclose(result.probabilities(frame).sum(axis=1), 1)


def test_a_missing_feature_is_reported_with_only_the_users_own_columns():
    tree = {"feature": "recency", "branches": [{"under": 4, "serve": {"B": 1}}]}
    rule = Rule.load({"arms": ["A", "B"], "tree": tree, "otherwise": {"A": 1}}, "rule")
    with pytest.raises(InputError, match="recency") as caught:
        rule.probabilities(pd.DataFrame({"age": [30, 40]}))
    assert "age" in str(caught.value) and "evenhand row" not in str(caught.value)
