import pytest

from dashboard.lessons import on_agents, on_audits
from tests.app.wandering import Visitor, change_a_control, changing, following, reset, wander


@pytest.mark.parametrize("name", [*on_audits.LESSONS, *on_agents.LESSONS])
def test_each_control_changes_the_finding_and_no_end_of_it_fails(name):
    app = Visitor("lessons", {"choice.lesson": name})
    ends = {
        "slider": lambda widget: [type(widget.value)(widget.max), type(widget.value)(widget.min)],
        "select_slider": lambda widget: [type(widget.value)(widget.options[end]) for end in (-2, 0)],
        "radio": lambda widget: widget.options,
        "toggle": lambda widget: [not widget.value, widget.value],
    }
    findings = set()
    for kind, values in ends.items():
        for place, widget in enumerate(app.get(kind)):
            for value in values(widget):
                app.get(kind)[place].set_value(value).run()
                findings |= set(app.findings)
    assert len(findings) > 1


@pytest.mark.parametrize(
    ("name", "settings", "said", "not_said"),
    [
        ("Impossibility", {}, "None of the 100 settings brings all three to 95", "get there"),
        ("Small samples", {"samples.size": 5000}, "flags none of the 6 groups, compared with", "Yet"),
        ("Simpson's paradox", {"paradox.within": True}, "at 0.86 to 1.33 times the rate", "at 1.06 times"),
        ("The price of safety", {}, "gains over choosing at random", "greedy gain"),
        ("A reward hack", {"hack.late_deaths": True}, "with a chance of over 99.9%", "was possible"),
    ],
)
def test_a_finding_agrees_with_itself_and_names_its_measure(name, settings, said, not_said):
    app = Visitor("lessons", {"choice.lesson": name} | {f"lessons.{key}": settings[key] for key in settings})
    shown = next(each.proto.body for each in app.get("html") if 'class="finding' in each.proto.body)
    assert said in shown
    assert not_said not in shown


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
