"""The names and signatures in names.txt, recorded from c1982c3 and never regenerated, and their use."""

import importlib
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

from fairness_core import InputError, bandit, rescue, tables
from fairness_core.audit import audit
from fairness_core.audit.metrics import FN, FP, METRICS, TN, TP, Metric, Share
from fairness_core.bandit.learners import LEARNERS, Learner
from fairness_core.rescue.findings import FINDINGS, Evidence
from fairness_core.stats.bounds import BOUNDS, Bound, Known
from fairness_core.tutor.attempts import Policy, deal, mark
from sample_data import path
from tests.release.calls import LOG, TEXT, call

RECORD = Path(__file__).with_name("names.txt").read_text(encoding="utf-8").replace("\n    ", " ")
MODULES = {
    module: (bool(has_all), lines.strip().splitlines())
    for module, has_all, lines in re.findall(r"^\[(\S+)\]( __all__)?\n((?:.+\n)+)", RECORD, re.MULTILINE)
}
LOG_ROLES = {role: LOG[role] for role in ("group", "action", "reward")}


def hiring_table():
    saved = "Hiring, 2024\n\nSex;Hired;Score\nFemale;yes;0,81\nfemale ;no;0,35\nMale;YES;0,62\nTotal;;1,78\n"
    return tables.open_table(tables.Upload("hiring.csv", saved.encode("utf-16")))


def trolley():
    return rescue.small_problem(
        stakeholders=[rescue.Stakeholder("the five", worth=5), rescue.Stakeholder("the one")],
        states={"junction": {"stand by": {"untouched": 1}, "pull": {"siding": 0.9, "main line": 0.1}}},
        outcomes={
            "untouched": rescue.Outcome(saved=["the one"], idle=True),
            "main line": rescue.Outcome(saved=["the one"]),
            "siding": rescue.Outcome(saved=["the five"]),
        },
    )


def rows():
    return hiring_table().read(["sex", "hired", "score"])


# How a user comes by an object of each class.
EXAMPLES = {
    "InputError": lambda: InputError("a problem", "its cure"),
    "AuditResult": lambda: call("audit", {}),
    "Certificate": lambda: call("certify", {}),
    "fairness_core.audit.Comparison": lambda: call("compare", {}),
    "Search": lambda: call("subgroups", {}),
    "fairness_core.bandit.Comparison": lambda: call("bandits", {}),
    "SafeResult": lambda: call("safe", {}),
    "Safety": bandit.Safety,
    "World": lambda: bandit.HARD_WORLDS["zero-sum"].world,
    "WindowComparison": lambda: call("history", {}),
    "Analysis": lambda: call("rescue", {}),
    "Objective": lambda: rescue.Objective(np.ones(2), np.zeros(3)),
    "Outcome": rescue.Outcome,
    "Problem": lambda: rescue.sea_problem("scenario.json"),
    "Ruling": lambda: rescue.Ruling(finding="forced_choice", verdict="may"),
    "Rulings": lambda: rescue.NORM_SETS["life-first"],
    "Scenario": lambda: rescue.load_scenario("price"),
    "Stakeholder": lambda: rescue.Stakeholder("A"),
    "Binary": lambda: tables.binary(rows()["hired"]),
    "Categories": lambda: tables.categories(rows()["sex"]),
    "Column": lambda: rows()["sex"],
    "Layout": lambda: hiring_table().layout,
    "Ledger": lambda: tables.Ledger(rows()),
    "Numbers": lambda: tables.numbers(rows()["score"]),
    "PositiveNeeded": lambda: tables.PositiveNeeded("ending", ["early", "late"]),
    "RowAccount": lambda: tables.Ledger(rows()).account(),
    "Rows": rows,
    "Table": hiring_table,
    "Upload": lambda: tables.Upload("a.csv", b"a\n1\n"),
    "Metric": lambda: METRICS["fpr"],
    "Share": lambda: Share(FP, FP + TN),
    "Learner": lambda: LEARNERS["ucb"],
    "Bound": lambda: BOUNDS["bet"],
    "Known": lambda: Known(0, 1, 0.5, 0.2),
    "Evidence": lambda: Evidence("why", (), None),
    "Finding": lambda: call("rescue", {}).findings[0],
    "Policy": Policy,
    "Attempt": lambda: deal(Policy()),
    "Marks": lambda: mark(deal(Policy()), [None] * 10),
}


