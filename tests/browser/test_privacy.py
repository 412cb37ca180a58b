"""An upload is never written to disk, and its memory is given back."""

import sys
import time

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.driving import EVENHAND, go_on_to_findings, serving, settle
from dashboard.privacy import SWEEP_SECONDS

MB = 2**20
YOUR_FILE = "audit?choice.data=Your+file"
STREAMLIT = (sys.executable, "-m", "streamlit", "run", "dashboard/app.py", "--server.headless=true")
# A spooled file has no name, or loses it at once, so the server itself notes what it opens for writing.
NOTE_WRITES = """
import os, pathlib, sys
notes = pathlib.Path(__file__).with_name("written").open("w", buffering=1)
def note(event, details):
    if event == "open" and not isinstance(details[0], int) and details[2] & (os.O_WRONLY | os.O_RDWR):
        print(details[0], file=notes)
sys.addaudithook(note)
"""
KEEP_SOCKET = """
window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
        super(window.offline ? url.replace("_stcore/stream", "nowhere") : url, protocols);
        window.socket = this;
    }
};
"""


def scores(folder, megabytes):
    rows = "".join(
        f"{('female', 'male')[row % 2]},{row / 1000:.3f},{row // 2 % 2},{'-' * 30}\n" for row in range(1000)
    )
    file = folder / f"scores_{megabytes}.csv"
    file.write_text("sex,score,label,remark\n" + rows * (megabytes * MB // len(rows) + 1))
    return file


def upload(page, file):
    page.locator("input[type=file]").first.set_input_files(file)
    go_on_to_findings(page)
    page.locator(".finding").wait_for(timeout=120_000)
    settle(page)


@pytest.mark.parametrize(
    ("command", "port_flag"),
    [(EVENHAND, "--port"), (STREAMLIT, "--server.port")],
    ids=["evenhand", "streamlit"],
)
def test_a_20_mb_upload_creates_no_file(command, port_flag, visit, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(NOTE_WRITES)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    with serving(command, port_flag=port_flag) as server:
        page = visit(YOUR_FILE, base=server.url)
        before = (tmp_path / "written").read_text()
        upload(page, scores(tmp_path, 20))
        assert (tmp_path / "written").read_text() == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems count freed memory as resident for a time")
def test_memory_is_given_back_after_remove_file_and_after_the_visitor_leaves(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "1")
    file = scores(tmp_path, 100)
    with serving() as server:
        page, process = visit(YOUR_FILE, base=server.url), psutil.Process(server.pid)
        before = process.memory_info().rss

        def grown():
            return (process.memory_info().rss - before) // MB

        for let_go in (
            page.get_by_role("button", name="Remove file").click,
            lambda: page.goto("about:blank"),
        ):
            upload(page, file)
            assert grown() >= 100
            let_go()
            deadline = time.monotonic() + 90
            while grown() > 60 and time.monotonic() < deadline:
                time.sleep(0.2)
            assert grown() <= 60


def test_an_upload_outlasts_a_dropped_connection(visit, tmp_path):
    page = visit(YOUR_FILE, new_tab=True)
    page.add_init_script(KEEP_SOCKET)
    page.reload()
    upload(page, scores(tmp_path, 1))
    page.evaluate("window.offline = true; window.socket.close()")
    page.wait_for_timeout(1500 * SWEEP_SECONDS)
    page.evaluate("window.offline = false")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
    page.get_by_role("button", name="Reset", exact=True).click()
    settle(page)
    expect(page.get_by_text("scores_1.csv")).to_be_visible()


def test_a_download_outlasts_other_visitors_runs_but_not_its_file(visit, tmp_path):
    page = visit(YOUR_FILE)
    upload(page, scores(tmp_path, 1))
    with page.expect_download() as started:
        page.get_by_role("button", name="Download CSV").first.click()
    for _ in range(2):
        visit()
    assert page.request.get(started.value.url).ok

    page.get_by_role("button", name="Remove file").click()
    deadline = time.monotonic() + 30
    while page.request.get(started.value.url).ok:
        assert time.monotonic() < deadline
        time.sleep(0.2)
