import json
import multiprocessing
import shlex
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fairness_core import InputError
from fairness_core.audit import compare
from fairness_core.audit.options import Criteria, Ranking
from fairness_core.history import compare_windows
from fairness_core.history.comparison import HeldOutScores
from fairness_core.history.options import Design, Training
from fairness_core.history.present import comparison
from fairness_core.history.records import read_records
from fairness_core.history.training import held_out, train
from fairness_core.learning.models import MODELS
from fairness_core.render.terminal import to_text
from fairness_core.tables import open_table


def accuracies(result):
    return {int(model.name): model.accuracy for model in result.models}


def test_with_labels_of_pure_noise_no_window_beats_chance(events, roles):
    result = compare_windows(events(1000, 8), **roles, window=[0, 1, 3, 7], outcome="next", repeats=5, jobs=1)
    standard_error = 0.5 / np.sqrt(result.rows.used * (1 - 0.8**5))
    assert max(abs(accuracy - 0.5) for accuracy in accuracies(result).values()) < 3.5 * standard_error
    assert "learnt little" in comparison.finding(result).detail


def test_the_chart_says_why_its_band_is_narrower_than_the_findings_interval(events, roles):
    result = compare_windows(events(300, 4), **roles, window=[0], outcome="next", repeats=2, jobs=1)
    (standing,) = result.choice.standings
    assert standing.worst.low == min(standing.scores[metric].low for metric in result.choice.metrics)
    assert "can be wider, because it covers all the ranked metrics" in comparison.charts(result)[0].note


def test_a_four_fifths_flag_does_not_assume_that_a_positive_prediction_is_favourable(events, roles):
    frame = events(500, 4)
    is_first = frame[roles["group"]] == frame[roles["group"]].iloc[0]
    frame["x"] += 1.5 * is_first
    frame["y"] = (frame["x"] > 1).astype(int)
    detail = comparison.finding(compare_windows(frame, **roles, window=[0], repeats=2, jobs=1)).detail
    assert detail.count("four-fifths") == 1
    assert "If a positive prediction is a favourable outcome, the four-fifths rule flags the group" in detail
    first, second = (f"“{name}”" for name in frame[roles["group"]].unique())
    assert f"four-fifths rule flags the group {second}" in detail
    assert f"If it is an adverse outcome, the rule flags the group {first}" in detail


def test_a_flag_for_an_adverse_outcome_alone_is_not_missed(events, roles):
    frame = events(500, 4)
    frame["x"] += 0.5 * (frame["g"] == "a")
    frame["y"] = (frame["x"] > -1).astype(int)
    result = compare_windows(frame, **roles, window=[0], repeats=2, require={"accuracy": 50}, jobs=1)
    found = comparison.finding(result)
    assert "flags no group. If it is an adverse outcome, the rule flags the group “a”" in found.detail
    assert found.tone == "unsure"
    assert "FPR and FNR are the false positive and false negative rates" in comparison.charts(result)[0].note


@pytest.mark.parametrize("model", MODELS)
def test_a_signal_three_events_back_is_found_by_windows_of_three_and_more(events, roles, model):
    frame = events(500, 8)
    planted = frame.groupby("id").x.shift(3)
    frame["y"] = (planted > 0).astype(float).where(planted.notna())
    result = compare_windows(
        frame, **roles | {"feature": "x"}, window=[0, 2, 3, 4], model=model, repeats=2, jobs=1
    )
    found = accuracies(result)
    # One of n equal terms has the sign of their sum with chance 0.70 at n = 3, and 0.67 at 4.
    assert max(found[0], found[2]) < 0.56
    assert min(found[3], found[4]) > 0.6
    assert result.selected in ("3", "4")


