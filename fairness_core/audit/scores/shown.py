"""Which groups a score's tables and charts show, where there are too many to show them all."""

from collections.abc import Iterable, Sequence

import numpy as np

from fairness_core.audit.findings import worst
from fairness_core.audit.metrics import GOOD_OUTCOME, METRICS
from fairness_core.audit.parity import Key
from fairness_core.audit.scores.compute import GroupScores, ScoresBy
from fairness_core.stats.intervals import divide


def in_a_table(one: ScoresBy) -> Sequence[GroupScores]:
    """Returns the groups for a table, including every group that a finding names."""
    if len(one.groups) <= worst.MOST_IN_A_TABLE:
        return one.groups
    compared = [group for group in one.groups if group.compared]
    by_mean = sorted(compared, key=lambda group: group.mean_score)
    areas = [(g.auc.value, g) for g in compared if g.auc and g.auc.value is not None]
    by_area = [group for _, group in sorted(areas, key=lambda pair: pair[0])]
    ends = [group.key for order in (by_mean, by_area) for group in (*order[:1], *order[-1:])]
    return worst.in_order(one.groups, _ranked(one, ends))


def in_a_chart(one: ScoresBy, most: int) -> list[int]:
    """Returns the indexes of the groups to draw.

    The groups with the most extreme scores get no priority: they are often tiny, so their lines are noise.
    """
    keys = {group.key for group in (one.groups if len(one.groups) <= most else _ranked(one, ())[:most])}
    return [place for place, group in enumerate(one.groups) if group.key in keys]


def _ranked(one: ScoresBy, ends: Iterable[Key]) -> list[GroupScores]:
    """Returns the groups, worst off first, at the threshold in use or else the middle threshold."""
    metric, sweep = METRICS[next(iter(one.parity))], one.sweep
    middle = np.searchsorted(sweep.thresholds, one.deciles[len(one.deciles) // 2])
    counts = one.in_use.weights if one.in_use else sweep.counts[middle]
    people = np.array([group.n for group in one.groups])
    value, low, high = metric.limits(counts * divide(people, counts.sum(axis=1))[:, None], worst.TAIL)
    limit = low if metric.higher_is_worse(adverse=GOOD_OUTCOME in one.parity) else high
    harm = worst.clearness(people, np.where([g.compared for g in one.groups], value, np.nan), limit)
    return worst.ranked(one.groups, harm, [*(one.ranked_better or ()), one.miscalibrated, *ends])
