import numpy as np
import pandas as pd
import pytest

from fairness_core.bandit import compare_learners, read_log, safe_policy
from fairness_core.bandit.present import charts, sheets
from fairness_core.render.html import to_html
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
    pictures = [charts.changes(result), charts.policies(result, log), charts.safety_test(result.safe)]
    for chart in [*pictures, *charts.over_time(result)]:
        drawn = str(chart.figure.to_dict())
        assert "<i>" not in drawn
        assert "<u>" not in drawn
    assert "&lt;i&gt;g0" in to_html("Report", [*sheets.describe_comparison(result), sheets.cells(log)])


def test_the_group_that_blocked_a_solution_is_among_those_charted(experiment):
    frame = experiment([[0.9, 0.1]] * 6, 3000, shares=[0.199] * 5 + [0.005])
    result = compare_learners(frame, group="g", action="a", reward="r", runs=5, horizon=20)
    assert result.safe.blocked_by == ("g5",)
    assert "g g5" in [trace.name for trace in charts.changes(result).figure.data]
