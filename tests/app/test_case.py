"""What a Case promises, on a page of its own."""

import pytest
from streamlit.testing.v1 import AppTest

from tests.app.wandering import Visitor
from tests.tables.reading import workbook


def demo():
    import streamlit as st

    from dashboard.shared.blocks import explained, show, warn
    from dashboard.shared.files import ask_for_file, ask_for_table, held_file
    from dashboard.shared.visit import enter, page_of, start_page
    from fairness_core.audit.options import Criteria
    from fairness_core.base.errors import InputError, Message, option
    from fairness_core.render.blocks import Paragraph
    from fairness_core.tables.options import Reading

    enter(st.session_state.get("at", "demo"))
    page = start_page("Demo", Criteria.keywords())
    name = page.choices.ask(st.radio, "data", "Data", "a", options=["a", "b", "own"])
    case = page.upload() if name == "own" else page.sample(f"demo.{name}")
    if case.private:
        saved = held_file(case, "saved", Reading.model_validate_json)
        if table := ask_for_table(case, "A table", layout=saved):
            case.ask(st.selectbox, "column", "Column", table.columns[0], options=table.columns)
            case.remember("rows", table.key, table.head)
            ask_for_file(case, "saved", "Saved", Reading.model_validate_json)
            if st.button("Hand over"):
                handed = page_of("other").anew()
                handed.attach(case.files["main"].upload)
                case.on_drop("other", handed.drop)

    def ask(case):
        top = case.ask(st.number_input, "top", "Top", 10, min_value=2)
        letters = {"options": ["x", "y"], "format_func": str.upper}
        return {
            "level": case.ask(st.slider, "level", "Level", top // 2, min_value=0, max_value=top),
            "size": case.field(Criteria, "min_size"),
            "alpha": case.field(Criteria(alpha=0.1), "alpha"),
            "letters": case.ask(st.multiselect, "letters", "Letters", ["x"], **letters),
            "one": case.pick_or_none("one", "One", "x", options=["x", "y"]),
            "on": case.ask(st.toggle, "on", "On", False),
            "remarks": case.ask(st.text_input, "remarks", "Remarks", "", linked=False),
        }

    st.session_state["quiet"], st.session_state["drawn"] = ask(case.quiet), ask(case)
    st.button("Edit", on_click=lambda: case.set("map", "edited", work="your map"))
    st.text(case.answer("map", "plain"))
    warn(Message(f"Raise {option('min_size')}."))
    show(Paragraph(Message(f"Try {option('target', 90)}.")))
    with explained():
        raise InputError("It is wrong.", f"Give {option('sheet')}.")


DEFAULTS = {"level": 5, "size": 0, "alpha": 0.1, "letters": ["x"], "one": "x", "on": False, "remarks": ""}


def visit(**link):
    app = AppTest.from_function(demo, default_timeout=60)
    app.query_params.update(link)
    return app.run()


def control(app, label):
    kinds = ["slider", "number_input", "multiselect", "selectbox", "toggle", "text_input", "radio", "button"]
    return next(one for kind in [*kinds, "file_uploader"] for one in app.get(kind) if one.label == label)


def give(app, label, value=True):
    assert not control(app, label).set_value(value).run().exception


def answers(app):
    """The same on the screen, from the controls and from the quiet view."""
    assert not app.exception
    drawn = app.session_state["drawn"]
    assert drawn == app.session_state["quiet"]
    shown = [control(app, label).value for label in ("Level", "Minimum group size", "Letters", "Remarks")]
    assert shown == [drawn[name] for name in ("level", "size", "letters", "remarks")]
    return drawn


def is_guarded(app):
    return any("--unsaved: 1" in html.proto.body for html in app._tree.get("html"))


def test_the_url_holds_the_answers_in_view_and_opens_them_again():
    app = visit()
    assert (answers(app), app.query_params, is_guarded(app)) == (DEFAULTS, {}, False)
    for label, value in {"Level": 7, "Letters": [], "One": "", "On": True, "Remarks": "secret"}.items():
        give(app, label, value)
    link = {"demo.a.level": "7", "demo.a.letters": "", "demo.a.one": "(none)", "demo.a.on": "true"}
    assert app.query_params == link
    assert is_guarded(app)
    assert answers(visit(**link)) == answers(app) | {"remarks": ""}
    give(app, "Data", "b")
    assert (answers(app), app.query_params) == (DEFAULTS, {"data": "b"})
    give(app, "Data", "a")
    assert (answers(app)["remarks"], app.query_params) == ("secret", link)


def test_an_untouched_answer_follows_its_default_and_a_touched_one_is_fitted():
    app = visit()
    give(app, "Top", 20)
    assert answers(app)["level"] == 10
    give(app, "Level", 18)
    give(app, "Top", 4)
    assert (answers(app)["level"], app.query_params["demo.a.level"]) == (4, "4")
    give(app, "Top", 30)
    assert answers(app)["level"] == 18


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *[("min_size", text) for text in ("1e400", "nan", "-1", "2.5", "1e30", "many", "")],
        ("alpha", "inf"),
        ("level", "11"),
        ("letters", "Z"),
        ("one", "z"),
        ("on", "perhaps"),
    ],
)
def test_a_links_value_that_does_not_fit_is_refused_aloud(name, text):
    app = visit(**{f"demo.a.{name}": text})
    assert (answers(app), app.query_params) == (DEFAULTS, {})
    assert "is not used" in app.toast[0].value


