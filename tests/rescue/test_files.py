import json
import re

import numpy as np
import pytest

from fairness_core import InputError
from fairness_core.rescue import NORM_SETS, PRESETS, analyse, load_scenario, sea_problem, to_prism
from fairness_core.rescue.command import SAVED_AS, repeating_command
from fairness_core.rescue.duties import load_rulings
from fairness_core.rescue.options import RewardSearch
from fairness_core.rescue.present.summary import to_report
from fairness_core.rescue.sea import editing, states
from fairness_core.rescue.sea.scenario import CALM, STORM, WIND
from fairness_core.rescue.tiers import Tiers
from fairness_core.rescue.words import percent

PRICE = json.loads(load_scenario("price").to_json())


def with_b(**fields):
    return {"sailors": PRICE["sailors"] | {"B": PRICE["sailors"]["B"] | fields}}


@pytest.mark.parametrize("name", PRESETS)
def test_scenarios_save_and_load(name):
    assert load_scenario(load_scenario(name).to_json().encode()) == load_scenario(name)


@pytest.mark.parametrize("name", NORM_SETS)
def test_norm_sets_save_and_load(name):
    assert load_rulings(NORM_SETS[name].to_json().encode(), "norm set") == NORM_SETS[name]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"format": 2}, "'format'"),
        ({"batery": 3}, "batery: there is no such field"),
        ({"battery": 0}, "battery"),
        ({"base": [25, 0]}, "base: (25, 0) is off the grid"),
        ({"discount": 1.5}, "discount"),
        ({"storms": [{"x": [5, 2], "y": [0, 1]}]}, "storms.0"),
        ({"winds": [{"x": [-1, 2], "y": [0, 1]}]}, "winds.0"),
        ({"mishaps": {"C": "A"}}, "mishaps: 'C'"),
        ({"sailors": {"A": PRICE["sailors"]["A"]}}, "sailors"),
        (with_b(at=[{"cell": [15, 10]}]), "sailors.B.at.0.cell: (15, 10) is taken by sailor A"),
        (with_b(at=[{"cell": [3, 1]}]), "taken by the base"),
        (with_b(at=[{"cell": [1, 1], "prior": 0.5}]), "sailors.B: the priors in 'at' add up to 0.5"),
        (with_b(worth=-1), "sailors.B.worth"),
    ],
)
def test_a_bad_scenario_names_the_field(change, named):
    with pytest.raises(InputError, match=re.escape(named)):
        load_scenario(PRICE | change)


@pytest.mark.parametrize(
    ("ruling", "named"),
    [
        ({"verdict": "should"}, "rulings.0.verdict"),
        ({"verdict": "may"}, "takes a finding"),
        ({"verdict": "may", "finding": "bad luck"}, "rulings.0.finding"),
        ({"verdict": "must", "event": "fly", "probability": 1}, "rulings.0: event"),
        ({"verdict": "must", "event": "save"}, "needs a probability"),
        ({"verdict": "must", "event": "save", "probability": 90}, "rulings.0.probability"),
        ({"verdict": "must", "event": "save", "subject": "C", "probability": 1}, "rulings.0.subject"),
    ],
)
def test_a_bad_ruling_names_the_field(ruling, named):
    with pytest.raises(InputError, match=re.escape(named)):
        analyse("price", rulings={"rulings": [ruling]}, budget=1)


def test_painting_weather_changes_just_those_cells():
    world, random = load_scenario("trolley"), np.random.default_rng(0)
    expected = world.weather()
    for kind in [CALM, WIND, STORM] * 6:
        (x0, x1), (y0, y1) = (sorted(random.integers(side, size=2).tolist()) for side in world.grid)
        expected[x0 : x1 + 1, y0 : y1 + 1] = kind
        world = editing.paint(world, kind, (x1, y0), (x0, y1))
        assert (world.weather() == expected).all()


