"""History features at the size of the BPS paper's data, and the sample's default run."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd

from benchmarks.driving import chromium, serving
from benchmarks.measure import bare_server, best_time, open_page, record, repaint_time
from fairness_core.history.options import PAPER_WINDOWS
from fairness_core.history.timeline import Features, Timeline

RECORDS, PEOPLE = 442_000, 38_624
COLUMNS = 62  # with their sums and the three features of time, the paper's 127 inputs
SAMPLE_RUN = (
    "from evenhand import compare_windows; from sample_data import histories, path; "
    "compare_windows(path(histories.FILE), **histories.ROLES)"
)


def every_window(person: np.ndarray, own: np.ndarray) -> None:
    events = np.arange(len(person))
    features = Features(Timeline(person, events.astype(float)), own)
    for window in PAPER_WINDOWS:
        features.matrix(window, events)


def with_pandas(person: np.ndarray, own: np.ndarray) -> pd.DataFrame:
    grouped = pd.DataFrame(own).groupby(person)
    for window in filter(None, PAPER_WINDOWS):
        sums = grouped.rolling(window, min_periods=0, closed="left").sum()
    return sums


def features() -> None:
    random = np.random.default_rng(0)
    lengths = random.exponential(size=PEOPLE)
    person = np.repeat(np.arange(PEOPLE), 1 + random.multinomial(RECORDS - PEOPLE, lengths / lengths.sum()))
    own = (random.random((RECORDS, COLUMNS), np.float32) < 0.1).astype(np.float32)

    # pandas takes one column at a time, and would need many minutes for them all. One flatters it.
    one, theirs = own[:, :1].copy(), []
    slow = best_time(lambda: theirs.append(with_pandas(person, one)), 1)
    quick = best_time(lambda: every_window(person, one), 3)
    ours = Features(Timeline(person, np.arange(RECORDS)), one).matrix(PAPER_WINDOWS[-1], np.arange(RECORDS))
    np.testing.assert_array_equal(ours[:, 1], theirs[0][0])
    what = f"History features, {RECORDS:,} records and 12 windows"
    detail = f"one column: {quick:.2f} s against {slow:.1f} s"
    record(f"{what}: speed over groupby().rolling()", slow / quick, "×", at_least=50, detail=detail)
    record(f"{what}: all 127 inputs", best_time(lambda: every_window(person, own), 2), " s")

    tracemalloc.start()
    every_window(person, own)
    peak, window = tracemalloc.get_traced_memory()[1], RECORDS * (2 * COLUMNS + 3) * 4
    tracemalloc.stop()
    detail = f"{peak / 1e6:.0f} MB: one window of {window / 1e6:.0f} MB, and the cumulative sums"
    record(f"{what}: peak memory over one window's", peak / window, "×", at_most=2.5, detail=detail)


def sample() -> None:
    seconds = best_time(lambda: subprocess.run([sys.executable, "-c", SAMPLE_RUN], check=True), 1)
    record("History windows, the sample's default run", seconds, " s", at_most=30, detail="from a cold start")


def slider() -> None:
    with chromium() as browser:
        with bare_server() as server:
            floor = repaint_time(open_page(browser, server.url), "", 5)
        with serving() as server:
            seconds = repaint_time(open_page(browser, f"{server.url}/history"), "Required FPR BPS", 5)
    detail = f"{1000 * seconds:.0f} ms against {1000 * floor:.0f} ms"
    record("History page, slider to repaint, over a bare page", seconds / floor, "×", detail=detail)


if __name__ == "__main__":
    features()
    sample()
    slider()