def test_the_whole_run_equals_one_made_with_pandas_sklearn_and_fairlearn(events, roles):
    frame = events(200).assign(y=lambda f: (f.x + f.groupby("id").x.shift(1, fill_value=0) + f.y > 0.5) * 1)
    result = compare_windows(frame, **roles | {"feature": "x"}, window=2, repeats=2)
    past = frame.groupby("id").x.rolling(2, min_periods=0, closed="left")
    inputs = np.column_stack([frame.x, past.sum(), past.count(), frame.t == 0])
    predictions = result.predictions().astype({"id": int})
    for _, ours in predictions.groupby("repeat"):
        test = frame.id.isin(ours.id)
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(inputs[~test], frame.y[~test])
        scores = ours.sort_values("id", kind="stable").score_2
        np.testing.assert_allclose(scores, model.predict_proba(inputs[test])[:, 1], atol=2e-3)
    theirs = MetricFrame(
        metrics=false_positive_rate,
        y_true=predictions.outcome,
        y_pred=predictions.window_2,
        sensitive_features=predictions.g,
    )
    assert result.models[0].audits[0].parity["fpr"].bps == pytest.approx(100 * theirs.ratio())


def test_splits_hold_out_a_fifth_of_the_people_and_differ_by_repeat_and_seed():
    person = np.repeat(np.arange(0, 300, 3), np.arange(100) % 7 + 1)
    tests = [held_out(person, Training(seed=seed), repeat) for seed in (0, 1) for repeat in (0, 1)]
    for test in tests:
        assert len(set(person[test])) == 20
        assert set(person[test]).isdisjoint(person[~test])
    assert len({test.tobytes() for test in tests}) == 4


def test_the_split_by_record_flatters_and_says_so(events, roles):
    frame = events(150, 20)
    marks = np.random.default_rng(1).random((150, 2))[frame.id]
    frame = frame.assign(x=marks[:, 0], y=marks[:, 1] > 0.5)  # nothing to learn but who is who
    options = roles | {"feature": "x", "window": 0, "model": "boosting", "repeats": 3, "jobs": 1}
    by_person, by_record = (compare_windows(frame, **options, split=split) for split in ("person", "record"))
    assert by_person.models[0].accuracy < 0.7 < 0.9 < by_record.models[0].accuracy
    assert "look better than they are" in comparison.finding(by_record).detail
    assert [
        any("Expect worse results on new people" in note for note in r.warnings)
        for r in (by_person, by_record)
    ] == [False, True]


def test_intervals_cover_although_records_and_repeats_are_dependent(events, roles):
    """Each person has an error rate of their own, and the groups' are 0.3 and 0.4 on average: a BPS of 75."""
    records = read_records(open_table(events(400, 10)), Design().replaced(roles))
    training, random = Training(), np.random.default_rng(0)
    tested = np.concatenate([np.flatnonzero(held_out(records.person, training, r)) for r in range(10)])
    mean = np.where(records.groups[0].codes[::10] == 0, 0.3, 0.4)
    covered = []
    for _ in range(4):
        scores = {
            draw: (random.random(len(records)) < random.beta(mean, 1 - mean)[records.person])[tested]
            for draw in range(30)
        }
        for model in HeldOutScores(records, training, scores, {}).compare(Criteria(), Ranking()).models:
            parity = model.audits[0].parity["fpr"]
            covered.append(parity.low <= 75 <= parity.high)
    assert np.mean(covered) > 0.9  # taken as independent, the rows would cover about half the time


def test_more_repeats_do_not_shrink_an_interval_past_what_the_people_allow(events, roles):
    frame = events(200).assign(y=lambda f: (f.x + 2 * f.y > 1) * 1)
    results = [compare_windows(frame, **roles, window=0, repeats=repeats) for repeats in (20, 80)]
    few, many = (result.models[0].audits[0].groups[0].metrics["accuracy"] for result in results)
    assert (many.high - many.low) / (few.high - few.low) > 0.8  # it would be a half
    assert len({fold.accuracy for fold in results[0].models[0].folds}) > 5


