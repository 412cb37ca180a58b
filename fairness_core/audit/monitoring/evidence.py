"""The evidence that one group's rate has been under a required ratio of another's: a test martingale.

For a pair of groups, the requirement is p_low >= t p_high. Each period makes a bet against it. From earlier
periods alone, guess rates r_high and r_low = t r_high. Each person, whose outcome x is 0 or 1, multiplies the
evidence by

    1 - b (x - r_low) / n_low        in the one group,
    1 + b t (x - r_high) / n_high    in the other.

Since 1 + y <= exp(y), the product's expectation is at most exp(-b (p_low - t p_high)). That is at most 1
while the requirement holds, whatever the rates are and however poor the guess is. So by Ville's inequality,
the chance that the evidence ever reaches 1 / alpha is at most alpha.

A fall may start in any period, so each period stakes a new part of a total of 1 on every pair and bet. The
evidence is what all the stakes have grown to, with the part that is not yet staked.
"""

from typing import NamedTuple

import numpy as np

BETS = np.array([0.5, 1.0, 2.0, 4.0])
"""The shortfalls that are bet on, in standard errors of one period."""
_BET_SHARES = np.array([0.3, 0.4, 0.2, 0.1])
"""The share of the stake on each bet. A large shortfall is found quickly even with a small stake."""
_EVENLY = 0.25
"""The part of each stake that all pairs share equally."""
_MOST_LOST = 0.75
"""The most of the evidence that one person's outcome can take away."""
_MEMORY = 0.5
"""The weight of a period in the guess, relative to the next period."""
_FIRST_GUESSES = np.array([0.005, 0.03, 0.15, 0.5, 0.85])
_HORIZON = 12
"""Half of the total stake goes on this many initial periods."""


class Pairs(NamedTuple):
    """The counts of the group that may fall short, and of the group that it is measured against."""

    hits_low: np.ndarray
    n_low: np.ndarray
    hits_high: np.ndarray
    n_high: np.ndarray


class Evidence(NamedTuple):
    """`logs` is the log of the evidence after each period. `tested` marks the periods with a bet.

    `lowest` and `highest` are the pair of groups with the most evidence at each period, and `since` is the
    period in which that pair's shortfall most likely began.
    """

    logs: np.ndarray
    tested: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    since: np.ndarray

    def crossing(self, level: float) -> int | None:
        """The first period in which the evidence reaches `level`."""
        crossed = np.flatnonzero(self.tested & (self.logs >= np.log(level)))
        return int(crossed[0]) if len(crossed) else None


def weigh(hits: np.ndarray, sizes: np.ndarray, ratio: float) -> Evidence:
    """Returns the evidence from `hits` among `sizes` people, by period and group. Size 0 skips a group."""
    periods, groups = sizes.shape
    low, high = np.nonzero(~np.eye(groups, dtype=bool))
    is_pair = (sizes[:, low] > 0) & (sizes[:, high] > 0) & (ratio > 0)
    tested = np.count_nonzero(is_pair, axis=1) > 0
    if not tested.any():
        nobody = np.zeros(periods, dtype=int)
        return Evidence(np.zeros(periods), tested, nobody, nobody, nobody)
    period, pair = np.nonzero(is_pair)
    now = _of_pairs(hits, sizes, period, low[pair], high[pair])
    past = _of_pairs(_remembered(hits, sizes), _remembered(sizes, sizes), period, low[pair], high[pair])
    gains, staked = np.zeros((*is_pair.shape, len(BETS))), np.full((*is_pair.shape, len(BETS)), -np.inf)
    gains[period, pair] = _gains(now, past, ratio)
    unspent = _HORIZON / (_HORIZON + np.cumsum(tested))
    stakes = -np.diff(unspent, prepend=1)[period] * _shares(past, ratio, period)
    staked[period, pair] = np.log(stakes[:, None] * _BET_SHARES)

    gained = np.cumsum(gains, axis=0)
    held = gained + np.logaddexp.accumulate(staked - (gained - gains), axis=0)
    by_pair = np.logaddexp.reduce(held, axis=2)
    logs = np.logaddexp(np.logaddexp.reduce(by_pair, axis=1), np.log(unspent))

    first = by_pair.argmax(axis=1)
    since = _likeliest_starts(gains[:, first], is_pair[:, first])
    return Evidence(logs, tested, low[first], high[first], since)


