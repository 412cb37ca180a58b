"""Builds an explanation at one α: each part of the gap with its interval, and the warnings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fairness_core.audit.explanation.decomposition import Part
from fairness_core.audit.explanation.fitting import Fit, Fitted
from fairness_core.audit.explanation.pair import Pair
from fairness_core.audit.parity import Key
from fairness_core.base.prose import quoted
from fairness_core.result import Result
from fairness_core.tables import RowAccount

PROXY_AUC = 0.6
POOR_AUC = 0.7
_COLLINEAR = 0.8
_MUST_KEEP = 0.5
_LITTLE_OVERLAP = 0.95
_FEW_OUTCOMES = 10


@dataclass(frozen=True)
class Side:
    """One of the two groups. `n` counts the people in its rate's denominator."""

    key: Key
    n: int
    value: float


@dataclass(frozen=True)
class Feature:
    """One feature. `contribution` is its part of the gap; `low` and `high` are an uncorrected interval.

    It is `clear` if the gap and this part are both statistically significant, corrected for the number of
    features, and the part is not `fragile` (an effect of the model's linear form). A feature that
    `restates_group` is left out of the model, so its part is 0 and has no interval.
    """

    name: str
    contribution: float
    low: float | None
    high: float | None
    proxy_auc: float | None
    clear: bool
    proxy: bool
    collinear: bool
    fragile: bool
    restates_group: bool
    restates_outcome: bool


@dataclass(frozen=True)
class Explanation(Result):
    """The `gap` is the group's rate minus the reference's, and equals `explained` plus `unexplained`.

    `features` are sorted by their part in the gap. `within_chance` says that the gap is not statistically
    significant, corrected for the number of `pairs` that the two groups were picked from. `proxy_auc` is for
    all features together. `fit_auc` and `r_squared` say how well the additive model fits.
    """

    metric: str
    by: tuple[str, ...]
    group: Side
    reference: Side
    gap: float
    gap_low: float
    gap_high: float
    within_chance: bool
    pairs: int
    features: tuple[Feature, ...]
    explained: float
    explained_low: float
    explained_high: float
    unexplained: float
    unexplained_low: float
    unexplained_high: float
    proxy_auc: float | None
    fit_auc: float | None
    r_squared: float
    poor_fit: bool
    threshold: float | None
    alpha: float
    adverse: bool
    rows: RowAccount | None
    warnings: tuple[str, ...]
    unit: str = field(repr=False)

    @property
    def drivers(self) -> list[Feature]:
        """The features that clearly widen the gap, largest first."""
        return [one for one in self.features if one.clear and one.contribution * self.gap > 0]


def explained_at(
    fit: Fit,
    metric: str,
    *,
    alpha: float,
    adverse: bool = False,
    rows: RowAccount | None = None,
    warnings: Sequence[str] = (),
) -> Explanation:
    pair, parts, tail = fit.pair, fit.parts, alpha / 2
    group, reference = _side(pair, pair.group), _side(pair, pair.reference)
    gap, (low, high) = group.value - reference.value, pair.gap_limits(tail / pair.pairs)
    within_chance = low <= 0 <= high
    features = [_feature(one, fit, tail, within_chance=within_chance) for one in fit.features]
    features.sort(key=lambda one: -one.contribution if gap >= 0 else one.contribution)
    return Explanation(
        metric,
        pair.tally.by,
        group,
        reference,
        gap,
        *pair.gap_limits(tail),
        within_chance,
        pair.pairs,
        tuple(features),
        *_with_limits(parts.explained, tail),
        *_with_limits(parts.unexplained, tail),
        proxy_auc=fit.proxy_auc,
        fit_auc=fit.auc,
        r_squared=parts.r_squared,
        poor_fit=_is_poor(fit),
        threshold=fit.threshold,
        alpha=alpha,
        adverse=adverse,
        rows=rows,
        warnings=tuple(dict.fromkeys([*warnings, *pair.notes, *fit.notes, *_doubts(fit, features)])),
        unit="people" if pair.tally.moments is None else "records",
    )


