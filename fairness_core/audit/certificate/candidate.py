"""Chooses thresholds on the candidate half. This affects how often the test passes, not its guarantee."""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtr

from fairness_core.audit.certificate.aim import Aim
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.scores.curves import Sweep, pair_limits
from fairness_core.base.progress import Progress, portions, silent, watched
from fairness_core.stats.exact_ratio import ball_radius
from fairness_core.stats.intervals import Limits, ratio_lower_limit

# Safety margins in standard errors, largest first. The two halves differ by √2 standard errors, so these
# margins give about a 98%, 92%, 75% and 50% chance of passing on the held-out half.
_SPARE = (3.0, 2.0, 1.0, 0.0)
_MOST_POINTS = 1_200
MOST_CUTS = 1_000
_AS_NEAR = 0.0025  # shares that differ by less count as equally near to the one asked for
_ACCURACY = Aim()


def most_cuts_each(groups: int) -> int:
    """Returns how many thresholds to try in each group. All pairs are compared, so more groups get fewer."""
    return min(300, _MOST_POINTS // groups)


def most_accurate(sweep: Sweep) -> int:
    return best_single(sweep, _ACCURACY)


def best_single(sweep: Sweep, aim: Aim) -> int:
    """Returns the index of the best threshold, ignoring parity. The lowest selects all, so is skipped."""
    counts = sweep.overall[1:]
    if aim.share is not None:
        return 1 + int(np.argmin(np.abs(aim.approved(counts) - aim.share)))
    return 1 + int(np.argmax(counts @ aim.gains))


def choose_cuts(
    sweep: Sweep,
    compared: np.ndarray,
    require: Mapping[str, float],
    delta: float,
    per_group: bool,
    aim: Aim = _ACCURACY,
    progress: Progress = silent,
) -> np.ndarray:
    """Returns the index of each compared group's threshold among the sweep's thresholds.

    Among the thresholds that are likely to pass, it takes those that serve the aim best. Useless thresholds
    (no better than one decision for everyone) are taken only if no useful one has an even chance of passing.
    If nothing has an even chance, it takes the nearest miss.
    """
    groups, counts = int(compared.sum()), sweep.counts[:, compared]
    common = np.repeat(np.arange(1, len(counts))[:, None], groups, axis=1)
    others = (sweep.overall - counts.sum(axis=1))[best_single(sweep, aim)]
    floor = aim.without_scores(sweep.overall[0]) if aim.share is None else -np.inf
    priced = counts @ _priced(counts, others, aim) if per_group else None

    def totals(cuts: np.ndarray) -> np.ndarray:
        return (
            counts[cuts, np.arange(groups)].sum(axis=1) + others if per_group else sweep.overall[cuts[:, 0]]
        )

    useless = None
    for spare, watch in zip(_SPARE, portions(progress, [1] * len(_SPARE)), strict=True):
        limits, room = _prospects(sweep, compared, require, delta, spare, watch)
        likely = common[room >= 0]
        if priced is not None:
            likely = np.concatenate([likely, _agreeing_cuts(limits, require, priced)])
        if aim.share is not None:
            likely = likely[_near_enough(totals(likely), aim, sweep, spare)]
        if len(likely):
            worth = totals(likely) @ aim.gains
            best = likely[np.argmax(worth)]
            if worth.max() > floor:
                return best
            useless = best if useless is None else useless
    if useless is not None:
        return useless
    if aim.share is not None:
        return common[best_single(sweep, aim) - 1]
    useful = (totals(common) @ aim.gains > floor) & np.isfinite(room)
    return common[np.argmax(np.where(useful, room, -np.inf) if useful.any() else room)]


def nearest_share(
    sweep: Sweep,
    compared: np.ndarray,
    require: Mapping[str, float],
    delta: float,
    aim: Aim,
    progress: Progress,
) -> float | None:
    """Returns the share nearest the aim's that a single threshold with an even chance of passing approves."""
    if aim.share is None:
        return None
    _, room = _prospects(sweep, compared, require, delta, _SPARE[-1], progress)
    shares = aim.approved(sweep.overall[1:])[room >= 0]
    return float(shares[np.argmin(np.abs(shares - aim.share))]) if len(shares) else None


def _prospects(
    sweep: Sweep,
    compared: np.ndarray,
    require: Mapping[str, float],
    delta: float,
    spare: float,
    progress: Progress,
) -> tuple[dict[str, Limits], np.ndarray]:
    """Returns each metric's predicted limits, and each common threshold's margin over the required BPS."""
    limits, margins = {}, []
    for name, bps in watched(list(require.items()), progress, "Choosing a threshold"):
        limits[name] = _predicted(sweep, compared, name, delta, spare)
        margins.append(pair_limits(limits[name]).min(axis=1) - bps / 100)
    return limits, np.nan_to_num(np.min(margins, axis=0)[1:], nan=-np.inf)


def _near_enough(totals: np.ndarray, aim: Aim, sweep: Sweep, spare: float) -> np.ndarray:
    """Returns a mask of the candidates whose share is likely to stay in range; without costs, the nearest."""
    assert aim.share is not None
    error = (aim.share * (1 - aim.share) / sweep.tally.people.sum()) ** 0.5
    distance = np.abs(aim.approved(totals) - aim.share)
    reach = max(aim.within - spare * error, aim.within / 2)
    if not aim.cost:
        reach = min(reach, distance.min(initial=1) + _AS_NEAR)
    return distance <= reach


def _priced(counts: np.ndarray, others: np.ndarray, aim: Aim) -> np.ndarray:
    """Returns the aim's gains plus a reward for approving or refusing, set so that its share is approved."""
    if aim.share is None:
        return aim.gains
    rewards = np.linspace(-1, 1, 201)[:, None]
    gains = aim.gains + np.maximum(rewards, 0) * aim.good + np.maximum(-rewards, 0) * (1 - aim.good)
    best = (counts @ gains.T).argmax(axis=0).T
    shares = aim.approved(counts[best, np.arange(counts.shape[1])].sum(axis=1) + others)
    return gains[np.argmin(np.abs(shares - aim.share))]


def _predicted(sweep: Sweep, compared: np.ndarray, name: str, delta: float, spare: float) -> Limits:
    shares = len(JUDGED_METRICS[name].shares)
    reach = ball_radius(delta, 2 * shares) * shares**0.5 + spare
    return sweep.limits(JUDGED_METRICS[name], compared, float(ndtr(-reach)))


def _agreeing_cuts(
    limits: Mapping[str, Limits], require: Mapping[str, float], right: np.ndarray
) -> np.ndarray:
    """Returns sets of thresholds, one for each group, in which every pair of groups is likely to pass.

    It starts from each threshold of each group. The other groups, smallest first, then take their most
    accurate threshold that passes with those already taken. This finds the best set for two groups, and a
    good set for more.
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
