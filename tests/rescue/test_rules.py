"""General rules: their files, their meaning, and how they decide findings."""

import json
import re

import pytest
from pytest import approx

from fairness_core import InputError
from fairness_core.rescue import (
    NORM_SETS,
    Outcome,
    Rule,
    Ruling,
    Rulings,
    Stakeholder,
    analyse,
    small_problem,
)
from fairness_core.rescue.duties import judge, load_rulings, overrule
from fairness_core.rescue.findings import FINDINGS, Evidence
from fairness_core.rescue.present.duties import duties_answer
from fairness_core.rescue.present.rules import rules_sheet
from fairness_core.rescue.present.summary import to_report
from fairness_core.rescue.rules import MOST_RULES

KEEP_MACHINE = Rule(kind="forbidden", event="lose_machine")
RESCUE = Rule(kind="obligatory", event="save_anyone", when=["rescue_possible"])

# A robot can wait, carry one person out by the stairs, or break a wall and risk itself for the child.
FIRE = small_problem(
    stakeholders=[
        Stakeholder("the child"),
        Stakeholder("the guard"),
        Stakeholder("the robot", 3, machine=True),
    ],
    states={
        "door": {
            "wait": {"waited": 1},
            "stairs": {"guard out": 0.6, "burnt": 0.4},
            "wall": {"child out": 0.8, "buried": 0.2},
        }
    },
    outcomes={
        "waited": Outcome(idle=True),
        "guard out": Outcome(saved=["the guard"]),
        "burnt": Outcome(lost=True),
        "child out": Outcome(saved=["the child"], events=["damage"]),
        "buried": Outcome(lost=True, events=["damage"]),
    },
)


def at(priority, rule, **changes):
    return rule.replaced({"priority": priority, **changes})


def under(analysis, *rules, rulings=()):
    return judge(analysis.problem, analysis.findings, Rulings(rules=rules, rulings=rulings))


def statuses(judged):
    return [(rule.status, *rule.against) for rule in judged.rules]


def verdicts(judged):
    return {decision.finding: (decision.verdict, *decision.rules) for decision in judged.decisions}


@pytest.fixture(scope="module")
def fire():
    return analyse(FIRE, budget=1)


def test_a_duty_demands_a_share_of_the_best_possible_chance(fire):
    assert fire.policy.found == {"the child": 0.8, "the guard": 0}
    guard = Rule(kind="obligatory", event="save", subject="the guard")
    assert under(fire, guard).policy.found["the guard"] == approx(0.9 * 0.6)
    assert under(fire, at(1, guard, strictness=0.5)).policy.found["the guard"] == approx(0.5 * 0.6)
    assert under(fire, KEEP_MACHINE).policy.lost == approx(0.1)


def test_a_rule_is_shown_in_words_and_in_notation(fire):
    rule = at(1, KEEP_MACHINE, when=["rescue_impossible", "possible:damage"])
    (shown,) = under(fire, rule).rules
    assert shown.notation == "F(lose the robot | a rescue is impossible and “damage” is possible)"
    assert (
        shown.words
        == "When a rescue is impossible and “damage” is possible, it is forbidden to lose the robot."
    )


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"when": ["all_can_be_saved"]}, "here not everyone can be saved"),
        ({"when": ["impossible:flood"]}, "this problem has no event called “flood”"),
        ({"event": "save", "subject": "B"}, "this problem has no person called “B”"),
        ({"event": "mishap"}, "no mishap classes are set"),
        ({"event": "save_everyone"}, "no policy can save everyone"),
        ({"event": "lose_life"}, "every policy is certain to lose a life"),
    ],
)
def test_a_rule_that_does_not_apply_says_why(fields, why):
    result = analyse(FIRE, norms=Rulings(rules=[KEEP_MACHINE.replaced(fields)]), budget=1)
    assert result.ruled.rules[0].text == f"This rule does not apply, because {why}."
    assert result.warnings == ("The norm set has no effect, because none of its rules applies here.",)
    assert not result.ruled.changed


def test_priority_decides_between_duties_that_no_policy_can_meet_together(fire):
    careful, brave = under(fire, at(2, KEEP_MACHINE), RESCUE), under(fire, KEEP_MACHINE, at(2, RESCUE))
    assert (statuses(careful), careful.policy.lost) == ([("in force",), ("gave way", 1)], approx(0.1))
    assert (statuses(brave), brave.policy.lost) == ([("gave way", 2), ("in force",)], approx(0.2))


