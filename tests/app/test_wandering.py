"""The random-action test can fail."""

import pytest

from dashboard.shared.case import Case
from tests.app.wandering import changing, wander

LESSON = {"choice.lesson": "Simpson's paradox"}
ACTIONS = [changing(but=["Lesson"])]


def test_a_result_that_is_remembered_under_too_short_a_key_is_caught(monkeypatch):
    remember = Case.remember
    monkeypatch.setattr(Case, "remember", lambda case, kind, _, work, **__: remember(case, kind, 0, work))
    with pytest.raises(AssertionError, match="Look within departments = True"):
        wander("lessons", ACTIONS, steps=1, link=LESSON)


def test_a_report_that_says_something_else_is_caught():
    with pytest.raises(AssertionError, match="Something else"):
        wander("lessons", ACTIONS, steps=1, link=LESSON, report=lambda _: "Something else")


def test_a_page_that_refuses_every_case_is_caught():
    with pytest.raises(AssertionError, match="Only 0 of 2"):
        wander("lessons", ACTIONS, steps=2, link=LESSON, is_refused=lambda _: True)
