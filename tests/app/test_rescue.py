import math
import re
from functools import cache

import pytest

from dashboard.rescue.world import edited_map, edits_of, keep_edits
from dashboard.shared import memory
from fairness_core.rescue import NORM_SETS, PRESETS, Ruling, Rulings, load_scenario, tiers
from fairness_core.rescue.sea import states
from fairness_core.rescue.sea.editing import move_base
from fairness_core.rescue.sea.layers import Layers
from tests.app.wandering import Visitor, changing, following, has_the_findings, pressing, reset, wander

STEPS = ["World", "Tier 1", "Tier 2", "Tier 3", "Summary"]
PRICE = load_scenario("price")
NAMED = PRICE.changed(sailors=dict(zip(["*Ann*", "Secret"], PRICE.sailors.values(), strict=True)))


def answer(app):
    return next(html.proto.body for html in app.get("html") if "finding" in html.proto.body[:30])


def go(app, step):
    return answer(app.give("Step", step))


def link(**parameters):
    """A parameter's dots are written as two underscores."""
    return {f"rescue.{name.replace('__', '.')}": text for name, text in parameters.items()}


def edit_map(app, cell):
    """AppTest cannot click on the map, so this does what a click with the tool for the base does."""
    keep_edits(app.case, (*edits_of(app.case), move_base(edited_map(app.case), cell)))
    app.run()


def world(app):
    return app.dataframe[0].value.to_string()


def is_guarded(app):
    return any("--unsaved: 1" in html.proto.body for html in app._tree.get("html"))


def upload(app, label, content):
    app.upload(label, "mine.json", content.encode())


@pytest.fixture
def app():
    return Visitor("rescue")


@pytest.mark.parametrize("preset", ["calm", "price", "sacrifice", "impatient"])
def test_next_walks_every_step(app, preset):
    app.give("Preset", preset)
    answers = {answer(app)}
    for _ in STEPS[1:]:
        app.press("Next")
        answers.add(answer(app))
    assert len(answers) == len(STEPS)
    assert not app.error
    app.press("Back")
    assert app.control("Step").value == "Tier 3"


def test_untouched_presets_are_shared_and_edited_worlds_are_not(app, monkeypatch):
    builds, build = [], tiers.build
    monkeypatch.setattr(tiers, "build", lambda *arguments: builds.append(1) or build(*arguments))
    other = Visitor("rescue")
    assert not builds
    shared = {step: list(entries) for step, entries in memory._shared.items()}
    for visitor in (app, other):
        visitor.give("Battery", 8)
        assert "stays at base" in answer(visitor)
    assert len(builds) == 2
    assert {step: list(entries) for step, entries in memory._shared.items()} == shared


def test_a_ruling_is_linked_withdrawn_and_reset(app):
    go(app, "Tier 3")
    app.press("Make this ruling")
    assert "of draws it sets out to save only sailor B" in answer(app)
    assert "forced_choice:must:save:B:0.95" in str(app.query_params["rescue.rulings"])
    app.press("Withdraw")
    assert "2 findings need" in answer(app)
    app.press("Make this ruling")
    app.press("Reset")
    app.press("Discard and reset")
    assert "rescue.rulings" not in app.query_params
    assert "2 findings need" in go(app, "Tier 3")


@pytest.mark.parametrize(
    ("text", "expected"),
    [(":must:save::0.9", "contradict"), (":must:save:Z:0.9", "2 findings"), ("nonsense,,:", "2 findings")],
)
def test_rulings_in_a_link(app, text, expected):
    app.follow(link(rulings=text))
    assert expected in go(app, "Tier 3")


def test_norm_sets_swap_and_mishap_classes_add_a_finding(app):
    go(app, "Tier 3")
    app.give("Weigh mishap classes", True)
    assert "mishap conflict" in answer(app)
    app.give("Norm set to obey", "Equal chances")
    assert "lottery" in answer(app)


def test_choices_that_an_edit_makes_stale_do_no_harm(app):
    app.give("Preset", "price")
    go(app, "Tier 1")
    go(app, "Tier 2")
    app.give("Worth of sailor B", 7.5)
    go(app, "Tier 3")
    app.give("Finding", "Forced choice")
    go(app, "Tier 2")
    app.give("Battery", 1)
    assert "undefined" in answer(app)
    assert "cannot save anyone" in go(app, "Tier 1")
    assert "None of the 8 checks found a choice that needs a ruling" in go(app, "Tier 3")


