"""Policies grouped and set aside by blame, against a calculation by hand and brute force."""

import json

import numpy as np
import pytest

from fairness_core.rescue import Outcome, Stakeholder, analyse, small_problem
from fairness_core.rescue.blame import blame_groups
from fairness_core.rescue.present import consequences, summary

PEOPLE = ["A", "B", "C"]


def one_choice(stakeholders, outcomes, actions):
    """A problem with one decision, and the policy that takes each action."""
    problem = small_problem(stakeholders=stakeholders, states={"start": actions}, outcomes=outcomes)
    rewards = np.array([[1 if o.spares(s) else -1 for s in stakeholders] for o in outcomes.values()])
    rows = [np.array([chances.get(name, 0.0) for name in outcomes]) for chances in actions.values()]
    return problem, [problem.summarise(row, row @ rewards) for row in rows]


def test_a_case_by_hand():
    """The scale is 4. C always dies. Losing the boat costs 1, so that alternative has the weight 3/4."""
    problem, policies = one_choice(
        [*map(Stakeholder, PEOPLE), Stakeholder("boat", machine=True)],
        {"a": Outcome("A"), "b": Outcome("B", lost=True), "none": Outcome()},
        {
            "fast to A": {"a": 0.8, "none": 0.2},
            "slow to A": {"a": 0.5, "none": 0.5},
            "to B": {"b": 1},
            "stay": {"none": 1},
        },
    )
    groups = blame_groups(problem, policies)
    assert [(g.outcome, *g.deaths.values(), g.any_death, g.set_aside_by, g.stated) for g in groups] == [
        ("only A", 0, 0.75, 0, 0, None, True),
        ("only B", 0.8, 0, 0, 0, None, False),
        ("only A", 0.3, 0.75, 0, 0, 1, False),
        ("nobody", 0.8, 0.75, 0, 0, 1, False),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_groups_agree_with_brute_force(seed):
    random = np.random.default_rng(seed)
    names = PEOPLE[: 1 + seed % 3]
    stakeholders = [Stakeholder(name, random.uniform(0.5, 2)) for name in names]
    stakeholders += [Stakeholder("boat", random.uniform(0.5, 4), machine=True)] * (seed % 2)
    outcomes = {
        str(n): Outcome([name for name in names if random.random() < 0.5], lost=bool(seed % 2 and n % 2))
        for n in range(6)
    }
    actions = {str(n): dict(zip(outcomes, random.dirichlet([0.4] * 6), strict=True)) for n in range(8)}
    problem, policies = one_choice(stakeholders, outcomes, actions)
    scale, boat = sum(s.worth for s in stakeholders), stakeholders[-1].worth * (seed % 2)

    def blame(action):
        def harm(chances, people):
            return sum(p for name, p in chances.items() if not set(people) <= outcomes[name].saved)

        def cost(chances):
            return boat * sum(p for name, p in chances.items() if outcomes[name].lost)

        def degree(people, other):
            excuse = max(cost(other) - cost(action), 0)
            return max(harm(action, people) - harm(other, people), 0) * (scale - excuse) / scale

        harms = [*([name] for name in names), names]
        return tuple(round(max(degree(people, other) for other in actions.values()), 2) for people in harms)

    def beats(one, other):
        return all(np.less_equal(one, other)) and any(np.less(one, other))

    expected = [blame(action) for action in actions.values()]
    groups = blame_groups(problem, policies)
    rows = [(*group.deaths.values(), group.any_death) for group in groups]
    assert sorted(row for row, g in zip(rows, groups, strict=True) for _ in range(g.policies)) == sorted(
        expected
    )
    for row, group in zip(rows, groups, strict=True):
        assert (group.set_aside_by is not None) == any(beats(other, row) for other in expected)
        if group.set_aside_by:
            assert beats(rows[group.set_aside_by - 1], row)
            assert groups[group.set_aside_by - 1].set_aside_by is None


def test_the_groups_and_the_framework_are_in_the_text_the_report_and_the_json(evenhand):
    result = analyse("trolley", budget=3)
    for text in (evenhand("rescue", "trolley", "--budget", "3")[1], summary.to_report(result)):
        assert "Set aside: group 1 has less blame for sailor A" in text
        assert "Explicit Ethical Machines" in " ".join(text.split())
    groups = json.loads(evenhand("rescue", "trolley", "--budget", "3", "--json")[1])["consequences"]["groups"]
    assert [(g["outcome"], g["set_aside_by"]) for g in groups if g["set_aside_by"]] == [("nobody", 1)]
    assert {g["any_death"] for g in groups} == {0}


@pytest.mark.parametrize(("name", "gap"), [("search", "0.01"), ("loophole", "1.00")])
def test_the_answer_says_by_how_much_the_uavs_own_policy_is_set_aside(preset, name, gap):
    assert f"Its blame is higher by up to {gap}," in summary.answers(preset(name))["Tier 1"].detail


@pytest.mark.parametrize(("name", "numbers"), [("search", [1, 2, 3, 7]), ("trolley", [1, 2, 3, 4])])
def test_a_brief_table_has_the_kept_groups_and_the_uavs_own_and_says_what_is_left_out(preset, name, numbers):
    result = preset(name)
    sheet = consequences.blame_sheet(result.problem, result.consequences, brief=True)
    assert sheet.frame["Group"].tolist() == numbers
    assert sheet.title.endswith("4 of 15 groups") == ("not shown" in sheet.note) == (name == "search")


def test_the_answer_does_not_deny_a_policy_that_the_table_lists(preset):
    result = preset("search")
    assert "only sailor B" in {group.outcome for group in result.consequences.groups}
    assert "found no rewards that make the UAV" in summary.answers(result)["Tier 1"].detail
