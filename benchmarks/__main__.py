"""`python -m benchmarks [NAME ...]` runs bench_NAME.py, or all of them, and prints one table."""

import subprocess
import sys
from pathlib import Path

names = sys.argv[1:] or sorted(
    p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py")
)
print("| what | measured | target | from |\n|---|---|---|---|", flush=True)
sys.exit(max(subprocess.call([sys.executable, "-m", f"benchmarks.bench_{name}"]) for name in names))