def test_uploads_are_used_and_stay_out_of_the_link(app):
    upload(app, "Load a scenario", NAMED.to_json())
    assert "*Ann* over Secret" in go(app, "Tier 2")
    go(app, "Tier 3")
    app.press("Make this ruling")
    upload(app, "Load a norm set", NORM_SETS["life-first"].model_copy(update={"name": "Secret"}).to_json())
    assert "Secret" in app.table[-1].value.columns
    assert "Secret" not in str(app.query_params)
    app.press("Remove file")
    assert "only sailor A" in go(app, "World")


def test_a_bad_file_names_its_field_and_changes_nothing(app):
    upload(app, "Load a scenario", load_scenario("price").to_json().replace('"battery": 48', '"battery": -1'))
    assert "battery" in app.error[0].value
    assert "only sailor A" in answer(app)


def test_too_large_a_world_is_refused_with_the_sliders_still_there(app, monkeypatch):
    monkeypatch.setattr(states, "MAX_STATES", 5_000)
    app.give("Battery", 70)
    assert "Lower the battery" in app.error[0].value
    app.give("Battery", 15)
    assert not app.error


def test_an_unchanged_policy_is_still_called_so_after_trying_other_worlds(app):
    app.follow(link(preset="Price", rulings="forced_choice:may"))
    go(app, "Tier 3")
    for battery in (47, 46, 45, 47):
        app.give("Battery", battery)
    assert "unchanged" in answer(app)


def test_rulings_that_do_nothing_are_named(app):
    app.follow(link(rulings="forced_choice:perhaps"))
    assert "rulings in this link are not used" in app.warning[0].value
    app.follow(link(rulings="self_sacrifice:may"))
    for step in ("Tier 3", "Summary"):
        go(app, step)
        assert "did not arise" in app.warning[0].value


def test_a_worth_above_the_sliders_new_end_moves_to_that_end(app):
    app.give("Preset", "price")
    go(app, "Tier 2")
    app.give("Worth of sailor B", 6.2)
    go(app, "World")
    app.give("Battery", 60)
    go(app, "Tier 2")
    assert app.control("Worth of sailor B").value == app.control("Worth of sailor B").max < 6.2
    app.give("Battery", 48)
    assert app.control("Worth of sailor B").value == 6.2


def test_the_slider_reaches_a_threshold_above_a_hundred(app):
    upload(app, "Load a scenario", PRICE.changed(uav_worth=100).to_json())
    assert "sailor B needs 596." in go(app, "Tier 2")
    assert app.control("Worth of sailor B").max > 597


def test_a_changed_world_loses_the_presets_title_and_lesson(app):
    def has_lesson():
        return any("Only one sailor can be saved" in caption.value for caption in app.caption)

    assert has_lesson()
    app.give("Battery", 5)
    assert not has_lesson()
    assert "rescue: Trolley (edited)" in app.give("Step", "Summary").download("Download the report")
    app.give("Battery", 50)
    assert has_lesson()
    edit_map(app, (2, 2))
    assert not has_lesson()


def test_a_scenario_that_is_loaded_again_is_the_file_and_keeps_its_rulings(app):
    upload(app, "Load a scenario", NAMED.to_json())
    as_loaded = world(app)
    go(app, "Tier 3")
    app.press("Make this ruling")
    ruled = answer(app)
    go(app, "World")
    app.give("Battery", 20)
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
    app.press("Remove these rulings" if uploader == "Load rulings" else "Remove your norm set")
    assert "need a ruling" in answer(app)


def test_loaded_rulings_go_with_their_scenario_and_never_reach_the_next(app):
    upload(app, "Load rulings", NORM_SETS["life-first"].to_json())
    upload(app, "Load a scenario", PRICE.to_json())
    assert "Under the rulings" in go(app, "Tier 3")
    app.press("Remove file")
    assert not is_guarded(app)
    upload(app, "Load a scenario", NAMED.to_json())
    assert "need a ruling" in answer(app)


def test_reset_asks_first_and_leaves_the_other_presets_alone(app):
    seen = {}
    for preset in ("sacrifice", "price"):
        app.give("Preset", preset)
        go(app, "World")
        untouched = world(app)
        edit_map(app, (2, 2))
        edited = world(app)
        go(app, "Tier 3")
        app.press("Make this ruling")
        seen[preset] = (answer(app), edited)

    def now():
        return go(app, "Tier 3"), go(app, "World") and world(app)

    app.press("Reset")
    assert any("discard your edited map and your rulings" in text.value for text in app.markdown)
    app.press("Cancel")
    assert now() == seen["price"]
    app.press("Reset")
    app.press("Discard and reset")
    assert ("need a ruling" in now()[0], world(app)) == (True, untouched)
    app.give("Preset", "sacrifice")
    assert now() == seen["sacrifice"]


