from playwright.sync_api import expect

from benchmarks.driving import settle


def test_from_the_curves_to_a_certificate_and_subgroups_in_the_report(visit):
    page = visit("audit?step=Scores")
    expect(page.locator(".finding")).to_contain_text("FPR BPS ranges from")
    chart = page.locator(".js-plotly-plot").first
    page.get_by_role("slider", name="Score threshold").press("ArrowRight")
    settle(page)
    assert chart.evaluate("plot => plot.layout.shapes[0].x0") == 6
    assert chart.bounding_box()["y"] + chart.bounding_box()["height"] <= 720

    page.get_by_role("button", name="Next: Improve").click()
    page.get_by_role("tab", name="Certify").click()
    expect(page.locator(".finding").last).to_contain_text("No Solution Found")
    expect(page.get_by_role("combobox", name="Optimise for")).to_be_in_viewport(ratio=1)
    expect(page.locator(".js-plotly-plot").first).to_be_in_viewport(ratio=0.99)
    page.get_by_text("Threshold for each group").click()
    expect(page.locator(".finding").last).to_contain_text("Separate thresholds for each group meet")
    expect(page.get_by_text("Who gains and who loses")).to_be_visible()

    page.get_by_role("tab", name="Look closer").click()
    page.get_by_role("tab", name="Subgroups").click()
    expect(page.locator(".finding").last).to_contain_text("race: African-American")

    page.get_by_role("tab", name="Report").click()
    page.get_by_role("button", name="Make the report").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    report = download.value.path().read_text(encoding="utf-8")
    for words in (
        "AUC by race",
        "Separate thresholds for each group meet",
        "laws forbid",
        "Subgroups tested",
    ):
        assert words in report
