"""The audit page on its second use: the screen and the report are functions of one case."""

import io
import json
from datetime import date

import pandas as pd
import pytest

from sample_data import path
from tests.app.auditing import SETTINGS, STEPS, UPLOAD, at_step, findings, reported, saved, upload, uploaded
from tests.app.wandering import Visitor, changing, following, has_the_findings, pressing, reset, wander

LOANS = pd.read_csv(path("lending_synthetic.csv")).head(1500)
LOANS = LOANS[["sex", "ethnicity", "age", "repaid", "established_score", "revised_score"]].assign(
    id=range(1500)
)
HIRES = pd.DataFrame({"id": range(90), "sex": ["F", "M", "M"] * 30, "hired": [1, 0, 1, 1, 0] * 18})
HOMES = pd.DataFrame({"id": range(1500), "home": ["Owner", "Tenant"] * 750})
CLIENT = {
    "roles": {"group": "sex", "score": "established_score", "label": "repaid"},
    "criteria": {"threshold": 0.4},
    "details": {"organisation": "First Bank", "remarks": "Branch 4 is missing.", "audit_date": "2020-03-31"},
}


def test_nothing_of_a_removed_file_reaches_the_next():
    app = uploaded(LOANS, CLIENT)
    upload(app, "Upload the second file", HOMES, "homes.csv")
    upload(at_step(app, "Models"), "Add a file with the same columns", LOANS, "rival.csv")
    at_step(app, "Report").give("Auditor", "An auditor's name")
    old = ["First Bank", "Branch 4", "homes.csv", "rival.csv", "An auditor's name"]
    assert [text for text in old if text not in reported(app)] == []
    upload(app.press("Remove file"), UPLOAD, LOANS)
    report = reported(app)
    assert [text for text in old if text in report] == []
    assert report == reported(uploaded(LOANS))


@pytest.mark.parametrize("reopened", [False, True])
def test_three_models_are_still_ranked_when_one_becomes_the_audited_one(reopened):
    app = at_step(uploaded(LOANS.assign(third=LOANS.revised_score * 0.98)), "Models")
    app.give("Other models' columns", ["revised_score", "third"])
    at_step(app, "Models" if reopened else "Findings").give("Score column", "third")
    report = reported(app)
    assert all(f"BPS of {name}" in report for name in ("established_score", "revised_score", "third"))
    assert at_step(app, "Models").findings[0] in report


@pytest.mark.parametrize("is_saved", [False, True])
def test_each_model_keeps_its_threshold_when_another_becomes_the_audited_one(is_saved):
    app = at_step(uploaded(LOANS.assign(third_score=LOANS.revised_score * 0.98)), "Models")
    before = app.give("Score threshold", 0.55).give("Threshold of revised", "0.7").findings
    if is_saved:
        app = uploaded(LOANS.assign(third_score=LOANS.revised_score * 0.98), saved(app))
    assert at_step(app.give("Score column", "revised_score"), "Models").findings == before
    assert "0.7 for revised_score, 0.55 for established_score and 0.55 for third_score" in findings(app)
    assert at_step(app.give("Score column", "third_score"), "Models").control("Score threshold").value == 0.55
    assert "0.7 for revised_score" in findings(app)


def test_saved_settings_say_that_a_rivals_file_is_missing():
    app = upload(at_step(uploaded(LOANS), "Models"), "Add a file with the same columns", LOANS, "rival.csv")
    again = at_step(uploaded(LOANS, saved(app)), "Models")
    assert "1 other file" in again.warning[0].value and "1 other file" in reported(again)
    assert "1 other file" not in reported(upload(at_step(again, "Models"), "Add a file with", LOANS))


def test_reset_asks_before_it_discards_what_was_typed():
    app = at_step(uploaded(HIRES), "Report")
    app.control("Remarks").set_value("Typed with care")
    assert app.press("Reset").control("Remarks").value == "Typed with care"
    assert app.press("Discard and reset").control("Remarks").value == ""


def test_the_certificate_follows_the_target_after_saving_and_after_typing():
    app = at_step(uploaded(LOANS, saved(at_step(uploaded(LOANS), "Certify"))), "Certify")
    assert "BPS of 90" in app.give("BPS target", 90.0).findings[0]
    assert "BPS of 70" in app.give("Selection rate BPS at least", 70.0).findings[0]
    assert "BPS of 90" in app.give("BPS target", 89.0).give("BPS target", 90.0).findings[0]


