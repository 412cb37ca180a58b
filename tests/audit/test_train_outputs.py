"""Messy features, the files that are taken away, and the scikit-learn estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import evenhand as library
from benchmarks.confidence.training import FEATURES, applicants
from fairness_core.base.errors import InputError

random = np.random.default_rng(2)
PEOPLE = applicants(random, 3_000).drop(columns="person")
MESSY = PEOPLE.assign(
    skill=PEOPLE.skill.where(random.random(len(PEOPLE)) > 0.1),
    district=pd.cut(PEOPLE.district, [-9, -1, 0, 1, 9], labels=["=West", "North", "South", "East"]).astype(
        str
    ),
    owner=random.choice(["yes", "no", ""], len(PEOPLE)),
)
OPTIONS = {"group": "group", "label": "label", "require": "selection_rate=70", "alternatives": False}
FLAGS = ["--group=group", "--label=label", "--require=selection_rate=70", "--no-alternatives"]


@pytest.fixture(scope="module")
def model():
    return library.train(MESSY, **OPTIONS).model


def test_the_coefficients_give_the_scores_with_gaps_and_unseen_categories(model):
    new = MESSY.head(50).assign(district=["Moon", None, *MESSY.district[2:50]])
    terms = model.coefficients.set_index(["feature", "value"]).coefficient
    gap = "(missing or never seen)"
    by_hand = terms["(intercept)", "everyone"] + terms["history", "for each unit"] * new.history
    by_hand += (terms["skill", "for each unit"] * new.skill).fillna(terms["skill", gap])
    by_hand += new.district.map(terms["district"]).fillna(terms["district", gap])
    by_hand += new.owner.map({"yes": terms["owner", "yes"], "no": 0}).fillna(terms["owner", gap])
    np.testing.assert_allclose(model.decision_function(new), by_hand)


@pytest.mark.parametrize("kind", ["logistic", "boosting"])
def test_a_decision_depends_on_its_own_row_however_the_rows_are_given(kind, tmp_path):
    model, new = library.train(MESSY, **OPTIONS, model=kind).model, MESSY.head(60).drop(columns="group")
    new.loc[0, "district"] = "Moon"
    new.to_csv(file := tmp_path / "new.csv", index=False)
    scores = model.decision_function(new)
    typed = new.assign(owner=new.owner.map({"yes": 1.0, "no": 0.0}), district=new.district.astype("category"))
    for same in (file, new[new.columns[::-1]], pd.read_csv(file), typed):
        np.testing.assert_allclose(model.decision_function(same), scores)
    for row in (0, int(new.skill.isna().argmax())):
        assert model.decision_function(new.iloc[[row]]) == pytest.approx(scores[row])
    with pytest.raises(InputError, match="needs 'skill'"):
        model.predict(new.drop(columns="skill"))


def test_a_row_with_no_features_is_warned_of(model):
    new = MESSY.head(5).reindex(range(6)).assign(note="kept")
    assert "Every feature is missing in 1 row" in model.decide(new).warnings[-1]


def test_an_id_a_leak_and_a_twin_of_the_group_are_warned_of():
    more = {
        "row": np.arange(len(PEOPLE)),
        "client_id": [f"c{row}" for row in range(len(PEOPLE))],
        "paid": PEOPLE.label * 100 + PEOPLE.skill,
        "title": PEOPLE.group.map({0: "Mr", 1: "Ms"}),
    }
    found = library.train(
        PEOPLE.assign(**more), **OPTIONS | {"require": "tpr=80"}, feature=[*FEATURES, *more]
    )
    about = {name: " ".join(note for note in found.warnings if f"'{name}'" in note) for name in more}
    assert "looks like an ID" in about["row"] and "looks like an ID" in about["client_id"]
    assert "predicts the true label almost" in about["paid"] and "reveal the true label" in " ".join(
        repr(found).split()
    )
    assert "under another name" in about["title"] and "title" not in found.features


def test_the_command_writes_predictions_and_coefficients(evenhand_json, tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    MESSY.to_csv("old.csv", index=False)
    MESSY.head(200).drop(columns=["group", "label"]).assign(decision="?").to_csv("new.csv", index=False)
    files = ["--predict=new.csv", "--predictions=out.csv", "--coefficients=terms.csv"]
    assert evenhand_json("train", "old.csv", *FLAGS, *files)["certified"] is True
    out = pd.read_csv("out.csv")
    assert out["decision (2)"].tolist() == model.predict(MESSY.head(200)).tolist()
    assert "'=West" in set(out.district)
    np.testing.assert_allclose(pd.read_csv("terms.csv").coefficient, model.coefficients.coefficient)


def test_a_record_counts_the_attempts_on_the_same_data(tmp_path):
    options = OPTIONS | {"record": (record := tmp_path / "record.csv")}
    counts = [len(library.train(PEOPLE, **options, seed=seed).attempts) for seed in (0, 0, 1)]
    assert counts == [1, 1, 2] and len(library.train(PEOPLE.head(2000), **options).attempts) == 1
    third = library.train(PEOPLE, **options, delta=0.1)
    assert "3 different settings have been tested" in third.warnings[0] and "20%" in third.warnings[0]
    tests = pd.read_csv(record).query("measured_on == 'held-out people'")
    assert len(tests) == 4 and tests.accuracy.iloc[-1] == pytest.approx(third.accuracy)


def test_without_a_certificate_no_predictions_are_written(tmp_path):
    options = OPTIONS | {"require": "tpr=99", "predict": PEOPLE, "predictions": tmp_path / "out.csv"}
    assert "nothing is written" in library.train(PEOPLE.head(300), **options).warnings[0]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"predict": PEOPLE}, "Give both"),
        ({"coefficients": "c.csv", "model": "boosting"}, "Coefficients are not available"),
        ({"coefficients": "c.csv", "record": "c.csv"}, "same name"),
        ({"coefficients": "model.pkl"}, "not a type of file"),
        ({"record": "mine.csv"}, "not a record"),
        ({"predict": "mine.csv", "predictions": "mine.csv"}, "is an input"),
        ({"predict": "mine.csv", "predictions": "out.csv", "feature": "skill"}, "needs 'skill'"),
    ],
)
def test_a_mistake_about_files_is_found_before_the_wait(options, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=words):
        library.train(PEOPLE, **OPTIONS, **options, progress=lambda *_: pytest.fail("The work began."))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learns_estimator_checks():
    check_estimator(library.FairClassifier(require={"tpr": 90}))


def test_a_sensitive_column_that_is_also_in_x_keeps_its_name_and_is_not_used():
    classifier, X = library.FairClassifier({"selection_rate": 40}), PEOPLE[["skill", "group"]]
    with pytest.warns(UserWarning, match="does not use 'group' to decide"):
        result = classifier.fit(X, PEOPLE.label, PEOPLE.group).result_
    assert (result.by, result.features) == (("group",), ("skill",))
    assert classifier.score(X, PEOPLE.label) > 0.6
    with pytest.raises(InputError, match="Every column of X is a sensitive feature"):
        classifier.fit(X[["group"]], PEOPLE.label, PEOPLE.group)
    result = classifier.fit(X[["skill"]], PEOPLE.label, PEOPLE.group.rename("skill")).result_
    assert (result.by, result.features) == (("skill (sensitive feature)",), ("skill",))


def test_the_estimator_is_train_and_keeps_its_classes(model):
    X, y = MESSY.drop(columns=["group", "label"]), MESSY.label.map({True: "repaid", False: "defaulted"})
    fitted = library.FairClassifier({"selection_rate": 70}).fit(X, y, sensitive_features=MESSY.group)
    assert fitted.certified_ and fitted.result_.by == ("group",)
    again = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(again.predict(X) == "repaid", model.predict(X))


def test_the_estimator_works_in_a_pipeline_and_in_cross_validation():
    encode = make_column_transformer(
        (OneHotEncoder(), ["district"]), (StandardScaler(), ["skill", "history"]), sparse_threshold=1
    )
    pipeline = make_pipeline(encode, library.FairClassifier({"selection_rate": 70}))
    pipeline.fit(MESSY, MESSY.label, fairclassifier__sensitive_features=MESSY.group)
    assert pipeline[-1].certified_ and pipeline.score(MESSY, MESSY.label) > 0.72
    with sklearn.config_context(enable_metadata_routing=True):
        groups = {"sensitive_features": MESSY.group}
        folds = cross_validate(pipeline, MESSY, MESSY.label, params=groups, cv=2, return_estimator=True)
    assert [one[-1].result_.training_people for one in folds["estimator"]] == [900, 900]


def test_the_estimator_never_lacks_a_certificate_in_silence():
    few = PEOPLE.head(200)
    for groups in (None, few.group):
        with pytest.warns(UserWarning) as caught:
            fitted = library.FairClassifier({"tpr": 99}).fit(few[FEATURES], few.label, groups)
        assert not fitted.certified_ and "not certified" in str(caught[-1].message)
        with pytest.raises(InputError):
            fitted.set_params(uncertified="raise").fit(few[FEATURES], few.label, groups)


@pytest.mark.parametrize("names", [["group", "label", "person"], ["band_<5", "band_>5", "?"]])
def test_the_estimator_takes_features_whose_names_clash(names):
    X = PEOPLE[FEATURES].set_axis(names, axis=1)
    fitted = library.FairClassifier({"selection_rate": 40}).fit(X, PEOPLE.label, PEOPLE.group)
    assert len(fitted.result_.features) == 3 and fitted.score(X, PEOPLE.label) > 0.75