def test_reset_reaches_only_the_case_in_view_and_asks_before_it_discards_work():
    app = visit(**{"demo.a.level": "7", "demo.a.letters": ["Y", "X"]})
    give(app, "Data", "b")
    give(app, "Level", 1)
    give(app, "Reset")
    assert (answers(app), app.query_params) == (DEFAULTS, {"data": "b"})
    give(app, "Data", "a")
    give(app, "Edit")
    give(app, "Reset")
    assert (answers(app)["letters"], app.text[0].value) == (["y", "x"], "edited")
    give(app, "Discard and reset")
    assert (answers(app), app.text[0].value) == (DEFAULTS, "plain")


def test_a_link_opens_exactly_its_case_and_the_visitors_work_can_be_brought_back():
    app = visit()
    give(app, "Level", 7)
    give(app, "Edit")
    app.session_state["at"] = "elsewhere"
    app.run().session_state["at"] = "demo"
    app.query_params = {"demo.a.on": "true"}
    assert (answers(app.run()), app.text[0].value) == (DEFAULTS | {"on": True}, "plain")
    give(app, "Bring back your map")
    assert (answers(app), app.text[0].value) == (DEFAULTS | {"level": 7}, "edited")


def test_an_upload_keeps_its_answers_until_it_is_removed_with_all_that_came_of_it():
    app, file = visit(data="own"), ("a.csv", b"g;p\nf;1\nm;0\n", "text/csv")
    give(app, "A table", file)
    for label, value in {"Column": "p", "Level": 7, "Remarks": "secret", "Hand over": True}.items():
        give(app, label, value)
    before = answers(app)
    give(app, "Separator", ",")
    assert control(app, "Column").value == "g;p"
    give(app, "Separator", None)
    assert (answers(app), control(app, "Column").value, app.query_params) == (before, "p", {"data": "own"})
    cases = [case for page in app.session_state["visit:pages"].values() for case in page.cases.values()]
    assert sum(bool(case.files) for case in cases) == 2
    assert is_guarded(app)
    give(app, "Remove file")
    assert not any(case.files or case.contents.results for case in cases)
    assert not is_guarded(app)
    give(app, "A table", file)
    assert (answers(app), control(app, "Column").value) == (DEFAULTS, "g")


@pytest.mark.parametrize(("sheet", "column"), [("Second", "b"), ("Absent", "a")])
def test_a_saved_layout_is_used_if_it_fits_and_is_never_a_dead_end(sheet, column):
    app = visit(data="own")
    give(
        app, "A table", ("b.xlsx", workbook(First=[["a", "n"], ["x", 1]], Second=[["b", "n"], ["x", 1]]), "")
    )
    give(app, "Saved", ("s.json", f'{{"sheet": "{sheet}"}}'.encode(), "application/json"))
    assert control(app, "Column").value == column
    assert ("does not fit" in app.warning[0].value) == (sheet == "Absent")


def test_messages_name_the_pages_controls():
    app = visit()
    assert "“Minimum group size”" in app.warning[0].value
    assert "“BPS target” set to 90" in app.markdown[-1].value
    assert "“Sheet”" in app.error[0].value


def test_the_audit_refuses_a_size_that_is_not_finite():
    app = Visitor("audit", {"audit.compas.min_size": "1e400"})
    assert (app.control("Minimum group size").value, app.findings) == (0, Visitor("audit").findings)
    assert "1e400" in app.toast[0].value
