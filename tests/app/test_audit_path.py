"""From an upload, through its questions, to the steps that the data allow."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fairness_core.audit.purposes import PURPOSES
from sample_data import path
from tests.app.auditing import PURPOSE, UPLOAD, at_step, dropped, findings, reported, saved, uploaded
from tests.app.wandering import Visitor

CASES = Path(__file__).parent.parent / "cases"
LOANS = pd.read_csv(path("lending_synthetic.csv")).head(3000)[["sex", "repaid", "established_score"]]


def just_dropped(content, purpose="hiring"):
    app = dropped(Visitor("audit"), UPLOAD, content.read_bytes() if isinstance(content, Path) else content)
    return app.give(PURPOSE, purpose) if purpose else app


def sentence(app):
    body = next(one.proto.body for one in app.get("html") if "read-back" in one.proto.body[:30])
    return html.unescape(re.sub("</?(p|span)[^>]*>", "", re.sub("</?code>", "`", body)))


def question(app):
    return next(one for one in app.controls("**") if one.label != PURPOSE)


def tabs(app):
    return [tab.label for tab in app.tabs]


def is_held_back(app):
    return app.control("Show the findings").disabled and not at_step(app, "Findings").findings


def test_no_finding_comes_before_the_purpose_and_the_choice_is_read_back():
    app = just_dropped(CASES / "guess_y_pred_probability.csv", purpose=None)
    assert sentence(app).startswith("Auditing `y_pred` at 0.5 or more against `y_test`, by `sex`.")
    assert is_held_back(app)
    assert is_held_back(app.give(PURPOSE, "lending"))
    question(app).set_value("The good outcome").run().give("Score threshold", 0.6)
    assert "at 0.6 or more" in sentence(
        app
    ) and "applicants are approved: the favourable outcome" in sentence(app)
    assert "main metric" in findings(app)


def test_a_doubt_about_the_decision_is_asked_with_the_columns_values():
    app = just_dropped(CASES / "two_thresholds.csv")
    assert is_held_back(app) and "numbers from" in question(app).options[0]
    question(app).set_value("xgb").run()
    assert sentence(app).startswith("Auditing `xgb` at 0.5 or more against `y`") and app.findings


def test_a_column_chosen_by_hand_answers_the_question_and_is_guessed_from():
    app = (
        just_dropped(CASES / "two_thresholds.csv").give("Each row gives", "score").give("Score column", "rf")
    )
    assert len(app.controls("**")) == 1 and "`rf` at 0.5 or more against `y`" in sentence(app)


def test_a_guess_of_the_bad_outcome_goes_with_its_column():
    rejected = np.resize([1, 0, 0], 90)
    frame = pd.DataFrame({"sex": ["F", "M"] * 45, "rejected": rejected, "x": 1 - rejected})
    app = just_dropped(frame, "other")
    assert "is the adverse outcome" in sentence(app)
    assert "is the favourable outcome" in sentence(app.give("Decision column", "x"))


def test_in_hiring_those_who_are_not_rejected_are_the_selected():
    app = just_dropped(pd.DataFrame({"sex": ["F", "M"] * 45, "rejected": np.resize([1, 0, 0], 90)}))
    assert "with `0` as positive" in sentence(app) and "66.7% for “F”" in findings(at_step(app, "Findings"))


def test_it_asks_whether_a_blank_means_no_and_the_settings_keep_the_answer():
    app = just_dropped(CASES / "blank_means_no.csv")
    assert is_held_back(app)
    question(app).set_value("A blank means no").run()
    assert "50.0% for the group “Male”" in findings(app) and "20.0% for “Female”" in findings(app)
    assert saved(app)["roles"]["blank"] == {"hired": "no"}


def test_it_asks_which_codes_are_positive_and_which_to_leave_out():
    actions = [1, 2, 3, 3, 4] * 20 + [1, 3, 3, 3, 4] * 20
    app = just_dropped(pd.DataFrame({"sex": ["F"] * 100 + ["M"] * 100, "action_taken": actions}), "lending")
    assert is_held_back(app) and any("application denied" in one for one in question(app).options)
    question(app).set_value(["1", "2"]).run()
    assert "40.0% for the group “F”" in findings(app)
    assert "50.0% for the group “F” (80 people) and 25.0% for “M”" in findings(
        app.give("**Choose any values", ["4"])
    )


def test_a_doubtful_weight_is_used_only_if_the_visitor_says_so():
    app = just_dropped(CASES / "weighted_hiring.csv")
    assert is_held_back(app)
    assert "weighted" not in findings(question(app).set_value("").run())
    assert "weighted selection rate" in findings(question(app).set_value("w").run())


def test_reset_keeps_the_answers_to_the_questions():
    app = just_dropped(CASES / "blank_means_no.csv")
    before = findings(at_step(question(app).set_value("A blank means no").run(), "Findings"))
    assert findings(app.give("BPS target", 10.0)) != before == findings(app.press("Reset"))


def test_the_next_file_is_asked_afresh():
    app = just_dropped(CASES / "blank_means_no.csv")
    question(app).set_value("A blank means no").run()
    dropped(at_step(app, "Report").press("Remove file"), UPLOAD, (CASES / "blank_means_no.csv").read_bytes())
    assert (app.control(PURPOSE).value, question(app).value) == (None, None)
    assert app.page.choices.answer("step") == "Data"


@pytest.mark.parametrize("purpose", PURPOSES)
def test_the_purpose_sets_the_steps_and_the_papers(purpose):
    app = at_step(uploaded(LOANS, purpose=purpose), "Look closer")
    assert ("Selection" in tabs(app)) == (purpose not in ("risk", "medical"))
    assert ("Local Law 144:" in reported(app)) == (purpose == "hiring")
    assert (app.control("Make the summary").proto.type == "primary") == (purpose == "hiring")
    assert "Selection" in tabs(at_step(app.give("Every step", True), "Look closer"))


def test_what_a_purpose_set_can_be_changed_and_another_purpose_starts_afresh():
    app = uploaded(LOANS, purpose="lending").give("Main metrics", ["npv"]).give("Being selected is", True)
    assert "parity of the negative predictive value" in app.findings[0]
    assert saved(app)["criteria"]["lead"] == ["npv"]
    app.give(PURPOSE, "medical")
    assert app.control("Main metrics").value == ["fnr", "fpr", "ppv"]
    assert app.control("Being selected is").value is False


def test_only_the_steps_that_the_data_allow_are_offered_and_the_rest_are_named():
    app = Visitor("audit", {"choice.data": "Hiring", "step": "Improve"})
    assert "Models" in tabs(app) and "Certify" not in tabs(app)
    assert any("“Certify” needs scores and true labels" in caption.value for caption in app.caption)
    assert "Certify" in tabs(app.give("Data", "COMPAS"))


def test_the_first_screen_has_each_groups_confusion_counts():
    table = Visitor("audit").dataframe[-1].value.set_index("Group")
    assert table.loc["Caucasian", ["TP", "FP", "FN", "TN", "FPR"]].tolist() == [
        "505",
        "349",
        "461",
        "1,139",
        "23.5%",
    ]


def test_a_file_dropped_on_home_opens_in_the_audit():
    app = dropped(Visitor("home"), "**Audit your own file", LOANS)
    assert app.page.name == "audit" and "`established_score`" in sentence(app)


def test_a_log_in_doubt_is_asked_about_too():
    log = pd.read_csv(CASES / "control_arm.csv").rename(columns={"y": "paid"})
    app = Visitor("bandits", {"log.source": "Your own log"})
    dropped(app, "An experiment's log", log)
    assert not app.findings and "reward" in question(app).label
    assert question(app).set_value("paid").run().findings


def test_a_lender_is_asked_what_a_high_score_means():
    risk = np.tile(np.linspace(0.01, 0.99, 200), 2) * np.repeat([1, 0.55], 200)
    rows = pd.DataFrame({"sex": np.repeat(["F", "M"], 200), "y_pred": risk.round(3)})
    app = dropped(Visitor("audit", {"choice.data": "Your file"}), UPLOAD, rows).give(PURPOSE, "lending")
    (question,) = (one for one in app.radio if "What does a high" in one.label)
    assert not findings(app)
    question.set_value("The bad outcome").run()
    assert "flags the group “F”" in findings(at_step(app, "Findings"))


def test_the_first_screen_says_when_pooling_reverses_the_gap():
    app = Visitor("audit", {"choice.data": "Berkeley"})
    assert "Simpson's paradox" in findings(app)
    for step in ("Selection", "Findings"):
        assert "by an amount that may be due to chance" in findings(at_step(app, step))
    assert "Simpson's paradox" not in findings(app.give("Compare within", ""))


def test_selection_points_to_a_flag_in_another_group_column():
    app = Visitor("audit", {"choice.data": "Hiring", "step": "Selection"})
    assert "By sex, the four-fifths rule flags no group" in findings(app)
    assert "To see the details, compare by sex & race." in html.unescape(findings(app))
    assert "To see the details" not in findings(app.give("Compare by", "sex & race"))
