"""Choosing, on the training rows, the one model that the held-out people will test."""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtri

from fairness_core.audit.counts import Tally
from fairness_core.audit.halves import pair_bounds
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.training.head import Aims, Fit, Head
from fairness_core.audit.training.parts import HELD_OUT_SHARE, Part
from fairness_core.base.progress import Progress, portions
from fairness_core.stats.exact_ratio import ball_radius
from fairness_core.stats.intervals import divide

_CHANCE_TO_PASS = 0.9
_GROWTH = HELD_OUT_SHARE / (1 - HELD_OUT_SHARE)
_USUAL_DELTA = 0.05
_WIDEST = 1.0
_LEAST_RATIO = 1e-9


def plain_aims(part: Part, require: Mapping[str, float]) -> Aims:
    """Returns aims that equal the requirement, with no margin."""
    pairs = np.ones((len(part.covered),) * 2)
    aims = {name: np.log(max(bps / 100, _LEAST_RATIO)) * pairs for name, bps in require.items()}
    return lambda tally: aims


def safe_aims(part: Part, require: Mapping[str, float], delta: float, spare: float) -> Aims:
    """Returns aims above the requirement by the bound's expected width, plus `spare` standard errors."""

    def width(tally: Tally, name: str, risk: float) -> np.ndarray:
        metric, counts = JUDGED_METRICS[name], tally.weights[part.is_covered]
        sizes = _GROWTH * tally.sizes(metric, risk / 2)[:, part.is_covered]
        values = metric.value(counts)
        ratio = divide(divide(values[:, None], values), pair_bounds(metric, counts, sizes, risk))
        return np.log(np.clip(np.nan_to_num(ratio, nan=np.inf), 1, np.exp(_WIDEST)))

    def aims(tally: Tally) -> dict[str, np.ndarray]:
        found = {}
        for name, aim in plain_aims(part, require)(tally).items():
            usual = width(tally, name, _USUAL_DELTA)
            # The training and held-out rows are both samples, so the difference between them has both errors.
            error = usual / ball_radius(_USUAL_DELTA, 2) * np.sqrt(1 + _GROWTH)
            found[name] = (
                aim + (usual if delta == _USUAL_DELTA else width(tally, name, delta)) + spare * error
            )
        return found

    return aims


def choose(head: Head, require: Mapping[str, float], delta: float, progress: Progress) -> list[Fit]:
    """Returns the rules tried. The last is the choice: the most accurate rule that is likely to pass.

    If no rule is likely to pass, or the only one is no better than a constant, the margin is reduced in
    steps.
    """
    contests = (len(head.part.covered) - 1) * len(require)
    most = float(ndtri(_CHANCE_TO_PASS ** (1 / contests)))
    fits = []
    for spare, watch in zip((most, most / 2, 0), portions(progress, (3, 1, 1)), strict=True):
        fits.append(fit := head.train(safe_aims(head.part, require, delta, spare), watch))
        if fit.short <= 0 and (fit.accuracy > head.part.constant_accuracy or fit.weights is head.ordinary):
            return fits
    chosen = next((fit for fit in fits if fit.short <= 0), fits[-1])
    return [*(fit for fit in fits if fit is not chosen), chosen]
