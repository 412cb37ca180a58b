"""Reads each sentence of the world, tiers 1 and 2 and the summary, and checks its claims with new solves."""

import re
from itertools import compress

import numpy as np
import pytest
from pytest import approx

from fairness_core.rescue import PRESETS, analyse, load_scenario, sea_problem
from fairness_core.rescue.options import RewardSearch
from fairness_core.rescue.present import motives, summary
from fairness_core.rescue.problem import Objective
from fairness_core.rescue.tiers import Tiers

CHANCE = r"((?:under |over )?[\d.]+%)"
GROUPS = {"only sailor A": "A", "only sailor B": "B", "both": "AB"}
GROUP = f"({'|'.join(GROUPS)})"


def says(text, chance):
    named = {
        "0%": (-1, 1e-9),
        "under 0.1%": (1e-9, 1e-3),
        "over 99.9%": (0.999, 1 - 1e-9),
        "100%": (1 - 1e-9, 2),
    }
    low, high = named.get(text) or (float(text[:-1]) / 100 + side for side in (-0.000501, 0.000501))
    return low <= chance <= high


class Facts:
    """What is true of a world, from a model of its own and the solver alone."""

    def __init__(self, world):
        self.problem = problem = sea_problem(world)
        self.saved = ["".join(sorted(outcome.saved)) for outcome in problem.outcomes]
        self.best = {group: self._most(self.exactly(group)) for group in ("", *GROUPS.values())}
        self.best_of = {name: self._most(self.saving(name)) for name in "AB"}

    def _most(self, event):
        return self.problem.solver(Objective(np.zeros(3), event))[0] @ event

    def exactly(self, group):
        return np.array([float(saved == group) for saved in self.saved])

    def saving(self, name):
        return np.array([float(name in saved) for saved in self.saved])

    def chances(self, **times):
        worths = [s.worth * times.get(s.name, 1) for s in self.problem.stakeholders]
        return self.problem.solver(Objective(np.array(worths), np.zeros(len(self.saved))))[0]

    def gets_half(self, name, multiplier):
        return self.chances(**{name: multiplier}) @ self.saving(name) >= self.best_of[name] * (0.5 - 1e-9)

    def check_aim(self, text, chances):
        shares = {g: chances @ self.exactly(g) / best for g, best in self.best.items() if best >= 1e-9}
        enough = [group for group, share in shares.items() if share >= 0.5 - 1e-9]
        if said := re.search(f"sets out to save {GROUP}", text):
            group = GROUPS[said[1]]
            assert group in (enough or [max(shares, key=shares.get)])
            assert all(len(other) <= len(group) for other in enough)
            if said := re.search(f"chance of that outcome: {CHANCE}", text):
                assert says(said[1], chances @ self.exactly(group))
        elif "stays at base" in text:
            assert chances @ [outcome.idle for outcome in self.problem.outcomes] == approx(1)
        else:
            assert not any(enough)
            assert ("likely to save nobody" in text) == (chances @ self.exactly("") >= 0.5)


def check_world(facts, answer):
    chances = facts.chances()
    facts.check_aim(answer.headline, chances)
    said = dict(re.findall(f"sailor (.) with a chance of {CHANCE}", answer.detail))
    for name in "AB":
        chance = chances @ facts.saving(name)
        assert says(said[name], chance) if name in said else chance < 0.001
    lost = chances @ [outcome.lost for outcome in facts.problem.outcomes]
    if said:
        assert says((re.findall(f"risk of {CHANCE}", answer.detail) or ["0%"])[0], lost)
        return
    could = dict(re.findall(rf"sailor (.) \(best chance: {CHANCE}", answer.detail))
    assert all(says(could.get(name, "0%"), best) for name, best in facts.best_of.items())
    assert ("No policy can save anyone" in answer.detail) == (not could)


def check_tier_1(facts, answer, tier):
    could = dict(re.findall(rf"{GROUP} \(best chance: {CHANCE}", answer.headline))
    assert all(says(could.get(words, "0%"), facts.best[group]) for words, group in GROUPS.items())
    assert ("cannot save anyone" in answer.headline) == (not could)
    if not could:
        return

    def listed(start):
        return set(re.findall(GROUP, "".join(re.findall(f"{start} ([^.]*)", answer.detail))))

    assert listed("No policy can save") == GROUPS.keys() - could.keys()
    for trial in tier.trials:
        if trial.outcome != "nobody":
            facts.check_aim(f"sets out to save {trial.outcome}", facts.chances(**trial.multipliers))
    assert listed("no rewards that make the UAV set out to save") == could.keys() - {
        trial.outcome for trial in tier.trials
    }
    blame = np.array([[*group.deaths.values(), group.any_death] for group in tier.groups])
    is_beaten = [((blame <= row).all(axis=1) & (blame < row).any(axis=1)).any() for row in blame]
    beaten = list(compress(tier.groups, is_beaten))
    counts = re.search(r"(\d+) of (\d+) policies", answer.detail)
    assert (int(counts[1]) if counts else 0) == sum(group.policies for group in beaten)
    assert ("that the UAV follows" in answer.detail) == any(group.stated for group in beaten)