def named(features: Sequence[Feature], most: int = 4) -> str:
    return quoted([one.name for one in features], most)


def _is_poor(fit: Fit) -> bool:
    return (fit.auc or 0) < POOR_AUC


def _with_limits(part: Part, tail: float) -> tuple[float, float, float]:
    return part.value, *part.limits(tail)


def _side(pair: Pair, place: int) -> Side:
    tally, metric = pair.tally, pair.metric
    size = int(tally.people[place] @ metric.shares[0].among)
    return Side(tally.keys[place], size, float(metric.value(tally.weights[place])))


def _units(pair: Pair) -> list[float]:
    return pair.tally.units(pair.metric.shares[0].among)[[pair.group, pair.reference]].tolist()


def _feature(one: Fitted, fit: Fit, tail: float, *, within_chance: bool) -> Feature:
    useless_auc_error = (sum(1 / units for units in _units(fit.pair)) / 12) ** 0.5
    is_proxy = (one.proxy_auc or 0) >= max(PROXY_AUC, 0.5 + 3 * useless_auc_error)
    if one.part is None:
        return Feature(one.name, 0.0, None, None, one.proxy_auc, False, True, False, False, True, False)
    low, high = one.part.limits(tail / len(fit.parts.contributions))
    is_beyond_chance = not within_chance and (low > 1e-9 or high < -1e-9)
    is_collinear = one.overlap >= _COLLINEAR
    is_fragile = is_beyond_chance and not is_collinear and one.effect_kept < _MUST_KEEP
    return Feature(
        one.name,
        *_with_limits(one.part, tail),
        proxy_auc=one.proxy_auc,
        clear=is_beyond_chance and not is_fragile,
        proxy=is_proxy,
        collinear=is_collinear,
        fragile=is_fragile,
        restates_group=False,
        restates_outcome=one.restates_outcome,
    )


def _doubts(fit: Fit, features: Sequence[Feature]) -> Iterator[str]:
    if found := [one for one in features if one.restates_group]:
        yield (
            f"The model leaves out {named(found)}, which {'tell' if found[1:] else 'tells'} the two groups "
            "apart almost exactly. That is the group under another name, so its effect counts as "
            "unexplained."
        )
    elif (fit.proxy_auc or 0) >= _LITTLE_OVERLAP:
        yield (
            f"Together, the features tell the two groups apart almost exactly (AUC {fit.proxy_auc:.2f}). "
            "Few people are similar across the groups, so each feature's part depends heavily on the form "
            "of the model."
        )
    if found := [one for one in features if one.restates_outcome]:
        yield (
            "The score or the outcome follows almost exactly from "
            f"{'each of ' * bool(found[1:])}{named(found)}. If a feature is the model's output under "
            "another name, leave it out: it explains nothing and hides the features that matter."
        )
    if found := [one for one in features if one.collinear]:
        yield (
            f"The other features hold nearly the same information as {named(found)}. The data cannot "
            "divide the gap reliably among such collinear features, so read their parts together."
        )
    if found := [one for one in features if one.fragile]:
        yield (
            f"The part of {'each of ' * bool(found[1:])}{named(found)} mostly disappears in a logistic "
            "model. That part may come from the linear form of the model used here, and not from the "
            "decisions."
        )
    if _is_poor(fit):
        yield (
            f"The additive model fits poorly (R² {fit.parts.r_squared:.2f}). The outcome also depends on "
            "things outside these features, or on combinations of features. Adding those could change the "
            "parts."
        )
    pair, units = fit.pair, _units(fit.pair)
    rates = pair.metric.value(pair.tally.weights[[pair.group, pair.reference]])
    rarest = min(min(rate, 1 - rate) * size for rate, size in zip(rates, units, strict=True))
    if rarest < _FEW_OUTCOMES or sum(units) < 10 * fit.parts.coefficients:
        yield (
            "There are few people for a model of this size, or few with one of the outcomes. The intervals "
            "of the parts may therefore be too narrow."
        )
