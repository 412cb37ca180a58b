"""Against a control: named policies, real rewards, guardrails, several attributes and people."""

from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evenhand as library
from fairness_core import InputError
from fairness_core.bandit import compare_learners, safe_policy
from fairness_core.bandit.ordinary.estimates import estimate
from fairness_core.bandit.safe.present import bounds_chart
from fairness_core.bandit.safe.words import safe_finding
from fairness_core.bandit.ship.present import arms_chart, arms_sheet

CASES = Path(__file__).parents[1] / "cases"
CONTROL_ARM = {"source": CASES / "control_arm.csv", "group": "sex", "action": "arm", "reward": "y"}
ROLES = {"group": "g", "action": "a", "reward": "r", "baseline": "0"}
HELPS = [[0.3, 0.6, 0.1]] * 2


def said(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize("options", [{}, {"policy": "new"}, {"policy": {"new": 0.2, "control": 0.8}}])
def test_nothing_that_harms_women_is_certified_against_the_control(options):
    for seed in range(3):
        result = safe_policy(**CONTROL_ARM, baseline="control", seed=seed, **options)
        assert (result.certified, result.baseline, result.blocked_by) == (False, "control", ("women",))
    assert "for the group “men”" in said(result)
    served = result.probabilities(pd.DataFrame(index=[7, 9]))
    assert served.to_dict("list") == {"broken": [0, 0], "control": [1, 1], "new": [0, 0]}


@pytest.mark.parametrize("options", [{}, {"policy": "new"}])
def test_a_policy_for_each_group_ships_to_those_it_helps(options):
    result = safe_policy(**CONTROL_ARM, baseline="control", per_group=True, **options)
    served = result.probabilities(pd.DataFrame({"Sex": ["MEN", "women", None, "other"]}))
    assert (result.certified, result.kept) == (True, ("women",))
    assert served.idxmax(axis=1).tolist() == ["new", "control", "control", "control"]


@pytest.mark.parametrize(
    ("reward", "top", "changes", "shown"),
    [
        ("visit", 1, [0.073, 0.074, 0.080], "+0.080 for the group “Urban”"),
        ("conversion", 1, [0.005, 0.007, 0.007], "+0.005"),
        ("spend", 500, [0.76, 0.80, 0.74], "+0.76"),
    ],
)
def test_the_hillstrom_figures(outside_data, reward, top, changes, shown):
    roles = {"group": "zip_code", "action": "treatment", "reward": reward, "reward_range": (0, top)}
    file = outside_data("hillstrom_email.csv.gz")
    result = safe_policy(file, **roles, baseline="No E-Mail", policy="Mens E-Mail=1")
    assert [round(test.change, 3 if top == 1 else 2) for test in result.tests] == changes
    assert set(result.blocked_by) <= ({"Rural"} if reward != "visit" else set())
    assert shown in said(result)
    assert not result.warnings


def test_the_command_asks_for_the_control_and_proposes_it_first(evenhand):
    status, output, _ = evenhand("safe", CONTROL_ARM["source"])
    assert status == 2
    assert output.partition("--baseline=")[2].startswith("control  (looks like the control)")


def test_changes_are_differences_of_means_in_the_rewards_own_units(experiment):
    frame = experiment(HELPS, 3000, design=[0.8, 0.1, 0.1]).drop(columns="p")
    frame["r"] *= np.random.default_rng(0).uniform(5, 40, len(frame))
    options = {"reward_range": (0, 40), "allocation": {0: 80, 1: 10, 2: 10}, "policy": {1: 0.75, 2: 0.25}}
    result = safe_policy(frame, **ROLES, **options)
    means = frame.groupby(["g", "a"]).r.mean().unstack()
    for effect in result.arms:
        assert effect.baseline == pytest.approx(means.loc[effect.group, 0])
        assert effect.change == pytest.approx(means.loc[effect.group, int(effect.arm)] - effect.baseline)
    assert [test.change for test in result.tests] == pytest.approx(means @ [-1, 0.75, 0.25])
    assert [test.tested for test in result.tests] == frame.groupby("g").size().tolist()
    assert result.to_frame()["change_in_units"].tolist() == pytest.approx(means @ [-1, 0.75, 0.25])
    bolder = safe_policy(frame, **ROLES, **options, delta=0.3)
    assert all(a.low < b.low < b.high < a.high for a, b in zip(result.arms, bolder.arms, strict=True))
    unplanned = safe_policy(frame, **ROLES, reward_range=(0, 40))
    assert not unplanned.certified and "Give `allocation=`" in unplanned.warnings[0]


def test_the_margin_that_is_named_is_the_smallest_that_passes():
    named = CONTROL_ARM | {"baseline": "control", "policy": "new", "reward_range": (0, 2)}
    needed = safe_policy(**named).tests[1].margin_needed
    passed = safe_policy(**named, max_loss={"y": needed})
    assert passed.certified and f"a loss of up to {needed:g} in y" in said(passed)
    assert safe_policy(**named, margin=needed / 2).certified
    assert not safe_policy(**named, max_loss={"y": needed * 0.9}).certified


def test_the_rows_that_are_named_are_about_enough(experiment):
    small = experiment([[0.3, 0.4]], 4000)
    cells = small.groupby(["a", "r"]).apply(lambda rows: rows.head(len(rows) // 20)).reset_index()
    (test,) = safe_policy(cells, **ROLES, policy="1").tests
    assert not test.passed
    world = [[test.baseline, test.baseline + test.change]]

    def passes(rows):
        return sum(
            safe_policy(experiment(world, rows, seed=s), **ROLES, policy="1").certified for s in range(20)
        )

    assert passes(test.size_needed) >= 15 > passes(test.size_needed // 4)


def test_less_can_be_better():
    costs = {"source": CASES / "cost_column.csv", "group": "gender", "action": "action", "reward": "cost"}
    costs["reward_range"] = (0, pd.read_csv(costs["source"]).cost.max())
    result = safe_policy(**costs, minimise=True)
    assert max(result.policy, key=result.policy.get) == "3"
    assert "For cost, lower is better." in said(result)
    assert all(test.change < test.bound < 0 for test in result.tests)
    assert all(effect.low < effect.change < effect.high for effect in result.arms)
    assert "upper bound" in bounds_chart(result).title
    careless = safe_policy(**costs)
    assert "For cost, higher is better." in said(careless) and "`minimise=`" in careless.warnings[0]


def test_a_cap_is_the_same_as_capping_the_column_and_is_named(experiment):
    frame = experiment(HELPS, 2000)
    frame["r"] *= np.random.default_rng(0).lognormal(3, 1.5, len(frame))
    capped = safe_policy(frame, **ROLES, cap=50)
    by_hand = safe_policy(frame.assign(r=frame.r.clip(upper=50)), **ROLES, reward_range=(0, 50))
    assert capped.tests == by_hand.tests
    assert capped.certified and "r (capped at 50)" in said(capped)
    wide = safe_policy(frame, **ROLES, reward_range=(0, 10**5), policy="1")
    assert not wide.certified and "A cap would narrow the bounds" in said(wide)


def test_a_guardrail_blocks_a_policy_or_steers_the_learner(experiment):
    frame, lot = experiment([[0.3, 0.7, 0.5]] * 2, 6000), np.random.default_rng(1).random(6000)
    frame["stayed"] = lot < np.where((frame.a == 1) & (frame.g == "g1"), 0.1, np.where(frame.a, 0.7, 0.5))
    frame["left"] = np.where(frame.stayed, "no", "yes")
    assert safe_policy(frame, **ROLES).policy["1"] == 1
    for guard in ({"guardrail": "stayed=0,1"}, {"cost_guardrail": {"left": (0, 1)}}):
        named = safe_policy(frame, **ROLES, policy="1", **guard)
        assert [(test.group, test.outcome != "r") for test in named.tests if not test.passed] == [
            ("g1", True)
        ]
        learned = safe_policy(frame, **ROLES, **guard)
        assert learned.certified and learned.policy["1"] < 1 / 3  # where the guardrail starts to fall


def test_every_attribute_is_protected(experiment):
    frame = experiment(HELPS, 4000).assign(h=np.resize(["g0", "g0", "g0", "<b>"], 4000))
    frame.loc[(frame.h == "<b>") & (frame.a == 1), "r"] = 0
    assert safe_policy(frame, **ROLES, policy="1").certified
    for columns in (["g", "h"], ["h", "g"]):
        result = safe_policy(frame, **ROLES | {"group": columns}, policy="1")
        assert (result.certified, len(result.groups)) == (False, 4)
        assert "but not for the group “h <b>”" in said(result)
    assert "<b>:" not in result.plot().to_json()
    assert "h &lt;b&gt;" in arms_chart(result, result.log.reward).figure.layout.yaxis.ticktext


def test_copies_of_a_persons_row_add_no_evidence(experiment):
    once = experiment(HELPS, 400).assign(user_id=np.arange(400))
    copies = once.loc[once.index.repeat(np.resize([1, 20, 3], 400))].sort_values("a")
    people, rows = (safe_policy(frame, **ROLES, person="user_id", policy="1") for frame in (copies, once))
    assert [test.tested for test in people.tests] == once.groupby("g").size().tolist()
    for ours, theirs in zip(people.arms, rows.arms, strict=True):
        assert (ours.change, ours.low) == pytest.approx((theirs.change, theirs.low))
    assert [t.bound for t in people.tests] == pytest.approx([t.bound for t in rows.tests], abs=0.02)
    assert not people.warnings
    assert any("`person='user_id'`" in warning for warning in safe_policy(copies, **ROLES).warnings)


def test_arms_that_follow_another_column_are_warned_of():
    rng = np.random.default_rng(0)
    keen = rng.random(3000) < 0.5
    frame = pd.DataFrame(
        {"g": "x", "tenure": keen + rng.random(3000), "r": rng.random(3000) < 0.2 + keen / 2}
    )
    fair, rigged = (frame.assign(a=(rng.random(3000) < p) * 1) for p in (0.5, 0.35 + 0.3 * keen))
    fooled = safe_policy(rigged, **ROLES, policy="1")
    assert "not balanced on 'tenure'" in fooled.warnings[0]
    assert "may not hold" in safe_finding(fooled).headline and safe_finding(fooled).tone == "unsure"
    assert not safe_policy(fair.assign(clicks=fair.a * 3), **ROLES).warnings
    known = rigged.assign(p=np.where(rigged.a == keen, 0.65, 0.35))
    assert not safe_policy(known, **ROLES, propensity="p", min_propensity=0.35).warnings
    with pytest.raises(InputError, match="min_propensity"):
        safe_policy(known, **ROLES, propensity="p")


def test_the_baseline_itself_passes_by_name_but_is_never_learned(experiment):
    frame = experiment([[0.7, 0.3, 0.2]] * 2, 900)
    same = safe_policy(frame, **ROLES, policy="0")
    assert same.certified and all(test.unchanged and test.change == 0 for test in same.tests)
    assert safe_policy(frame, **ROLES).policy is safe_policy(frame, **ROLES, margin=0.1).policy is None


def test_the_ordinary_bandits_are_judged_against_the_same_baseline():
    result = compare_learners(**CONTROL_ARM, baseline="control", runs=5, horizon=300)
    assert result.learners[0].groups["women"].change == pytest.approx(-0.5 / 3, abs=0.02)
    assert said(result).startswith("Compared with control,")


def test_the_interval_against_an_arm_is_students_t_on_the_rows(experiment):
    from scipy import stats

    frame = experiment([[0.3, 0.6]], 500)
    sums = library.read_log(frame, group="g", action="a", reward="r").sums
    (ours,) = estimate(sums, np.array([0.25, 0.75]), 0.1, "plain", "paired", against=np.array([1.0, 0]))
    theirs = stats.ttest_1samp(np.where(frame.a, 1.5, -1.5) * frame.r, 0).confidence_interval(0.9)
    assert (ours.low, ours.high) == pytest.approx(theirs)


def test_the_flags_give_the_functions_result_and_a_report_that_opens_on_it(evenhand_json, tmp_path):
    flags = ["--group=sex", "--action=arm", "--reward=y", "--baseline=control", "--policy=new=0.5"]
    flags += [
        "--policy=control=0.5",
        "--allocation=new=33",
        "--allocation=control=33",
        "--allocation=broken=33",
    ]
    report, rule = tmp_path / "report.html", tmp_path / "rule.json"
    printed = evenhand_json("safe", CONTROL_ARM["source"], *flags, "--report", report, "--save-rule", rule)
    options = {"policy": {"new": 0.5, "control": 0.5}, "baseline": "control"}
    assert printed["tests"] == safe_policy(**CONTROL_ARM, **options).to_dict()["tests"]
    assert not rule.exists() and "is not written" in printed["warnings"][-1]
    first_page = (
        unescape(report.read_text(encoding="utf-8")).partition('"opening">')[2].partition("</section>")[0]
    )
    assert (
        "passes for the group “men”, but not for the group “women”" in first_page
        and "keep the baseline" in first_page
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "contrl"}, "names the arm 'contrl'"),
        ({"policy": {"1": 0.5}}, "add up to 0.5"),
        ({"policy": ["1=0.5", "1.0=0.5"]}, "an arm twice"),
        ({"allocation": {0: 0.5, 1: 0.5}}, "no share to '2'"),
        ({"allocation": {0: 1}, "propensity": "p"}, "Give only one of the two"),
        ({"guardrail": "r"}, "two roles"),
        ({"feature": "a"}, "two roles"),
        ({"guardrail": "p=0,0.1"}, "'p' is outside its range"),
        ({"guardrail": "p=1"}, "The range of 'p'"),
        ({"max_loss": "z=1"}, "not the reward or a guardrail"),
        ({"cap": 0}, "The cap is 0"),
        ({"preset": "thesis"}, "change these options: baseline"),
        ({"group": ["g", "p"], "per_group": True}, "exactly one group column"),
        ({"report": "report.pdf"}, "'.html'"),
    ],
)
def test_bad_input_is_named(experiment, options, message):
    with pytest.raises(InputError, match=message):
        safe_policy(experiment(HELPS, 90), **ROLES | options)


def test_with_people_the_table_of_arms_counts_people(experiment):
    once = experiment([[0.3, 0.6]] * 2, 300).assign(who=range(300))
    result = safe_policy(pd.concat([once] * 3), group="g", action="a", reward="r", person="who")
    assert arms_sheet(result).frame["People"].tolist() == once.groupby(["a", "g"]).size().tolist()