def test_a_reload_is_questioned_while_any_preset_has_an_edited_map(app):
    app.give("Preset", "price")
    app.give("Battery", 20)
    assert not is_guarded(app)
    edit_map(app, (2, 2))
    assert is_guarded(app)
    app.give("Preset", "trolley")
    assert is_guarded(app)


def test_a_link_to_a_preset_shows_it_and_the_loaded_scenario_is_still_there(app):
    upload(app, "Load a scenario", NAMED.to_json())
    app.follow(link(preset="Price", price__battery="20"))
    assert ("Secret" in world(app), "battery 20" in world(app)) == (False, True)
    app.give("Preset", "your file")
    assert "Secret" in world(app)


@pytest.mark.parametrize("text", ["1e400", "-7", "nonsense"])
def test_no_value_in_a_link_crashes_the_page(app, text):
    own = "battery health_a worth_b worth_uav discount late_deaths class_a left times_b finding"
    names = [f"price__{name}" for name in [*own.split(), "edits", "rulings", "refusal"]]
    odd = dict.fromkeys([*names, "budget", "seed", "norms", "rulings"], text)
    app.follow(link(preset="Price", price__mishaps="true", **odd))
    assert app.toast
    assert "stays at base" in [go(app, step) for step in STEPS][-1]


def test_a_link_that_would_take_minutes_waits_to_be_started(app, monkeypatch):
    monkeypatch.setattr(Layers, "action_values", lambda *_: pytest.fail("it was solved"))
    app.follow(link(preset="Loophole", step="Tier 1", loophole__battery="66", budget="500"))
    assert "long computation" in app.info[0].value
    monkeypatch.undo()
    monkeypatch.setattr(tiers.Tiers, "effort", math.inf)
    app.follow(link(preset="Price"))
    app.press("Start it")
    assert "stays at base" in answer(app)


def test_any_actions_leave_the_screen_and_the_report_as_a_fresh_visit_has_them(monkeypatch):
    small = load_scenario(
        {
            "grid": [7, 3],
            "base": [3, 1],
            "battery": 12,
            "sailors": {
                "A": {"health": 4, "at": [{"cell": [0, 1]}]},
                "B": {"health": 6, "at": [{"cell": [6, 1]}]},
            },
        }
    )
    # Each case is solved afresh several times, so the presets are small here.
    presets = {name: small.changed(title=name, battery=6 + 2 * place) for place, name in enumerate(PRESETS)}
    monkeypatch.setattr("fairness_core.rescue.sea.scenario._preset", presets.get)
    monkeypatch.setattr(memory, "_shared", {})
    monkeypatch.setattr("plotly.offline.get_plotlyjs", lambda: "")
    monkeypatch.setattr(tiers, "_of_presets", cache(tiers._of_presets.__wrapped__))
    named = small.changed(sailors=dict(zip(["Ann", "Bo"], small.sailors.values(), strict=True)))
    for_bo = Rulings(rulings=[Ruling(verdict="must", event="save", subject="Bo", probability=0.5)])
    files = [
        ("Load a scenario", named),
        ("Load a scenario", small),
        ("Load rulings", for_bo),
        ("Load a norm set", NORM_SETS["equal-chances"].replaced({"name": "Ours"})),
    ]

    def load(visitor, rng):
        label, stored = rng.choice(files)
        upload(visitor, label, stored.to_json())
        return label

    def edit(visitor, rng):
        edit_map(visitor, (rng.randint(1, 5), rng.randint(0, 2)))

    def open_a_step(visitor, rng):
        go(visitor, step := rng.choice(STEPS))
        return step

    def rule(visitor, rng):
        """Twice, so that the second ruling meets what is remembered of the first."""
        visitor.give("Step", "Tier 3").press("Make this ruling").give("Finding", "Any other limit")
        visitor.give("with a chance", rng.randint(0, 100) / 100).press("Make this ruling")

    def report(visitor):
        step = visitor.control("Step").value
        written = visitor.give("Step", "Summary").download("Download the report")
        visitor.give("Step", step)
        return written.partition("<body>")[2]

    def agrees(findings, written):
        has_the_findings([re.sub(r"^(World|Tier \d)\. ", "", finding) for finding in findings], written)

    links = [
        link(preset="Price", step="Tier 2", price__times_b="2.5", price__worth_uav="3"),
        link(step="Tier 3", norms="Life first", rulings=":must:save:B:0.4"),
        link(preset="Calm", step="Tier 1", budget="2", seed="1e400"),
    ]
    change = changing(within={"Battery": [1, 7, 16], "Search budget": [1, 5]})
    undo = pressing("Remove", "Withdraw")
    actions = [change, change, change, load, load, edit, open_a_step, rule, undo, reset, following(links)]
    wander("rescue", actions, steps=14, report=report, agrees=agrees)