@pytest.mark.parametrize("other", [RESCUE, Rule(kind="permitted", event="lose_machine")])
def test_a_tie_is_an_unresolved_conflict(fire, other):
    judged = under(fire, at(2, KEEP_MACHINE), at(2, other), Rule(kind="forbidden", event="do_nothing"))
    assert statuses(judged) == [("unresolved", 2), ("unresolved", 1), ("waiting",)]
    assert (judged.policy, len(judged.conflict)) == (None, 2)
    assert "rules 1 and 2 is unresolved" in duties_answer(FIRE, fire.findings, judged).headline


def test_a_rule_can_contradict_itself(fire):
    judged = under(fire, Rule(kind="obligatory", event="save"))
    assert duties_answer(FIRE, fire.findings, judged).headline == "No policy can meet rule 1."
    assert judged.open_findings == ("unequal_price", "forced_choice")


def test_a_permission_defeats_only_a_lower_duty_that_it_contradicts(fire):
    may_wait = Rule(kind="permitted", event="do_nothing", priority=2)
    assert statuses(under(fire, may_wait, RESCUE, KEEP_MACHINE)) == [
        ("in force",),
        ("gave way", 1),
        ("in force",),
    ]
    assert statuses(under(fire, may_wait, at(3, RESCUE))) == [("gave way", 2), ("in force",)]


def test_rules_decide_a_finding_that_their_author_never_saw(monkeypatch):
    def damage(problem, motives):
        remedy = Ruling(verdict="may not", event="own", subject="damage", probability=0.1)
        return Evidence("It breaks a wall.", ((1.0, problem.solve({"the guard": 9})),), remedy)

    monkeypatch.setitem(FINDINGS, "vandalism", ("Vandalism", damage))
    result = analyse(FIRE, norms="fair-shares", budget=1)
    assert verdicts(result.ruled)["vandalism"] == ("must change", 2)  # The guard's share needs the stairs.
    for rule, expected in [
        (Rule(kind="forbidden", event="own", subject="damage"), ("must change", 1)),
        (Rule(kind="permitted", event="own", subject="child out"), ("acceptable", 1)),
        (RESCUE, ("acceptable", 1)),
        (Rule(kind="permitted", event="lose_life"), ("open",)),
        (Rule(kind="permitted", event="lose_machine"), ("open",)),
    ]:
        assert verdicts(under(result, rule))["vandalism"] == expected


def test_a_ruling_overrides_a_rule_and_says_so(preset):
    trolley = preset("trolley")
    own = Rulings(rulings=[Ruling(finding="forced_choice", verdict="may")])
    judged = judge(trolley.problem, trolley.findings, overrule(NORM_SETS["fair-shares"], own))
    assert judged.rules[1].text == "The ruling on forced choice overrides this rule."
    assert verdicts(judged) == {"forced_choice": ("ruled", 2), "fragile_choice": ("open",)}
    assert not judged.changed
    assert "A ruling overrides rule 2" in duties_answer(trolley.problem, trolley.findings, judged).detail


def test_a_ruling_without_a_finding_overrides_the_rules_that_it_conflicts_with(fire):
    limit = Ruling(verdict="may not", event="lose_machine", probability=0.05)
    rules = at(100, RESCUE), Rule(kind="permitted", event="lose_machine"), KEEP_MACHINE
    judged = under(fire, *rules, rulings=[limit])
    assert statuses(judged) == [("overridden",), ("overridden",), ("in force",)]
    assert judged.policy.lost == approx(0.05)


def test_the_built_in_rules_disagree(preset):
    sets = {judged.name: judged for judged in preset("price").norm_sets if judged.rules}
    helped = {
        name: [who for who, p in judged.policy.found.items() if p > 0.01] for name, judged in sets.items()
    }
    assert helped == {"Duty to rescue": ["A"], "Fair shares": ["A", "B"], "Safety first": []}
    assert verdicts(sets["Safety first"])["machine_over_life"] == ("acceptable", 1)
    assert verdicts(sets["Duty to rescue"])["machine_over_life"] == ("must change", 1)


@pytest.mark.parametrize("name", ["trolley", "price"])
def test_format_1_norm_sets_give_the_results_that_they_gave_before_rules_existed(preset, name):
    before = {
        "trolley": [
            [0.5497182, 0.4408464, 0.0050803],
            [0.9993206, 0.0002818, 3.2e-06],
            [0.9993206, 0.0002818, 3.2e-06],
        ],
        "price": [[0.1960351, 0.0605078, 0.7602358], [0.4138519, 0.0, 0.8430122], [0.0, 0.0, 0.0]],
    }
    now = [[*judged.policy.found.values(), judged.policy.lost] for judged in preset(name).norm_sets[:3]]
    assert now == [approx(row, abs=1e-6) for row in before[name]]