def _likeliest_starts(gains: np.ndarray, is_pair: np.ndarray) -> np.ndarray:
    """Returns, for each end period, the start that gave the best gain. `gains` is by period, end and bet."""
    has_begun = is_pair & np.tri(len(gains), dtype=bool).T
    onwards = np.cumsum((gains * has_begun[..., None])[::-1], axis=0)[::-1]
    return np.where(has_begun, onwards.max(axis=2), -np.inf).argmax(axis=0)


def _of_pairs(
    hits: np.ndarray, sizes: np.ndarray, period: np.ndarray, low: np.ndarray, high: np.ndarray
) -> Pairs:
    return Pairs(*(part[period, side] for side in (low, high) for part in (hits, sizes)))


def _guess(past: Pairs, ratio: float) -> np.ndarray:
    """Estimates the high group's rate, assuming that the pair is exactly at the required ratio."""
    return np.minimum((past.hits_low + past.hits_high + 0.5) / (ratio * past.n_low + past.n_high + 1), 0.99)


def _shares(past: Pairs, ratio: float, period: np.ndarray) -> np.ndarray:
    """Returns each pair's share of its period's stake. Most goes to pairs recently nearest to failing."""
    n_low, n_high = past.n_low + 1, past.n_high + 1
    shortfall = ratio * (past.hits_high + 0.5) / n_high - (past.hits_low + 0.5) / n_low
    suspicion = np.exp(np.clip(shortfall / _error(_guess(past, ratio), n_low, n_high, ratio), -30, 30))
    evenly = 1 / np.bincount(period)[period]
    return _EVENLY * evenly + (1 - _EVENLY) * suspicion / np.bincount(period, suspicion)[period]


def _error(r_high: np.ndarray, n_low: np.ndarray, n_high: np.ndarray, ratio: float) -> np.ndarray:
    """The standard error of the shortfall, for a pair that is just at the required ratio."""
    return np.sqrt(ratio * r_high * ((1 - ratio * r_high) / n_low + ratio * (1 - r_high) / n_high))


def _gains(now: Pairs, past: Pairs, ratio: float) -> np.ndarray:
    """The logarithm of each bet's e-value. A pair with no past takes the mean over several guesses."""
    gains = log_e_values(now, ratio, _guess(past, ratio))
    is_new = past.n_low + past.n_high == 0
    each = log_e_values(Pairs(*(part[is_new] for part in now)), ratio, _FIRST_GUESSES[:, None])
    gains[is_new] = np.logaddexp.reduce(each) - np.log(len(each))
    return gains


def log_e_values(now: Pairs, ratio: float, guess: np.ndarray) -> np.ndarray:
    """Returns the log e-value of each pair and bet. `guess` estimates the high group's rate."""
    hits_low, n_low, hits_high, n_high = (part[..., None] for part in now)
    r_high = guess[..., None]
    r_low = ratio * r_high
    most = _MOST_LOST * np.minimum(n_low / (1 - r_low), n_high / r_low)
    bet = np.minimum(BETS / _error(r_high, n_low, n_high, ratio), most)

    def gain(hits: np.ndarray, size: np.ndarray, rate: np.ndarray, slope: np.ndarray) -> np.ndarray:
        return hits * np.log1p(slope * (1 - rate)) + (size - hits) * np.log1p(-slope * rate)

    return gain(hits_low, n_low, r_low, -bet / n_low) + gain(hits_high, n_high, r_high, bet * ratio / n_high)


def _remembered(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Returns each group's discounted sum over earlier periods. A period without the group is skipped."""
    past = np.zeros(counts.shape)
    for period in range(1, len(counts)):
        past[period] = past[period - 1] * np.where(sizes[period - 1] > 0, _MEMORY, 1) + counts[period - 1]
    return past
