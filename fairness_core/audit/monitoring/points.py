"""Computes one metric's BPS, interval and verdict for all periods at once, as each period's audit would."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.monitoring.result import Point
from fairness_core.audit.parity import Key, bps_of, verdict_of
from fairness_core.stats.intervals import Limits, pair_lower_limit, pair_tail, too_few_for_mover


def points_of(
    name: str,
    cells: np.ndarray,
    compared: np.ndarray,
    keys: Sequence[Key],
    periods: Sequence[str],
    *,
    alpha: float,
    target: float,
) -> Iterator[Point]:
    """`cells` is by period, group and outcome, and `compared` by period and group."""
    metric, cells = JUDGED_METRICS[name], cells * compared[..., None]
    sizes = cells @ metric.shares[0].among
    tails = [[pair_tail(alpha, max(groups, 2))] for groups in np.count_nonzero(sizes, axis=1)]
    limits = metric.limits(cells, np.array(tails))  # type: ignore[arg-type]
    low, high = _intervals(limits, sizes > 0, too_few_for_mover(sizes, alpha))
    lowest = np.nan_to_num(limits.value, nan=np.inf).argmin(axis=1)
    highest = len(keys) - 1 - np.nan_to_num(limits.value, nan=-1)[:, ::-1].argmax(axis=1)
    is_constant = ~cells.sum(axis=1).reshape(-1, 2, 2).sum(axis=1).all(axis=1) & (name != "base_rate")
    cannot_meet = is_constant | (compared & (sizes == 0)).any(axis=1)
    for place, bps in enumerate(bps_of(limits.value).tolist()):
        if bps != bps:
            yield Point(periods[place])
            continue
        verdict = verdict_of(low[place], high[place], target)
        verdict = "inconclusive" if cannot_meet[place] and verdict == "meets" else verdict
        yield Point(
            periods[place], verdict, bps, low[place], high[place], keys[lowest[place]], keys[highest[place]]
        )


def _intervals(limits: Limits, defined: np.ndarray, few: np.ndarray) -> tuple[list[float], list[float]]:
    tops, bottoms = (
        Limits(*(part[:, :, None] for part in limits)),
        Limits(*(part[:, None] for part in limits)),
    )
    is_pair = defined[:, :, None] & defined[:, None] & ~np.eye(defined.shape[1], dtype=bool)
    pairs = np.where(is_pair, pair_lower_limit(tops, bottoms, few[:, :, None] | few[:, None]), np.nan)
    least, most = (end.reduce(pairs, axis=(1, 2), initial=1) for end in (np.fmin, np.fmax))
    return (100 * least).tolist(), (100 * (1 / most)).tolist()
