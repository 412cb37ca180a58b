from tests.app.auditing import at_step
from tests.app.wandering import Visitor


def widget(app, kind, label):
    return next(element for element in app.get(kind) if element.label == label)


def test_the_page_says_what_a_cut_loses_and_offers_what_the_command_does():
    app = at_step(Visitor("audit"), "Report")
    [warning] = [element.value for element in app.warning if "scoring tables" in element.value]
    assert "keep-scores" not in warning.replace("\\", "")

    widget(app, "checkbox", "Keep each score").check().run()
    widget(app, "selectbox", "Case of names").set_value("upper").run()
    sql, command = (element.value for element in app.code[-2:])
    assert 't."DECILE_SCORE"' in sql
    assert "--threshold=5" in command
    assert not [element for element in app.warning if "scoring tables" in element.value]


def test_the_query_can_take_in_the_models_that_were_compared():
    app = Visitor("audit")
    app.choose("choice.data", "Lending (synthetic)")
    app = at_step(at_step(app.run(), "Models"), "Report")
    widget(app, "checkbox", "With this file's other models").check()
    command = at_step(app, "Report").code[-1].value
    assert command.startswith("evenhand compare")
    assert command.count("--prediction") == 2
