from playwright.sync_api import expect


def test_from_a_finding_to_a_certified_model_and_its_report(visit):
    page = visit("audit?choice.data=Lending+(synthetic)")
    expect(page.locator(".finding").first).to_contain_text("below the target")

    page.get_by_role("tab", name="Improve").click()
    page.get_by_role("tab", name="Train").click()
    certified = "A trained model meets the required TPR BPS of 85 by ethnicity, with 95% confidence"
    expect(page.locator(".finding").last).to_contain_text(certified, timeout=120_000)
    expect(page.get_by_text("Who gains and who loses")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the coefficients").click()
    assert "months_of_savings" in download.value.path().read_text(encoding="utf-8")

    page.get_by_role("tab", name="Report").click()
    page.get_by_role("button", name="Make the report").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    opening, _, rest = download.value.path().read_text(encoding="utf-8").partition(">The evidence<")
    assert "A trained model passes its test by ethnicity, but an error rate still differs" in opening
    for words in (
        certified,
        "does not cover the gap in the false positive rate",
        "A fairer model",
        "Accuracy against BPS",
        "Without months_of_savings",
        "The safety margin cost",
    ):
        assert words in rest
