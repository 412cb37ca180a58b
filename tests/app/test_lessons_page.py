import pytest

from dashboard.lessons_page import on_agents, on_audits


@pytest.mark.parametrize("name", [*on_audits.LESSONS, *on_agents.LESSONS])
def test_each_control_changes_the_finding_and_no_end_of_it_fails(open_page, name):
    app = open_page("lessons")
    app.session_state["choice.lesson"] = name
    app.run()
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
                assert not app.exception
                findings |= {
                    element.proto.body for element in app.get("html") if "finding " in element.proto.body
                }
    assert len(findings) > 1
