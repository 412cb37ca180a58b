from itertools import product

import pytest

from dashboard.lessons import on_agents, on_audits
from dashboard.shared import memory
from dashboard.shared.text import literal
from fairness_core.lessons import checking, price
from fairness_core.rescue import load_scenario
from tests.app.wandering import CONTROLS, Visitor, change_a_control, changing, following, reset, wander


@pytest.mark.parametrize(("name", "lesson"), (on_audits.LESSONS | on_agents.LESSONS).items())
def test_the_page_shows_only_the_controls_and_words_that_the_sweep_checks(name, lesson):
    """The sweep is tests/lessons/test_words.py."""
    app = Visitor("lessons", {"choice.lesson": name})
    drawn = [one for one in app.controls() if one.type in CONTROLS and one.label != "Lesson"]
    assert [one.label for one in drawn] == [control.label for control in lesson.controls]
    first, *others = lesson.controls
    value = first.options.get("options", [first.options.get("min_value", not first.default)])[0]
    value = first.options["options"][1] if value == first.default else value
    before = app.screen()
    scene = lesson.scene(value, *(control.default for control in others))
    assert app.give(first.label, value).findings == [scene.finding.headline]
    assert app.screen() != before
    texts = [lesson.task, f"**{literal(scene.chart.title)}**", f"**What to notice.** {literal(scene.notice)}"]
    assert [each.value for each in app.markdown] == texts


@pytest.mark.parametrize(
    ("name", "module", "slow"),
    [("The price of safety", price, "price_of_safety"), ("Checking monthly", checking, "false_alarms")],
)
def test_a_prepared_lesson_runs_no_simulation_when_a_control_moves(name, module, slow, monkeypatch):
    lesson, calls = (on_audits.LESSONS | on_agents.LESSONS)[name], []
    monkeypatch.setattr(memory, "_shared", {})
    monkeypatch.setattr(module, slow, lambda *arguments: calls.append(arguments))
    monkeypatch.setattr(module, "scene", lambda *_: None)
    list(lesson.prepare())
    prepared = len(calls)
    for values in product(*(control.options.get("options", [1, 36]) for control in lesson.controls)):
        lesson.scene(*values)
    assert len(calls) == prepared > 1


def test_any_actions_show_what_a_fresh_visit_would():
    links = [
        {"choice.lesson": "Small samples", "lessons.samples.size": "50", "lessons.samples.draw": "1e400"},
        {"choice.lesson": "Intersections", "lessons.intersections.by": "race"},
        {"choice.lesson": "Nothing", "lessons.impossibility.Caucasian": "3"},
        {},
    ]
    actions = [changing(but=["Lesson"]), change_a_control, changing(only=["Lesson"]), following(links), reset]
    wander("lessons", actions, steps=14)


def test_a_lessons_link_opens_its_case_whatever_was_set_there_before():
    app = Visitor("bandits", {"bandits.share": "70", "bandits.view": "Tables"})
    app.follow({"choice.lesson": "The price of safety"}, "lessons").press("Open the safe learner")
    assert (app.control("The minority's share").value, app.query_params) == (25, {"bandits.rows": "500"})


def test_the_reward_hack_states_the_discount_that_its_rewards_depend_on():
    shrinks = 1 - load_scenario("loophole").discount
    assert f"shrinks these rewards by {shrinks:.0%}." in on_agents.LESSONS["A reward hack"].task
