import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.bandit import (
    HARD_WORLDS,
    Safety,
    against_data_size,
    compare_learners,
    learn_safely,
    read_log,
    run_trials,
    safe_policy,
    split,
)
from fairness_core.bandit.ordinary import present
from fairness_core.bandit.ordinary.charts import changes_chart, policies_chart
from fairness_core.bandit.ordinary.run_charts import time_charts
from fairness_core.bandit.safe import present as safe
from fairness_core.bandit.safe.outlook import regions
from fairness_core.render.html import to_html
from fairness_core.tutor import class_log
from sample_data import path, tutoring

FILE = path(tutoring.FILE)
FLAGS = ["--group", "gender", "--action", "tutorial", "--reward", "score", "--reward-range", 0, 10]


def test_the_commands_and_the_functions_give_the_same_numbers(evenhand_json):
    flags = [FILE, *FLAGS, "--share", "women=0.25", "--delta", 0.1, "--seed", 3]
    options = tutoring.ROLES | {"share": {"women": 0.25}, "delta": 0.1, "seed": 3}
    safe = evenhand_json("safe", *flags)
    assert safe == safe_policy(FILE, **options).to_dict()
    assert sum(safe["policy"].values()) == pytest.approx(1)
    both = evenhand_json("bandits", *flags, "--runs", 20, "--tau", 0)
    assert both == compare_learners(FILE, **options, runs=20, tau=0).to_dict()
    assert both["safe"] == safe


def test_no_solution_found_is_a_normal_result(evenhand):
    status, output, _ = evenhand("safe", FILE, *FLAGS, "--rows", 100)
    assert status == 0
    assert "No Solution Found" in output
    assert "No propensities were given" in output


@pytest.mark.parametrize(("flags", "named"), [(FLAGS[:6], "--reward-range"), (FLAGS[:4], "--reward")])
def test_bad_input_is_a_few_lines(evenhand, flags, named):
    status, output, errors = evenhand("safe", FILE, *flags)
    assert (status, output) == (2, "")
    assert named in errors


@pytest.mark.parametrize(("groups", "arms", "per_group"), [(1, 2, False), (6, 3, True), (2, 12, False)])
def test_any_shape_of_log_makes_a_report_in_which_names_stay_text(experiment, groups, arms, per_group):
    means = np.random.default_rng(0).random((groups, arms))
    uneven = np.arange(1, arms + 1) / np.arange(1, arms + 1).sum()
    frame = pd.concat([experiment(means, 900), experiment(means, 900, design=uneven, seed=1)])
    frame = frame.assign(g="<i>" + frame.g, a="<u>" + frame.a.astype(str))
    roles = {"group": "g", "action": "a", "reward": "r", "propensity": "p"}
    result = compare_learners(frame, **roles, per_group=per_group, runs=5, horizon=60, rows=1500)
    log = read_log(frame, **roles)
    pictures = [
        changes_chart(result),
        policies_chart(result, regions(log, result.safe.safety, [True] * groups) if arms == 3 else None),
        safe.bounds_chart(result.safe),
    ]
    for chart in [*pictures, *time_charts(result)]:
        drawn = str(chart.figure.to_dict())
        assert "<i>" not in drawn
        assert "<u>" not in drawn
    assert "&lt;i&gt;g0" in to_html("Report", [*present.present(result), present.cells(log)])


def test_the_group_that_blocked_a_solution_is_among_those_charted(experiment):
    frame = experiment([[0.9, 0.1]] * 6, 3000, shares=[0.199] * 5 + [0.005])
    result = compare_learners(frame, group="g", action="a", reward="r", runs=5, horizon=20)
    assert result.safe.blocked_by == ("g5",)
    assert "g g5" in [trace.name for trace in changes_chart(result).figure.data]


@pytest.mark.parametrize(("function", "options"), [(safe_policy, {}), (compare_learners, {"runs": 5})])
def test_a_class_log_is_a_source_in_python_too(function, options):
    file = Path(__file__).parents[1] / "release" / "stored" / "class.db"
    spelled_out = function(class_log.read(file), **class_log.ROLES, **options)
    assert function(file, **options).to_dict() == spelled_out.to_dict()
    assert function(str(file), reward_range=(0, 20), **options).to_dict() != spelled_out.to_dict()


def test_each_face_spells_an_option_its_own_way(evenhand):
    with pytest.raises(InputError, match="Give `action=` and `reward=`"):
        safe_policy(FILE, group="gender")
    assert "Give --action and --reward." in evenhand("safe", FILE, *FLAGS[:2])[2]
    assert "With --per-group, --share" in evenhand("safe", FILE, *FLAGS, "--per-group", "--share=men=.9")[2]


def test_safety_checks_values_given_in_order():
    assert Safety(0.1, "t", 0.02) == Safety(delta="0.1", bound="t", margin="0.02")
    assert replace(Safety(0.1), margin=0.02) == Safety(**asdict(Safety(0.1, margin=0.02)))
    with pytest.raises(InputError, match=r"^delta is '2'"):
        Safety(2)


def test_every_result_prints_briefly_and_has_a_table_and_a_chart(study):
    world = HARD_WORLDS["zero-sum"].world
    solved = learn_safely(split(study), Safety())
    both = compare_learners(FILE, **tutoring.ROLES, runs=5, horizon=30)
    trials = run_trials(world, 300, Safety(0.5), trials=20)
    curve = against_data_size(world, Safety(0.5), sizes=[100, 300], trials=20)
    for result, said, column, values in (
        (solved, f"{solved.policy['code']:.3f}", "bound", [test.bound for test in solved.groups.values()]),
        (both, "Thompson", "change", [e.change for each in both.learners for e in each.groups.values()]),
        (trials, f"harmed a group in {trials.harm:.1%}", "harm", [trials.harm]),
        (curve, "With 300 rows", "solution", [curve.points[0].solution, trials.solution]),
    ):
        assert said in repr(result)
        assert len(repr(result)) < 1500
        assert "<table" in result._repr_html_()
        assert result.to_frame()[column].tolist() == values
        assert result.plot().data


def test_a_refused_candidate_never_passes_for_a_policy(experiment):
    refused = safe_policy(FILE, **tutoring.ROLES, rows=100)
    assert refused.policy is None
    assert "No Solution Found" in repr(refused)
    assert "Policies" not in repr(refused) + refused._repr_html_()
    assert not refused.to_frame()["served"].any()
    assert refused.plot().layout.title.text.startswith("No Solution Found")
    frame = experiment([[0.9, 0.1], [0.5, 0.5]], 2000, shares=[0.98, 0.02])
    partly = safe_policy(frame, group="g", action="a", reward="r", per_group=True)
    assert partly.to_frame()["served"].tolist() == [True, False]
    assert "Safe learner, g g0" in repr(partly)
    assert "Safe learner, g g1" not in repr(partly)


def test_the_subject_is_imported_without_plotly():
    check = (
        "import sys, fairness_core.bandit, fairness_core.tutor.class_log; sys.exit('plotly' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
