"""Minimises the loss: a smoothed error, plus a squared hinge on each pair's log ratio of smoothed rates.

It uses only the training rows, so it affects how often the test passes, but not the test's guarantee.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from fairness_core.audit.counts import Tally
from fairness_core.audit.metrics import JUDGED_METRICS, METRICS
from fairness_core.audit.training.parts import Part
from fairness_core.base.progress import Progress, silent

Aims = Callable[[Tally], Mapping[str, np.ndarray]]
"""Takes a rule's counts. Returns, for each metric, the lowest acceptable log ratio of each ordered pair."""

# Each round's sigmoid width (in standard deviations of the score) and hinge weight. A heavy first weight
# would lose the ordinary model's accuracy, and later rounds would not recover it.
_ROUNDS = (
    (0.25, 0.05),
    (0.12, 0.2),
    (0.12, 0.6),
    *((0.08, weight) for weight in (1.5, 3, 6, 15, 40, 100, 250)),
)
_HALVINGS = 5
_SEARCH = {"maxiter": 25, "ftol": 1e-6}
_SLACK = 0.002
_RIDGE = 30.0
_FAINT = 0.01
_NUDGE = 1e-3
_PRIOR = 0.25
# Selecting one more truly negative person, or one more truly positive person.
_MOVES = np.array([[-1.0, 1, 0, 0], [0, 0, -1, 1]])


class Fit(NamedTuple):
    """A rule, its accuracy on the training rows, and how far its weakest pair falls `short` of the aim."""

    weights: np.ndarray
    accuracy: float
    short: float

    @property
    def rank(self) -> tuple[bool, float, float]:
        """The sort key. Inverting a model's decisions can give parity, so accuracy under 50% ranks last."""
        return self.accuracy >= 0.5, -max(self.short, 0), self.accuracy


