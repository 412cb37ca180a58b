from tests.app.auditing import at_step, findings, reported, saved, uploaded
from tests.app.wandering import Visitor
from tests.audit.test_monitor import MONTH, ROWS


def test_the_loan_book_opens_on_its_alarm_and_follows_the_controls_into_the_settings():
    app = Visitor("audit", {"choice.data": "Loan book (synthetic)", "step": "Over time"})
    assert "An alarm was raised in 2024-" in findings(app) and "for the group “Black”" in findings(app)
    assert "Monitoring raised no alarm in 12 quarters" in findings(
        app.give("Length of a period", "quarter").give("BPS target", 60)
    )
    assert saved(app)["monitor"]["every"] == "quarter"


def test_a_file_without_dates_is_offered_the_step_only_on_request_and_takes_later_files():
    early, late = (ROWS[half].drop(columns="date") for half in (MONTH < "2023-07", MONTH > "2023-06"))
    app = at_step(uploaded(early), "Look closer")
    assert "Over time" not in [tab.label for tab in app.tabs]
    assert "needs to know when" in findings(at_step(app, "Over time"))
    label = "Add the files of later periods, with the same columns"
    app.upload(label, "later.csv", late.to_csv(index=False).encode())
    assert "An alarm was raised in later" in findings(app)
    assert "SHA-256 of later.csv" in reported(app)
    assert "needs to know when" in findings(at_step(app, "Over time").press("Remove these files"))
