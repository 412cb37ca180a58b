"""No option is dropped in silence."""

from pathlib import Path

import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.audit import audit, certify, compare, find_subgroups
from fairness_core.history import compare_windows
from sample_data import path

CASES = Path(__file__).parent.parent / "cases"
TWO = CASES / "two_thresholds.csv"
SCORES = {"group": "sex", "label": "y", "score": ["rf", "xgb"]}
FLAGS = ["--group", "sex", "--label", "y", "--score", "rf", "--score", "xgb"]
AGES = {"group": "age", "prediction": "pred", "bands": "age=25,60"}


def accuracies(result):
    return [round(100 * model.accuracy, 1) for model in result.models]


@pytest.mark.parametrize("cuts", [("0.5", "0.25"), ("xgb=0.25", "RF=0.5"), ("0.5", "xgb=0.25")])
def test_each_score_has_its_own_threshold_and_it_is_printed(evenhand, evenhand_json, cuts):
    flags = [*FLAGS, "--threshold", cuts[0], "--threshold", cuts[1]]
    models = evenhand_json("compare", TWO, *flags)["models"]
    assert [(m["threshold"], round(100 * m["accuracy"], 1)) for m in models] == [(0.5, 75.5), (0.25, 75.5)]
    output = " ".join(evenhand("compare", TWO, *flags)[1].split())
    assert "The thresholds are 0.5 for rf and 0.25 for xgb." in output
    assert "ruled out" not in output.lower()


def test_thresholds_in_python_are_a_list_or_a_dict_and_files_have_them_too():
    for threshold in ([0.5, 0.25], {"rf": 0.5, "xgb": 0.25}):
        assert accuracies(compare(TWO, **SCORES, threshold=threshold)) == [75.5, 75.5]
    assert accuracies(compare(TWO, **SCORES, threshold=0.25)) == [63.5, 75.5]
    rows = pd.read_csv(TWO)
    files = {name: rows.assign(s=rows[name]) for name in ("rf", "xgb")}
    assert accuracies(compare(files, group="sex", label="y", score="s", threshold=[0.5, 0.25])) == [
        75.5,
        75.5,
    ]


def test_saved_thresholds_reach_the_report_and_a_flag_replaces_them(tmp_path):
    saved = {
        "roles": SCORES | {"score": "rf"},
        "criteria": {"threshold": 0.5},
        "compare": {"score": "xgb"},
        "ranking": {"thresholds": {"xgb": 0.25}},
    }
    audit(TWO, settings=saved, report=tmp_path / "report.html")
    assert "0.5 for rf and 0.25 for xgb" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [model.threshold for model in compare(TWO, settings=saved).models] == [0.5, 0.25]
    assert [model.threshold for model in compare(TWO, settings=saved, threshold=0.3).models] == [0.3, 0.3]


@pytest.mark.parametrize(
    ("threshold", "message"),
    [
        ([0.1, 0.2, 0.3], "3 thresholds"),
        ({"rf": 0.5, "xbg": 0.2}, "'xbg'"),
        ({"rf": 0.5}, "need a threshold"),
    ],
)
def test_thresholds_that_do_not_fit_the_scores_are_refused(threshold, message):
    with pytest.raises(InputError, match=message):
        compare(TWO, **SCORES, threshold=threshold)


def test_bands_can_be_renamed_and_merged():
    result = audit(CASES / "bands_rename.csv", **AGES, rename=["age=under 25=outer", "age=60 and over=outer"])
    (found,) = result.audits
    assert [group.key for group in found.groups] == [("outer",), ("25 to 59",)]
    assert round(found.parity["selection_rate"].bps, 1) == 95.3


ROWS = pd.DataFrame(
    {
        "g": ["a", "b", "Unknown"] * 40,
        "job": ["x", "y"] * 60,
        "y": [0, 1, 1, 0] * 30,
        "p": [0, 1, 1, 0, 1] * 24,
    }
).assign(s=range(120))
DECIDED, SCORED = {"prediction": "p"}, {"score": "s", "label": "y", "require": "tpr=5"}


@pytest.mark.parametrize(
    ("step", "options", "idle", "named"),
    [
        (audit, DECIDED, {"tolerance": 0.1}, "'tolerance' has no effect"),
        (audit, DECIDED, {"metric": "fpr"}, "'metric' has no effect"),
        (audit, DECIDED, {"fold": "job"}, "'fold' has no effect"),
        (audit, DECIDED, {"auditor": "x"}, "no report is written"),
        (audit, DECIDED, {"rename": "g=c=d"}, "'c' is not renamed"),
        (audit, DECIDED, {"rename": "g=Unknown=d"}, "it counts as unknown"),
        (
            audit,
            DECIDED | {"group": "s", "bands": "s=50"},
            {"rename": "s=over 50=d"},
            "'over 50' is not renamed",
        ),
        (audit, DECIDED, {"rename": "job=x=z"}, "no effect on 'job'"),
        (audit, DECIDED, {"bands": "s=50"}, "no effect on 's'"),
        (audit, DECIDED, {"unknown": "Declned"}, "'Declned'"),
        (audit, DECIDED | {"group": "s", "bands": "s=50"}, {"unknown": -9}, "'-9'"),
        (audit, DECIDED, {"known": "Refused"}, "'Refused'"),
        (audit, DECIDED, {"positive": [1, "Hired"]}, "'Hired'"),
        (audit, {"score": "s", "threshold": 9}, {"positive": 0}, "'positive' names '0'"),
        (audit, DECIDED, {"sheet": "Data"}, "'sheet' had no effect"),
        (
            audit,
            DECIDED | {"group": ["g", "job"]},
            {"reference": "g=a"},
            "In the intersection, groups are compared with the highest",
        ),
        (compare, DECIDED, {"threshold": 0.5}, "'threshold' has no effect"),
        (compare, DECIDED, {"tolerance": 0.5}, "without true labels"),
        (compare, DECIDED, {"tier": "job"}, "'tier' has no effect"),
        (compare, DECIDED, {"selection": True}, "'selection' has no effect"),
        (certify, SCORED, {"stratum": "job"}, "'stratum' has no effect"),
        (certify, SCORED, {"rename": "g=c=d"}, "'c' is not renamed"),
        (find_subgroups, DECIDED, {"fold": "job"}, "'fold' has no effect"),
        (find_subgroups, DECIDED | {"label": "y"}, {"adverse": True}, "'adverse' has no effect"),
    ],
)
def test_an_option_that_does_nothing_is_named(step, options, idle, named):
    without, given = (step(ROWS, **{"group": "g"} | options | more).warnings for more in ({}, idle))
    assert named in " ".join(set(given) - set(without))


def test_options_that_do_something_raise_no_warning(tmp_path):
    used = {"unknown": "A", "known": "unknown", "rename": "G=b=c", "positive": "1.0", "auditor": "x"}
    result = audit(ROWS, group="g", prediction="p", stratum="job", report=tmp_path / "r.xlsx", **used)
    assert not [warning for warning in result.warnings if "effect" in warning or "renamed" in warning]


@pytest.mark.parametrize(
    ("idle", "named"), [({"unknown": "zz"}, "'zz'"), ({"last": "negative"}, "'last' has no effect")]
)
def test_history_names_an_option_that_does_nothing(idle, named):
    events = pd.read_csv(path("histories_synthetic.csv")).head(400)
    roles = {"person": "person", "time": "arrested", "group": "group", "label": "convicted", "feature": "age"}
    assert named in " ".join(compare_windows(events, **roles, window=0, repeats=1, jobs=1, **idle).warnings)
