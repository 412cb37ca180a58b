"""Amounts and several classes on the audit page, beside a decision and in place of one."""

from tests.app.auditing import PURPOSE, UPLOAD, at_step, dropped, reported, saved, upload
from tests.app.wandering import Visitor
from tests.audit.outcomes import payroll, triage

LOAN_BOOK = {"choice.data": "Loan book (synthetic)"}


def opened(frame):
    return dropped(Visitor("audit", {"choice.data": "Your file"}), UPLOAD, frame)


def tabs(app):
    return [tab.label for tab in app.tabs]


def read_back(app):
    return next(one.proto.body for one in app.get("html") if 'class="read-back"' in one.proto.body)


def test_both_steps_open_on_the_loan_book():
    app = Visitor("audit", LOAN_BOOK | {"step": "Amounts"})
    (rates,) = app.findings
    assert "0.50 higher for the group “Black” than for “White”." in rates
    assert "It is 0.26 higher after allowing for credit_score" in rates
    by_ethnicity, grades = at_step(app, "Classes").findings
    assert by_ethnicity.startswith("By ethnicity") and grades.startswith("By sex, 3 of 5 classes are below")


def test_a_pay_file_is_offered_only_what_applies_and_its_settings_repeat_it():
    app = opened(payroll())
    assert "Auditing the amount <code>salary</code>, by <code>gender</code>." in read_back(app)
    assert app.control("Each row gives").value == "amounts"
    assert not {"Look closer", "Improve", "Metrics and steps"} & {*tabs(app)}
    assert not app.controls((PURPOSE, "Being selected", "Compare within", "Metrics with", "Tier"))
    (finding,) = at_step(app, "Findings").give("Controls", ["job_level"]).findings
    assert "lower after allowing for job_level" in finding
    assert finding in reported(app).partition("What was audited")[0]
    assert not app.controls("Make the summary")

    again = upload(
        opened(payroll().rename(columns={"tenure": "pay"})), "Settings saved", saved(app), "s.json"
    )
    assert at_step(again, "Findings").findings == [finding]


def test_a_file_of_classes_takes_severities_and_can_become_a_decision():
    app = at_step(opened(triage()), "Findings")
    assert "the classes in <code>y_pred</code> against <code>y_true</code>" in read_back(app)
    assert "2 of 4 classes are below" in app.findings[0]
    app.give("Give each class a severity", True).give("Urgent", 10.0)
    assert "By sex, parity of the mean severity wrongly missed is below" in " ".join(app.findings)
    assert saved(app)["classes"]["severity"] == {"Emergency": 1, "Routine": 1, "Soon": 1, "Urgent": 10}

    at_step(app, "Data").give("Each row gives", "prediction")
    assert app.controls(PURPOSE) and app.controls("**Which values of") and "Improve" in tabs(app)


def test_it_asks_where_a_rating_could_be_the_score():
    app = opened(payroll().assign(performance_score=lambda rows: rows.tenure / 3))
    assert app.control("Show the findings").disabled
    app.give("**Which column holds the decision", "salary, as an amount")
    assert "mean salary" in at_step(app, "Findings").findings[0]


def test_beside_a_decision_the_step_is_filled_in_and_joins_the_report_once_opened():
    rows = payroll().assign(promoted=lambda rows: rows.tenure > 6)
    app = at_step(upload(Visitor("audit", {"choice.data": "Your file"}), UPLOAD, rows), "Look closer")
    assert "Amounts" in tabs(app) and "Classes" not in tabs(app)
    assert not at_step(app, "Report").control("Amounts").value
    assert at_step(app, "Amounts").control("Amount column").value == "salary"
    finding, opening = app.findings[0], reported(app).partition("The evidence")[0]
    assert finding in opening and "Apart from the decisions, there is a gap in the amounts." in opening
