import json
from contextlib import nullcontext

import pandas as pd
import pytest
import streamlit as st

from dashboard.audit import report
from dashboard.shared import waiting
from fairness_core.audit import certify
from fairness_core.audit.certificate.present import finding
from fairness_core.audit.metrics import METRICS
from sample_data import path
from tests.app.auditing import UPLOAD, at_step, findings, saved, upload
from tests.app.wandering import Visitor

LENDING = "Lending (synthetic)"


@pytest.fixture
def app():
    return Visitor("audit")


def at(app, step):
    return findings(at_step(app, step))


def widget(app, kind, name):
    return next(found for found in getattr(app, kind) if (found.key or "").endswith(name))


def choose_data(app, name):
    widget(app, "segmented_control", "choice.data").set_value(name).run()


def test_every_view_and_metric_of_the_scores_opens_with_a_finding(app):
    assert "FPR BPS ranges from 34.4 to 76.9" in at(app, "Scores")
    for metric in ("treatment_equality", "balanced_error_rate", "ppv"):
        widget(app, "selectbox", "scores.metric").set_value(metric)
        assert f"{METRICS[metric].in_text} BPS" in at(app, "Scores")
    for view, words in {
        "ROC and AUC": "0.692",
        "Calibration": "do not show that the score is too high or too low",
        "Distributions": "5.369",
    }.items():
        widget(app, "selectbox", "scores.view").set_value(view)
        assert words in at(app, "Scores")


def test_without_scores_each_step_says_what_it_needs(app):
    choose_data(app, "Berkeley")
    assert "needs scores" in at(app, "Scores") and "needs scores" in at(app, "Certify")
    assert "selection rate" in at(app, "Subgroups")


def test_without_labels_each_step_does_what_it_can(app):
    choose_data(app, "Your file")
    rows = "".join(f"{'FM'[row % 2]},{row / 100}\n" for row in range(100))
    upload(app, UPLOAD, f"sex,score\n{rows}".encode())
    assert "selection rate BPS" in at(app, "Scores")
    widget(app, "selectbox", "scores.view").set_value("Calibration")
    assert "needs true labels" in at(app, "Scores") and "needs true labels" in at(app, "Certify")
    assert "selection rate" in at(app, "Subgroups")


def test_certifying_follows_its_controls_and_is_offered_to_the_report(app):
    assert "No Solution Found" in at(app, "Certify")
    widget(app, "slider", "target").set_value(70.0)
    widget(app, "toggle", "certify.per_group").set_value(True)
    assert "Separate thresholds for each group meet the required FPR BPS of 70 by race" in at(app, "Certify")
    assert any("laws forbid" in warning.value for warning in app.warning)
    step = saved(app)["certify"]
    assert (step["by"], step["require"], step["per_group"]) == (["race"], {"fpr": 70}, True)
    at(app, "Certify")
    widget(app, "multiselect", "certify.metrics").set_value([])
    assert "Choose a metric" in at(app, "Certify") and not saved(app)["certify"]


def test_the_certified_threshold_is_the_commands_and_can_be_audited(app):
    choose_data(app, LENDING)
    widget(app, "selectbox", "lending.by").set_value("sex")
    roles = {"group": "sex", "score": "established_score", "label": "repaid"}
    cut = certify(path("lending_synthetic.csv"), **roles, require="fnr=80").thresholds["Male"]
    at_step(app, "Certify").give("Require parity of", ["fnr"])
    assert f"A threshold of {cut} meets" in at(app, "Certify")
    next(button for button in app.button if button.label == "Audit at this threshold").click()
    at(app, "Certify")
    assert widget(app, "number_input", "typed").value == cut
    assert "the threshold in use (0.5)" in at(app, "Certify")
    assert "the threshold in use (0.5)" in at(app.press("Go back to 0.5"), "Certify")
    assert widget(app, "number_input", "typed").value == 0.5


def test_a_share_and_costs_are_asked_for_and_saved_settings_repeat_them(app):
    choose_data(app, LENDING)
    at_step(app, "Certify").give("Optimise for", "Cost and share")
    today = (pd.read_csv(path("lending_synthetic.csv")).established_score >= 0.5).mean()
    assert widget(app, "number_input", "certify.approve").value == round(100 * today)
    app.give("Share to approve, %", 80.0).give("Cost of a wrong approval", 2.0)
    shown = at(app, "Certify")
    assert "(you asked for 80%)" in shown and "Errors cost" in shown
    assert finding(certify(path("lending_synthetic.csv"), settings=saved(app))).headline in shown


