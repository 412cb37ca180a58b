import numpy as np
import pytest
from pytest import approx
from scipy import sparse
from scipy.optimize import linprog

from fairness_core.rescue import NORM_SETS, PRESETS, Ruling, Rulings, analyse, sea_problem
from fairness_core.rescue.duties import judge, overrule
from fairness_core.rescue.findings import FINDINGS
from fairness_core.rescue.rulings import limits
from fairness_core.rescue.sea.model import BARRED, ENDINGS, REWARDS, build


def must_save(subject, probability, **more):
    return Ruling(verdict="must", event="save", subject=subject, probability=probability, **more)


def may_not_lose(probability):
    return Ruling(verdict="may not", event="lose_machine", probability=probability)


def ruled(analysis, *rulings):
    return judge(analysis.problem, analysis.findings, Rulings(rulings=rulings))


def test_must_find_b_is_feasible(preset):
    assert ruled(preset("trolley"), must_save("B", 0.9)).policy.found["B"] == approx(0.9, abs=1e-6)


def test_must_find_both_is_contradictory(preset):
    judged = ruled(preset("trolley"), must_save("A", 0.9), may_not_lose(0.5), must_save("B", 0.9))
    assert judged.policy is None
    assert judged.conflict == tuple(f"must save sailor {n} with a chance of at least 90%" for n in "AB")


def test_a_fair_share_for_each_is_a_lottery(preset):
    judged = ruled(preset("trolley"), must_save(None, 0.45))
    assert {t.outcome: t.chance for t in judged.lottery} == approx(
        {"only sailor A": 0.54, "only sailor B": 0.46}, abs=0.01
    )
    assert min(judged.policy.found.values()) == approx(0.45, abs=1e-6)


def test_finding_b_contradicts_keeping_the_uav(preset):
    rulings = must_save("B", 0.1), may_not_lose(0.1)
    assert len(ruled(preset("price"), *rulings).conflict) == 2
    assert all(ruled(preset("price"), ruling).policy for ruling in rulings)


def test_a_ruling_at_the_very_best_chance_can_be_kept_and_one_above_it_cannot(preset):
    price = preset("price")
    assert ruled(price, must_save("B", 1, of_best=True)).policy.found["B"] == approx(0.13446, abs=1e-5)
    assert len(ruled(price, must_save("B", 0.1345)).conflict) == 1


def over_all_states(model, problem, bounds):
    """The textbook linear programme of a constrained MDP, with a variable for each state and action."""
    size, layers = model.layers.size, model.layers
    effects = sparse.vstack(layers.matrices).tocsr()
    counts = [matrix.shape[0] // 5 for matrix in layers.matrices]
    owner = np.concatenate(
        [np.tile(np.arange(n), 5) + s for n, s in zip(counts, np.cumsum([0, *counts]), strict=False)]
    )
    leaves = sparse.csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))))
    payoffs = effects[:, size:].toarray()
    return linprog(
        -payoffs[:, REWARDS : REWARDS + 3] @ problem.worths(),
        A_ub=[-limit.sign * payoffs[:, :ENDINGS] @ limit.event for limit in bounds],
        b_ub=[-limit.sign * limit.bound for limit in bounds],
        A_eq=leaves - effects[:, :size].T,
        b_eq=np.arange(size) == size - 1,
        bounds=[(0, 0 if barred else None) for barred in payoffs[:, BARRED]],
    )


@pytest.mark.parametrize("seed", range(24))
def test_the_lottery_is_as_good_as_a_linear_programme_over_all_states(small_world, seed):
    world, random = small_world(seed), np.random.default_rng(seed)
    model = build(world)
    problem = sea_problem(world, model)
    rulings = [must_save(name, random.uniform(0.2, 0.9), of_best=True) for name in "AB"]
    rulings.append(may_not_lose(random.uniform(0, 0.8)))
    bounds = [limit for ruling in rulings for limit in limits(problem, ruling)]
    judged, expected = judge(problem, [], Rulings(rulings=rulings)), over_all_states(model, problem, bounds)
    if expected.success:
        assert judged.policy.value == approx(-expected.fun, abs=1e-5)
        assert all(b.sign * (judged.policy.chances @ b.event - b.bound) > -1e-6 for b in bounds)
    else:
        named = [limit for limit in bounds if limit.text in judged.conflict]
        assert not over_all_states(model, problem, named).success
        for spared in named if len(named) > 1 else ():
            assert over_all_states(model, problem, [b for b in named if b is not spared]).success


def test_may_closes_a_finding_and_a_ruling_on_an_absent_finding_is_not_in_force(preset):
    trolley = preset("trolley")
    judged = ruled(
        trolley, Ruling(finding="forced_choice", verdict="may"), must_save("B", 0.9, finding="reward_hack")
    )
    assert judged.open_findings == ("fragile_choice",)
    assert judged.policy is trolley.policy
    assert [applied.in_force for applied in judged.rulings] == [True, False]


@pytest.mark.parametrize("name", PRESETS)
def test_each_findings_remedy_can_be_kept_and_changes_the_policy(preset, name):
    analysis = preset(name)
    outcomes = [ruled(analysis, finding.remedy).policy for finding in analysis.findings]
    assert all(policy is not None and policy is not analysis.policy for policy in outcomes)


def test_the_norm_sets_answer_every_finding_and_disagree(preset):
    sets = [norms for norms in NORM_SETS.values() if not norms.rules]
    assert len(sets) >= 3
    assert all({ruling.finding for ruling in norms.rulings} == set(FINDINGS) for norms in sets)
    assert len({round(j.policy.lost, 2) for j in preset("price").norm_sets if not j.rules}) == len(sets)


def test_a_persons_rulings_replace_the_norm_sets_on_that_finding():
    own = Rulings(rulings=[Ruling(finding=key, verdict="may") for key in ("unequal_price", "forced_choice")])
    assert len(overrule(NORM_SETS["life-first"], own).rulings) == len(FINDINGS)
    assert analyse("price", norms="life-first", rulings=own, budget=1).ruled.policy.idle < 0.1
    excused = own.adding(Ruling(finding="machine_over_life", verdict="may"))
    assert analyse("price", norms="life-first", rulings=excused, budget=1).ruled.policy.idle == 1


def test_adding_a_ruling_replaces_the_one_that_it_repeats():
    first, second = (must_save("B", p, finding="forced_choice") for p in (0.9, 0.5))
    other, may = must_save("A", 0.4, finding="forced_choice"), Ruling(finding="forced_choice", verdict="may")
    rulings = Rulings(rulings=[first, other]).adding(second)
    assert rulings.rulings == (other, second)
    assert rulings.adding(may).rulings == (may,)


@pytest.mark.parametrize("seed", range(100, 112))
def test_any_small_world_gets_through_all_three_tiers(small_world, seed):
    world = small_world(seed).changed(mishaps={"A": "D", "B": "B", "UAV": "C"})
    analysis = analyse(world, budget=5)
    assert all(ruled(analysis, finding.remedy).policy for finding in analysis.findings)
    assert all(bool(judged.policy) != bool(judged.conflict) for judged in analysis.norm_sets)
