"""Timing, and the line that each benchmark prints."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Browser, Page
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from benchmarks.driving import Server, serving_script, settle


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def record(
    what: str,
    value: float,
    unit: str,
    *,
    at_most: float | None = None,
    at_least: float | None = None,
    detail: str = "",
) -> None:
    """One row of the table in docs/benchmarks.md."""
    unit = unit.replace("x", "×")
    target = f"≤ {at_most:g}{unit}" if at_most is not None else f"≥ {at_least:g}{unit}" if at_least else ""
    missed = (at_most is not None and value > at_most) or (at_least is not None and value < at_least)
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"| {what} | {figure}{unit}{' **missed**' if missed else ''} | {target} | {detail} |", flush=True)


@contextmanager
def bare_server() -> Iterator[Server]:
    """One slider and one chart, under the dashboard's own settings: the floor for a repaint."""
    with serving_script(Path(__file__).with_name("bare_page.py")) as server:
        yield server


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    settle(page)
    return page


def repaint_time(page: Page, slider: str, moves: int = 9) -> float:
    """Median seconds from releasing a slider, at a value not seen before, to the last chart's repaint."""
    page.evaluate(
        """() => {
            if (window.moved) return;
            addEventListener('keydown', () => window.moved = performance.now(), true);
            new MutationObserver(changes => {
                if (changes.some(change => change.target.closest?.('.js-plotly-plot')))
                    window.painted = performance.now();
            }).observe(document.body, {subtree: true, childList: true, attributes: true});
        }"""
    )
    page.get_by_role("slider", name=slider).first.focus()
    times = []
    for _ in range(moves):
        page.keyboard.press("ArrowRight")
        with suppress(PlaywrightTimeout):  # on a busy machine, the page can look settled before it starts
            page.wait_for_function("window.painted > window.moved", polling=100, timeout=10_000)
        settle(page)
        times.append(page.evaluate("(window.painted - window.moved) / 1000"))
    # A small move can leave a chart just as it was, and then there is no repaint to time.
    if not (repaints := [seconds for seconds in times if seconds > 0]):
        raise RuntimeError(f"Moving the slider {slider!r} repainted no chart.")
    return statistics.median(repaints)
