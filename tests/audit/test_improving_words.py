"""What Why, Models, Certify and Train say must not mislead, nor keep quiet about rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import evenhand
from fairness_core.audit.certificate import present as certificate
from fairness_core.audit.certificate import words as certificate_words
from fairness_core.audit.comparison import present as comparison
from fairness_core.audit.explanation import present as explanation
from fairness_core.audit.report.facts import Taken
from fairness_core.audit.steps import STEPS
from fairness_core.audit.training import present as training
from fairness_core.audit.training import words as training_words

LOANS = pd.read_csv(evenhand.sample("lending_synthetic.csv"))
GAPPY = LOANS.assign(revised_score=LOANS.revised_score.mask(LOANS.index < 101))
ROLES = {"group": "sex", "label": "repaid", "score": "revised_score", "threshold": 0.5}


@pytest.fixture(scope="module")
def trained():
    features = ["income", "district"]
    return evenhand.train(GAPPY, **ROLES, feature=features, require={"tpr": 60}, alternatives=False)


@pytest.fixture(scope="module")
def dearer():
    roles = ROLES | {"group": "ethnicity", "score": "established_score", "threshold": 0.8}
    return evenhand.certify(LOANS, **roles, require={"tpr": 80}, cost={"fp": 5, "fn": 1})


def test_an_unexplained_part_that_may_be_zero_gives_both_ends():
    found = evenhand.explain(
        LOANS, group="ethnicity", score="established_score", threshold=0.5, feature="age"
    )
    found = replace(found, gap=-0.147, unexplained=0.02, unexplained_low=-0.002, unexplained_high=0.042)
    said = "widens the gap by at most 0.2 points, or narrows it by at most 4.2"
    assert said in explanation.finding(found).detail


def test_each_step_says_which_rows_it_left_out(trained):
    both = ROLES | {"score": ["established_score", "revised_score"]}
    for blocks in (
        explanation.present(evenhand.explain(GAPPY, **ROLES, feature="income")),
        comparison.present(evenhand.compare(GAPPY, **both, incumbent="established_score")),
        certificate.present(evenhand.certify(GAPPY, **ROLES, require={"tpr": 80})),
        training.present(trained),
    ):
        assert any("101 for no value in 'revised_score'" in getattr(one, "text", "") for one in blocks)


def test_a_group_whose_errors_cost_more_is_not_said_to_lose_nothing(dearer):
    assert set(certificate.sheets(dearer)[1].frame["Worse off in"]) == {"cost of errors"}


def test_a_crowded_report_names_the_drawbacks(dearer, trained):
    said = certificate_words.in_brief(dearer, dearer.candidate)
    assert "useless" in said and "68% get the favourable outcome" in said and "errors cost more" in said
    again = trained.after([trained.attempts[0].model_copy(update={"settings": "others"})])
    assert "one of 2 attempts" in training_words.in_brief(again, again.candidate)
    assert "attempts" not in training_words.in_brief(trained, trained.candidate)


def test_a_report_does_not_speak_python(dearer):
    (notes,) = Taken(next(step for step in STEPS if step.name == "certify"), dearer, []).notes([])
    assert any(note.endswith("set “Share to approve” (--approve).") for note in notes.items)


def test_predict_warns_of_values_that_it_cannot_use(trained):
    with pytest.warns(UserWarning, match="Mars"):
        trained.tested_rule.predict(LOANS.head(3).assign(district="Mars"))


def test_a_model_in_use_that_changes_the_split_makes_another_attempt(tmp_path):
    own = {"feature": "income", "require": {"tpr": 60}, "alternatives": False, "record": tmp_path / "r.csv"}
    for score, attempts in (("established_score", 1), ("revised_score", 2), ("revised_score", 2)):
        assert len(evenhand.train(GAPPY.head(2000), **ROLES | {"score": score}, **own).attempts) == attempts


def test_a_certificate_for_one_metric_names_a_gap_that_it_leaves_in_an_error_rate():
    random = np.random.default_rng(0)
    group = np.repeat(["a", "b"], 10_000)
    label = random.random(len(group)) < 0.5
    signal = label + random.normal(0, 0.5, len(group))

    def findings(shift):
        rows = pd.DataFrame({"g": group, "y": label, "x": signal + shift * ((group == "b") & ~label)})
        roles = {"group": "g", "label": "y", "require": {"tpr": 80}}
        trained = evenhand.train(rows, feature="x", alternatives=False, **roles)
        return training_words.finding(trained), certificate_words.finding(
            evenhand.certify(rows, score="x", **roles)
        )

    for found in findings(0.2):
        assert "does not cover the gap in the false positive rate (estimated BPS" in found.headline
        assert found.tone == "unsure"
    assert [found.tone for found in findings(0)] == ["good", "good"]
