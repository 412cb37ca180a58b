"""An audit of a 10-million-row CSV beside a bare `pyarrow.csv` read, each in a process of its own."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.driving import ROOT
from benchmarks.measure import record

ROWS = 10_000_000
REPEATS = 3
RACES = ["African-American", "Asian", "Caucasian", "Hispanic", "Native American", "Other"]
# Imports are not timed, but the memory that they take is counted.
TIMED = """
import json, resource, sys, time
{imports}
start = time.perf_counter()
rows = {work}
seconds = time.perf_counter() - start
try:  # ru_maxrss would start from the parent's peak on Linux
    peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
except OSError:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([seconds, peak / 1e6, rows]))
"""
BARE = TIMED.format(imports="import pyarrow.csv", work="pyarrow.csv.read_csv(sys.argv[1]).num_rows")


def auditing(roles: str) -> str:
    work = f"audit(sys.argv[1], group=['race', 'sex'], label='label', {roles}).rows.used"
    return TIMED.format(imports="from fairness_core.audit import audit", work=work)


def write_people(path: Path, outcome: str) -> None:
    draw = np.random.default_rng(0)
    size = ROWS // 10
    with path.open("wb") as file:
        for part in range(10):
            scores = draw.random(size).round(8)
            people = {
                "race": pa.array(RACES).take(draw.integers(0, len(RACES), size)),
                "sex": pa.array(["Female", "Male"]).take(draw.integers(0, 2, size)),
                "label": (draw.random(size) < scores).astype(np.int8),
                outcome: scores if outcome == "score" else (scores >= 0.5).astype(np.int8),
            }
            options = pyarrow.csv.WriteOptions(include_header=part == 0, quoting_style="none")
            pyarrow.csv.write_csv(pa.table(people), file, options)


def run(script: str, path: Path) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    output = subprocess.check_output([sys.executable, "-c", script, str(path)], cwd=ROOT)
    seconds, megabytes, rows = json.loads(output)
    if rows != ROWS:
        raise RuntimeError(f"{rows:,} of {ROWS:,} rows were used.")
    return seconds, megabytes


def compare(folder: Path, outcome: str, roles: str) -> None:
    path = folder / f"{outcome}.csv"
    write_people(path, outcome)
    runs = np.array([[run(script, path) for script in (auditing(roles), BARE)] for _ in range(REPEATS)])
    (ours, bare), (our_peak, bare_peak) = runs[..., 0].min(axis=0), runs[..., 1].max(axis=0)
    what = f"Audit of a 10-million-row CSV of {outcome}s ({path.stat().st_size / 1e6:,.0f} MB)"
    detail = f"{ours:.2f} s against {bare:.2f} s"
    record(f"{what}, against `pyarrow.csv.read_csv`", ours / bare, "x", at_most=1.5, detail=detail)
    record(f"{what}, peak memory", our_peak, " MB", at_most=600, detail=f"the bare read: {bare_peak:,.0f} MB")
    path.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        compare(Path(temporary), "decision", "prediction='decision'")
        compare(Path(temporary), "score", "score='score', threshold=0.5")
