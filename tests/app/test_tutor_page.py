import sqlite3

import pytest

from dashboard.shared import memory
from dashboard.tutor import room
from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Attempt, Policy
from fairness_core.tutor.material import QUESTIONS, ROLES, TUTORIALS, dollar
from tests.app.wandering import Visitor, change_a_control, following, pressing, wander


@pytest.fixture
def log(tmp_path, monkeypatch):
    """The log of a room in which every student is misled."""
    path = tmp_path / "class.db"
    class_log.prepare(path)
    monkeypatch.setattr(room, "current", room.Room(Policy({"discriminatory": 1.0}, minority_share=1), path))
    return path


def click(app, *labels):
    for label in labels:
        next(button for button in app.button if button.label.startswith(label)).click().run()
        assert not app.exception


def finding(app):
    return next(each.proto.body for each in app.get("html") if "finding " in each.proto.body)


def test_without_a_class_log_nothing_is_written(monkeypatch):
    monkeypatch.setattr(sqlite3, "connect", lambda *_, **__: pytest.fail("a database was opened"))
    app = Visitor("tutor")
    assert "Nothing is recorded" in app.markdown[0].value
    click(app, "I agree", "Start the quiz")
    for box, question in zip(app.number_input, QUESTIONS, strict=True):
        box.set_value(dollar(*question))
    click(app, "Hand in")
    assert "You scored 10 out of 10" in finding(app)
    assert "This class" not in Visitor("bandits").selectbox(key="log.source").options


def test_an_attempt_is_recorded_once_and_the_misled_are_told(log):
    app = Visitor("tutor")
    click(app, "I agree", "Start the quiz")
    assert class_log.read(log).empty
    click(app, "Hand in")
    assert "You were taught the wrong formula, on purpose." in finding(app.run())
    assert "The quiz is marked with the right formula." in finding(app)
    assert r"\times" in app.latex[0].value
    assert class_log.read(log).to_numpy().tolist() == [["minority", "discriminatory", 1, 0]]


def test_a_student_who_stops_is_debriefed_and_not_recorded(log):
    app = Visitor("tutor")
    click(app, "I agree", "Stop and read")
    assert "the wrong formula" in finding(app)
    assert class_log.read(log).empty


def test_a_score_that_could_not_be_recorded_is_kept_for_another_try(log):
    app = Visitor("tutor")
    away = log.rename(log.with_name("away.db"))
    click(app, "I agree", "Start the quiz", "Hand in")
    assert "not in the class log" in app.error[0].value
    away.rename(log)
    click(app, "Try recording")
    assert (len(app.error), len(class_log.read(log))) == (0, 1)


def test_the_bandits_page_shows_a_class_of_any_size_and_keeps_its_log_private(log, monkeypatch):
    app = Visitor("bandits")
    monkeypatch.setattr(memory, "_shared", {})
    app.selectbox(key="log.source").set_value("This class").run()
    assert app.findings == ["Nobody has handed in the quiz yet."]
    cells = [(role, tutorial) for role in ROLES for tutorial in TUTORIALS] * 2
    for number, cell in enumerate(cells):
        class_log.record(log, Attempt(str(number), *cell, 1 / 3), number % 11)
        if number == 3:
            click(app, "Load the latest")
            assert app.dataframe[0].value["Students"].tolist() == ["1"] * 4
            assert app.get("plotly_chart") and app.control("Run all the learners").disabled
    click(app, "Load the latest")
    assert (
        "minority's mean score was 7.0 out of 10 (2 students) and the majority's was 4.0" in app.findings[0]
    )
    assert any("No Solution Found" in each.value for each in app.markdown)
    app.give("Run all the learners", True)
    assert "No Solution Found" in finding(app) and not app.error
    assert set(memory._shared) == {"study world", "students needed"}
    app.give("Run all the learners", False).press("Open the synthetic study")
    assert app.selectbox(key="log.source").value == "Synthetic study"


def test_a_link_keeps_the_attempt_and_its_answers_and_the_next_attempt_starts_blank():
    app = Visitor("tutor").press("I agree")
    tutorial = app.screen()
    assert app.follow({}).screen() == tutorial and not app.controls("Reset")
    app.press("Start the quiz").number_input[0].set_value(7).run()
    assert app.follow({}).number_input[0].value == 7
    assert not app.query_params
    app.press("Stop").press("Start again").press("I agree").press("Start the quiz")
    assert app.number_input[0].value is None


@pytest.mark.parametrize(("first", "rows"), [(("Start the quiz", "Hand in"), 1), (("Stop",), 0)])
def test_a_retake_is_not_logged_and_the_student_is_told(log, first, rows):
    app = Visitor("tutor")
    click(app, "I agree", *first, "Start again")
    assert "This is a retake, so it is not logged" in app.info[0].value
    click(app, "I agree", "Start the quiz", "Hand in")
    assert "the wrong formula" in finding(app)
    assert any("This is a retake" in each.value for each in app.caption)
    assert len(class_log.read(log)) == rows


def test_any_actions_show_what_a_fresh_visit_would_and_log_at_most_the_first_attempt(log):
    scores = []

    def hand_in(visitor, rng):
        for label in ("Start again", "I agree", "Start the quiz"):
            if visitor.controls(label):
                visitor.press(label)
        scores.append(int(visitor.press("Hand in").findings[0].split()[2]))

    def answer_rightly(visitor, rng):
        place = rng.randrange(len(QUESTIONS))
        return (
            bool(visitor.number_input)
            and visitor.number_input[place].set_value(dollar(*QUESTIONS[place])).run()
        )

    onward = [pressing("I agree", "Start")] * 4
    actions = [*onward, answer_rightly, answer_rightly, change_a_control, hand_in, pressing("Stop")]
    wander("tutor", [*actions, following([{}])], steps=30, is_refused=lambda visitor: bool(visitor.error))
    assert len(scores) > 1
    assert class_log.read(log)["score"].tolist() in ([], scores[:1])