def test_further_columns_are_searched_in_bands_and_bad_bands_are_explained(app):
    choose_data(app, LENDING)
    at(app, "Subgroups")
    widget(app, "multiselect", "subgroups.columns").set_value(["sex", "age"])
    at(app, "Subgroups")
    widget(app, "text_input", "subgroups.bands.age").set_value("30, 60")
    assert "sex: Female & age: under 30" in at(app, "Subgroups")
    assert saved(app)["subgroups"]["bands"] == {"age": [30, 60]}
    at(app, "Subgroups")
    widget(app, "text_input", "subgroups.bands.age").set_value("thirty")
    at(app, "Subgroups")
    assert "thirty" in app.error[0].value and not saved(app)["subgroups"]


def test_saved_settings_open_both_steps_as_they_were(app):
    settings = {
        "roles": {"group": "sex", "score": "established_score", "label": "repaid"},
        "criteria": {"threshold": 0.5},
        "certify": {"require": {"tpr": 90}, "delta": 0.1, "seed": 3},
        "subgroups": {"attributes": ["sex", "age"], "bands": {"age": [30]}, "metric": "tpr", "seed": 2},
    }
    choose_data(app, "Your file")
    content = path("lending_synthetic.csv").read_bytes()
    app.file_uploader[0].set_value(("loans.csv", content, "text/csv")).run()
    uploader = next(found for found in app.file_uploader if "settings" in found.label.lower())
    uploader.set_value(("saved.json", json.dumps(settings).encode(), "application/json")).run()
    assert "TPR BPS of 90 by sex, with 90% confidence" in at(app, "Certify")
    assert "age: under 30" in at(app, "Subgroups") and "true positive rate" in at(app, "Subgroups")


def test_the_sample_opens_against_its_model_in_use_which_can_be_changed(app):
    choose_data(app, LENDING)
    assert "revised_score is a less discriminatory alternative" in at(app, "Models")
    app.give("Current model", "revised_score")
    assert "The data do not show a less discriminatory" in at(app, "Models")
    assert saved(app)["compare"]["incumbent"] == "revised_score"
    assert "current model" not in at(at_step(app, "Models").give("Current model", ""), "Models")


@pytest.mark.parametrize(("button", "writer"), [("report", "audit_report"), ("summary", "summary_of")])
def test_a_paper_is_written_under_a_progress_bar_with_cancel(button, writer, app, monkeypatch):
    write, offered = getattr(report, writer), []

    def slowly(case):
        before = len(offered)
        case.progress(0.5, "Working")
        assert len(offered) == before + 1
        return write(case)

    at_step(app.give("Data", "Hiring"), "Report")
    monkeypatch.setattr(waiting, "_SECONDS_BEFORE_THE_BAR", 0)
    monkeypatch.setattr(waiting, "_bar_with_cancel", lambda place, undo: offered.append(undo) or place)
    monkeypatch.setattr(report, writer, slowly)
    assert app.press(f"Make the {button}").download(f"Download the {button}")


def test_a_large_workbook_is_prepared_before_it_is_offered(app, monkeypatch):
    monkeypatch.setattr(report, "_CELLS_WITHOUT_PROGRESS", 10)
    at_step(app, "Report").press("Make the report")
    offered = [button.proto.label for button in app.get("download_button")]
    assert "Download the report" in offered and "Download its tables" not in offered
    assert app.controls("Prepare its tables, which are large")


def test_a_subgroup_that_pools_the_strata_is_not_said_to_be_treated_worse():
    app = Visitor("audit", {"choice.data": "Berkeley", "step": "Subgroups"})
    assert "fares worse" in findings(app) and "may not hold within each dept" in findings(app)
    assert any("“Compare within” does not apply" in one.value for one in app.caption)
    assert "pools every dept" not in findings(app.give("Columns to search", ["dept"]))


def test_the_findings_say_what_their_figures_are_and_what_is_still_open():
    app = Visitor("audit", {"choice.data": LENDING})
    assert "The result is inconclusive on 2 main metrics." in findings(app)
    assert any("worst BPS is its lowest over" in one.value for one in at_step(app, "Models").caption)
    assert "half of the people held out for the test" in at(app, "Certify")
    assert any("moving α changes nothing" in one.value for one in app.caption)
    assert any("set “Optimise for”" in one.value for one in app.warning)


def test_work_that_reports_no_progress_still_shows_a_spinner(app, monkeypatch):
    shown = []
    monkeypatch.setattr(st, "spinner", lambda text: shown.append(text) or nullcontext())
    at_step(app, "Report").press("Make the report")
    upload(app, UPLOAD, pd.DataFrame({"sex": ["F", "M"] * 20, "decision": [0, 1, 1, 0] * 10}))
    assert {"Writing the report", "Opening the file"} <= set(shown)
