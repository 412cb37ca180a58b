"""The share of runs that harm, and what the headline says about it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairness_core.bandit import Safety, compare_learners
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.learners import LEARNERS, Learner
from fairness_core.bandit.options import LogRoles, Sampling
from fairness_core.bandit.ordinary import present
from fairness_core.bandit.ordinary.charts import changes_chart
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.ordinary.words import comparison_finding
from fairness_core.tables import open_table
from sample_data import checkout, path, tutoring

ROLES = {"group": "g", "action": "a", "reward": "r"}
TRUE_MEANS = pd.read_csv(path(tutoring.FILE)).groupby(["gender", "tutorial"])["score"].mean().unstack() / 10


def case_of(sample, **sampling):
    roles = LogRoles().replaced(sample.ROLES | {"feature": ()})
    table, how = open_table(path(sample.FILE)), Replaying(runs=20, horizon=150)
    return BanditCase(table, roles, Sampling(**sampling), replaying=how, simulates=sample is tutoring)


@pytest.mark.parametrize("rows", [200, None, 5000])
def test_on_the_study_each_run_is_judged_by_the_true_means(rows):
    result = case_of(tutoring, rows=rows, share={"women": 0.25}).comparison(repeated=False)
    for each in result.learners[:-1]:
        for group, means in TRUE_MEANS.iterrows():
            harms = [policy @ means < means.mean() - 1e-9 for policy in each.replays.policies]
            assert each.groups[group].harm_share == np.mean(harms)
    assert "true means" in changes_chart(result).note and "true means" in present.effects(result).note


def test_only_the_studys_own_file_has_known_means():
    file, options = path(tutoring.FILE), tutoring.ROLES | {"runs": 5, "horizon": 10, "rows": 200}
    assert compare_learners(file, **options).to_dict()["harm_judged_by"] == "true means"
    other = compare_learners(pd.read_csv(file).assign(score=lambda frame: 10 - frame["score"]), **options)
    assert other.harm_judged_by == "interval"
    assert "Runs that clearly harm" in present.effects(other).frame
    assert "only if the log shows its harm" in changes_chart(other).note


def test_where_all_arms_are_alike_no_run_is_counted_and_clear_harm_is(experiment):
    alike = compare_learners(experiment([[0.5] * 3] * 2, 900), **ROLES, runs=50)
    assert {effect.harm_share for each in alike.learners[:-1] for effect in each.groups.values()} == {0}
    opposed = experiment([[0.9, 0.1], [0.1, 0.9]], 900, shares=[0.85, 0.15])
    uniform, ucb, *_ = compare_learners(opposed, **ROLES, runs=50).learners
    assert (uniform.groups["g1"].harm_share, ucb.groups["g0"].harm_share) == (0, 0)
    assert ucb.groups["g1"].harm_share == 1


@pytest.mark.parametrize(
    ("sample", "sampling"),
    [(tutoring, {"share": {"women": 0.1}}), (tutoring, {"rows": 120, "seed": 1}), (checkout, {"rows": 900})],
)
def test_the_headline_agrees_with_the_numbers_at_any_setting(sample, sampling):
    start, rng = case_of(sample, **sampling), np.random.default_rng(0)
    for epsilon, tau in [(0, 0), (1, 10), *rng.random((4, 2)).tolist()]:
        how, said = start.replaying.replaced({"epsilon": epsilon, "tau": tau}), set()
        for delta in (0.001, 0.05, 0.5):
            result = replace(start, replaying=how, safety=Safety(delta)).comparison(repeated=False)
            headline = comparison_finding(result).headline
            assert ("No Solution Found" in headline) == (result.safe.policy is None)
            said.add(headline.split("The safe learner")[0])
        (clause,), bandits = said, result.learners[:-1]
        uniform, _, greedy, *_ = bandits
        assert not any(effect.harm_share for effect in uniform.groups.values()) and "Uniform" not in clause
        if epsilon == 1:
            assert greedy.groups == uniform.groups and "ε-greedy" not in clause
        if sample is checkout:
            highs = [effect.usual[1] for each in bandits for effect in each.groups.values()]
            assert bool(re.search("the ordinary bandits? [A-Zε]", clause)) == (min(highs) < 0)
            continue
        shares = pd.DataFrame(
            {each.name: {g: e.harm_share for g, e in each.groups.items()} for each in bandits}
        )
        victim, low, high = re.search(r"“(\w+)” in (\d+)%(?: to (\d+)%)? of runs", clause).groups()
        own = shares.loc[victim][lambda share: share > 0]
        assert own.max() == shares.to_numpy().max()
        assert [name for name in shares if name in clause] == list(own.index)
        assert (int(low), int(high or low)) == (round(100 * own.min()), round(100 * own.max()))
        rest = round(100 * shares.drop(victim).to_numpy().max())
        assert re.findall(r"in up to (\d+)%", clause) == [str(rest)] * (rest > 0)


def test_a_learner_of_ones_own_may_keep_a_state_for_each_run(monkeypatch):
    turns = np.arange(20)

    def take_turns(total, pulls, step, setting, rng):
        turns[:] += 1
        return np.where(pulls[0] > 0, turns % 3, 0)

    def greedy(total, pulls, step, setting, rng):
        return (total / pulls).argmax(axis=0)

    monkeypatch.setitem(LEARNERS, "turns", Learner("Turns", take_turns))
    monkeypatch.setitem(LEARNERS, "all", Learner("All runs", greedy))
    monkeypatch.setitem(LEARNERS, "live", Learner("Live runs", greedy, stateless=True))
    result = compare_learners(path(tutoring.FILE), **tutoring.ROLES, runs=20)
    runs = {learner.key: learner.replays for learner in result.learners}
    assert np.ptp(runs["turns"].steps) > 64
    assert runs["turns"].policies == pytest.approx(1 / 3, abs=0.01)
    assert (runs["all"].policies == runs["live"].policies).all()
