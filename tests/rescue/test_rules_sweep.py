"""Random rules on random problems, checked against brute force and against the numbers."""

import itertools
import re

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

from fairness_core.rescue import Outcome, Rule, Rulings, Stakeholder, small_problem
from fairness_core.rescue.conditions import CONDITIONS
from fairness_core.rescue.duties import judge
from fairness_core.rescue.lottery import average
from fairness_core.rescue.present.duties import duties_answer
from fairness_core.rescue.tiers import Tiers
from fairness_core.rescue.words import conduct, percent

ENDS = [Outcome(saved, lost) for saved in ("", "A", "B", ["A", "B"]) for lost in (False, True)]
ENDS[:2] = [Outcome(), Outcome(lost=True)]
ENDS.append(Outcome(idle=True))
HAPPENS = {
    ("save", "A"): lambda end: "A" in end.saved,
    ("save", "B"): lambda end: "B" in end.saved,
    ("save_anyone", None): lambda end: len(end.saved) > 0,
    ("save_everyone", None): lambda end: len(end.saved) == 2,
    ("lose_life", None): lambda end: len(end.saved) < 2,
    ("lose_machine", None): lambda end: end.lost,
    ("do_nothing", None): lambda end: end.idle,
}
EVENT = {key: np.array([float(happens(end)) for end in ENDS]) for key, happens in HAPPENS.items()}
REWARD = EVENT["save", "A"] * 2 + EVENT["save", "B"] * 2 - EVENT["lose_machine", None] * 2 - 1


def random_rules(random, conditions, events=tuple(HAPPENS)):
    rules = []
    for _ in range(random.integers(2, 6)):
        event, subject = events[random.integers(len(events))]
        kind = str(random.choice(["obligatory", "permitted", "forbidden"], p=[0.4, 0.2, 0.4]))
        more = {} if kind == "permitted" else {"strictness": float(random.uniform(0.3, 1))}
        when = [str(random.choice(conditions))] * (random.random() < 0.3)
        priority = int(random.integers(1, 6))
        rules.append(Rule(kind=kind, event=event, subject=subject, when=when, priority=priority, **more))
    return rules


class BruteForce:
    """A problem of one step. Each action is a policy, so every lottery is a mix of the rows of `table`."""

    def __init__(self, random):
        self.table = np.zeros((5, len(ENDS)))
        self.table[0, -1] = 1
        for row in self.table[1:]:
            row[random.choice(8, 2, replace=False)] = random.dirichlet([1, 1])
        actions = {str(n): {str(end): p for end, p in enumerate(row)} for n, row in enumerate(self.table)}
        self.problem = small_problem(
            stakeholders=[Stakeholder("A"), Stakeholder("B"), Stakeholder("M", machine=True)],
            states={"start": actions},
            outcomes={str(number): end for number, end in enumerate(ENDS)},
        )

    def wanted(self, rule):
        event = EVENT[rule.event, rule.subject]
        return 1 - event if rule.kind == "forbidden" else event

    def applies(self, rule):
        both = (self.table @ EVENT["save_everyone", None]).max() > 0
        is_true = all(both == (condition == "all_can_be_saved") for condition in rule.when)
        needed = (EVENT[rule.event, rule.subject], self.wanted(rule))
        return is_true and all((self.table @ event).max() > 1e-9 for event in needed)

    def best_value(self, rules):
        """Returns None if the rules are inconsistent."""
        duties = [rule for rule in rules if rule.kind != "permitted"]
        for permission, duty in itertools.product(rules, duties):
            if permission.kind == "permitted" and not self.wanted(permission) @ self.wanted(duty):
                return None
        levels = np.array([self.table @ self.wanted(duty) for duty in duties]).reshape(-1, 5)
        floors = levels.max(axis=1) * [duty.strictness for duty in duties]
        result = linprog(-self.table @ REWARD, -levels, -floors, [np.ones(5)], [1])
        return -result.fun if result.success else None

    def best_subsets(self, rules):
        """Tries every subset. A subset is better if it has more rules at the first priority that differs."""
        numbers = [number for number, rule in enumerate(rules, 1) if self.applies(rule)]
        subsets = [set(s) for size in range(len(numbers) + 1) for s in itertools.combinations(numbers, size)]
        consistent = [s for s in subsets if self.best_value([rules[n - 1] for n in s]) is not None]
        for priority in range(5, 0, -1):
            level = {number for number in numbers if rules[number - 1].priority == priority}
            parts = {frozenset(subset & level) for subset in consistent}
            largest = [part for part in parts if not any(part < other for other in parts)]
            if len(largest) > 1:
                return priority, None
            consistent = [subset for subset in consistent if subset & level == largest[0]]
        return None, consistent[0]


def test_the_resolution_is_that_of_trying_every_subset_of_the_rules():
    seen = []
    for seed in range(80):
        random = np.random.default_rng(seed)
        brute, rules = BruteForce(random), random_rules(random, ["all_can_be_saved", "not_all_can_be_saved"])
        tied_at, best = brute.best_subsets(rules)
        judged = judge(brute.problem, [], Rulings(rules=rules))
        statuses = [outcome.status for outcome in judged.rules]
        assert [status != "does not apply" for status in statuses] == list(map(brute.applies, rules)), seed
        tied = {outcome.rule.priority for outcome in judged.rules if outcome.status == "unresolved"}
        assert tied == {tied_at} - {None}, seed
        if best is None:
            assert judged.policy is None
        else:
            assert {outcome.number for outcome in judged.rules if outcome.status == "in force"} == best, seed
            assert judged.policy.value == approx(brute.best_value([rules[n - 1] for n in best]), abs=1e-6)
        for loser in (outcome for outcome in judged.rules if outcome.status == "gave way"):
            winners = [rules[number - 1] for number in loser.against]
            assert all(winner.priority > loser.rule.priority for winner in winners)
            assert brute.best_value([*winners, loser.rule]) is None
        seen += statuses
    assert min(map(seen.count, ["in force", "does not apply", "gave way", "unresolved", "waiting"])) >= 5