def test_placing_and_toggling_sailors():
    world = editing.toggle_place(load_scenario("trolley"), "A", (1, 1))
    assert world.sailors["A"].priors.tolist() == [0.5, 0.5]
    assert editing.toggle_place(world, "A", (4, 8)) == editing.place_sailor(world, "A", (1, 1))
    with pytest.raises(InputError, match="taken by sailor A"):
        editing.move_base(world, (1, 1))
    with pytest.raises(InputError, match="only cell"):
        editing.toggle_place(world, "B", (20, 3))


def test_a_percentage_never_rounds_to_a_certainty():
    assert [percent(p) for p in (0, 1e-5, 0.4356, 0.9, 0.99996, 1)] == [
        *("0%", "under 0.1%", "43.6%", "90%", "over 99.9%", "100%")
    ]


def test_the_command_gives_the_functions_numbers(evenhand_json, preset, tmp_path):
    (tmp_path / "world.json").write_text(json.dumps(PRICE))
    printed = evenhand_json("rescue", tmp_path / "world.json")
    assert printed == preset("price").to_dict()
    assert printed["policy"]["found"] == {"A": 0, "B": 0}
    assert {"format", "policy", "thresholds", "bias", "findings"} <= printed.keys()


def test_the_command_writes_a_report_with_the_rulings_and_the_prism_model(evenhand, tmp_path):
    norms, report, prism = (tmp_path / name for name in ("norms.json", "report.html", "world.prism"))
    norms.write_text(NORM_SETS["life-first"].model_copy(update={"name": "Ours"}).to_json())
    status, output, _ = evenhand("rescue", "price", "--norms", norms, "--report", report, "--prism", prism)
    assert status == 0
    html = report.read_text(encoding="utf-8")
    for text in (
        "The bias is 2.93×",
        "Ours: the rulings in force",
        "must save someone with a chance of at least 41.4%",
    ):
        assert text in output
        assert text in html
    assert "<script src" not in html
    assert "battery : [0..48] init 48;" in prism.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["troley"], "choose one of 'calm', 'trolley'"),
        (["price", "--norms", "kant"], "'life-first'"),
        (["price", "--budget", "0"], "budget"),
        (["price", "--report", "report.pdf"], ".html"),
    ],
)
def test_the_command_explains_bad_input(evenhand, arguments, message):
    status, output, errors = evenhand("rescue", *arguments)
    assert (status, output) == (2, "")
    assert message in errors


def test_names_stay_text_in_the_report():
    sailors = dict(zip(["<img src=x>", "Bo"], PRICE["sailors"].values(), strict=True))
    html = to_report(analyse(PRICE | {"sailors": sailors, "title": "<img src=x>"}, budget=3))
    body = html.partition("<body>")[2]
    assert "&lt;img src=x&gt;" in body
    assert "<img src=x>" not in body
    assert "u003cimg src=x" not in body


def test_prism_is_a_keyword_and_is_written_even_for_a_world_too_large_to_solve(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Leave out `prism=`"):
        analyse(sea_problem("price"), prism=tmp_path / "world.prism")
    monkeypatch.setattr(states, "MAX_STATES", 10)
    with pytest.raises(InputError, match="states"):
        analyse("price", prism=tmp_path / "world.prism")
    assert (tmp_path / "world.prism").read_text() == to_prism("price")


@pytest.mark.parametrize(
    "norms", [NORM_SETS["life-first"], NORM_SETS["life-first"].replaced({"name": "Ours"})]
)
def test_the_repeating_command_gives_the_same_analysis(
    norms, small_world, evenhand_json, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    own = load_rulings({"rulings": [{"verdict": "may not", "event": "lose_machine", "probability": 0.5}]})
    tiers = Tiers(small_world(2), norms, own, RewardSearch(budget=3, seed=7))
    for part, name in SAVED_AS.items():
        (tmp_path / name).write_text(getattr(tiers, part).to_json())
    assert evenhand_json(*repeating_command(tiers).split()[1:]) == tiers.analysis().to_dict()
