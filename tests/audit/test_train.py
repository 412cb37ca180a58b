"""Training a fairer model: what is certified, what is said of it, and what is remembered."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_ratio
from sklearn.linear_model import LogisticRegression

import evenhand
from benchmarks.confidence.running import misses
from benchmarks.confidence.training import CLAIMS, FEATURES, applicants, population, true_bps
from fairness_core.audit.certificate import safety as certificate
from fairness_core.audit.report import audit_report
from fairness_core.audit.training import candidate, compute, fitting
from fairness_core.audit.training.parts import split
from fairness_core.audit.training.step import TRAIN
from fairness_core.base.errors import InputError
from tests.audit.reporting import case_of, first_page, said

PEOPLE = applicants(np.random.default_rng(1), 5_000)
ROLES = {"group": "group", "label": "label", "feature": FEATURES}
HELD_OUT = split(len(PEOPLE), None, 0)[0]


def trained(people=PEOPLE, **options):
    return evenhand.train(people, **ROLES | {"require": "selection_rate=80", "alternatives": False} | options)


@pytest.fixture(scope="module")
def result():
    return trained(alternatives=True)


def test_the_figures_are_those_of_the_models_decisions_on_held_out_people(result):
    held, (test,) = PEOPLE[HELD_OUT], result.candidate.requirements
    decided = result.model.predict(held[FEATURES])
    assert result.certified and set(decided) == {0, 1}
    assert result.accuracy == pytest.approx((decided == held.label).mean())
    ratio = demographic_parity_ratio(held.label, decided, sensitive_features=held.group)
    assert test.before < 70 < 80 <= test.low < test.bps == pytest.approx(100 * ratio)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["certified"] is True


def test_the_ordinary_and_dropped_models_are_scikit_learns(result):
    rows, found = PEOPLE[~HELD_OUT], {one.name: one for one in result.alternatives}
    for name, features in {"The ordinary model": FEATURES, "Without history": ["skill", "district"]}.items():
        decided = LogisticRegression().fit(rows[features], rows.label).predict(rows[features])
        assert found[name].accuracy == pytest.approx((decided == rows.label).mean(), abs=0.002)
        assert found[name].bps == pytest.approx(true_bps(decided, rows, "selection_rate"), abs=0.5)


def test_the_chart_has_every_kind_of_model_and_certainty_has_a_price(result):
    names = [trace.name for trace in result.plot().data]
    assert names == ["One feature dropped", "Trained for parity", "No margin", "Ordinary", "Certified"]
    bare, chosen = (
        next(a for a in result.alternatives if a.kind == kind) for kind in ("no margin", "chosen")
    )
    assert 80 <= bare.bps < 82 < chosen.bps
    assert 0 < result.price_of_certainty == bare.accuracy - chosen.accuracy < 0.03
    words = " ".join(repr(result).split())
    assert "safety margin cost" in words and "favourable outcomes rise for “1”, and fall for “0”" in words


def test_no_linear_rule_found_by_brute_force_is_much_more_accurate(result):
    rows, random = PEOPLE[~HELD_OUT], np.random.default_rng(0)
    weights = [1, 0.5, 0.1, 0] + random.normal(size=(4000, 4)) * [0, 0.25, 0.25, 0.15]
    decided = np.column_stack([rows[FEATURES], np.ones(len(rows))]) @ weights.T > 0
    rates = np.array([decided[rows.group == group].mean(axis=0) for group in (0, 1)])
    accuracy = (decided == rows.label.to_numpy()[:, None]).mean(axis=0)
    best = accuracy[rates.min(axis=0) >= 0.8 * rates.max(axis=0)].max()
    assert next(a for a in result.alternatives if a.kind == "no margin").accuracy > best - 0.006


def test_held_out_people_have_no_say_in_the_choice(result):
    changed = PEOPLE.assign(label=PEOPLE.label ^ HELD_OUT, skill=PEOPLE.skill + 5 * HELD_OUT)
    np.testing.assert_array_equal(trained(changed).tested_rule.weights, result.model.weights)


@pytest.mark.parametrize("metrics", ["fpr", "fnr", "tpr", "tnr", "fpr fnr", "tpr tnr"])
def test_each_of_the_papers_six_losses_closes_its_gap(metrics):
    require = dict.fromkeys(metrics.split(), 90 if metrics.startswith("t") else 65)
    found = trained(require=require)
    decided = found.tested_rule.predict(population(2))
    assert not found.candidate.useless and not found.candidate.is_ordinary
    for metric, bps in require.items():
        assert true_bps(decided, population(2), metric) > bps


@pytest.mark.parametrize("model", ["boosting", "network"])
def test_the_other_models_learn_what_a_line_cannot(model):
    people = PEOPLE.head(1500).assign(label=lambda rows: rows.skill.abs() + 0.4 * rows.history > 0.7)
    found = trained(people, model=model, require="selection_rate=70")
    assert found.certified and found.accuracy > 0.8 and found.model.coefficients is None
    assert found.candidate.requirements[0].before < 70


def test_no_solution_found_gives_no_model():
    found = trained(PEOPLE.head(300), require="tpr=95")
    assert (found.certified, found.model, found.accuracy, found.price_of_certainty) == (
        False,
        None,
        None,
        None,
    )
    assert repr(found).startswith("No Solution Found") and found.plot().data


def test_a_model_no_better_than_a_constant_is_called_useless():
    found = trained(PEOPLE.assign(label=np.random.default_rng(0).random(len(PEOPLE)) < 0.5), require="tpr=50")
    headline = TRAIN.present(found)[0]
    assert found.certified and "useless" in headline.headline and headline.tone == "bad"
    assert any("say little about the true label" in warning for warning in found.warnings)


def test_levelling_down_is_warned_of(result):
    """One group's label cannot be foretold, so accuracy is made equal only by spoiling the other's."""
    noise = np.random.default_rng(0).normal(size=len(PEOPLE))
    label = PEOPLE.skill + 1.5 * noise * PEOPLE.group > 0
    found = trained(PEOPLE.assign(label=label), require="accuracy=85")
    assert found.certified and found.candidate.levelling_down[0].losers == (("0",),)
    assert "making a group worse off" in TRAIN.present(found)[0].headline
    assert any("levels down" in warning for warning in found.warnings)
    assert not result.candidate.levelling_down


def test_gains_are_counted_from_the_model_in_use_and_by_the_good_outcome():
    people = PEOPLE.assign(old=PEOPLE.skill > 1.5)
    for adverse, way in ((False, "rise"), (True, "fall")):
        found = trained(people, prediction="old", adverse=adverse)
        assert f"current model, favourable outcomes {way} for every group" in TRAIN.present(found)[0].detail
    assert found.candidate.overall.in_use["accuracy"] == pytest.approx(
        (people.old == people.label)[HELD_OUT].mean()
    )
    assert set(found.required) == {"selection_rate", "good_outcome_rate"}


def test_a_persons_rows_stay_on_one_side_and_an_unnamed_id_is_warned_of():
    people = applicants(np.random.default_rng(0), 500, rows_each=4).rename(columns={"person": "client_id"})
    is_held, fold = split(len(people), people.client_id.to_numpy(), 3)
    assert pd.Series(3 * is_held + fold).groupby(people.client_id).nunique().max() == 1
    found = trained(people, person="client_id")
    assert found.approximate and found.held_out_people == 800 and "repeat" not in str(found.warnings)
    few_repeats = pd.concat([people.drop_duplicates("client_id"), people.iloc[1:200:4]])
    for rows in (people, few_repeats):
        assert any("'client_id' repeat" in warning for warning in trained(rows).warnings)


def test_rows_of_counts_are_split_person_by_person():
    compas = evenhand.sample("compas_decile_counts")
    found = evenhand.train(compas, group="sex", label="two_year_recid", count="count", require="fpr=50")
    assert found.features == ("decile_score",) and found.training_people + found.held_out_people == 7214


def case_for(**own):
    options = {"group": "group", "label": "label", "score": "history", "threshold": 0}
    return case_of(PEOPLE, options, {"train": {"feature": FEATURES, "require": {"tpr": 80}, **own}})


def test_moving_delta_the_requirement_or_the_threshold_refits_no_base_model(monkeypatch):
    case = case_for()
    first = TRAIN.result(case)
    monkeypatch.setattr(compute, "fit_models", None)
    own = TRAIN.chosen(case.settings).replaced(
        {"delta": 0.1, "require": "tpr=85", "attempts": first.attempts}
    )
    case = TRAIN.added_to(case.changed(criteria=case.criteria.replaced({"threshold": 1})), own)
    second = TRAIN.result(case)
    assert second.candidate.overall.in_use != first.candidate.overall.in_use
    found = TRAIN.present(second)[0]
    assert "one of 2 attempts" in found.headline and "confidence" not in found.headline
    assert "add up to 15%" in found.detail and found.tone == "unsure"
    assert "attempts" in said(first_page(audit_report(case))["What was found"])
    elsewhere = first.attempts[0].replaced({"data": "another file"})
    assert replace(second, attempts=second.attempts[1:]).after([elsewhere]).attempts == second.attempts[1:]


def test_the_report_has_a_section_and_a_line_on_its_opening_page():
    report = audit_report(case_for(alternatives=False))
    assert "A trained model meets the required TPR BPS of 80 by group" in said(
        first_page(report)["What was found"]
    )
    assert "confirm it on new data" in said(first_page(report)["What to do next"])
    assert all(
        text in report.html().decode() for text in ("A fairer model", "Every alternative that was tried")
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"feature": ["skill", "group"]}, "never to make a decision"),
        ({"feature": ["skill", "label"]}, "another role"),
        ({"require": None}, "No BPS is required"),
        ({"require": "base_rate=80"}, "base rate"),
        ({"label": None}, "true labels"),
        ({"model": "forest"}, "logistic"),
        ({"keep": {"group": "1"}}, "covers 2 to 40 groups"),
        ({"keep": {"label": "True"}}, "same true label"),
    ],
)
def test_bad_input_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        trained(**options)


def test_sizes_past_a_limit_are_refused_before_any_fit(monkeypatch):
    monkeypatch.setattr(fitting, "screen", None)
    with pytest.raises(InputError, match="at most 200,000"):
        trained(PEOPLE.assign(n=100), count="n", model="network")
    with pytest.raises(InputError, match="at most 2,000,000"):
        trained(PEOPLE.assign(n=10**9), count="n")
    wide = pd.DataFrame(np.eye(40, 501)).add_prefix("x")
    with pytest.raises(InputError, match="limit is 500"):
        trained(wide.join(PEOPLE), feature=list(wide))


def test_the_simulation_catches_a_model_that_is_only_aimed_at_the_requirement(monkeypatch):
    monkeypatch.setattr(candidate, "safe_aims", lambda part, require, *_: candidate.plain_aims(part, require))
    monkeypatch.setattr(certificate, "pair_bounds", lambda *_: np.ones((2, 2)))
    assert misses(CLAIMS[0], CLAIMS[0].quick_runs).exceed(0.05)


def test_adult_is_certified_with_boosting(outside_data):
    """One split. The benchmarks run twenty."""
    roles = {"group": "sex", "label": "annual-income", "positive": ">50K", "require": "selection_rate=80"}
    found = evenhand.train(outside_data("adult.csv.gz"), **roles, model="boosting", alternatives=False)
    assert not {"sex", "race", "fnlwgt"} & set(found.features)
    assert found.certified and found.accuracy > 0.845  # 0.85, less two standard errors of one split
