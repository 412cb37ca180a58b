import io
import threading

import numpy as np
import pandas as pd
import pytest

import evenhand
from benchmarks.confidence.training import FEATURES, applicants
from dashboard.audit.steps import train as tab
from dashboard.audit.training_runs import runs_of
from fairness_core.audit.training import compute
from tests.app.auditing import PURPOSE, UPLOAD, at_step, dropped, findings, reported, saved, uploaded
from tests.app.wandering import Visitor

PEOPLE = applicants(np.random.default_rng(3), 2_500).drop(columns="person")
PEOPLE = PEOPLE.assign(sex=PEOPLE.pop("group").map({0: "M", 1: "F"}), label=PEOPLE.label.astype(int))
DECIDED = PEOPLE.assign(prediction=(PEOPLE.history > 0).astype(int))


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(tab, "_WORTH_A_WAIT", 100)


def at_train(frame=DECIDED):
    return at_step(uploaded(frame), "Train").give("Train the alternatives too", False)


def test_an_upload_waits_to_be_asked_and_then_counts_attempts_without_refitting(monkeypatch):
    app = at_train()
    assert "No model has been trained" in findings(app) and not saved(app)["train"]
    at_step(app, "Train").press("Train and test")
    assert "meets the required selection rate BPS of 80 by sex, with 95% confidence" in findings(app)

    monkeypatch.setattr(compute, "fit_models", None)
    assert "one of 2 attempts" in findings(app.give("δ", 0.1))
    assert "one of 2 attempts" in findings(app.give("δ", 0.05))
    assert "one of 2 attempts" in reported(app)
    record = pd.read_csv(io.StringIO(at_step(app, "Train").download("Download the record")))
    assert set(record.delta) == {0.05, 0.1}

    dropped(app, "Upload new people", PEOPLE[FEATURES].head(100))
    model = evenhand.FairClassifier({"selection_rate": 80})
    monkeypatch.undo()
    expected = model.fit(PEOPLE[FEATURES], PEOPLE.label, PEOPLE.sex).predict(PEOPLE[FEATURES].head(100))
    assert pd.read_csv(io.StringIO(app.download("Download the predictions"))).decision.tolist() == list(
        expected
    )
    assert "No model has been trained" in findings(app.give("Seed of the split", 1))


def test_a_run_can_be_cancelled_and_is_then_no_attempt(monkeypatch):
    started, ended = threading.Event(), threading.Event()

    def endless(people, criteria, own, progress):
        started.set()
        try:
            while not ended.wait(0.01):
                progress(0.5, "Training")
        finally:
            ended.set()

    monkeypatch.setattr(tab, "_WORTH_A_WAIT", 0)
    monkeypatch.setattr(compute, "fit_models", endless)
    app = at_train().press("Train and test")
    assert "is being trained" in findings(app) and app.get("progress")
    assert started.wait(30) and not ended.is_set()
    app.press("Cancel")
    assert ended.wait(30) and app.controls("Train and test") and not runs_of(app.case).attempts


def test_a_file_without_decisions_can_be_trained_on():
    app = dropped(Visitor("audit", {"choice.data": "Your file"}), UPLOAD, PEOPLE).give(PURPOSE, "other")
    app.give("Each row gives", "none").give("True label column", "label")
    assert "nothing to audit" in findings(at_step(app, "Findings"))
    app.press("Train a model").give("Train the alternatives too", False).press("Train and test")
    assert "meets the required selection rate BPS of 80 by sex" in findings(app)
    assert "Compared with the ordinary model" in findings(app)
