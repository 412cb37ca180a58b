"""Choosing thresholds on the candidate half. This bears on how often the test is passed, not on its truth."""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtr

from fairness_core.audit.metrics import JUDGED_METRICS, TN, TP
from fairness_core.audit.scores.curves import Sweep, pair_limits
from fairness_core.stats.exact_ratio import ball_radius
from fairness_core.stats.intervals import Limits, ratio_lower_limit

# Standard errors to spare, best first. The halves differ by √2 of one, so these are chances of about
# 98%, 92%, 75% and 50% of passing on the held-out half.
_SPARE = (3.0, 2.0, 1.0, 0.0)
_MOST_POINTS = 1_200
MOST_CUTS = 1_000


def most_cuts_each(groups: int) -> int:
    """Every cut of every group is weighed against every other, so more groups get fewer."""
    return min(300, _MOST_POINTS // groups)


def most_accurate(sweep: Sweep) -> int:
    """Among the thresholds that part people: the lowest makes everyone positive."""
    return 1 + int(np.argmax(sweep.overall[1:] @ (TP + TN)))


def choose_cuts(
    sweep: Sweep, compared: np.ndarray, require: Mapping[str, float], delta: float, per_group: bool
) -> np.ndarray:
    """For each compared group, the place of its cut among the sweep's thresholds.

    The most accurate cuts that are likely to pass are taken. Cuts no better than giving everyone the
    commoner outcome come after every useful one with an even chance; failing both, the nearest miss.
    """
    groups = int(compared.sum())
    right = sweep.counts[:, compared] @ (TP + TN)
    common = np.repeat(np.arange(1, len(right))[:, None], groups, axis=1)
    everyone = sweep.overall @ (TP + TN)
    others = (everyone - right.sum(axis=1))[most_accurate(sweep)]
    constant = max(everyone[0], sweep.overall[0].sum() - everyone[0])

    def worth(cuts: np.ndarray) -> np.ndarray:
        return right[cuts, np.arange(groups)].sum(axis=1) + others if per_group else everyone[cuts[:, 0]]

    useless = None
    for spare in _SPARE:
        limits = {name: _predicted(sweep, compared, name, delta, spare) for name in require}
        room = np.min([pair_limits(limits[name]).min(axis=1) - bps / 100 for name, bps in require.items()], 0)
        room = np.nan_to_num(room[1:], nan=-np.inf)
        likely = common[room >= 0]
        if per_group:
            likely = np.concatenate([likely, _agreeing_cuts(limits, require, right)])
        if len(likely):
            best = likely[np.argmax(worth(likely))]
            if worth(best[None])[0] > constant:
                return best
            useless = best if useless is None else useless
    if useless is not None:
        return useless
    useful = (worth(common) > constant) & np.isfinite(room)
    return common[np.argmax(np.where(useful, room, -np.inf) if useful.any() else room)]


def _predicted(sweep: Sweep, compared: np.ndarray, name: str, delta: float, spare: float) -> Limits:
    shares = len(JUDGED_METRICS[name].shares)
    reach = ball_radius(delta, 2 * shares) * shares**0.5 + spare
    return sweep.limits(JUDGED_METRICS[name], compared, float(ndtr(-reach)))


def _agreeing_cuts(
    limits: Mapping[str, Limits], require: Mapping[str, float], right: np.ndarray
) -> np.ndarray:
    """Sets of cuts, one for each group, in which every pair is likely to pass.

    From each cut of each group, the other groups take in turn, smallest first, their most accurate cut
    that agrees with those taken. For two groups that finds the best set; for more, a good one.
    """
    cuts, groups = right.shape
    agree = np.ones((cuts * groups, cuts * groups), dtype=bool)
    for name, bps in require.items():
        flat = Limits(*(part.T.ravel() for part in limits[name]))
        agree &= ratio_lower_limit(Limits(*(part[:, None] for part in flat)), flat) >= bps / 100
    agree = (agree & agree.T).reshape(groups, cuts, groups, cuts)
    agree[np.arange(groups), :, np.arange(groups)] = np.eye(cuts, dtype=bool)
    allowed = agree.reshape(-1, groups, cuts).copy()
    for group in np.argsort(right.max(axis=0)):
        allowed &= agree[group, np.where(allowed[:, group], right[:, group], -1).argmax(axis=1)]
    chosen = allowed[np.all(allowed.any(axis=2), axis=1)].argmax(axis=2)
    return chosen[chosen.any(axis=1)]