class Head:
    """Trains linear rules on a base's `columns`, from the `ordinary` model's weights."""

    def __init__(self, part: Part, columns: np.ndarray, ordinary: np.ndarray) -> None:
        self.part, self.columns, self.ordinary = part, columns, ordinary
        weight = part.people.weight
        self._unit = 1.0 if weight is None else float(weight.mean())
        self._mass = np.ones(len(columns)) if weight is None else weight / self._unit
        self._slot = 2 * part.group + part.label
        self._totals = self._sums(np.ones(len(columns)))
        # In these axes the columns are uncorrelated, and faint directions such as rare categories are damped.
        self._centre = columns.mean(axis=0)
        spread, axes = np.linalg.eigh(columns.T @ columns / len(columns) - np.outer(*[self._centre] * 2))
        spread = np.maximum(spread, 0)
        damped = spread + _FAINT * spread.max() + 1e-12
        self._axes, self._share = axes / np.sqrt(damped), spread / damped
        start = np.sqrt(damped) * (axes.T @ ordinary[:-1])
        self._scale = self._deviation(start)
        self._start = np.append(start, ordinary[-1] + self._centre @ ordinary[:-1]) / self._scale

    def decisions(self, weights: np.ndarray) -> np.ndarray:
        return self.columns @ weights[:-1] + weights[-1] > 0

    def train(self, aims: Aims, progress: Progress = silent) -> Fit:
        """The most accurate rule that was found to meet the aims, or else the nearest miss."""
        best, wanted, _ = self._judged(self.ordinary, aims)
        if best.short <= 0 or self._scale < 1e-5:
            return best
        point, offset, last_miss = self._start, np.zeros_like(self._totals), best
        pulls = {name: np.zeros_like(aim) for name, aim in wanted.items()}
        for done, (width, penalty) in enumerate(_ROUNDS):
            progress(done / len(_ROUNDS), "Training with BPS in the loss")
            if done:
                # Shift the smoothed counts onto the real ones, so that the real decisions meet the aim.
                score = self._score(point)
                offset = self._sums(score > 0) - self._sums(expit(score / width))
            aimed = {
                name: np.minimum(aim + _SLACK, -_SLACK) + pulls[name] / penalty
                for name, aim in wanted.items()
            }
            arguments = (width, penalty, aimed, offset)
            point = minimize(self._loss, point, arguments, "L-BFGS-B", True, options=_SEARCH).x
            fit, wanted, gaps = self._judged(self._weights(point), aims)
            best = max(best, fit, key=lambda one: one.rank)
            last_miss = fit if fit.short > 0 else last_miss
            if done:
                pulls = {name: np.maximum(pulls[name] + penalty * (gaps[name] + _SLACK), 0) for name in gaps}
            if done > 1 and -3 * _SLACK < fit.short <= 0:
                break
        return self._between(best, last_miss, aims) if best.short < -_SLACK else best

    def _between(self, meets: Fit, misses: Fit, aims: Aims) -> Fit:
        """Bisects between a rule that overshoots the aim and one that misses it, to recover accuracy."""
        best = meets
        for _ in range(_HALVINGS):
            middle = self._judged((meets.weights + misses.weights) / 2, aims)[0]
            meets, misses = (middle, misses) if middle.short <= 0 else (meets, middle)
            best = max(best, middle, key=lambda one: one.rank)
        return best

    def _judged(
        self, weights: np.ndarray, aims: Aims
    ) -> tuple[Fit, Mapping[str, np.ndarray], dict[str, np.ndarray]]:
        counts = self.part.count(self.decisions(weights))
        tally = counts.tallies[-1]
        wanted, cells = aims(tally), tally.weights[self.part.is_covered] / self._unit
        gaps = {name: _gaps(_logs(name, cells), aim) for name, aim in wanted.items()}
        accuracy = float(METRICS["accuracy"].value(counts.overall.weights)[0])
        return Fit(weights, accuracy, max(float(gap.max()) for gap in gaps.values())), wanted, gaps

    def _loss(
        self,
        point: np.ndarray,
        width: float,
        penalty: float,
        aims: Mapping[str, np.ndarray],
        offset: np.ndarray,
    ) -> tuple[float, np.ndarray]:
        score, size = self._score(point), len(self._mass)
        chance = expit(score / width)
        selected = self._sums(chance)
        loss = (selected[:, 0].sum() - selected[:, 1].sum()) / size
        by_slot = np.tile([1 / size, -1 / size], (len(selected), 1))
        moved = np.clip(selected + offset, 0, self._totals)[:-1]
        cells = np.stack([self._totals[:-1] - moved, moved], axis=2).reshape(-1, 4)
        for name, aim in aims.items():
            logs, *nudged = _logs(name, np.stack([cells, *(cells + _NUDGE * move for move in _MOVES)]))
            hinge = np.maximum(_gaps(logs, aim), 0)
            loss += penalty / 2 * (hinge**2).sum()
            pull = penalty * (hinge.sum(axis=0) - hinge.sum(axis=1))
            by_slot[:-1] += (pull * (np.array(nudged) - logs) / _NUDGE).T
        by_row = by_slot.ravel()[self._slot] * self._mass * chance * (1 - chance) / width
        direction, total = point[:-1], by_row.sum()
        deviation = self._deviation(direction)
        slope = self._axes.T @ (by_row @ self.columns - total * self._centre) / deviation
        slope -= (slope @ direction) * self._share * direction / deviation**2
        away = direction - self._start[:-1]
        return loss + _RIDGE / size * (away @ away), np.append(slope + 2 * _RIDGE / size * away, total)

    def _deviation(self, direction: np.ndarray) -> float:
        return float(np.sqrt(self._share @ direction**2 + 1e-12))

    def _weights(self, point: np.ndarray) -> np.ndarray:
        """Returns the rule's weights. The score's spread is fixed, or flattening it would fake parity."""
        slopes = self._axes @ point[:-1] / self._deviation(point[:-1])
        return self._scale * np.append(slopes, point[-1] - self._centre @ slopes)

    def _score(self, point: np.ndarray) -> np.ndarray:
        weights = self._weights(point) / self._scale
        return self.columns @ weights[:-1] + weights[-1]

    def _sums(self, values: np.ndarray) -> np.ndarray:
        """Sums by group and label. The last row is for people outside the covered groups."""
        return np.bincount(self._slot, self._mass * values, 2 * len(self.part.covered) + 2).reshape(-1, 2)


def _logs(metric: str, cells: np.ndarray) -> np.ndarray:
    """Returns the log rates. A fraction of a person is added to each cell, so that none is zero."""
    return np.log(JUDGED_METRICS[metric].value(cells + _PRIOR))


def _gaps(logs: np.ndarray, aim: np.ndarray) -> np.ndarray:
    gaps = aim - (logs[:, None] - logs)
    np.fill_diagonal(gaps, -np.inf)
    return gaps
