import math

import pytest

from dashboard.rescue.world import edited_map, edits_of, keep_edits
from dashboard.shared import memory
from dashboard.shared.visit import PAGES
from fairness_core.rescue import NORM_SETS, Ruling, Rulings, load_scenario, tiers
from fairness_core.rescue.sea import states
from fairness_core.rescue.sea.editing import move_base
from fairness_core.rescue.sea.layers import Layers

STEPS = ["World", "Tier 1", "Tier 2", "Tier 3", "Summary"]
PRICE = load_scenario("price")
NAMED = PRICE.changed(sailors=dict(zip(["*Ann*", "Secret"], PRICE.sailors.values(), strict=True)))


def answer(app):
    assert not app.exception
    return next(html.proto.body for html in app.get("html") if "finding" in html.proto.body[:30])


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()


def go(app, step):
    return answer(app.button_group(key="rescue.step").set_value(step).run())


def follow(app, **link):
    """Leaves the page, and comes back by a link. A parameter's dots are written as two underscores."""
    app.switch_page("home/page.py").run().switch_page("rescue/page.py")
    app.query_params = {f"rescue.{name.replace('__', '.')}": text for name, text in link.items()}
    assert not app.run().exception


def choose(app, preset):
    app.selectbox(key="rescue.preset").set_value(preset).run()


def slider(app, label):
    return next(slider for slider in app.slider if slider.label == label)


def case_in_view(app):
    page = app.session_state[PAGES]["rescue"]
    return page.cases[page.in_view["case"]]


def edit_map(app, cell):
    """AppTest cannot click on the map, so this does what a click with the tool for the base does."""
    case = case_in_view(app)
    keep_edits(case, (*edits_of(case), move_base(edited_map(case), cell)))
    assert not app.run().exception


def world(app):
    return app.dataframe[0].value.to_string()


def is_guarded(app):
    return any("--unsaved: 1" in html.proto.body for html in app._tree.get("html"))


def upload(app, label, content):
    uploader = next(uploader for uploader in app.get("file_uploader") if uploader.label == label)
    uploader.set_value(("mine.json", content.encode(), "application/json")).run()
    assert not app.exception


@pytest.fixture
def app(open_page):
    return open_page("rescue")


@pytest.mark.parametrize("preset", ["calm", "price", "sacrifice", "impatient"])
def test_next_walks_every_step(app, preset):
    choose(app, preset)
    answers = {answer(app)}
    for _ in STEPS[1:]:
        press(app, "Next")
        answers.add(answer(app))
    assert len(answers) == len(STEPS)
    assert not app.error
    press(app, "Back")
    assert app.session_state["rescue.step"] == "Tier 3"


def test_untouched_presets_are_shared_and_edited_worlds_are_not(app, open_page, monkeypatch):
    builds, build = [], tiers.build
    monkeypatch.setattr(tiers, "build", lambda *arguments: builds.append(1) or build(*arguments))
    other = open_page("rescue")
    assert not builds
    shared = {step: list(entries) for step, entries in memory._shared.items()}
    for visitor in (app, other):
        visitor.slider(key="rescue.trolley.battery").set_value(8).run()
        assert "stays at base" in answer(visitor)
    assert len(builds) == 2
    assert {step: list(entries) for step, entries in memory._shared.items()} == shared


def test_a_ruling_is_linked_withdrawn_and_reset(app):
    go(app, "Tier 3")
    press(app, "Make this ruling")
    assert "of draws it sets out to save only sailor B" in answer(app)
    assert "forced_choice:must:save:B:0.95" in str(app.query_params["rescue.rulings"])
    press(app, "Withdraw")
    assert "2 findings need" in answer(app)
    press(app, "Make this ruling")
    press(app, "Reset")
    press(app, "Discard and reset")
    assert "rescue.rulings" not in app.query_params
    assert "2 findings need" in go(app, "Tier 3")


@pytest.mark.parametrize(
    ("link", "expected"),
    [(":must:save::0.9", "contradict"), (":must:save:Z:0.9", "2 findings"), ("nonsense,,:", "2 findings")],
)
def test_rulings_in_a_link(app, link, expected):
    follow(app, rulings=link)
    assert expected in go(app, "Tier 3")


