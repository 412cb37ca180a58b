"""A synthetic model that is perfectly fair, seen through samples."""

import numpy as np
import pandas as pd

from fairness_core.audit.four_fifths import under_four_fifths
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.parity import verdict_of
from fairness_core.stats.intervals import pair_tail, parity_interval

GROUPS = tuple(f"Group {letter}" for letter in "ABCDEF")
TRUE_RATE = 0.4
DRAWS = 1000


def _selected(size: int) -> np.ndarray:
    return np.random.default_rng(size).binomial(size, TRUE_RATE, (DRAWS, len(GROUPS)))


def draw(size: int, number: int) -> pd.DataFrame:
    """One of the samples, as counts."""
    return pd.DataFrame({"group": GROUPS, "selected": _selected(size)[number % DRAWS], "total": size})


def false_alarms(size: int, alpha: float = 0.05) -> tuple[float, float]:
    """The share of samples that the four-fifths rule flags, and the share whose verdict is below 80."""
    selected = np.sort(_selected(size))
    counts = np.stack([size - selected, selected, 0 * selected, 0 * selected], axis=-1).astype(float)
    flagged = [under_four_fifths(sample[0, 1::-1], sample[-1, 1::-1]) for sample in counts]
    limits = METRICS["selection_rate"].limits(counts, pair_tail(alpha, len(GROUPS)))
    below = [verdict_of(*parity_interval(limits.pick(row)), 0.8) == "below" for row in range(DRAWS)]
    return float(np.mean(flagged)), float(np.mean(below))
