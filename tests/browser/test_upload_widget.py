import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.driving import serving_script, settle
from tests.tables.reading import workbook


@pytest.fixture(scope="module")
def server(browser):
    with serving_script(Path(__file__).with_name("upload_page.py")) as started:
        yield started


def upload(page, name, content):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    expect(page.get_by_role("button", name="Remove file")).to_be_visible()
    settle(page)


def choose(page, label, option, popover="How it is read"):
    page.get_by_role("button", name=popover).click()
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()
    settle(page)
    page.get_by_role("heading", name="Upload").click()


def test_an_upload_is_corrected_kept_and_removed(visit):
    page = visit()
    upload(page, "*hires* <b>.csv", "Отчёт\nпол;p\nж;1\nм;0\n".encode("cp1251"))
    expect(page.get_by_text("*hires* <")).to_be_visible()
    choose(page, "Encoding", "Cyrillic")
    expect(page.get_by_text("2 rows of пол / p")).to_be_visible()

    page.get_by_role("link", name="elsewhere").click()
    expect(page.get_by_text("Another page")).to_be_visible()
    page.get_by_role("link", name="upload").click()
    page.get_by_role("button", name="Reset").click()
    settle(page)
    expect(page.get_by_text("2 rows of пол / p")).to_be_visible()
    expect(page.get_by_text(re.compile("[1-9] things remembered, 0 spare copies"))).to_be_visible()
    page.get_by_role("button", name="How it is read").click()
    expect(page.get_by_placeholder("Found: Semicolon")).to_be_visible()
    expect(page.get_by_placeholder("Found: 2")).to_be_visible()
    page.keyboard.press("Escape")
    expect(visit().get_by_text("0 things remembered")).to_be_visible()

    page.get_by_role("button", name="Remove file").click()
    expect(page.get_by_text("0 things remembered, 0 spare copies")).to_be_visible()
    upload(page, "next.csv", "sexe,décision\nF,1\n".encode())
    expect(page.get_by_text("1 rows of sexe / décision")).to_be_visible()


def test_a_sheet_that_cannot_be_read_does_not_lose_the_upload(visit):
    page = visit()
    upload(page, "book.xlsx", workbook(Empty=[], People=[["g", "p"], ["a", 1]]))
    choose(page, "Sheet", "Empty")
    expect(page.get_by_role("alert")).to_contain_text("There is nothing in sheet 'Empty'")
    choose(page, "Sheet", "People")
    expect(page.get_by_text("1 rows of g / p")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_cancelling_the_opening_of_a_workbook_returns_to_what_was_there_before(visit):
    page, rows = visit(), [["g", "p"], ["a", 1]]
    endless = {"name": "book.xlsx", "mimeType": "text/csv", "buffer": workbook(Endless=rows)}
    for _ in range(2):
        page.locator("input[type=file]").set_input_files(endless)
        expect(page.get_by_text("Opening the workbook")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
        settle(page)

    upload(page, "book.xlsx", workbook(People=rows, Endless=rows))
    page.get_by_role("button", name="How it is read").click()
    page.get_by_role("combobox", name="Sheet").click()
    page.get_by_role("option", name="Endless").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    settle(page)
    expect(page.get_by_text("1 rows of g / p")).to_be_visible()
    expect(page.get_by_role("button", name="Remove file")).to_be_visible()


def test_a_reload_asks_first_only_while_there_is_an_upload(visit):
    page, asked = visit(new_tab=True), []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    upload(page, "a.csv", b"g,p\nf,1\n")
    page.get_by_role("link", name="elsewhere").click()
    settle(page)
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    page.get_by_role("link", name="upload").click()
    page.get_by_role("button", name="Remove file").click()
    settle(page)
    page.reload()
    assert asked == ["beforeunload"]


def test_reset_holds_for_a_control_in_a_closed_popover(visit):
    page = visit()
    upload(page, "a.csv", b"g,p\nf,1\n")
    choose(page, "Group", "p", popover="More")
    expect(page.get_by_text("Grouped by p")).to_be_visible()
    for button in ("Reset", "Run again"):
        page.get_by_role("button", name=button).click()
        settle(page)
    expect(page.get_by_text("Grouped by g")).to_be_visible()
