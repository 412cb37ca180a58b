"""One-sided lower confidence bounds on the mean of independent, bounded values."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

# The share of its wealth that a bet may lose on one value.
_MOST_RISKED = 0.75


@dataclass(frozen=True)
class Known:
    """What is known before the values are seen. None of it may be computed from the values.

    No value is under `low`. Values over `high` reduce power, but the bound stays valid. `mean` and `sd` are
    guesses that count as much as `weight` values; bad guesses also only reduce power. `lows`, if given, has a
    minimum for each value, which may depend on the values before it.
    """

    low: float
    high: float
    mean: float
    sd: float
    weight: float = 1.0
    lows: np.ndarray | None = None

    @property
    def floors(self) -> np.ndarray | float:
        return self.low if self.lows is None else self.lows


@dataclass(frozen=True)
class Bound:
    """`lower(values, known, delta, threshold)` is above the true mean with probability at most `delta`.

    It is NaN where undefined. `width(sd, low, high, n, delta)` predicts how far under the sample mean it
    will fall. `shortcut`, if given, says whether `lower` is above `threshold` without finding it.
    """

    name: str
    exact: bool
    lower: Callable[[np.ndarray, Known, float, float], float]
    width: Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float], np.ndarray]
    shortcut: Callable[[np.ndarray, Known, float, float], bool] | None = None

    def clears(self, values: np.ndarray, known: Known, delta: float, threshold: float) -> bool:
        """Whether the bound is above `threshold`. An undefined bound is not."""
        if self.shortcut:
            return self.shortcut(values, known, delta, threshold)
        return self.lower(values, known, delta, threshold) > threshold


def t_quantile(rows: np.ndarray | float, delta: float) -> np.ndarray:
    """Student's t quantile with `delta` above it, for the mean of `rows` values.

    NaN for fewer than two rows.
    """
    return -stdtrit(np.where(np.asarray(rows) > 1, np.asarray(rows) - 1.0, np.nan), delta)


def _stakes(values: np.ndarray, known: Known, delta: float) -> np.ndarray:
    """Returns the bet on each value, from the sample size and the variance of the earlier values."""
    squares = (values - known.mean) ** 2
    earlier = np.concatenate(([0.0], np.cumsum(squares[:-1])))
    variance = (known.weight * known.sd**2 + earlier) / (known.weight + np.arange(values.size))
    return np.sqrt(2 * math.log(1 / delta) / values.size / np.maximum(variance, 1e-24))


def _surplus(
    claim: float, values: np.ndarray, stakes: np.ndarray, low: np.ndarray | float, delta: float
) -> float:
    """Returns the most by which the log wealth of a bet against "the mean is at most `claim`" exceeds
    log(1/δ).

    This never rises with `claim`, so the refuted claims are exactly those below one point.
    """
    steps = np.minimum(stakes, _MOST_RISKED / np.maximum(claim - low, 1e-12))
    steps *= values - claim
    return float(np.cumsum(np.log1p(steps, out=steps), out=steps).max()) - math.log(1 / delta)


def _bet_clears(values: np.ndarray, known: Known, delta: float, threshold: float) -> bool:
    if not (values.size and values.mean() > threshold):
        return False
    if known.low > threshold:
        return True
    return _surplus(threshold, values, _stakes(values, known, delta), known.floors, delta) > 0


def _bet_lower(values: np.ndarray, known: Known, delta: float, threshold: float) -> float:
    """The highest claim that the bet refutes (Waudby-Smith and Ramdas, 2024), but no more than the mean."""
    from scipy.optimize import brentq

    mean = float(values.mean()) if values.size else math.nan
    if math.isnan(mean):
        return math.nan
    bet = (values, _stakes(values, known, delta), known.floors, delta)
    if _surplus(mean, *bet) > 0:
        root = mean
    elif _surplus(known.low, *bet) <= 0:
        root = known.low
    else:
        root = brentq(_surplus, known.low, mean, args=bet, xtol=1e-9 * (mean - known.low))
    # The search is exact only to its tolerance, which must not put the bound across the threshold.
    if _bet_clears(values, known, delta, threshold):
        return max(root, math.nextafter(threshold, math.inf))
    return min(root, threshold)


def _bet_width(sd: np.ndarray, low: np.ndarray, high: np.ndarray, n: np.ndarray, delta: float) -> np.ndarray:
    needed = math.log(1 / delta) / n
    stake = np.minimum(np.sqrt(2 * needed) / sd, _MOST_RISKED / np.maximum(-low, 1e-12))
    return needed / stake + stake * sd**2 / 2


def _t_lower(values: np.ndarray, known: Known, delta: float, threshold: float) -> float:
    if values.size < 2 or values.min() == values.max():
        return math.nan
    return float(values.mean() - t_quantile(values.size, delta) * values.std(ddof=1) / math.sqrt(values.size))


def _t_width(sd: np.ndarray, low: np.ndarray, high: np.ndarray, n: np.ndarray, delta: float) -> np.ndarray:
    return t_quantile(np.maximum(n, 2), delta) * sd / np.sqrt(n)


def _hoeffding_lower(values: np.ndarray, known: Known, delta: float, threshold: float) -> float:
    if not values.size:
        return math.nan
    width = (known.high - known.low) * math.sqrt(math.log(1 / delta) / (2 * values.size))
    return float(np.minimum(values, known.high).mean()) - width


def _hoeffding_width(
    sd: np.ndarray, low: np.ndarray, high: np.ndarray, n: np.ndarray, delta: float
) -> np.ndarray:
    return (high - low) * np.sqrt(math.log(1 / delta) / (2 * n))


BOUNDS = {
    "bet": Bound("Betting", True, _bet_lower, _bet_width, _bet_clears),
    "t": Bound("Student's t (approximate)", False, _t_lower, _t_width),
    "hoeffding": Bound("Hoeffding", True, _hoeffding_lower, _hoeffding_width),
}
