from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

import evenhand
from benchmarks.driving import go_on_to_findings, settle

COLUMNS = ["p_asian", "p_black", "p_hispanic", "p_white"]


def test_a_file_with_no_race_column_goes_from_upload_to_report(visit):
    rows = pd.read_csv(evenhand.sample("loan_book_synthetic"), usecols=["approved", *COLUMNS]).tail(3_000)
    rows.iloc[4, 1:] = 0.5
    parity = evenhand.audit(rows, probable=COLUMNS, prediction="approved").audits[0].parity["selection_rate"]
    span = f"span from {parity.low:.1f} to {parity.high:.1f}"

    page = visit("audit?choice.data=Your+file")
    file = {"name": "loans.csv", "mimeType": "text/csv", "buffer": rows.to_csv(index=False).encode()}
    page.locator("input[type=file]").set_input_files(file)
    go_on_to_findings(page)
    expect(page.locator(".read-back")).to_contain_text("known only by their probabilities in p_asian")
    expect(page.locator(".finding")).to_contain_text(span)
    expect(page.get_by_text("data row 5 (total 2)")).to_be_visible()
    expect(page.locator(".js-plotly-plot .legendtext")).to_have_text(
        ["Span", "Weighting", "Regression", "Target"]
    )
    expect(page.get_by_role("tab", name="Look closer")).to_have_count(0)
    page.get_by_role("tab", name="Report").click()
    page.get_by_role("button", name="Make the report").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the report").click()
    paper = Path(started.value.path()).read_text(encoding="utf-8")
    assert span in paper and "data row 5 (total 2)" in paper and "in the same direction" in paper


def test_the_findings_stay_open_when_the_loan_book_changes_to_probabilities(visit):
    page = visit("audit?choice.data=Loan+book+(synthetic)")
    page.get_by_role("button", name="Audit by probability").first.click()
    expect(page.locator(".finding")).to_contain_text("known only by probability")
    settle(page)
    expect(page.get_by_role("tab", name="Findings")).to_have_attribute("aria-selected", "true")
    assert "audit.loan.by_probability=true" in page.url