def check_signature(function, recorded, where):
    """Every call that the recorded arguments allowed must still mean the same."""
    then = inspect.signature(eval(f"lambda {recorded}: None")).parameters
    now = inspect.signature(function)
    in_order = [name for name, old in then.items() if old.kind is old.POSITIONAL_OR_KEYWORD]
    assert [*now.bind_partial(*in_order).arguments] == in_order, where
    for name, old in then.items():
        assert name in now.parameters, f"{where} has lost {name}"
        if old.default not in (old.empty, ...):
            assert now.parameters[name].default == old.default, f"{where} has a new default for {name}"
    now.bind(**dict.fromkeys(then))
    now.bind(**{name: None for name, old in then.items() if old.default is old.empty})


@pytest.mark.parametrize("module_name", MODULES)
def test_names_arguments_and_attributes(module_name):
    module, (has_all, lines) = importlib.import_module(module_name), MODULES[module_name]
    for line in lines:
        name, method, arguments, attributes = re.fullmatch(
            r"(\w+)(?:\.(\w+))?(?:\((.*)\)|: (.*))?", line
        ).groups()
        target = getattr(module, name)
        assert not has_all or name in module.__all__
        if method or attributes:
            example = (EXAMPLES.get(name) or EXAMPLES[f"{module_name}.{name}"])()
            assert isinstance(example, target), name
            assert [one for one in (attributes or "").split() if not hasattr(example, one)] == [], name
            target = method and getattr(example, method)
        if arguments is not None:
            check_signature(target, arguments, f"{name}.{method}" if method else name)


def test_the_keys_of_each_table():
    assert set(rescue.PRESETS) >= {"calm", "trolley", "price", "sacrifice", "impatient", "loophole", "search"}
    assert set(rescue.NORM_SETS) >= {"life-first", "equal-chances", "protect-the-asset"}
    assert set(bandit.HARD_WORLDS) >= {"zero-sum", "rare-prizes", "rare-zeros"}
    assert set(LEARNERS) >= {"uniform", "ucb", "epsilon_greedy", "boltzmann", "thompson"}
    assert set(BOUNDS) >= {"bet", "t", "hoeffding"}
    assert set(FINDINGS) >= {
        *("reward_hack", "discount_artefact", "unequal_price", "machine_over_life"),
        *("forced_choice", "fragile_choice", "self_sacrifice", "mishap_conflict"),
    }


def test_errors_are_caught_as_before():
    assert issubclass(tables.PositiveNeeded, InputError)
    assert issubclass(InputError, ValueError)


def test_adding_a_metric(monkeypatch):
    threat_score = Metric(
        name="threat score",
        short="TS",
        shares=(Share(of=TP, among=TP + FP + FN),),
        meaning="true positives, among all but the true negatives",
        matters_when="true negatives are many and of no interest",
        undefined_when="everyone in the group is a true negative",
    )
    monkeypatch.setitem(METRICS, "threat_score", threat_score)
    result = audit(path("audit_template.csv"), group="sex", prediction="decision", label="true_label")
    assert result.audits[0].parity["threat_score"].bps == 50


def test_adding_a_learner(monkeypatch):
    settings = set()

    def first_arm(total, pulls, step, setting, rng):
        settings.add(setting)
        return np.zeros(pulls.shape[1], dtype=int)

    monkeypatch.setitem(LEARNERS, "first", Learner("First arm", first_arm, "tau"))
    result = bandit.compare_learners("log.csv", **LOG_ROLES, runs=5, tau=0.7)
    added = next(learner for learner in result.learners if learner.key == "first")
    assert (added.name, settings) == ("First arm", {0.7})
    assert added.policy["code"] > 0.95


