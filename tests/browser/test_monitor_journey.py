from playwright.sync_api import expect

from benchmarks.driving import go_on_to_findings, settle
from tests.audit.test_monitor import ROWS


def test_from_a_dated_upload_to_an_alarm_in_the_report(visit):
    page, content = visit("audit"), ROWS.to_csv(index=False).encode()
    page.locator("input[type=file]").first.set_input_files(
        {"name": "year.csv", "mimeType": "text/csv", "buffer": content}
    )
    go_on_to_findings(page)
    page.get_by_role("tab", name="Look closer").click()
    page.get_by_role("tab", name="Over time").click()
    expect(page.locator(".finding").first).to_contain_text("An alarm was raised in 2023-")
    settle(page)
    assert page.locator(".js-plotly-plot").count() == 2

    page.get_by_role("tab", name="Report").click()
    page.get_by_role("button", name="Make the report").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    report = download.value.path().read_text(encoding="utf-8")
    for words in (
        "Monitoring over time raised an alarm in 2023-",
        "What is watched",
        "Evidence that the BPS has been below 80",
    ):
        assert words in report
