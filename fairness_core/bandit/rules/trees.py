"""Grows a shallow tree that splits people by which arm suits them best.

A row scores each arm against the baseline. The tree is a regression tree on those scores, found from
histograms, and each leaf takes its best arm.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairness_core.bandit.rules.features import Feature
from fairness_core.bandit.rules.rule import Mix, Node

MAX_DEPTH = 3
BASELINE = -1
_SMALLEST_LEAF, _SMALLEST_SHARE = 20, 0.02


@dataclass(frozen=True, eq=False)
class Bands:
    """Features as small codes, [feature, row], in which 0 is missing. `cuts` are the bands' edges."""

    features: Sequence[Feature]
    cuts: Sequence[np.ndarray]
    codes: np.ndarray

    @cached_property
    def width(self) -> int:
        return (
            max(len(one.levels) or cuts.size + 1 for one, cuts in zip(self.features, self.cuts, strict=True))
            + 1
        )

    @cached_property
    def are_levels(self) -> np.ndarray:
        return np.array([bool(feature.levels) for feature in self.features])


@dataclass(frozen=True, eq=False)
class Scores:
    """A row's `value` is its weighted, centred reward over its propensity. It scores the row's `arm`."""

    arm: np.ndarray
    value: np.ndarray
    baseline: np.ndarray
    """Each arm's probability under the baseline."""


@dataclass(frozen=True, eq=False)
class Grown:
    """`arm` is what to play if the tree stops here. Otherwise `parts` are for yes, no and missing."""

    arm: int
    feature: int = 0
    band: int = 0
    parts: tuple["Grown", ...] = ()

    def sides(self, bands: Bands, rows: np.ndarray) -> list[np.ndarray]:
        codes = bands.codes[self.feature, rows]
        known = codes > 0
        yes = codes == self.band if bands.are_levels[self.feature] else known & (codes <= self.band)
        return [rows[yes], rows[known & ~yes], rows[~known]]

    def choose(self, bands: Bands, rows: np.ndarray, depth: int, into: np.ndarray) -> None:
        """Writes each of these rows' arms."""
        if not (depth and self.parts):
            into[rows] = self.arm
            return
        for part, side in zip(self.parts, self.sides(bands, rows), strict=True):
            part.choose(bands, side, depth - 1, into)


def grow(
    bands: Bands, scores: Scores, rows: np.ndarray, *, caution: float, like: Grown | None = None
) -> Grown:
    """Grows a tree. A leaf keeps the baseline unless an arm beats it by `caution` standard errors.

    A tree that is grown `like` another tree asks the same questions, and only chooses its arms again.
    """
    fewest = max(_SMALLEST_LEAF, _SMALLEST_SHARE * rows.size)

    def node(rows: np.ndarray, depth: int, like: Grown | None) -> Grown:
        arm = _best_arm(scores, rows, caution) if rows.size >= fewest else BASELINE
        if like:
            found = (like.feature, like.band) if like.parts else None
        else:
            found = _best_split(bands, scores, rows, fewest) if depth and rows.size >= 2 * fewest else None
        if not found:
            return Grown(arm)
        sides, models = Grown(arm, *found).sides(bands, rows), like.parts if like else (None,) * 3
        return Grown(arm, *found, tuple(map(node, sides, (depth - 1, depth - 1, 0), models)))

    return node(rows, MAX_DEPTH, like)


def _best_arm(scores: Scores, rows: np.ndarray, caution: float) -> int:
    arm, value, arms = scores.arm[rows], scores.value[rows], scores.baseline.size
    excess = np.eye(arms) - scores.baseline
    lead = excess @ np.bincount(arm, value, arms) - caution * np.sqrt(
        excess**2 @ np.bincount(arm, value**2, arms)
    )
    return int(lead.argmax()) if lead.max() > 0 else BASELINE


def _best_split(bands: Bands, scores: Scores, rows: np.ndarray, fewest: float) -> tuple[int, int] | None:
    arms, width = scores.baseline.size, bands.width
    arm, value = scores.arm[rows].astype(np.intp) * width, scores.value[rows]
    totals = np.empty((len(bands.features), arms + 1, width))  # the last "arm" counts the rows
    for total, column in zip(totals, bands.codes, strict=True):
        codes = column[rows]
        total[:-1] = np.bincount(arm + codes, value, arms * width).reshape(arms, width)
        total[-1] = np.bincount(codes, minlength=width)
    # Measured from the arms' mean, the scores carry no more of the baseline's noise than of any other arm's.
    totals[:, :-1] -= totals[:, :-1].mean(axis=1, keepdims=True)
    missing, known = totals[:, :, :1], totals[:, :, 1:]
    yes = np.where(bands.are_levels[:, None, None], known, known.cumsum(axis=2))
    no = known.sum(axis=2, keepdims=True) - yes
    fit = sum(
        (side[:, :-1] ** 2).sum(axis=1) / np.maximum(side[:, -1], fewest) for side in (yes, no, missing)
    )
    fit = np.where(np.minimum(yes[:, -1], no[:, -1]) >= fewest, fit, -1)
    feature, band = np.unravel_index(fit.argmax(), fit.shape)
    return (int(feature), int(band) + 1) if fit.max() > 0 else None


def as_tree(grown: Grown, bands: Bands, depth: int, mixes: Sequence[Mix]) -> Node:
    """Returns the tree without the questions that change nothing.

    `mixes` has a policy for each arm, followed by the baseline.
    """

    def node(part: Grown, depth: int, used: frozenset[tuple[int, int]]) -> Node:
        if not (depth and part.parts):
            return Node(serve=mixes[part.arm])
        feature, asked = bands.features[part.feature], used | {(part.feature, part.band)}
        yes, no, missing = (node(each, depth - 1, asked) for each in part.parts)
        if yes == no and yes.serve and missing.serve in (yes.serve, mixes[BASELINE]):
            return yes
        if feature.levels:
            rest = [one for n, one in enumerate(feature.levels, 1) if (part.feature, n) not in asked]
            sides: list[dict] = [{"one_of": (feature.levels[part.band - 1],)}, {"one_of": tuple(rest)}]
        else:
            cut = float(bands.cuts[part.feature][part.band - 1])
            sides = [{"under": cut}, {"at_least": cut}]
        branches = [each.model_copy(update=side) for each, side in zip((yes, no), sides, strict=True)]
        branches += [missing.model_copy(update={"missing": True})] * (missing.serve != mixes[BASELINE])
        return Node(feature=feature.name, branches=tuple(branches))

    return node(grown, depth, frozenset())
