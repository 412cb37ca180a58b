"""Starts the dashboard on loopback and drives it in Chromium. The browser tests use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parent.parent
EVENHAND = (sys.executable, "-m", "dashboard.launch", "--no-browser")
_LOOPBACK_ONLY = [
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


def find_chromium() -> str | None:
    names = (os.environ.get("EVENHAND_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serving(
    command: Sequence[str] = EVENHAND, *, port_flag: str = "--port", cwd: Path = ROOT, port: int = 0
) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    process = subprocess.Popen([*command, port_flag, str(port)], cwd=cwd, stdout=subprocess.DEVNULL)
    try:
        url = f"http://127.0.0.1:{port}"
        _wait_until_up(url, process)
        yield Server(url, process.pid)
    finally:
        process.kill()
        process.wait()


def serving_script(script: Path) -> AbstractContextManager[Server]:
    """Serves one Streamlit script under the dashboard's settings, which are read from the starting folder."""
    command = [sys.executable, "-m", "streamlit", "run", str(script)]
    flags = ["--server.headless=true", "--server.address=127.0.0.1"]
    return serving([*command, *flags], port_flag="--server.port", cwd=ROOT / "dashboard")


def _wait_until_up(url: str, process: subprocess.Popen[bytes]) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/_stcore/health", timeout=2).close()
        except OSError:
            time.sleep(0.1)
        else:
            return
    raise RuntimeError(f"The dashboard did not start at {url}.")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_LOOPBACK_ONLY)
        yield browser
        browser.close()


def go_on_to_findings(page: Page, purpose: str = "Something else") -> None:
    """After an upload to the audit whose columns raise no question."""
    page.get_by_role("radio", name=purpose).click(timeout=120_000)
    page.get_by_role("button", name="Show the findings").click(timeout=120_000)


def settle(page: Page) -> None:
    """Waits until the script has run, nothing on the page is stale, and that has held for a moment."""
    page.wait_for_function(
        """started => {
            const app = document.querySelector('[data-testid="stApp"]');
            const busy = !app || app.dataset.testScriptState !== 'notRunning' || !document.querySelector('h1')
                || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
            if (busy || window.settling?.started !== started) window.settling = {started, since: Date.now()};
            return Date.now() - window.settling.since > 400;
        }""",
        arg=time.monotonic(),
        polling=50,
        timeout=120_000,
    )
