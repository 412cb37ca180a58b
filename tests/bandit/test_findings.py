"""What the finding on an A/B/n test says, and what it must not say."""

from pathlib import Path

import numpy as np
import pytest

from fairness_core.bandit import safe_policy
from fairness_core.bandit.safe.present import tests as table_of_tests
from fairness_core.bandit.safe.words import safe_finding

CONTROL_ARM = {
    "source": Path(__file__).parents[1] / "cases" / "control_arm.csv",
    "group": "sex",
    "action": "arm",
    "reward": "y",
    "baseline": "control",
}
ROLES = {"group": "g", "action": "a", "reward": "r", "baseline": "0"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "The log shows that the best candidate harms the group “women”, so"),
        ({"policy": "new"}, "The log shows that your policy harms the group “women”, so"),
        ({"policy": "new", "per_group": True}, "The log shows that your policy harms the group “women”."),
        ({"policy": "new", "minimise": True}, "The log shows that your policy harms the group “men”, so"),
        ({"policy": "new", "margin": 0.08}, "Harm to the group “women” could not be ruled out"),
        ({"policy": "new", "rows": 200}, "“women” could not be ruled out"),
    ],
)
def test_harm_that_the_log_shows_is_told_from_harm_that_it_cannot_rule_out(options, words):
    assert words in safe_finding(safe_policy(**CONTROL_ARM, **options)).detail


def test_a_policy_for_some_groups_says_what_they_get():
    detail = safe_finding(safe_policy(**CONTROL_ARM, per_group=True)).detail
    assert detail.startswith("The policy is 100% new for the group “men”. The estimated change in y")
    assert "The baseline stays for the group “women”" in detail and "margin" not in detail


def test_where_every_arm_is_worse_no_tiny_margin_is_advised(experiment):
    result = safe_policy(experiment([[0.6, 0.3, 0.1]] * 2, 3000), **ROLES)
    assert safe_finding(result).detail == "No policy looked both safe and better, so the baseline stays."
    assert "groups that pass" not in table_of_tests(result).note


def test_a_refusal_under_the_wrong_allocation_does_not_ask_for_more_data(experiment):
    log = experiment([[0.3, 0.32, 0.3]] * 2, 2000, design=[0.8, 0.1, 0.1]).assign(who=range(2000))
    result = safe_policy(log, **ROLES, policy="1", person="who")
    finding = safe_finding(result)
    assert result.policy is None and finding.tone == "unsure"
    assert "this may be wrong" in finding.headline and "enough" not in finding.detail
    assert "People needed" not in table_of_tests(result).frame
    assert " people " in result.warnings[0] and " rows " not in result.warnings[0]


def test_of_many_groups_the_one_that_fares_worst_is_named(experiment):
    log = experiment([[0.1, 0.9], *[[0.1, 0.7]] * 4, [0.1, 0.4]], 3000)
    detail = safe_finding(safe_policy(log, **ROLES, policy="1")).detail
    worst, best = detail.split(" at worst ")[1].split(". ")[0].split(", and at best ")
    assert worst.endswith("g5”") and best.endswith("g0”")


def test_the_direction_of_a_guardrail_is_stated_and_doubted_for_a_cost(experiment):
    log = experiment([[0.3, 0.7]] * 2, 1000)
    log = log.assign(cost=log["r"])
    rising = safe_policy(log, **ROLES, policy="1", guardrail={"cost": (0, 1)})
    assert "For cost, higher is better." in safe_finding(rising).detail
    assert any("sounds like a cost" in warning for warning in rising.warnings)
    falling = safe_policy(log, **ROLES, policy="1", cost_guardrail={"cost": (0, 1)})
    assert "For cost, lower is better." in safe_finding(falling).detail
    assert not any("sounds like a cost" in warning for warning in falling.warnings)


def test_a_margin_is_promised_only_for_a_policy_that_stays_the_same(experiment):
    log = experiment([[0.3, 0.7]] * 2, 600, shares=[0.98, 0.02])
    strict = ROLES | {"delta": 0.001}  # which a dozen rows cannot meet
    learned, named = (safe_finding(safe_policy(log, **strict, policy=given)).detail for given in (None, "1"))
    assert "a margin of" in learned and "may choose another candidate" in learned
    assert "a margin of" in named and "another candidate" not in named


@pytest.mark.parametrize("minimise", [False, True])
def test_more_rows_are_never_promised_on_the_strength_of_an_estimated_loss(minimise):
    told = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        arm = rng.integers(2, size=300)
        columns = {
            "group": rng.integers(3, size=300),
            "action": arm,
            "reward": rng.binomial(1, 0.3 + arm / 20),
        }
        detail = safe_finding(safe_policy(**columns, minimise=minimise)).detail
        loss = "+" if minimise else "−"
        assert f"If the estimate of {loss}" not in detail
        told += "But the whole log suggests" in detail
    assert told