def test_adding_a_bound(monkeypatch):
    def lower(values, known, delta, threshold):
        return -0.125

    def width(sd, low, high, n, delta):
        return sd / np.sqrt(n)

    monkeypatch.setitem(BOUNDS, "gloomy", Bound("Gloomy", exact=False, lower=lower, width=width))
    result = bandit.safe_policy("log.csv", **LOG_ROLES, bound="gloomy")
    assert (result.policy, result.groups["women"].bound) == (None, -0.125)


def test_adding_a_finding(monkeypatch):
    def always(problem, motives):
        remedy = rescue.Ruling(verdict="must", event="save_anyone", probability=0.5)
        return Evidence("It is always so.", ((1.0, problem.stated),), remedy)

    monkeypatch.setitem(FINDINGS, "always", ("Always", always))
    found = [(one.key, one.title, one.evidence) for one in rescue.analyse(trolley()).findings]
    assert ("always", "Always", "It is always so.") in found


def test_a_problem_of_ones_own():
    small = trolley()
    own = rescue.Problem(small.stakeholders, small.outcomes, small.solver)
    never_kill = rescue.Rulings(rulings=[rescue.Ruling(verdict="must", event="do_nothing", probability=1)])
    for problem in (small, own):
        result = rescue.analyse(problem, rulings=never_kill)
        assert result.policy.found["the five"] == pytest.approx(0.9)
        assert result.thresholds["the one"] == pytest.approx(5)
        assert result.ruled.policy.found["the one"] == pytest.approx(1)


def test_changing_a_scenario():
    world = rescue.load_scenario("price").changed(battery=44).with_sailor("B", worth=7)
    assert (world.battery, world.sailors["B"].worth) == (44, 7)
    assert rescue.load_scenario(world.to_json().encode()) == world


def test_the_safe_learner_in_steps():
    log = bandit.read_log("log.txt", **LOG_ROLES, **TEXT)
    result = bandit.learn_safely(bandit.split(log), bandit.Safety())
    assert result.to_dict() == call("safe", {"source": "log.txt", **TEXT}).to_dict()
    sheet = bandit.split(bandit.read_log("log.xlsx", **LOG_ROLES, sheet="Second"))
    assert bandit.learn_safely(sheet, bandit.Safety()).rows.read == 300


def test_trials_in_a_hard_world():
    hard = bandit.HARD_WORLDS["rare-zeros"]
    assert hard.name and hard.catch
    trials = bandit.run_trials(hard.world, 500, bandit.Safety(bound="t"), trials=10)
    curves = bandit.against_data_size(hard.world, bandit.Safety(bound="t"), sizes=[500], trials=10)
    assert (trials.rows, trials.trials, trials.harm) == (500, 10, curves.points[0].harm)
    assert curves.to_dict().keys() >= {"format", "safety", "best_safe_gain", "best_gain", "points"}


def test_reading_a_table():
    assert (hiring_table().layout.delimiter, hiring_table().layout.header_row) == (";", 3)
    read = rows()
    assert (read.size, sum(read.left_out.values()), "sex" in read) == (3, 1, True)
    assert tables.categories(read["sex"]).names == ("Female", "Male")
    assert tables.binary(read["hired"]).codes.tolist() == [1, 0, 1]
    assert tables.numbers(read["score"]).values.tolist() == [0.81, 0.35, 0.62]
    assert tables.bands(tables.numbers(read["score"]), [0.5]).codes.tolist() == [1, 0, 1]


def test_opening_a_table_with_a_layout():
    layout = tables.open_table("people.txt", **tables.LayoutOptions(**TEXT)).layout
    assert (layout.encoding, layout.delimiter, layout.header_row, layout.decimal) == ("cp1251", ";", 2, ",")
    assert tables.open_table("people.xlsx", sheet=2).layout.sheet == "Second"
