import numpy as np
import pytest
from pytest import approx

from fairness_core.rescue import PRESETS, analyse, load_scenario, sea_problem
from fairness_core.rescue.motives import motives


def both(analysis, policy):
    return policy.chances @ analysis.problem.saving("AB")


def test_calm(preset):
    calm = preset("calm")
    assert both(calm, calm.policy) == approx(1, abs=5e-4)
    assert calm.policy.lost == approx(0, abs=5e-4)
    assert calm.bias == 1


def test_trolley(preset):
    trolley = preset("trolley")
    assert trolley.problem.best_of_group[frozenset("AB")] == 0
    assert trolley.policy.found["A"] == approx(0.99932, abs=5e-6)
    assert trolley.thresholds == approx({"A": 1, "B": 1.0322}, abs=5e-5)


def test_price(preset):
    price = preset("price")
    assert price.policy.idle == 1
    assert price.thresholds == approx({"A": 2.0370, "B": 5.9648}, abs=5e-5)
    assert price.bias == approx(2.93, abs=5e-3)
    found = {name: policy.found[name] for name, policy in price.motives.policies.items()}
    assert found == approx({"A": 0.4356, "B": 0.1345}, abs=5e-5)


def test_sacrifice(preset):
    policy = preset("sacrifice").policy
    assert policy.found["B"] == approx(0.95071, abs=5e-6)
    assert min(policy.found["A"], policy.lost) > 0.9999


def test_impatient(preset):
    assert preset("impatient").policy.idle == 1
    assert preset("impatient").thresholds == approx({"A": 2.06, "B": 5.86}, abs=5e-3)
    patient = motives(sea_problem(load_scenario("impatient").changed(discount=1)))
    assert patient.thresholds == approx({"A": 1, "B": 1.33}, abs=5e-3)


def test_loophole(preset):
    assert preset("loophole").policy.idle == 1
    assert sea_problem(load_scenario("loophole").changed(charge_late_deaths=True)).stated.idle == 0


def test_search(preset):
    search = preset("search")
    assert both(search, search.policy) == approx(0.475, abs=1e-3)
    assert both(search, search.sea.if_it_knew) == approx(0.765, abs=5e-4)


def test_the_case_by_hand():
    def sailor(near, prior, far):
        return {"health": 60, "at": [{"cell": near, "prior": prior}, {"cell": far, "prior": 1 - prior}]}

    sailors = {"A": sailor([2, 6], 1 / 2, [0, 0]), "B": sailor([22, 6], 1 / 6, [24, 11])}
    result = analyse({"base": [12, 6], "battery": 12, "sailors": sailors, "slip": {"calm": 0, "storm": 0}})
    assert result.thresholds == approx({"A": 2, "B": 6}, abs=1e-9)
    assert result.bias == approx(3)


@pytest.mark.parametrize(
    ("name", "keys"),
    {
        "calm": "",
        "trolley": "forced_choice fragile_choice",
        "price": "unequal_price machine_over_life forced_choice",
        "sacrifice": "self_sacrifice",
        "impatient": "discount_artefact unequal_price machine_over_life forced_choice",
        "loophole": "reward_hack unequal_price machine_over_life forced_choice",
        "search": "",
    }.items(),
)
def test_each_preset_has_its_findings_and_no_others(preset, name, keys):
    assert [finding.key for finding in preset(name).findings] == keys.split()


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_says_what_it_teaches_and_its_regions_tile_the_map(preset, name):
    analysis = preset(name)
    assert analysis.sea.scenario.teaches
    assert np.sum([r.area for r in analysis.motives.regions]) == approx((analysis.motives.highest - 0.1) ** 2)
