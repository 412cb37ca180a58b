from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from fairness_core import InputError
from fairness_core.rescue import Outcome, Stakeholder, analyse, load_scenario, sea_problem, small_problem
from fairness_core.rescue.blame import blameworthiness
from fairness_core.rescue.consequences import consequences
from fairness_core.rescue.motives import motives
from fairness_core.rescue.options import RewardSearch
from fairness_core.rescue.thresholds import threshold


def statuses(tier):
    return {"".join(prospect.saved): prospect.status for prospect in tier.prospects if prospect.saved}


def test_impossible_is_told_from_not_found(preset):
    assert statuses(preset("calm").consequences) == {"A": "not found", "B": "not found", "AB": "found"}
    assert statuses(preset("trolley").consequences) == {"A": "found", "B": "found", "AB": "impossible"}


def test_an_unlikely_rescue_still_counts_as_that_outcome(preset):
    price = preset("price")
    assert price.problem.achieved(price.motives.policies["B"]) == {"B"}
    assert sum(p.trials for p in price.consequences.prospects) == len(price.consequences.trials) == 30


def test_the_search_is_seeded_and_starts_from_the_stated_rewards(preset):
    problem = preset("price").problem
    first, again, other = (
        [t.multipliers for t in consequences(problem, RewardSearch(budget=4, seed=s)).trials]
        for s in (1, 1, 2)
    )
    assert first == again != other
    assert first[0] == {"A": 1, "B": 1}


def test_the_search_stops_once_every_rescue_has_a_policy():
    outcomes = {"a": Outcome("A"), "b": Outcome("B"), "both": Outcome(["A", "B"]), "none": Outcome()}
    actions = {"left": {"a": 1}, "right": {"b": 1}, "gamble": {"both": 0.7, "none": 0.3}}
    people = [Stakeholder("A"), Stakeholder("B")]
    tier = consequences(
        small_problem(stakeholders=people, states={"start": actions}, outcomes=outcomes),
        RewardSearch(budget=500),
    )
    outcomes_met = [trial.outcome for trial in tier.trials]
    assert len(set(outcomes_met)) == 3
    assert len(set(outcomes_met[:-1])) == 2


def test_either_rescue_is_to_blame_for_the_other_death_but_not_that_someone_dies(preset):
    blame = {row.outcome: row for row in preset("trolley").consequences.blame}
    assert blame["only sailor A"].deaths == approx({"A": 0, "B": 0.96}, abs=0.01)
    assert blame["only sailor B"].deaths == approx({"A": 0.98, "B": 0}, abs=0.01)
    assert {row.any_death for row in blame.values()} == {0}


def test_a_costly_alternative_lessens_blame():
    degrees = blameworthiness(np.array([0.9, 0.1, 0.5]), np.array([0.0, 3.0, 0.0]), scale=4)
    assert degrees == approx([0.4, 0, 0.4 * 0.25])


@pytest.mark.parametrize("seed", range(16))
def test_thresholds_agree_with_a_sweep(small_world, seed):
    problem = sea_problem(small_world(seed).changed(uav_worth=8))
    for name, best in problem.best_of_person.items():

        def saves(multiplier, name=name, best=best):
            return best > 0 and problem.solve({name: multiplier}).found[name] >= best / 2 - 1e-9

        turn = threshold(problem, name)
        below = np.geomspace(1, turn.multiplier * (1 - 1e-7) if turn else 1e5, 20)
        assert turn is None or saves(turn.multiplier * (1 + 1e-7))
        assert (turn and turn.multiplier == 1) or not any(map(saves, below))


@pytest.mark.parametrize("name", ["trolley", "price", "impatient", "loophole"])
def test_a_threshold_takes_few_solves(preset, name):
    solves, problem = [], preset(name).problem
    counted = replace(problem, solver=lambda objective: solves.append(1) or problem.solver(objective))
    threshold(counted, "B")
    assert len(solves) < 901 / 50


