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


@pytest.fixture
def visit(browser, server):
    """Opens a page as a new visitor. The test fails on a traceback or a request to another address."""
    pages, outside = [], []

    def open_(path="", *, base=server.url, **options):
        page = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options).new_page()

        def refuse(route):
            outside.append(route.request.url)
            route.abort()

        page.context.route(lambda url: not url.startswith((f"{base}/", "blob:", "data:")), refuse)
        pages.append(page)
        page.goto(f"{base}/{path}")
        settle(page)
        return page

    yield open_
    tracebacks = sum(page.get_by_test_id("stException").count() for page in pages)
    for page in pages:
        page.context.close()
    assert not tracebacks
    assert not outside