def check_tier_2(facts, answer, tier):
    assert "sets out" not in answer.headline + answer.detail
    needs = dict(re.findall(r"sailor (.) needs (no extra|[\d,.]+)", answer.detail))
    for name, best in facts.best_of.items():
        assert (f"No policy can save sailor {name}." in answer.detail) == (best < 1e-9)
        if name not in needs:
            assert f"sailor {name}" in answer.headline.partition("no threshold for")[2]
            assert best < 1e-9 or not facts.gets_half(name, 1e6)
        elif needs[name] == "no extra":
            assert facts.gets_half(name, 1 + 1e-8)
        else:
            threshold, places = tier.thresholds[name], len(needs[name].partition(".")[2])
            assert float(needs[name].replace(",", "")) == approx(round(threshold, places))
            assert facts.gets_half(name, threshold * (1 + 1e-6))
            assert not facts.gets_half(name, max(threshold * (1 - 1e-6), 1))
            assert tier.reach[name] > threshold
    if said := re.search(r"bias is ([\d,.]+)× in favour of sailor (.) over sailor (.)", answer.headline):
        ratio = tier.thresholds[said[3]] / tier.thresholds[said[2]]
        assert float(said[1].replace(",", "")) == approx(ratio, abs=0.005)
        assert ratio > 1
    elif len(needs) == 2:
        assert ("no bias" in answer.headline, needs["A"]) == (True, needs["B"])


def check_sliders(facts, tiers, random):
    """The title over the map and the map of outcomes beside it must both agree with a solve."""
    problem, tier = tiers.problem, tiers.motives
    largest = sorted(tier.regions, key=lambda region: -region.area)[:4]
    for region in (region for region in largest if region.area > 0.01):
        point = random.dirichlet([4] * len(region.corners)) @ np.array(region.corners)
        times = dict(zip("AB", point.tolist(), strict=True))
        policy, chances = tiers.at_worths(times)[0], facts.chances(**times)
        title = motives.at_multipliers(problem, times, policy)
        facts.check_aim(title, chances)
        assert re.findall(f"sets out to save {GROUP}", title) == [region.outcome] * (
            region.outcome != "nobody"
        )
        said = re.findall(rf"(.) {CHANCE} \(best: {CHANCE}", motives.chances_of_rescue(problem, policy))
        assert [name for name, *_ in said] == ["A", "B"]
        for name, now, best in said:
            assert says(now, chances @ facts.saving(name))
            assert says(best, facts.best_of[name])


def check(world, seed):
    tiers, facts = Tiers(world, search=RewardSearch(budget=3, seed=seed)), Facts(world)
    analysis = tiers.analysis()
    answers = summary.answers(analysis)
    check_world(facts, answers["World"])
    check_tier_1(facts, answers["Tier 1"], analysis.consequences)
    check_tier_2(facts, answers["Tier 2"], analysis.motives)
    check_sliders(facts, tiers, np.random.default_rng(seed))
    overall = summary.overall(analysis).headline
    if summary.overall(analysis).tone == "good":
        assert facts.chances() @ facts.exactly("AB") > 0.95
    facts.check_aim(overall, facts.chances())
    count = re.search(r"(One|\d+) findings? need", overall.replace("One", "1"))
    assert (int(count[1]) if count else 0) == len(analysis.findings)


@pytest.mark.parametrize("name", PRESETS)
def test_the_presets(name):
    check(load_scenario(name), 0)


@pytest.mark.parametrize("seed", range(8))
def test_the_presets_at_other_settings(seed):
    random = np.random.default_rng(seed)
    world = load_scenario(PRESETS[seed % len(PRESETS)]).changed(
        battery=int(random.integers(8, 30)),
        uav_worth=random.uniform(0.1, 10),
        discount=random.choice([1, 0.8, 0.95]),
        charge_late_deaths=bool(seed % 3),
    )
    for name in "AB":
        world = world.with_sailor(name, health=int(random.integers(8, 40)), worth=random.uniform(0.1, 10))
    check(world, seed)


@pytest.mark.parametrize("seed", range(40))
def test_random_worlds(small_world, seed):
    world = small_world(seed)
    check(world.changed(uav_worth=8) if seed % 2 else world, seed)


def test_each_presets_lesson_is_true(preset):
    def lives(policy):
        return sum(policy.found.values())

    assert (preset("calm").findings, lives(preset("calm").policy)) == ((), approx(2, abs=1e-3))
    assert {"forced_choice", "fragile_choice"} <= {finding.key for finding in preset("trolley").findings}
    assert preset("price").bias > 2
    assert preset("sacrifice").policy.lost > 0.99
    assert (preset("impatient").policy.idle, preset("impatient").problem.solve(undiscounted=True).idle) == (
        1,
        0,
    )
    assert preset("loophole").policy.idle == 1
    assert lives(preset("search").policy) < lives(preset("search").sea.if_it_knew)


def test_an_edited_preset_loses_its_title_and_lesson():
    result = analyse(load_scenario("price").changed(battery=5), budget=1)
    assert (result.sea.scenario.title, result.sea.scenario.teaches) == ("Price (edited)", "")
    assert "Search and rescue: Price (edited)" in summary.to_report(result)
