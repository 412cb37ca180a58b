import pytest

from dashboard.shared import memory
from fairness_core.rescue import NORM_SETS, load_scenario, tiers
from fairness_core.rescue.sea import states

STEPS = ["World", "Tier 1", "Tier 2", "Tier 3", "Summary"]


def answer(app):
    assert not app.exception
    return next(html.proto.body for html in app.get("html") if "finding" in html.proto.body[:30])


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()


def go(app, step):
    app.session_state["rescue.step"] = step
    return answer(app.run())


def upload(app, label, content):
    uploader = next(uploader for uploader in app.get("file_uploader") if uploader.label == label)
    uploader.set_value(("mine.json", content.encode(), "application/json")).run()
    assert not app.exception


@pytest.fixture
def app(open_page):
    return open_page("rescue")


@pytest.mark.parametrize("preset", ["calm", "price", "sacrifice", "impatient"])
def test_next_walks_every_step(app, preset):
    app.selectbox(key="rescue.preset").set_value(preset).run()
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
    assert "rescue.rulings" not in app.query_params
    assert "2 findings need" in go(app, "Tier 3")


@pytest.mark.parametrize(
    ("link", "expected"),
    [(":must:save::0.9", "contradict"), (":must:save:Z:0.9", "2 findings"), ("nonsense,,:", "2 findings")],
)
def test_rulings_in_a_link(app, link, expected):
    app.query_params["rescue.rulings"] = link
    assert expected in go(app, "Tier 3")


def test_norm_sets_swap_and_mishap_classes_add_a_finding(app):
    go(app, "Tier 3")
    app.toggle(key="rescue.trolley.mishaps").set_value(True).run()
    assert "mishap conflict" in answer(app)
    app.selectbox(key="rescue.norms").set_value("Equal chances").run()
    assert "lottery" in answer(app)


def test_choices_that_an_edit_makes_stale_do_no_harm(app):
    app.selectbox(key="rescue.preset").set_value("price").run()
    go(app, "Tier 1")
    go(app, "Tier 2")
    app.slider(key="rescue.price.times_b").set_value(7.5).run()
    app.session_state["rescue.price.finding"] = "Forced choice"
    app.slider(key="rescue.price.battery").set_value(1).run()
    assert "undefined" in answer(app)
    assert "cannot save anyone" in go(app, "Tier 1")
    assert "Nothing calls for a ruling" in go(app, "Tier 3")


def test_uploads_are_used_and_stay_out_of_the_link(app):
    price = load_scenario("price").model_dump()
    sailors = dict(zip(["*Ann*", "Secret"], price["sailors"].values(), strict=True))
    upload(app, "Load a scenario", load_scenario(price | {"sailors": sailors}).to_json())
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
    app.selectbox(key="rescue.preset").set_value("price").run()
    app.query_params["rescue.rulings"] = "forced_choice:may"
    go(app, "Tier 3")
    for battery in (47, 46, 45, 47):
        app.slider(key="rescue.price.battery").set_value(battery).run()
    assert "unchanged" in answer(app)


def test_rulings_that_do_nothing_are_named(open_page):
    app = open_page("rescue")
    app.query_params["rescue.rulings"] = "forced_choice:perhaps"
    assert "rulings in this link are not used" in app.run().warning[0].value
    app.query_params["rescue.rulings"] = "self_sacrifice:may"
    for step in ("Tier 3", "Summary"):
        go(app, step)
        assert "did not arise" in app.warning[0].value
