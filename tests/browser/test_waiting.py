from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.driving import serving_script, settle


@pytest.fixture(scope="module")
def server(browser):
    with serving_script(Path(__file__).with_name("waiting_page.py")) as started:
        yield started


def cancel(page):
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("You cancelled this calculation")).to_be_visible()
    settle(page)
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)


def test_long_work_in_a_fragment_can_be_cancelled_and_so_can_a_wait_for_it(visit):
    first, second = visit(), visit(new_tab=True)
    first.get_by_text("Endless").click()
    expect(first.get_by_text("Counting for ever")).to_be_visible()
    second.get_by_text("Endless").click()
    expect(second.get_by_text("Waiting for the same calculation")).to_be_visible()
    cancel(second)
    expect(second.get_by_text("The server is busy")).to_be_visible()

    cancel(first)
    second.wait_for_timeout(1200)
    second.get_by_text("Endless").click()
    expect(second.get_by_text("The server is idle")).to_be_visible()

    first.get_by_role("button", name="Start again").click()
    expect(first.get_by_text("Counting for ever")).to_be_visible()
    cancel(first)
