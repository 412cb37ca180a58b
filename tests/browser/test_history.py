import pandas as pd
from playwright.sync_api import expect

from benchmarks.driving import settle
from sample_data import histories


def test_the_papers_finding_and_picture_are_on_the_first_screen_and_follow_the_slider(visit):
    page = visit("history")
    expect(page.locator(".finding")).to_contain_text("5 cycles")
    expect(page.locator(".js-plotly-plot")).to_be_in_viewport(ratio=1)
    assert page.locator(".nsewdrag").bounding_box()["width"] > 600  # the legend takes none of the plot's room
    page.get_by_role("slider", name="Required FPR BPS").focus()
    page.keyboard.press("PageUp")
    expect(page.locator(".finding")).to_contain_text("No window qualifies")
    page.get_by_role("tab", name="Figure 2").click()
    expect(page.get_by_text("FDR, derived")).to_be_visible()
    page.get_by_role("tab", name="Tables 1 to 7").click()
    page.get_by_text("7. Earlier work").click()
    expect(page.get_by_text("Table 7: Comparison with earlier work")).to_be_visible()


def test_from_an_upload_to_its_predictions_in_the_audit_and_back(visit):
    page = visit("history?choice.histories=Run+your+file")
    content = histories.arrests(300).to_csv(index=False).encode()
    page.locator("input[type=file]").set_input_files(
        {"name": "e.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_role("textbox", name="Windows").fill("0, 2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("will train 20 models")).to_be_in_viewport()
    page.get_by_test_id("stBaseButton-primary").click()
    expect(page.locator(".finding")).to_contain_text("worst Bias Parity Score")
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    settle(page)
    found = page.locator(".finding").inner_text()

    page.get_by_role("tab", name="Predictions").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download predictions").click()
    predictions = pd.read_csv(download.value.path())
    assert predictions.groupby("repeat").person.nunique().nunique() == 1
    assert {"window_0", "window_2", "score_2", "outcome"} <= set(predictions)

    page.get_by_text("An adverse outcome, such as").click()
    page.get_by_role("button", name="Open in the audit").click()
    expect(page.get_by_text(f"uses {len(predictions):,} of {len(predictions):,} rows")).to_be_visible()
    settle(page)
    page.get_by_test_id("stTopNavSection").filter(has_text="Audit").first.click()
    page.get_by_text("History windows", exact=True).click()
    expect(page.locator(".finding")).to_have_text(found, use_inner_text=True)
