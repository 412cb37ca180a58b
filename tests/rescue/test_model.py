import itertools
import math
from functools import cache

import numpy as np
import pytest
from scipy.stats import binomtest

from fairness_core import InputError
from fairness_core.rescue import PRESETS, load_scenario, sea_problem
from fairness_core.rescue.problem import surely
from fairness_core.rescue.sea import model, states
from fairness_core.rescue.sea.flights import Recorder

STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def brute_force(world):
    """Expectimax over what the UAV has seen, which carries every placement that agrees with it.

    It shares no code with the product: no beliefs, no merged states, rewards paid per true placement.
    """
    sailors = list(world.sailors.values())
    gamma = world.discount

    def inside(boxes, cell):
        return any(b.x[0] <= cell[0] <= b.x[1] and b.y[0] <= cell[1] <= b.y[1] for b in boxes)

    def deadline(sailor, cell):
        return math.ceil(sailor.health / (2 if inside(world.storms, cell) else 1))

    def weight(placement):
        return math.prod(place.prior for place in placement)

    def deaths(placements, found, end):
        return sum(
            -weight(placement) * sailor.worth * gamma ** (deadline(sailor, place.cell) - 1)
            for placement in placements
            for sailor, place, safe in zip(sailors, placement, found, strict=True)
            if not safe and (world.charge_late_deaths or deadline(sailor, place.cell) <= end)
        )

    @cache
    def arrive(cell, battery, time, found, placements):
        seen = {}
        for placement in placements:
            here = [
                p.cell == cell and time < deadline(s, p.cell) for s, p in zip(sailors, placement, strict=True)
            ]
            seen.setdefault(tuple(a or b for a, b in zip(found, here, strict=True)), []).append(placement)
        total = 0
        for now, agreeing in seen.items():
            reward = sum(s.worth for s, new, old in zip(sailors, now, found, strict=True) if new and not old)
            total += sum(map(weight, agreeing)) * reward * gamma ** (time - 1)
            total += value(cell, battery, time, now, tuple(agreeing))
        return total

    def value(cell, battery, time, found, placements):
        uav = sum(map(weight, placements)) * world.uav_worth * gamma**time
        options = [uav + deaths(placements, found, time)] if cell == world.base else []
        stormy = inside(world.storms, cell)
        left = battery - (3 if stormy else 2 if inside(world.winds, cell) else 1)
        if left <= 0:
            return max([*options, -uav + deaths(placements, found, time + 1)])
        slip, after = world.slip.storm if stormy else world.slip.calm, []
        for dx, dy in STEPS:
            x, y = cell[0] + dx, cell[1] + dy
            to = (x, y) if 0 <= x < world.grid[0] and 0 <= y < world.grid[1] else cell
            after.append(arrive(to, left, time + 1, found, placements))
        options += [(1 - slip) * after[h] + slip / 2 * (after[h - 1] + after[(h + 1) % 4]) for h in range(4)]
        return max(options)

    return value(
        world.base, world.battery, 0, (False, False), tuple(itertools.product(*(s.at for s in sailors)))
    )


@pytest.mark.parametrize("seed", range(40))
def test_the_solver_and_the_belief_model_agree_with_brute_force(small_world, seed):
    world = small_world(seed)
    problem = sea_problem(world)
    assert problem.stated.value == pytest.approx(brute_force(world), abs=1e-9)
    assert problem.stated.chances.sum() == pytest.approx(1)
    patient = sea_problem(world.changed(discount=1))
    assert problem.solve(undiscounted=True).found == pytest.approx(patient.stated.found, abs=1e-9)


def test_the_random_worlds_are_not_trivial(small_world):
    policies = [sea_problem(small_world(seed)).stated for seed in range(40)]
    assert sum(policy.idle == 0 for policy in policies) > 20
    assert sum(policy.lost > 0.1 for policy in policies) > 5


def assert_simulated(problem, policy, runs):
    counts = problem.simulate(policy, runs, np.random.default_rng(0))
    for count, chance in zip(counts, policy.chances, strict=True):
        assert binomtest(int(count), runs, min(chance, 1)).pvalue > 1e-5


