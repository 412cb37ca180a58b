import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evenhand as face
from fairness_core.audit.guessing.roles import guess_audit, guess_rivals
from fairness_core.audit.guessing.starts import guess_edges, score_scale
from fairness_core.audit.roles import Roles
from fairness_core.tables import open_table
from sample_data import path

CASES = Path(__file__).parent.parent / "cases"
RANDOM = np.random.default_rng(0)
SIZE = 200
CHANCE = RANDOM.random(SIZE).round(3)
FIRST, SECOND = (RANDOM.integers(0, 2, SIZE) for _ in range(2))
AT_HALF = {"threshold": 0.5}


def rows(**columns):
    return pd.DataFrame({"sex": np.resize(["F", "M"], SIZE), **columns})


def asked(frame, **answers):
    guess = guess_audit(open_table(frame), answers)
    sure = {role: value for role, value in guess.sure.items() if role != "group"}
    return sure, {question.role: [one.name for one in question.choices] for question in guess.questions}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("y_pred_probability", {"score": "y_pred", "label": "y_test", **AT_HALF}),
        ("prediction_probability", {"score": "prediction", "label": "target", **AT_HALF}),
        ("prob_0", {"score": "prob_1", **AT_HALF}),
        ("credit_score", {"score": "y_prob", "label": "y_true", **AT_HALF}),
        ("row_number", {"prediction": "hired"}),
        ("body_weight", {"prediction": "prediction", "label": "label"}),
        ("model_column", {"score": "score", "label": "label", **AT_HALF}),
    ],
)
def test_the_known_faults_of_the_audits_guess(name, expected):
    file = CASES / f"guess_{name}.csv"
    assert asked(file) == (expected, {})
    rates = face.audit(file, **face.guess(file)).to_frame()["selection_rate"]
    assert rates.tolist() == [0.42, 0.66]


def test_the_known_faults_of_the_other_guesses():
    hmda = face.guess(CASES / "race_not_available.csv")
    assert (hmda["prediction"], hmda["positive"], "score" in hmda) == ("action_taken", ["1"], False)
    assert face.guess(CASES / "guess_history_birth_date.csv", "history")["time"] == "admission_date"
    log = {"action": "group", "group": "gender", "reward": "post_score"}
    assert face.guess(CASES / "guess_bandit_ab.csv", task="safe") == log
    assert "reward" not in face.guess(CASES / "cost_column.csv", "safe")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "compas_decile_counts.csv",
            {"score": "decile_score", "label": "two_year_recid", "count": "count", "adverse": True},
        ),
        ("berkeley_1973.csv", {"selected": "admitted", "total": "applicants"}),
        ("audit_template.csv", {"prediction": "decision", "label": "true_label"}),
    ],
)
def test_the_samples(name, expected):
    assert asked(path(name)) == (expected, {})


@pytest.mark.parametrize(
    ("columns", "role", "choices"),
    [
        ({"label": FIRST}, "prediction", ["label"]),
        ({"y_test": FIRST, "rf": CHANCE}, "prediction", ["rf", "y_test"]),
        ({"shortlisted": FIRST, "hired": SECOND}, "prediction", ["shortlisted", "hired"]),
        ({"y_prob": CHANCE, "approved": FIRST}, "prediction", ["y_prob", "approved"]),
        ({"prob_0": CHANCE}, "prediction", ["prob_0"]),
        ({"credit_score": 500 + 300 * CHANCE, "y": FIRST}, "prediction", ["credit_score", "y"]),
        ({"y_pred": FIRST, "has_phone": SECOND}, "label", ["has_phone"]),
        ({"prob_default": CHANCE, "repaid": FIRST}, "label", ["repaid"]),
        ({"prob_repay": CHANCE, "default": FIRST}, "label", ["default"]),
        ({"selected": np.where(FIRST, "X", "")}, "positive", ["X"]),
        ({"hired": FIRST, "weight": 1 + 5 * CHANCE}, "weight", ["weight"]),
        ({"hired": FIRST, "n": 1 + SECOND + FIRST}, "count", ["n"]),
        ({"y_pred": np.resize(["good", "good", "bad"], SIZE)}, "positive", ["good", "bad"]),
        ({"y_pred": np.resize([1, 1, 2], SIZE)}, "positive", ["1", "2"]),
    ],
)
def test_what_is_in_doubt_is_asked_and_not_guessed(columns, role, choices):
    sure, questions = asked(rows(**columns))
    assert questions[role] == choices
    assert sure.keys().isdisjoint(["prediction", "score", "label"] if role == "prediction" else [role])


def test_an_answer_settles_what_follows_from_it():
    frame = rows(y=FIRST, rf=CHANCE)
    assert asked(frame, score="rf") == ({"score": "rf", "label": "y", **AT_HALF}, {})


@pytest.mark.parametrize(
    ("values", "positive", "may_leave_out"),
    [
        (["Advance", "Reject"], ["Advance"], None),
        (["Selected", "Not selected"], ["Selected"], None),
        (["Hired", "Rejected", "Withdrew"], ["Hired"], ["Rejected", "Withdrew"]),
    ],
)
def test_decisions_in_words(values, positive, may_leave_out):
    sure, questions = asked(rows(status=np.resize(values, SIZE)))
    assert (sure, questions.get("keep")) == ({"prediction": "status", "positive": positive}, may_leave_out)


