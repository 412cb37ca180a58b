"""Whether the groups' shares of the people changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from fairness_core.audit.parity import Key


@dataclass(frozen=True)
class Shift:
    """The group whose share differs most clearly `before` and `after` the start of `period`.

    `changed` says that the difference is statistically significant, corrected for every group and period
    tried. This is a single test of the data so far, and it is separate from the alarm.
    """

    by: tuple[str, ...]
    changed: bool
    group: Key
    period: str
    before: float
    after: float


def clearest_shift(
    by: tuple[str, ...], keys: Sequence[Key], periods: Sequence[str], sizes: np.ndarray, alpha: float
) -> Shift | None:
    """`sizes` is by period and group."""
    used = np.flatnonzero(sizes.any(axis=1))
    if len(used) < 2 or len(keys) < 2:
        return None
    before, totals = np.cumsum(sizes[used], axis=0)[:-1], sizes.sum(axis=0)
    after, early = totals - before, before.sum(axis=1, keepdims=True) / totals.sum()
    variance = np.maximum(totals * (1 - totals / totals.sum()), 1) * early * (1 - early)
    surprise = (after - totals * (1 - early)) / np.sqrt(variance)
    # With two groups, one grows as the other shrinks. Name the one that grew.
    split, group = np.unravel_index((np.abs(surprise) + 1e-9 * surprise).argmax(), surprise.shape)
    grew = surprise[split, group] > 0
    more, chance = (after, 1 - early) if grew else (before, early)
    # The binomial tail is conservative: it is larger than the exact hypergeometric tail.
    tail = betainc(more[split, group], totals[group] - more[split, group] + 1, chance[split, 0])
    shares = (float(side[split, group] / side[split].sum()) for side in (before, after))
    return Shift(by, bool(2 * before.size * tail <= alpha), keys[group], periods[used[split + 1]], *shares)