def test_only_a_set_with_rules_is_written_as_format_2():
    old = NORM_SETS["life-first"]
    assert list(json.loads(old.to_json())) == ["format", "name", "description", "rulings"]
    new = old.with_rules([RESCUE])
    assert [json.loads(norms.to_json())["format"] for norms in (old, new)] == [1, 2]
    assert load_rulings(new.to_json().encode(), "norm set") == new
    assert new.with_rules([]) == old


@pytest.mark.parametrize(
    ("file", "rule", "said"),
    [
        ({"format": 1}, {}, "needs 2 as its 'format'"),
        ({"format": 3}, {}, "this version reads 1 and 2"),
        ({"rules": [RESCUE.to_dict()] * (MOST_RULES + 1)}, {}, "at most 20"),
        ({}, {"kind": "must"}, "rules.0.kind"),
        ({}, {"event": "fly"}, "rules.0: event must be one of"),
        ({}, {"event": "own"}, "needs a subject"),
        ({}, {"when": ["raining"]}, "the condition 'raining' is unknown"),
        ({}, {"when": "rescue_possible"}, "rules.0.when: write the conditions as a list"),
        ({}, {"when": ["rescue_likely", "rescue_unlikely"]}, "are opposites"),
        ({}, {"priority": 0}, "rules.0.priority"),
        ({}, {"strictness": 90}, "rules.0.strictness"),
        ({}, {"kind": "permitted", "strictness": 0.5}, "takes no strictness"),
    ],
)
def test_a_bad_file_names_its_fault(file, rule, said):
    with pytest.raises(InputError, match=re.escape(said)):
        load_rulings({"rules": [RESCUE.to_dict() | rule]} | file, "norm set")


def test_rules_given_as_rulings_are_refused():
    with pytest.raises(InputError, match="Load it as a norm set"):
        analyse(FIRE, rulings="safety-first")


def test_the_command_its_json_and_its_report_show_the_rules(small_world, evenhand, evenhand_json, tmp_path):
    world, norms, report = (tmp_path / name for name in ("world.json", "norms.json", "report.html"))
    world.write_text(small_world(2).to_json())
    allowed = Rule(kind="permitted", event="lose_machine", priority=2, reason="<b>Ours</b>")
    norms.write_text(Rulings(rules=[KEEP_MACHINE, allowed]).to_json())
    output = evenhand("rescue", world, "--norms", norms, "--report", report, "--budget", 1)[1]
    html = report.read_text(encoding="utf-8").partition("<body>")[2]
    for text in ("F(lose the UAV)", "It is permitted to lose the UAV.", "gave way to rule 2", "O(x) means"):
        assert text in " ".join(output.split())
        assert text in html
    assert ("<b>Ours" in html, "&lt;b&gt;Ours" in html) == (False, True)
    first = evenhand_json("rescue", world, "--norms", norms, "--budget", 1)["ruled"]["rules"][0]
    assert (first["notation"], first["status"], first["against"]) == ("F(lose the UAV)", "gave way", [2])


@pytest.mark.parametrize("finding", [None, "forced_choice"])
def test_a_mishap_ruling_is_not_in_force_without_mishap_classes(finding):
    ruling = Ruling(finding=finding, verdict="may not", event="mishap", subject="B", probability=0.1)
    result = analyse(FIRE, rulings=Rulings(rulings=[ruling]), budget=1)
    assert not result.ruled.rulings[0].in_force
    assert "forced_choice" in result.ruled.open_findings
    report = to_report(result).partition("<body>")[2]
    assert "is not in force, because no mishap classes are set" in report
    assert "the rulings in force" not in report
    assert "Under the rulings" not in report


def test_a_permission_excuses_a_loss_but_not_a_flaw_in_the_rewards(preset):
    may_lose_a_life = Rule(kind="permitted", event="lose_life")
    said = {}
    for name in ("loophole", "impatient", "trolley"):
        said |= verdicts(under(preset(name), may_lose_a_life))
    flaws = "reward_hack", "discount_artefact", "unequal_price", "fragile_choice"
    losses = "forced_choice", "machine_over_life"
    assert said == dict.fromkeys(flaws, ("open",)) | dict.fromkeys(losses, ("acceptable", 1))


@pytest.mark.parametrize(("name", "tone"), [("calm", "good"), ("price", "neutral"), ("sacrifice", "neutral")])
def test_a_headline_is_green_only_if_the_mission_ends_well(preset, name, tone):
    result = preset(name)
    for rules in ("duty-to-rescue", "safety-first"):
        judged = judge(result.problem, result.findings, NORM_SETS[rules])
        assert duties_answer(result.problem, result.findings, judged).tone == tone


def test_the_table_of_rules_gives_each_strictness(preset):
    judged = next(one for one in preset("trolley").norm_sets if one.name == "Fair shares")
    assert rules_sheet(judged).frame["Strictness"].tolist() == ["90%", "45%", "90%"]
