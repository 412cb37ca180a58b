import csv
import io
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.driving import go_on_to_findings, settle

NAMES = [">=65", "$50k-$75k", "<b>x</b>"]


def rows(names):
    """Under `decision` the groups are alike; under `second` the first is never selected."""
    lines = [
        f"{name},{row % 2},{row % 2 * bool(place)},{row // 2 % 2}"
        for place, name in enumerate(names)
        for row in range(200)
    ]
    return {
        "name": "rows.csv",
        "mimeType": "text/csv",
        "buffer": "\n".join(["group,decision,second,label", *lines]).encode(),
    }


@pytest.fixture
def with_upload(visit):
    def open_(names):
        page = visit("audit")
        page.locator("input[type=file]").first.set_input_files(rows(names))
        go_on_to_findings(page)
        expect(page.locator(".finding")).to_be_visible()
        settle(page)
        return page

    return open_


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    return Path(started.value.path()).read_text(encoding="utf-8-sig")


def test_upload_correct_slide_download_leave_and_return(with_upload):
    page = with_upload(NAMES)
    finding = page.locator(".finding")
    expect(finding).to_contain_text("(BPS) is 100.0")

    page.get_by_role("tab", name="Data").click()
    page.get_by_role("combobox", name="Decision column").click()
    page.get_by_role("option", name="second").click()
    expect(page.locator(".read-back")).to_contain_text("Auditing second against label, by group.")
    page.get_by_role("tab", name="Findings").click()
    expect(finding).to_contain_text("0.0% for “>=65”")
    page.get_by_role("slider", name="significance").press("ArrowRight")
    expect(finding).to_contain_text("94.5% confidence")
    page.get_by_role("radio", name="Each group").click()
    expect(page.locator(".ytick text")).to_have_count(len(NAMES))
    assert set(NAMES) == set(page.locator(".ytick text").all_text_contents())
    assert "second" not in page.url
    assert "alpha" not in page.url

    page.get_by_role("radio", name="Confusion matrices").click()
    expect(page.get_by_text("Counts by group")).to_be_visible()
    settle(page)
    table = list(csv.DictReader(io.StringIO(download(page, "Download CSV"))))
    assert {row["Group"]: row["TP"] for row in table} == {">=65": "0", "$50k-$75k": "50", "<b>x</b>": "50"}

    before = finding.inner_text()
    page.get_by_role("link", name="Home").click()
    page.get_by_role("button", name="Continue the audit of rows.csv").click()
    expect(finding).to_have_text(before, use_inner_text=True)


def test_the_report_has_what_was_typed_a_moment_before_and_draws_offline(with_upload):
    page = with_upload(NAMES)
    page.get_by_role("tab", name="Report").click()
    settle(page)
    page.get_by_role("textbox", name="Organisation").fill("<i>Typed last</i>")
    page.get_by_role("button", name="Make the report").click()
    report = download(page, "Download the report")
    page.goto("about:blank")
    page.set_content(report)
    expect(page.get_by_role("cell", name="<i>Typed last</i>")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(page.locator("figure").count())
    assert set(NAMES) <= set(page.locator(".ytick text").all_text_contents())


def test_two_visitors_uploads_never_mix(with_upload, visit):
    first, second = with_upload(["Alder", "Birch"]), with_upload(["Cedar", "Damson"])
    for page, own, other in ((first, "Alder", "Cedar"), (second, "Cedar", "Alder")):
        page.get_by_role("slider", name="BPS target").press("ArrowRight")
        expect(page.locator(".finding")).to_contain_text("81")
        expect(page.locator(".finding")).to_contain_text(own)
        assert other not in page.content()
    follower = visit(first.url.split("/", 3)[3])
    expect(follower.get_by_text("Download a template")).to_be_visible()


def test_a_link_reopens_the_same_picture_and_reset_clears_it(visit):
    page = visit("audit")
    opening = page.locator(".finding").inner_text()
    page.get_by_role("slider", name="Score threshold").press("ArrowRight")
    expect(page.locator(".finding")).not_to_have_text(opening, use_inner_text=True)
    settle(page)
    follower = visit(page.url.split("/", 3)[3])
    assert follower.locator(".finding").inner_text() == page.locator(".finding").inner_text()
    follower.get_by_role("button", name="Reset").first.click()
    expect(follower.locator(".finding")).to_have_text(opening, use_inner_text=True)
    assert "?" not in follower.url
