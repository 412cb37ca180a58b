"""Writing general rules on the page."""

import json

import pytest

from fairness_core.rescue import NORM_SETS
from tests.app.wandering import Visitor


@pytest.fixture
def app():
    return Visitor("rescue", {"rescue.preset": "Price", "rescue.step": "Tier 3"}).give(
        "Task", "Write general rules"
    )


def answer(app):
    return next(html.proto.body for html in app.get("html") if "finding" in html.proto.body[:30])


def add_prohibition(app, priority):
    app.give("Rule to edit", "New rule").give("Kind of rule", "forbidden").give(
        "Event of the rule", ("lose_machine", None)
    )
    app.give("Priority", priority).press("Add this rule")


def test_rules_are_written_edited_saved_reset_and_loaded_again(app):
    assert "lottery" in answer(app.press("Add this rule"))
    add_prohibition(app, 1)
    assert "rules 1 and 2 is unresolved" in answer(app)
    app.give("Rule to edit", "Rule 2").control("Priority").set_value(5)  # It arrives with the press.
    app.press("Change rule 2")
    settled = answer(app)
    assert any(
        text.value.startswith("**Rule 2 in this world.** This rule is in force") for text in app.markdown
    )
    assert "Rule 1 (obligatory to save someone) gave way to rule 2 (forbidden to lose the UAV)" in settled

    assert "gave way" not in answer(app.give("Preset", "trolley"))
    assert answer(app.give("Preset", "price")) == settled
    saved = app.download("Save these rules")
    assert [rule["priority"] for rule in json.loads(saved)["rules"]] == [1, 5]

    app.press("Reset")
    assert any("discard your rules" in text.value for text in app.markdown)
    assert "3 findings need a ruling" in answer(app.press("Discard and reset"))
    app.upload("Load a norm set", "mine.json", saved.encode())
    assert answer(app) == settled
    assert "lottery" in answer(app.give("Rule to edit", "Rule 2").press("Remove rule 2"))
    assert "3 findings need a ruling" in answer(app.press("Remove your norm set"))
    assert not app.page.common("rescue").is_unsaved


def test_an_edit_to_a_built_in_set_is_the_visitors_own_and_can_be_undone(app):
    before = answer(app.give("Norm set to obey", "Safety first"))
    edited = answer(app.give("Rule to edit", "Rule 1").press("Remove rule 1"))
    assert ("stays at base." in before, "lottery" in edited) == (True, True)
    assert {"Safety first", "Safety first (edited)"} <= set(app.table[-2].value.columns.str.replace("\\", ""))
    assert len(NORM_SETS["safety-first"].rules) == 2
    other = Visitor("rescue", dict(app.query_params))
    assert "3 findings need a ruling" in answer(other)
    assert "edited" in other.toast[0].value
    app.give("Norm set to obey", "Life first")
    assert answer(app.give("Norm set to obey", "Safety first (edited)")) == edited
    assert answer(app.press("Undo all edits")) == before
    assert answer(Visitor("rescue", dict(app.query_params))) == before


def test_the_page_says_when_a_link_does_not_hold_the_rules(app):
    def says_so():
        return any("A link does not hold" in caption.value for caption in app.caption)

    app.give("Norm set to obey", "Safety first")
    assert not says_so()
    app.give("Norm set to obey", "No norm set").press("Add this rule")
    assert says_so()
    app.give("Step", "Summary")
    assert says_so()


def test_the_comparison_of_norm_sets_explains_its_terms(app):
    notes = " ".join(caption.value for caption in app.give("Preset", "trolley").caption)
    assert all(words in notes for words in ("A norm set is", "“Open” means", "A lottery draws"))


def test_opposite_conditions_are_explained(app):
    app.give("Conditions that", ["rescue_likely", "rescue_unlikely"])
    assert "opposites" in app.error[0].value
    assert next(button for button in app.button if button.label == "Add this rule").disabled
