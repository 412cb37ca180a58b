"""A headline agrees with the numbers under it, and names what they are measured against."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fairness_core.bandit import compare_learners, safe_policy
from fairness_core.bandit.log import About
from fairness_core.bandit.ordinary import present
from fairness_core.bandit.ordinary.words import comparison_finding
from fairness_core.bandit.safe import present as safe_present
from fairness_core.bandit.safe.control_arm import likely_controls
from fairness_core.bandit.safe.phrases import baseline
from fairness_core.bandit.safe.words import safe_finding
from fairness_core.render.terminal import to_text
from sample_data import path, tutoring

CONTROL_ARM = Path(__file__).parents[1] / "cases" / "control_arm.csv"
ROLES = {"group": "g", "action": "a", "reward": "r"}


def on_the_study(**options):
    return compare_learners(path(tutoring.FILE), **tutoring.ROLES, share={"women": 0.25}, runs=100, **options)


@pytest.mark.parametrize("command", [["safe"], ["bandits", "--runs", 10]])
def test_a_loss_against_the_control_is_in_the_headline_and_the_warnings(evenhand, evenhand_json, command):
    arguments = [*command, CONTROL_ARM, "--group", "sex", "--action", "arm", "--reward", "y"]
    _, output, errors = evenhand(*arguments)
    finding = " ".join(output.split("\n\n")[0].split())
    assert finding.startswith("Compared with an equal mix of the arms “broken”, “control” and “new”,")
    assert "is worse for the group “women” than control alone" in finding
    printed = evenhand_json(*arguments)
    for text in (finding, errors, printed["warnings"][0]):
        assert "0.0855 for the group “women”" in text
    safe = printed.get("safe", printed)
    assert safe["policy"] == pytest.approx({"broken": 0, "control": 0.145, "new": 0.855})
    loss = {"arm": "control", "group": "women", "change": pytest.approx(-0.0855), "clear": True}
    assert safe["below_control"] == [loss]


def test_a_group_that_stays_on_the_baseline_is_compared_with_the_control_too(experiment):
    frame = experiment([[0.1, 0.9], [0.9, 0.1]], 3000, shares=[0.996, 0.004])
    safe = safe_policy(frame.assign(a=np.where(frame.a, "new", "Control")), **ROLES, per_group=True)
    assert safe.kept == tuple(each.group for each in safe.below_control) == ("g1",)
    assert safe_finding(safe).tone != "good"


def test_a_policy_that_beats_the_control_draws_no_warning(experiment):
    frame = experiment([[0.2, 0.6]] * 2, 2000)
    safe = safe_policy(frame.assign(a=np.where(frame.a, "new", "control")), **ROLES)
    assert (safe.warnings, safe_finding(safe).tone) == ((), "good")


@pytest.mark.parametrize(
    ("column", "arms", "controls"),
    [
        ("arm", ("Mens E-Mail", "No E-Mail"), ["No E-Mail"]),
        ("arm", ("ControlGroup", "CTRL_2", "old", "controller"), ["ControlGroup", "CTRL_2"]),
        ("arm", ("usual care", "drug"), ["usual care"]),
        ("arm", ("gold", "november", "old_page"), ["old_page"]),
        ("treated", ("0", "1"), ["0"]),
        ("tutorial", ("0", "1"), []),
    ],
)
def test_which_arms_look_like_a_control(column, arms, controls):
    assert likely_controls(About(("all",), arms, action_column=column)) == controls


@pytest.mark.parametrize(
    ("design", "propensity", "said"),
    [
        ([0.5, 0.5], None, "an equal mix of the arms “a 0” and “a 1”"),
        ([0.2, 0.8], "p", "the logged mix of 20% a 0 and 80% a 1"),
        ([0.2, 0.8], None, "the logged mix of the arms “a 0” and “a 1”"),
        ([[0.2, 0.8], [0.5, 0.5]], "p", "each group's logged mix of the arms “a 0” and “a 1”"),
    ],
)
def test_the_baseline_in_words(experiment, design, propensity, said):
    frame = experiment([[0.3, 0.6]] * 2, 600, design=design)
    assert baseline(safe_policy(frame, **ROLES, propensity=propensity)) == said


@pytest.mark.parametrize("options", [{"bound": "t"}, {"preset": "thesis"}])
def test_students_t_promises_nothing(options):
    result = on_the_study(**options)
    assert result.safe.policy
    assert not result.safe.guaranteed
    assert "several times δ" in result.warnings[0]
    for blocks in (safe_present.present(result.safe), present.present(result)):
        assert "no guarantee" in blocks[0].headline
        assert not re.search("certif|at most|at a risk of", " ".join(to_text(blocks).split()))


def test_delta_moves_the_intervals_and_not_the_finding_on_the_ordinary_bandits():
    strict, loose = (on_the_study(delta=delta) for delta in (0.001, 0.5))
    wide, narrow = (each.learners[1].groups["women"] for each in (strict, loose))
    assert wide.low < wide.usual[0] == narrow.usual[0] < narrow.low
    assert (strict.alpha, loose.alpha) == (0.0005, 0.25)
    assert len({comparison_finding(each).headline.split("The safe")[0] for each in (strict, loose)}) == 1


def test_a_bandit_that_only_explores_is_uniform_and_is_not_counted():
    result = on_the_study(epsilon=1, tau=10)
    uniform, _, greedy, *_ = result.learners
    assert greedy.groups == uniform.groups
    assert "ε-greedy" not in comparison_finding(result).headline


def test_intervals_are_withheld_with_the_reason(experiment):
    frame = pd.concat([experiment([[0.3, 0.6]], 400), experiment([[0.3, 0.6]], 400, design=[0.2, 0.8])])
    for options, why in (({"propensity": "p"}, "lowest possible"), ({}, "contradict")):
        result = compare_learners(frame, **ROLES, **options, runs=5)
        assert np.isnan([each.groups["g0"].low for each in result.learners[:-1]]).all()
        assert why in result.warnings[-1]
        assert why in present.effects(result).note
    floored = compare_learners(frame, **ROLES, propensity="p", min_propensity=0.2, runs=5)
    assert np.isfinite([each.groups["g0"].low for each in floored.learners]).all()


@pytest.mark.parametrize("seed", range(40))
def test_words_agree_with_numbers(experiment, seed):
    rng = np.random.default_rng(seed)
    groups, arms = rng.integers(1, 4), rng.integers(2, 4)
    means = 0.5 + rng.choice([0.1, 0.9]) * (rng.random((groups, arms)) - 0.5)
    design = rng.dirichlet([20] * arms) if seed % 3 == 0 else None
    frame = experiment(means, rng.choice([200, 4000]), design=design, seed=seed)
    frame["a"] = np.array(["control" if seed % 2 else "red", "green", "blue"])[frame.a]
    margin, bound = rng.choice([0, 0, 0.05]), str(rng.choice(["bet", "bet", "t", "hoeffding"]))
    options = {"margin": margin, "bound": bound, "per_group": rng.random() < 0.3}
    result = compare_learners(frame, **ROLES, propensity="p", **options, runs=10, horizon=100)
    safe, both = result.safe, comparison_finding(result)

    cells = frame.groupby(["g", "a"]).r.mean().unstack()
    policies = safe.policy if options["per_group"] else dict.fromkeys(cells.index, safe.policy)
    worse = bool(safe.policy and seed % 2) and any(
        cells.loc[g] @ pd.Series(policies[g]) < cells.loc[g, "control"] - 1e-9 for g in cells.index
    )
    certified = safe.policy is not None and bound != "t"
    for finding in (safe_finding(safe), both):
        assert all(arm in finding.headline for arm in cells.columns)
        assert ("No Solution Found" in finding.headline) == (safe.policy is None)
        assert ("certifies" in finding.headline) == ("at most 5%" in finding.detail) == certified
        assert ("than control alone" in finding.headline) == worse
        assert ("a loss of up to 0.05" in finding.headline) == bool(margin and safe.policy)
    assert (safe_finding(safe).tone == "good") == (certified and not worse)
    assert both.tone == safe_finding(safe).tone.replace("good", "neutral")

    bandits, said = result.learners[:-1], both.headline.split("The safe learner")[0]
    effects = [effect for each in bandits for effect in each.groups.values()]
    assert all(effect.low <= effect.change <= effect.high for effect in effects)
    assert ("harm no group" in said) == all(effect.low >= -margin for effect in effects)
    claim = re.search(r"bandits? [^“]*harms? the group “g (g\d)”", said)
    is_clear = bool(claim) and "may harm" not in said and "cannot show" not in said
    assert is_clear == any(effect.high < -margin for effect in effects)
    assert "of runs" not in said
    if is_clear:
        named = [each for each in bandits if each.name in said]
        assert named == [each for each in bandits if each.groups[claim[1]].high < -margin]


def test_harm_to_a_second_group_is_not_put_down_to_the_bandits_that_harm_the_first():
    comparison = compare_learners(path(tutoring.FILE), **tutoring.ROLES, share={"women": 0.5})
    shares = [(one.groups["women"].harm_share, one.groups["men"].harm_share) for one in comparison.learners]
    assert any(men and not women for women, men in shares[:-1])
    assert ". Ordinary bandits also harm the group “men” in up to" in comparison_finding(comparison).headline


def test_every_group_in_doubt_is_named_so_that_none_seems_to_be_safe(experiment):
    comparison = compare_learners(experiment([[0.4, 0.7]] * 2, 40), **ROLES, runs=20)
    assert "cannot show whether ordinary bandits harm the groups" in comparison_finding(comparison).headline