def test_a_link_to_the_report_has_the_same_steps():
    app = at_step(Visitor("audit", {"step": "Certify"}).give("Threshold for each group", True), "Report")
    assert "Separate thresholds for each group meet" in reported(Visitor("audit", app.query_params))


def test_a_link_to_predictions_that_are_gone_says_so():
    app = Visitor("audit", {"choice.data": "From another page"})
    assert "no longer in memory" in app.info[0].value and not app.findings


def test_the_report_certifies_what_the_tab_would_now_show():
    app = at_step(uploaded(LOANS, CLIENT), "Certify")
    assert "BPS of 80 by sex" in app.findings[0]
    at_step(app, "Findings").give("BPS target", 90.0)
    assert "BPS of 90 by sex" in reported(app) and "BPS of 80 by sex" not in reported(app)
    report = reported(app.give("Group columns", ["ethnicity"]))
    assert "BPS of 90 by ethnicity" in at_step(app, "Certify").findings[0]
    assert app.findings[0] in report and "could not be run" not in report


def test_a_step_that_cannot_be_taken_is_said_to_be_left_out():
    app = uploaded(
        HIRES, {"roles": {"group": "sex", "prediction": "hired"}, "certify": {"require": "tpr=80"}}
    )
    assert "A certified threshold" not in reported(app)
    assert any("Certify is left out of the report" in warning.value for warning in app.warning)


def test_last_quarters_statements_are_flagged_until_they_are_confirmed():
    app, flag = uploaded(LOANS, CLIENT), "“Date of the audit” and “Remarks” comes from saved settings"
    assert flag in reported(app)
    assert any("earlier file" in warning.value for warning in app.warning)
    assert flag in reported(uploaded(LOANS, saved(app))), "saving them again confirms nothing"
    assert "under “Remarks” comes" in reported(app.give("Date of the audit", date.today().isoformat()))
    assert "saved settings" not in reported(app.give("These statements hold", True))
    confirmed = saved(app)
    assert "saved settings" not in reported(uploaded(LOANS, confirmed))
    assert "saved settings" in reported(uploaded(LOANS.head(900), confirmed))


def test_the_command_flags_them_too(evenhand, tmp_path):
    (settings := tmp_path / "last.json").write_text(json.dumps(CLIENT))
    line = ("audit", path("lending_synthetic.csv"), "--settings", settings, "--report", tmp_path / "new.xlsx")

    def words():
        return pd.read_excel(tmp_path / "new.xlsx", engine="calamine").to_csv()

    assert "give --audit-date and --remarks" in evenhand(*line)[2]
    assert "may describe an earlier file" in words()
    assert "earlier file" not in evenhand(*line, "--audit-date", "2020-03-31", "--remarks", "")[2] + words()


def test_correcting_the_layout_keeps_every_answer():
    app = uploaded(LOANS).give("Group columns", ["ethnicity"]).give("BPS target", 70.0)
    before = reported(at_step(app, "Report").give("Remarks", "Typed with care")).partition("Record")[0]
    app.give("Encoding", "cp1252")
    assert "Typed with care" in before and "target of 70" in before
    assert reported(app).partition("Record</h3>")[0].startswith(before)
    assert saved(app)["layout"]["encoding"] == "cp1252"


def test_settings_that_name_a_sheet_that_the_file_lacks_are_no_dead_end():
    LOANS.to_excel(book := io.BytesIO(), sheet_name="April", index=False)
    app = uploaded(book.getvalue(), CLIENT | {"layout": {"sheet": "March"}})
    assert "March" in app.warning[0].value and "By sex" in findings(app)
    assert app.controls("Guess the columns instead")


def test_settings_that_keep_a_group_that_the_file_lacks_are_no_dead_end():
    app = uploaded(LOANS, CLIENT | {"roles": CLIENT["roles"] | {"keep": {"ethnicity": ["Inuit"]}}})
    assert "Inuit" in app.error[0].value and "“Groups”" in app.error[0].value
    assert app.controls("Guess the columns instead")
    assert "By sex" in findings(app.give("Values of ethnicity", []))
    assert "By sex" in findings(upload(app.press("Reset").press("Remove file"), UPLOAD, HIRES))