def test_norm_sets_swap_and_mishap_classes_add_a_finding(app):
    go(app, "Tier 3")
    app.toggle(key="rescue.trolley.mishaps").set_value(True).run()
    assert "mishap conflict" in answer(app)
    app.selectbox(key="rescue.norms").set_value("Equal chances").run()
    assert "lottery" in answer(app)


def test_choices_that_an_edit_makes_stale_do_no_harm(app):
    choose(app, "price")
    go(app, "Tier 1")
    go(app, "Tier 2")
    app.slider(key="rescue.price.times_b").set_value(7.5).run()
    go(app, "Tier 3")
    app.button_group(key="rescue.price.finding").set_value("Forced choice").run()
    go(app, "Tier 2")
    app.slider(key="rescue.price.battery").set_value(1).run()
    assert "undefined" in answer(app)
    assert "cannot save anyone" in go(app, "Tier 1")
    assert "Nothing calls for a ruling" in go(app, "Tier 3")


def test_uploads_are_used_and_stay_out_of_the_link(app):
    upload(app, "Load a scenario", NAMED.to_json())
    assert "*Ann* over Secret" in go(app, "Tier 2")
    go(app, "Tier 3")
    press(app, "Make this ruling")
    upload(app, "Load a norm set", NORM_SETS["life-first"].model_copy(update={"name": "Secret"}).to_json())
    assert "Secret" in app.table[0].value.columns
    assert "Secret" not in str(app.query_params)
    press(app, "Remove file")
    assert "only sailor A" in go(app, "World")


def test_a_bad_file_names_its_field_and_changes_nothing(app):
    upload(app, "Load a scenario", load_scenario("price").to_json().replace('"battery": 48', '"battery": -1'))
    assert "battery" in app.error[0].value
    assert "only sailor A" in answer(app)


def test_too_large_a_world_is_refused_with_the_sliders_still_there(app, monkeypatch):
    monkeypatch.setattr(states, "MAX_STATES", 5_000)
    app.slider(key="rescue.trolley.battery").set_value(70).run()
    assert not app.exception
    assert "Lower the battery" in app.error[0].value
    app.slider(key="rescue.trolley.battery").set_value(15).run()
    assert not app.error


def test_an_unchanged_policy_is_still_called_so_after_trying_other_worlds(app):
    follow(app, preset="Price", rulings="forced_choice:may")
    go(app, "Tier 3")
    for battery in (47, 46, 45, 47):
        app.slider(key="rescue.price.battery").set_value(battery).run()
    assert "unchanged" in answer(app)


def test_rulings_that_do_nothing_are_named(app):
    follow(app, rulings="forced_choice:perhaps")
    assert "rulings in this link are not used" in app.warning[0].value
    follow(app, rulings="self_sacrifice:may")
    for step in ("Tier 3", "Summary"):
        go(app, step)
        assert "did not arise" in app.warning[0].value


def test_a_worth_above_the_sliders_new_end_moves_to_that_end(app):
    choose(app, "price")
    go(app, "Tier 2")
    slider(app, "Worth of sailor B").set_value(6.2).run()
    go(app, "World")
    slider(app, "Battery").set_value(60).run()
    go(app, "Tier 2")
    assert slider(app, "Worth of sailor B").value == slider(app, "Worth of sailor B").max < 6.2
    slider(app, "Battery").set_value(48).run()
    assert slider(app, "Worth of sailor B").value == 6.2


def test_a_scenario_that_is_loaded_again_is_the_file_and_keeps_its_rulings(app):
    upload(app, "Load a scenario", NAMED.to_json())
    as_loaded = world(app)
    go(app, "Tier 3")
    press(app, "Make this ruling")
    ruled = answer(app)
    go(app, "World")
    slider(app, "Battery").set_value(20).run()
    edit_map(app, (2, 2))
    assert ("(2, 2)" in world(app), "battery 20" in world(app)) == (True, True)
    upload(app, "Load a scenario", NAMED.to_json())
    assert world(app) == as_loaded
    assert go(app, "Tier 3") == ruled
    upload(app, "Load a scenario", NAMED.changed(title="Another client").to_json())
    assert "need a ruling" in answer(app)