def test_processes_give_the_numbers_of_one_process_and_stop_when_told(events, roles):
    options = roles | {"window": [0, 2], "model": "network", "repeats": 2}
    here, apart = (compare_windows(events(), **options, jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(here.predictions(), apart.predictions())
    assert not here.predictions().equals(compare_windows(events(), **options, jobs=1, seed=1).predictions())

    def interrupt(done, task):
        if multiprocessing.active_children():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare_windows(events(), **options, progress=interrupt)
    deadline = time.monotonic() + 10
    while multiprocessing.active_children() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not multiprocessing.active_children()


def test_groups_that_are_not_compared_are_still_trained_on(events, roles):
    frame = events(90).assign(g=lambda f: np.array(["a", "b", "c"])[f.id % 3])
    everyone, two = (compare_windows(frame, **roles, window=1, keep=keep) for keep in (None, ["G=a", "G=b"]))
    assert [group.key for group in two.models[0].audits[0].groups] == [("a",), ("b",)]
    pd.testing.assert_frame_equal(
        two.predictions(), everyone.predictions().query("g != 'c'").reset_index(drop=True)
    )


def test_people_with_one_event_and_windows_past_the_longest_history(events, roles):
    frame = events().query("t <= id % 5")
    assert list(accuracies(compare_windows(frame, **roles, repeats=1))) == [0, 1, 3, 5]
    result = compare_windows(frame, **roles, window="9, 4", repeats=1)
    assert result.predictions().score_4.equals(result.predictions().score_9)
    assert result.selected == "4"
    assert any("no history" in note for note in compare_windows(events(length=1), **roles).warnings)


def test_a_feature_that_gives_the_outcome_away_is_suspected(events, roles):
    result = compare_windows(events().assign(x=lambda f: f.y * 7), **roles, window=0, repeats=1)
    assert any("suspicious" in note for note in result.warnings)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": -1}, "at least 0"),
        ({"window": 1.5}, "whole number"),
        ({"window": range(31)}, "limit is 30"),
        ({"model": "forest"}, "'logistic', 'boosting', 'network'"),
        ({"repeats": 0}, "repeats"),
        ({"dates": "backwards"}, "day-first"),
        ({"keep": "g=a"}, "two groups"),
        ({"keep": "g=z"}, "not a value"),
        ({"keep": "kind=red"}, "not a group column"),
        ({"windows": 3}, "no option"),
        ({"predictions": "out.txt"}, "csv"),
    ],
)
def test_bad_options_are_refused_before_any_training(events, roles, options, message):
    tasks = []
    with pytest.raises(InputError, match=message):
        compare_windows(events(), **roles, **options, progress=lambda done, task: tasks.append(task))
    assert not any("Training" in task for task in tasks)


def test_the_command_the_function_and_an_audit_of_the_predictions_agree(
    events, roles, tmp_path, evenhand, evenhand_json
):
    file, written = tmp_path / "my events.csv", tmp_path / "predictions.csv"
    events(100).rename(columns={"g": "Outcome"}).to_csv(file, index=False)
    options = roles | {"group": "Outcome", "outcome": "next", "window": [0, 2], "repeats": 3, "seed": 4}
    result = compare_windows(file, **options, require="fpr=10", predictions=written)
    arguments = shlex.split(comparison.command(result, str(file), {}))[1:]
    assert evenhand_json(*arguments) == result.to_dict()
    assert {"format", "models", "selected"} <= result.to_dict().keys()
    status, output, _ = evenhand(*arguments)
    assert status == 0
    assert "last event is left out" in " ".join(output.split())
    audited = compare(written, **dict(result.trial.roles([0, 2])), threshold=0.5, require="fpr=10")
    assert [(m.audits, m.folds) for m in audited.models] == [(m.audits, m.folds) for m in result.models]


