import os

import pytest
from playwright.sync_api import expect

from benchmarks.driving import chromium, find_chromium, serving, settle

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        reason = "no Chromium on PATH: install it, or name it in EVENHAND_CHROMIUM"
        (pytest.fail if os.environ.get("EVENHAND_REQUIRE_BROWSER") else pytest.skip)(reason)
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def server(browser):
    with serving() as started:
        yield started


@pytest.fixture(scope="session")
def idle_tabs():
    """A tab that has run the dashboard's scripts before loads it in a third of the time."""
    return []


@pytest.fixture
def visit(browser, server, idle_tabs):
    """Opens a page as a new visitor. The test fails on a traceback or a request to another address.

    Each load is a new session. A test that adds a listener or a script must ask for a `new_tab`.
    """
    visits, outside = [], []

    def open_(path="", *, base=server.url, new_tab=False, **options):
        is_reused = base == server.url and not (new_tab or options)
        if is_reused and idle_tabs:
            page = idle_tabs.pop()
        else:
            usual = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
            page = browser.new_context(**usual | options).new_page()

        def note(request):
            if not request.url.startswith((f"{base}/", "blob:", "data:")):
                outside.append(request.url)

        page.context.on("request", note)
        visits.append((page, note, is_reused))
        page.goto(f"{base}/{path}")
        settle(page)
        return page

    yield open_
    tracebacks = sum(page.get_by_test_id("stException").count() for page, *_ in visits)
    for page, note, is_reused in visits:
        if is_reused:
            page.goto(f"{server.url}/_stcore/health")
            page.context.remove_listener("request", note)
            page.context.clear_cookies()
            idle_tabs.append(page)
        else:
            page.context.close()
    assert not tracebacks
    assert not outside