def test_loading_settings_again_gives_the_file_and_not_the_edits():
    app = uploaded(LOANS, CLIENT).give("Score threshold", 0.6).press("Guess the columns instead")
    assert upload(app, SETTINGS, CLIENT, "saved.json").control("Score threshold").value == 0.4


def test_selection_can_be_left_out_of_a_report_without_labels():
    app = uploaded(HIRES)
    assert "Adverse impact by sex" in reported(app)
    assert "Adverse impact" not in reported(app.give("Selection", False))
    assert "Adverse impact" not in reported(uploaded(HIRES, saved(app)))


def test_the_threshold_stays_where_it_is_when_the_way_of_setting_it_changes():
    app = uploaded(LOANS).give("Score threshold", 0.63).give("Set the threshold by", "Typing it")
    assert (app.control("Score threshold").type, app.control("Score threshold").value) == (
        "number_input",
        0.63,
    )
    app.give("Score threshold", 0.712).give("Set the threshold by", "A slider")
    assert app.control("Score threshold").value == 0.71
    assert "established_score is 0.71 or more" in reported(app)


def test_a_number_too_large_in_a_link_is_refused():
    app = Visitor("audit", {"audit.compas.min_size": "1e400"})
    assert app.control("Minimum group size").value == 0
    assert "52.3" in findings(app) and "1e400" in app.toast[0].value


def test_an_error_names_a_control():
    app = uploaded(HIRES).give("Decision column", "")
    assert "“Decision column”" in app.error[0].value and "=" not in app.error[0].value


def adding_a_file(visitor, rng):
    files = {SETTINGS: CLIENT, "Upload the second file": HOMES, "Add a file with": LOANS.tail(700)}
    if not (labels := [label for label in files if visitor.controls(label)]):
        return False
    label = rng.choice(labels)
    upload(visitor, label, files[label], "saved.json" if label == SETTINGS else "more.csv")
    return label


def opening_a_step(visitor, rng):
    return at_step(visitor, step := rng.choice(STEPS)) and step


def whole_report(visitor):
    """With every step that is on offer, and with the screen put back as it was."""
    tab = visitor.page.choices.answer("step", "Findings")
    report = reported(visitor)
    left_out = {box.label for box in visitor.checkbox if box.label in STEPS and not box.value}
    is_absent = tab in left_out | {"Report"} or any(
        f"{tab} is left out" in one.value for one in visitor.warning
    )
    at_step(visitor, tab)
    return report, is_absent


def agrees(headlines, written):
    report, is_absent = written
    assert "could not be run" not in report
    if not is_absent and not headlines[0].startswith(("This step needs", "There is only one", "Choose")):
        has_the_findings(headlines, report)


LINKS = [
    {"choice.data": "Hiring", "step": "Selection", "audit.hiring.min_share": "2"},
    {"step": "Certify", "audit.compas.target": "70", "audit.compas.certify.per_group": "true"},
    {"choice.data": "Berkeley", "step": "Subgroups"},
]
SLIDERS = ("α", "BPS target", "Score threshold", "Compare by")
EVERYWHERE = [opening_a_step] * 4 + [changing(only=SLIDERS), changing(but=("Data", *SLIDERS))] * 2 + [reset]
CHECKS = {"steps": 16, "report": whole_report, "agrees": agrees}


def test_any_actions_on_the_samples():
    another = changing(only=["Data"], within={"Data": ["COMPAS", "Hiring", "Berkeley"]})
    wander("audit", [*EVERYWHERE, changing(only=["Group columns"]), following(LINKS), another], **CHECKS)


def test_any_actions_on_uploads():
    def starting_with_a_file(visitor):
        if not visitor.case.files:
            upload(visitor.choose("choice.data", "Your file"), UPLOAD, LOANS)

    def uploading_another(visitor, rng):
        visitor.press("Remove file")
        upload(visitor, UPLOAD, rng.choice([LOANS.tail(900), HIRES]))

    columns = {"Score column": ["established_score", "revised_score"], "True label column": ["", "repaid"]}
    actions = [changing(only=["Group columns", *columns], within=columns), adding_a_file, adding_a_file]
    actions += [uploading_another, pressing("Guess the columns")]
    wander("audit", EVERYWHERE + actions, prepare=starting_with_a_file, **CHECKS)