def ragged(events, roles, seed):
    random = np.random.default_rng(seed)
    frame = events(random.integers(8, 30), random.integers(1, 5), seed)
    frame["y"] = random.random(len(frame)) < random.choice([0.05, 0.5, 0.95])
    frame = frame.assign(t=frame.t // random.integers(1, 3), h=frame.id % 3).astype(object)
    frame = frame.mask(random.random(frame.shape) < random.choice([0, 0.1]))
    choices = {
        "outcome": ["column", "next", "later"],
        "last": ["drop", "negative"],
        "split": ["person", "record"],
        "group": ["g", ["g", "h"]],
        "require": [None, "fpr=80", "treatment_equality=50"],
        "repeats": [1, 2],
    }
    return frame, roles | {name: among[random.integers(len(among))] for name, among in choices.items()}


def test_small_and_ragged_tables_give_a_report_or_a_plain_error(events, roles):
    reported = 0
    for seed in range(25):
        frame, options = ragged(events, roles, seed)
        try:
            result = compare_windows(frame, **options)
        except InputError as error:
            assert "too few" in error.problem or "nothing to predict" in error.problem, seed
            is_ample = frame.dropna().groupby("id").t.nunique().gt(1).sum() >= 10
            assert not (is_ample and 0.3 < frame.y.mean() < 0.7), seed
            continue
        json.dumps(result.to_dict(), allow_nan=False)
        assert result.rows.used + sum(result.rows.left_out.values()) == len(frame), seed
        assert "The windows ranked" in to_text(comparison.report(result)), seed
        reported += 1
    assert reported > 25 / 2


def test_a_result_prints_in_brief_and_gives_a_row_for_each_window_and_a_chart(events, roles):
    frame = events()
    result = compare_windows(frame, **roles, window=[0, 1, 3], repeats=1)
    printed = " ".join(repr(result).split())
    assert comparison.finding(result).headline in printed
    assert "The windows ranked" in printed
    assert len(printed) < 2_000
    table = result.to_frame().set_index("window")
    assert table.accuracy.to_dict() == accuracies(result)
    assert table.index[table.selected].tolist() == [int(result.selected)]
    fpr = next(trace for trace in result.plot().data if trace.name == "FPR")
    assert list(fpr.y) == table.fpr_bps.tolist()


def test_arrays_give_what_the_table_gives(events, roles):
    frame, options = events(), {"window": [0, 2], "repeats": 1}
    arrays = {role: frame[name].to_numpy() for role, name in roles.items() if role != "feature"}
    result = compare_windows(**arrays, feature=[frame.x, frame.kind], **options)
    pd.testing.assert_frame_equal(result.to_frame(), compare_windows(frame, **roles, **options).to_frame())


def test_a_run_that_lacks_windows_says_which_wherever_it_is_read(events, roles):
    records, training = read_records(open_table(events()), Design().replaced(roles)), Training(repeats=1)
    scores = dict(train(records, training, [0, 1, 3, 5]))
    whole, part = (
        HeldOutScores(records, training, finished, {}).compare(Criteria(), Ranking())
        for finished in (scores, {1: scores[1], 0: scores[0]})
    )
    assert (whole.to_dict()["missing"], part.to_dict()["missing"]) == ([], [3, 5])
    for said in (repr(part), to_text(comparison.report(part))):
        assert "Partial result, 2 of 4 windows" in said
        assert "Windows 3 and 5 are missing" in " ".join(said.split())
    assert set(part.predictions().partial_run) == {"lacks windows 3 5"}
    assert "partial" not in (to_text(comparison.report(whole)) + whole.predictions().to_csv()).lower()


def test_the_subject_imports_neither_plotly_nor_scikit_learn():
    code = "import sys, fairness_core.history; sys.exit(bool({'plotly', 'sklearn'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_union_membership_in_the_nls_panel(outside_data):
    """Against an independent rough run, which gave accuracies of 0.850, 0.854 and 0.857."""
    result = compare_windows(
        outside_data("nls_women_panel.csv.gz"),
        **{"person": "idcode", "time": "year", "group": "race", "label": "union", "outcome": "next"},
        window=[0, 1, 3],
        keep={"race": [1, 2]},
        jobs=1,
    )
    assert (result.rows.read, result.rows.used) == (28_534, 17_548)
    assert list(accuracies(result).values()) == pytest.approx([0.850, 0.854, 0.857], abs=0.01)
    for model, rough in zip(result.models, [60, 70, 63], strict=True):
        parity = model.audits[0].parity["fpr"]
        assert parity.low < rough < parity.high < 100