def test_a_value_past_the_first_rows_makes_the_positive_class_a_question():
    status = [*np.resize(["Hired", "Rejected"], 3000), "Second interview"]
    sure, questions = asked(pd.DataFrame({"sex": np.resize(["F", "M", "M"], 3001), "status": status}))
    assert "positive" not in sure and "Second interview" in questions["positive"]


def test_a_sorted_file_is_not_judged_by_its_start():
    score = np.sort(np.random.default_rng(1).random(9000))[::-1]
    frame = pd.DataFrame({"who": np.repeat(["Female", "Male"], 4500), "y_prob": score})
    assert {"group": ["who"], "score": "y_prob"}.items() <= face.guess(frame).items()


def test_the_bad_outcome_is_known_by_its_name():
    assert asked(CASES / "rejections.csv")[0] == {"selected": "rejected", "total": "n", "adverse": True}
    assert asked(rows(y_prob=CHANCE, default=FIRST))[0]["adverse"]
    reversed_label = {"label": "repaid", "positive": ["repaid=0"]}
    assert asked(rows(prob_default=CHANCE, repaid=FIRST), **reversed_label)[0]["adverse"]
    assert "adverse" not in asked(rows(y_prob=CHANCE, no_default=FIRST))[0]


def test_a_label_that_points_the_other_way_is_asked_about_and_then_reversed():
    frame = rows(approved=FIRST, default=SECOND)
    guess = guess_audit(open_table(frame), {})
    assert "label" not in guess.sure
    answered = guess_audit(open_table(frame), guess.questions[0].choices[0].options).sure
    reversed_by_hand = face.audit(frame.assign(y=1 - SECOND), group="sex", prediction="approved", label="y")
    result = face.audit(frame, **answered)
    assert result.audits == reversed_by_hand.audits and not result.warnings


def test_rivals_and_bands():
    table = open_table(path("lending_synthetic.csv"))
    roles = Roles().replaced({"group": "sex", "score": "established_score", "label": "repaid"})
    assert guess_rivals(table, roles) == ["revised_score"]
    assert (guess_edges(table.head()["age"]), guess_edges(table.head()["sex"])) == ((25, 45, 65), None)
    unnamed = open_table(rows(PINCP=FIRST, veteran_status=FIRST, old=SECOND, new=FIRST))
    assert guess_rivals(unnamed, roles.replaced({"score": (), "prediction": "old", "label": "PINCP"})) == [
        "new"
    ]


@pytest.mark.parametrize(
    "scores", [[1, 10], [300, 850], [0.001, 0.003], [-4.2, 7.7], [5, 5], [0, 1e9], [0.1, 0.9]]
)
def test_a_slider_reaches_every_score(scores):
    scale = score_scale(np.array(scores, dtype=float))
    assert scale.low <= min(scores) <= max(scores) <= scale.high
    assert scale.low <= scale.start <= scale.high
    assert 1 <= round((scale.high - scale.low) / scale.step) <= 500


def test_a_file_alone_prints_a_command_that_runs_and_passes_no_gate(evenhand):
    status, output, errors = evenhand("audit", CASES / "guess_y_pred_probability.csv", "--purpose", "lending")
    assert status == 2 and "Nothing was run" in errors and "No group column" not in errors
    assert "Auditing `y_pred` at 0.5 or more against `y_test`, by `sex`." in output
    line = next(line for line in output.splitlines() if line.strip().startswith("evenhand audit"))
    status, output, _ = evenhand(*shlex.split(line)[1:])
    assert status == 0 and "42.0%" in output and "main metrics" in " ".join(output.split())


def test_the_suggestion_lists_what_is_open_and_keeps_json_clean(evenhand):
    _, output, _ = evenhand("audit", path("lending_synthetic.csv"))
    assert "--score=revised_score  (numbers from 0.002 to 0.999)" in output
    status, output, errors = evenhand("audit", path("lending_synthetic.csv"), "--json")
    assert (status, output) == (2, "") and "--label=repaid" in errors
    assert "--action=group" in evenhand("safe", CASES / "guess_bandit_ab.csv")[1]
    assert evenhand("audit", path("lending_synthetic.csv"), "--group", "sex")[1] == ""


def test_a_suggestion_does_not_hide_an_error_that_is_not_about_columns(evenhand):
    status, _, errors = evenhand("audit", path("lending_synthetic.csv"), "--alpha", "7")
    assert status == 2 and "--alpha" in errors and "Nothing was run" not in errors


@pytest.mark.parametrize("name", ["amounts", "classes", "safe", "bandits", "history"])
def test_every_command_that_suggests_columns_does_so_in_place_of_an_error(evenhand, name):
    status, output, errors = evenhand(name, path("loan_book_synthetic.csv"))
    assert status == 2 and output.startswith("Judging by the names") and "Nothing was run" in errors


def test_an_unknown_task_is_refused():
    with pytest.raises(face.InputError, match="'audit', 'safe', 'history'"):
        face.guess(path("berkeley_1973.csv"), "rescue")