@pytest.mark.parametrize(("scenario", "name"), [(PRICE, "B"), (NAMED, "Secret")])
@pytest.mark.parametrize("uploader", ["Load rulings", "Load a norm set"])
def test_rulings_stay_when_their_scenario_is_loaded_after_them(app, uploader, scenario, name):
    must = Ruling(verdict="must", event="save", subject=name, probability=0.05)
    upload(app, uploader, Rulings(rulings=[must]).to_json())
    assert any("not used here" in warning.value for warning in app.warning) == (name == "Secret")
    upload(app, "Load a scenario", scenario.to_json())
    assert f"{name} with a chance of 5%" in go(app, "Tier 3")
    assert (len(app.warning), "rescue.rulings" in app.query_params) == (0, False)
    press(app, "Remove these rulings" if uploader == "Load rulings" else "Remove your norm set")
    assert "need a ruling" in answer(app)


def test_loaded_rulings_go_with_their_scenario_and_never_reach_the_next(app):
    upload(app, "Load rulings", NORM_SETS["life-first"].to_json())
    upload(app, "Load a scenario", PRICE.to_json())
    assert "Under the rulings" in go(app, "Tier 3")
    press(app, "Remove file")
    assert not is_guarded(app)
    upload(app, "Load a scenario", NAMED.to_json())
    assert "need a ruling" in answer(app)


def test_reset_asks_first_and_leaves_the_other_presets_alone(app):
    seen = {}
    for preset in ("sacrifice", "price"):
        choose(app, preset)
        go(app, "World")
        untouched = world(app)
        edit_map(app, (2, 2))
        edited = world(app)
        go(app, "Tier 3")
        press(app, "Make this ruling")
        seen[preset] = (answer(app), edited)

    def now():
        return go(app, "Tier 3"), go(app, "World") and world(app)

    press(app, "Reset")
    assert any("discard your edited map and your rulings" in text.value for text in app.markdown)
    press(app, "Cancel")
    assert now() == seen["price"]
    press(app, "Reset")
    press(app, "Discard and reset")
    assert ("need a ruling" in now()[0], world(app)) == (True, untouched)
    choose(app, "sacrifice")
    assert now() == seen["sacrifice"]


def test_a_reload_is_questioned_while_any_preset_has_an_edited_map(app):
    choose(app, "price")
    slider(app, "Battery").set_value(20).run()
    assert not is_guarded(app)
    edit_map(app, (2, 2))
    assert is_guarded(app)
    choose(app, "trolley")
    assert is_guarded(app)


def test_a_link_to_a_preset_shows_it_and_the_loaded_scenario_is_still_there(app):
    upload(app, "Load a scenario", NAMED.to_json())
    follow(app, preset="Price", price__battery="20")
    assert ("Secret" in world(app), "battery 20" in world(app)) == (False, True)
    choose(app, "your file")
    assert "Secret" in world(app)


@pytest.mark.parametrize("text", ["1e400", "-7", "nonsense"])
def test_no_value_in_a_link_crashes_the_page(app, text):
    own = "battery health_a worth_b worth_uav discount late_deaths class_a left times_b finding"
    names = [f"price__{name}" for name in [*own.split(), "edits", "rulings", "refusal"]]
    link = dict.fromkeys([*names, "budget", "seed", "norms", "rulings"], text)
    follow(app, preset="Price", price__mishaps="true", **link)
    assert app.toast
    assert "stays at base" in [go(app, step) for step in STEPS][-1]


def test_a_link_that_would_take_minutes_waits_to_be_started(app, monkeypatch):
    monkeypatch.setattr(Layers, "action_values", lambda *_: pytest.fail("it was solved"))
    follow(app, preset="Loophole", step="Tier 1", loophole__battery="80", budget="500")
    assert "long computation" in app.info[0].value
    monkeypatch.undo()
    monkeypatch.setattr(tiers.Tiers, "effort", math.inf)
    follow(app, preset="Price")
    press(app, "Start it")
    assert "stays at base" in answer(app)