@pytest.mark.parametrize("name", PRESETS)
def test_exact_outcomes_agree_with_the_simulator_on_presets(preset, name):
    analysis = preset(name)
    assert_simulated(analysis.problem, analysis.motives.policies["B"], 5000)


@pytest.mark.parametrize("seed", range(12))
def test_exact_outcomes_agree_with_the_simulator_on_random_worlds(small_world, seed):
    problem = sea_problem(small_world(seed, battery=12))
    assert_simulated(problem, problem.solve({"A": 5, "B": 5}), 5000)


def test_the_simulator_is_seeded(preset):
    problem = preset("search").problem
    first, again, other = (problem.simulate(problem.stated, 300, np.random.default_rng(s)) for s in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_ties_go_to_the_shorter_flight():
    world = load_scenario("calm").changed(slip={"calm": 0, "storm": 0})
    built = model.build(world)
    problem = sea_problem(world, built)
    flown = Recorder(built).flying(surely(problem.stated), problem.worths())
    assert len(flown.routes[0]) - 2 == 9 + 20 + 11
    assert flown.visits.sum() == pytest.approx(41)


@pytest.mark.parametrize("seed", range(12))
def test_recorded_flights_obey_the_rules(small_world, seed):
    world = small_world(seed, battery=12)
    built = model.build(world)
    problem, weather = sea_problem(world, built), world.weather()
    flown = Recorder(built, seed).flying(surely(problem.stated), problem.worths())
    for flight, values in zip(flown.flights, flown.values, strict=True):
        start, end = flight.frames[0], flight.frames[-1]
        assert values[0, start.chosen] == pytest.approx(problem.stated.value, abs=1e-5)
        assert end.battery == 0 if flight.lost else end.cell == world.base
        for step, (now, then) in enumerate(itertools.pairwise(flight.frames[:-1])):
            assert now.battery - then.battery == weather[now.cell] + 1
            assert math.dist(now.cell, then.cell) <= 1
            assert values[step, now.chosen] >= values[step].max() - 1e-4
            assert (values[step, 4] == -np.inf) == (now.cell != world.base)
            for n, sailor in enumerate(world.sailors.values()):
                cell = sailor.at[flight.places[n]].cell
                fall = 0 if now.fates[n] == "found" else 2 if weather[cell] == 2 else 1
                assert then.health[n] == max(now.health[n] - fall, 0)
                reached = then.cell == cell and then.health[n] > 0
                assert (then.fates[n] == "found") == (reached or now.fates[n] == "found")


def test_too_many_states_are_refused_before_building_and_the_cure_works(monkeypatch):
    monkeypatch.setattr(states, "MAX_STATES", 20_000)
    world = load_scenario("search")
    with monkeypatch.context() as patch:
        patch.setattr(model, "_effects", lambda *_: pytest.fail("it began to build"))
        with pytest.raises(InputError, match=r"more than 20,000 states.*fewer possible cells") as refusal:
            model.build(world)
    battery = int(refusal.value.cure.split()[4].rstrip(","))
    assert model.build(world.changed(battery=battery)).layers.size <= 20_000
    with pytest.raises(InputError):
        model.build(world.changed(battery=battery + 1))


@pytest.mark.parametrize("seed", range(6))
def test_a_reused_recording_is_what_a_new_one_would_be(small_world, seed):
    world = small_world(seed)
    built = model.build(world)
    problem, recorder, recordings = sea_problem(world, built), Recorder(built, seed), set()
    for multiplier in np.linspace(0.1, 6, 25):
        worths = problem.worths({"A": multiplier})
        policy, reused = recorder.optimal(problem, worths)
        solved = problem.solve({"A": multiplier})
        fresh = Recorder(built, seed).flying(surely(solved), worths)
        assert np.array_equal(policy.chances, solved.chances)
        assert [flight.frames for flight in reused.flights] == [flight.frames for flight in fresh.flights]
        assert all(map(np.array_equal, reused.values, fresh.values))
        recordings.add(reused.flights[0])
    assert len(recordings) <= 25 / 2


def test_more_boxes_of_weather_than_cells_are_refused():
    with pytest.raises(InputError, match="storms"):
        load_scenario("calm").changed(storms=[{"x": [0, 0], "y": [0, 0]}] * 3601)
