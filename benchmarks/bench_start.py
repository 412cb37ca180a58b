"""A tiny audit from a cold start, against importing the libraries that it cannot do without."""

import compileall
import subprocess
import sys

from benchmarks.driving import ROOT
from benchmarks.measure import best_time, record
from sample_data import path

ROLES = ("--group", "sex", "--prediction", "decision", "--label", "true_label")


def started(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    return best_time(lambda: subprocess.run(command, cwd=ROOT, check=True, capture_output=True), 1)


def main() -> None:
    for package in ("evenhand", "fairness_core", "dashboard"):  # as pip does on installing
        compileall.compile_dir(ROOT / package, quiet=1)
    audit = ("-m", "evenhand", "audit", path("audit_template.csv"), *ROLES)
    turns = [(started(*audit), started("-c", "import pandas, scipy.special")) for _ in range(9)]
    ours, floor = map(min, zip(*turns, strict=True))
    what = "A tiny audit from a cold start, over importing pandas and scipy.special"
    record(what, ours / floor, "x", at_most=1.5, detail=f"{ours:.2f} s against {floor:.2f} s")


if __name__ == "__main__":
    main()