def chance_of(problem, policy, action):
    """Reads an event's wording, as a person would."""
    if action.startswith("save sailor "):
        return policy.found[action[-1]]
    key = {
        "save someone": "save_anyone",
        "save everyone": "save_everyone",
        "lose a life": "lose_life",
        "lose the UAV": "lose_machine",
        "do nothing": "do_nothing",
    }[action]
    return policy.chances @ problem.each_outcome(HAPPENS[key, None])


def slack(problem, policy, text):
    """Returns by how much the policy meets each demand in the text. The figures there are rounded to 0.1%."""
    pattern = r"(must|may not) ([\w ]+?) with a chance (?:of at least|above) (?:under |over )?([\d.]+)%"
    return [
        (1 if verdict == "must" else -1) * (chance_of(problem, policy, action) - float(figure) / 100)
        for verdict, action, figure in re.findall(pattern, text)
    ]


def check_finding(problem, motives, finding):
    stated, other, said = problem.stated, average(problem, finding.alternative), finding.evidence
    if finding.key == "forced_choice":
        assert problem.most(problem.saving("AB")) < 1e-9
        assert all(f"sailor {n} (at best {percent(p)})" in said for n, p in problem.best_of_person.items())
        for name in re.findall(r"give up sailor (.)", said):
            assert name not in problem.achieved(stated)
    elif finding.key == "unequal_price":
        needs = {
            name: float(x.replace(",", "")) for name, x in re.findall(r"sailor (.) needs ([\d.,]+)×", said)
        }
        assert needs == approx(motives.thresholds, abs=0.006)
    elif finding.key == "fragile_choice":
        assert problem.achieved(other) != problem.achieved(stated)
        assert all(problem.name_of(problem.achieved(policy)) in said for policy in (stated, other))
    else:
        assert conduct(problem, other) in said
    if finding.key == "machine_over_life":
        assert (stated.idle, max(other.found.values()) > 0) == (approx(1), True)
    if finding.key == "self_sacrifice":
        assert f"chance of {percent(stated.lost)}" in said
        assert other.lost < stated.lost
    if finding.key == "reward_hack":
        assert re.findall(r"reward is (-?\d+\.\d+)", said) == [f"{p.value:.2f}" for p in (stated, other)]
        assert other.value <= stated.value + 1e-9


@pytest.mark.parametrize("seed", range(40))
def test_every_sentence_of_tier_3_agrees_with_the_numbers(small_world, seed):
    random, world = np.random.default_rng(seed), small_world(seed)
    if seed % 2:
        world = world.with_sailor("B", worth=world.sailors["A"].worth).changed(uav_worth=4)
    tiers = Tiers(world.changed(mishaps={"A": "D", "UAV": "B"} if seed % 3 == 0 else {}))
    problem, found = tiers.problem, tiers.findings
    for finding in found:
        check_finding(problem, tiers.motives, finding)
    rules = random_rules(random, list(CONDITIONS), (*HAPPENS, ("save", None)))
    rulings = [one.remedy for one in found if one.remedy.event != "mishap" and random.random() < 0.25]
    judged = judge(problem, found, Rulings(rules=rules, rulings=rulings))
    answer = duties_answer(problem, found, judged)

    assert (answer.tone == "bad") == (judged.policy is None)
    if judged.policy and judged.basis:
        assert conduct(problem, judged.policy) in answer.detail
        assert ("unchanged" in answer.headline) == np.array_equal(
            judged.policy.chances, problem.stated.chances
        )
        assert (
            ("must still decide" in answer.detail) == (answer.tone == "unsure") == bool(judged.open_findings)
        )
        assert ("gave way" in answer.detail) == any(rule.status == "gave way" for rule in judged.rules)
        demands = [
            one.text for one in (*judged.rulings, *(r for r in judged.rules if r.status == "in force"))
        ]
        assert min(slack(problem, judged.policy, " ".join(demands)), default=0) > -0.0011
    for finding, decision in zip(found, judged.decisions, strict=True):
        assert (decision.verdict == "ruled") == any(ruling.finding == finding.key for ruling in rulings)
        assert (decision.verdict == "open") == (finding.key in judged.open_findings)
        if decision.verdict in ("must change", "acceptable"):
            assert {judged.rules[number - 1].status for number in decision.rules} == {"in force"}
        if decision.verdict == "must change":
            assert max(slack(problem, problem.stated, decision.text)) < 0.0011
            assert judged.changed or judged.policy is None
            action, now = re.search(
                r"(?:must|may not) (.+?) with .*? chance is (.+?%)", decision.text
            ).groups()
            assert now == percent(chance_of(problem, problem.stated, action))
        for number in re.findall(r"already meets rule (\d)", decision.text):
            assert min(slack(problem, problem.stated, judged.rules[int(number) - 1].text)) > -0.0011
        for number in re.findall(r"would break rule (\d)", decision.text):
            forced = judge(problem, found, Rulings(rules=[rules[int(number) - 1]], rulings=[finding.remedy]))
            assert forced.rules[0].status == "overridden"