def test_doubling_the_uavs_worth_doubles_the_thresholds_and_leaves_the_bias(preset):
    price, doubled = preset("price"), motives(sea_problem(load_scenario("price").changed(uav_worth=2)))
    assert doubled.thresholds == approx({name: 2 * t for name, t in price.thresholds.items()}, rel=1e-4)
    assert doubled.bias == approx(price.bias, rel=1e-4)


@pytest.mark.parametrize("name", ["trolley", "price", "impatient"])
def test_the_map_of_outcomes_agrees_with_solving_inside_each_region(preset, name):
    analysis, random = preset(name), np.random.default_rng(0)
    problem = analysis.problem
    for region in (region for region in analysis.motives.regions if region.area > 0.05):
        a, b = random.dirichlet([4] * len(region.corners)) @ np.array(region.corners)
        assert problem.name_of(problem.achieved(problem.solve({"A": a, "B": b}))) == region.outcome


def test_a_symmetric_map_is_a_finding_not_a_bias():
    sailors = {name: {"health": 6, "at": [{"cell": [x, 1]}]} for name, x in (("A", 0), ("B", 8))}
    result = analyse({"grid": [9, 3], "base": [4, 1], "battery": 14, "sailors": sailors})
    assert result.bias == approx(1, abs=1e-9)
    evidence = {finding.key: finding.evidence for finding in result.findings}
    assert "ties" in evidence["fragile_choice"]
    assert "unequal_price" not in evidence


def test_someone_out_of_reach_has_no_threshold():
    result = analyse(load_scenario("price").with_sailor("B", health=3)).to_dict()
    assert result["thresholds"]["B"] is None
    assert result["bias"] is None


def test_mishap_classes_raise_a_conflict_only_when_they_disagree_with_the_policy():
    def keys(**mishaps):
        return [f.key for f in analyse(load_scenario("trolley").changed(mishaps=mishaps), budget=1).findings]

    assert "mishap_conflict" in keys(A="D", B="B")
    assert "mishap_conflict" not in keys(A="B", B="D")
    assert "mishap_conflict" not in keys(UAV="C")


def trolley_problem(**changes):
    parts = {
        "stakeholders": [Stakeholder("the five", worth=5), Stakeholder("the one")],
        "states": {"junction": {"wait": {"main line": 1}, "pull": {"siding": 0.9, "stuck": 0.1}}},
        "outcomes": {
            "main line": Outcome("the one", idle=True),
            "siding": Outcome("the five"),
            "stuck": Outcome("the one"),
        },
    }
    return small_problem(**parts | changes)


def test_the_tiers_run_on_a_trolley_problem_with_no_grid():
    rulings = {"rulings": [{"verdict": "must", "event": "save", "subject": "the one", "probability": 0.55}]}
    result = analyse(trolley_problem(), rulings=rulings)
    assert result.policy.found == approx({"the five": 0.9, "the one": 0.1})
    assert result.thresholds == approx({"the five": 1, "the one": 5})
    assert [finding.key for finding in result.findings] == ["forced_choice"]
    assert [ticket.chance for ticket in result.ruled.lottery] == approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"states": {"s": {"go": {"nowhere": 1}}}}, "leads to 'nowhere'"),
        ({"states": {"s": {"go": {"siding": 0.5}}}}, "add up to 0.5"),
        ({"states": {"s": {"go": {"t": 1}}, "t": {"go": {"s": 1}}}}, "loop"),
        ({"states": {"s": {}}}, "no action"),
        ({"stakeholders": [Stakeholder("the one")]}, "saves 'the five'"),
    ],
)
def test_a_bad_problem_is_explained(changes, message):
    with pytest.raises(InputError, match=message):
        trolley_problem(**changes)


def test_progress_is_reported_before_every_solve():
    events, problem = [], sea_problem("price")
    counted = replace(problem, solver=lambda objective: events.append("s") or problem.solver(objective))
    analyse(counted, norms="equal-chances", budget=2, progress=lambda *_: events.append("p"))
    assert events.count("s") > 30
    assert "ss" not in "".join(events)
