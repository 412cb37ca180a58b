"""The slow step, which does not depend on α: fits the parts of one gap and the proxies from the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairness_core.audit.explanation.curvature import effects_kept
from fairness_core.audit.explanation.decomposition import Decomposition, Part, decompose
from fairness_core.audit.explanation.held_out import GROUP, OUTCOME, Halves
from fairness_core.audit.explanation.pair import Pair
from fairness_core.audit.explanation.terms import Design, Term, term_of
from fairness_core.audit.model import Model
from fairness_core.audit.people import People
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress, portion, silent, watched
from fairness_core.learning.encoding import Encoded, encode, restates
from fairness_core.tables import Categories
from fairness_core.tables.columns import renumber

MAX_FEATURES = 50
MAX_COLUMNS = 600
MAX_VALUES = 50_000_000
_RESTATES = 0.99
_IS_THE_SCORE = 0.98


@dataclass(frozen=True)
class Fitted:
    """A feature that restates the group is left out of the model, and has no `part`."""

    name: str
    part: Part | None
    proxy_auc: float | None
    overlap: float
    effect_kept: float
    restates_outcome: bool


@dataclass(frozen=True)
class Fit:
    """`auc` is the model's AUC for the outcome. `proxy_auc` is the AUC of all features for the group."""

    pair: Pair
    features: tuple[Fitted, ...]
    parts: Decomposition
    auc: float | None
    proxy_auc: float | None
    threshold: float | None
    notes: tuple[str, ...]


def fit_gap(
    model: Model, pair: Pair, threshold: float | str | None, codes: Sequence[str], progress: Progress = silent
) -> Fit:
    """Fits the gap on the two groups' people in the metric's denominator. `codes` are read as categories."""
    features = model.people.features
    check_size(len(features), len(model.people))
    rows, in_group, outcome = _rows(model, pair, threshold)
    people = replace(model.people, features={}).take(rows)
    if people.person is not None:
        people = replace(people, person=renumber(people.person, int(people.person.max()) + 1)[0])
    units = pair.tally.units(pair.metric.shares[0].among)[[pair.group, pair.reference]].sum()
    sides, terms, notes = Categories("", ("reference", "group"), in_group), [], list[str]()
    is_group, is_score = [], []
    for name in watched(list(features), portion(progress, 0, 0.4), "Reading the features"):
        feature = encode(features[name], as_category=name in codes).take(rows)
        terms.append(term_of(feature, people.count, units))
        is_group.append(restates(feature, sides))
        is_score.append(_follows_score(feature, people, model.name))
        notes += feature.notes
    _check_width(terms)
    progress(0.4, "Looking for proxies")
    design, every = Design(terms, in_group, outcome), list(range(len(terms)))
    halves = Halves(design, people)
    searching = watched(every, portion(progress, 0.5, 0.7), "Looking for proxies")
    proxies = [halves.alone(place, GROUP) for place in searching]
    used = [place for place in every if not (is_group[place] or (proxies[place] or 0) >= _RESTATES)]
    progress(0.7, "Dividing the gap among the features")
    parts = decompose(design, halves.products, people, used)
    progress(0.8, "Checking the model")
    found: Mapping[int, Part] = dict(zip(used, parts.contributions, strict=True))
    overlaps = dict(zip(used, parts.overlaps, strict=True))
    kept = dict(zip(used, effects_kept(design, parts.slopes, people.mass, used), strict=True))
    fitted = tuple(
        Fitted(
            term.name,
            found.get(place),
            proxies[place],
            overlaps.get(place, 0),
            kept.get(place, 0),
            place in found and (is_score[place] or (halves.alone(place, OUTCOME) or 0) >= _RESTATES),
        )
        for place, term in enumerate(watched(terms, portion(progress, 0.85, 1), "Checking the model"))
    )
    areas = halves.together(used, OUTCOME), halves.together(every, GROUP)
    return Fit(pair, fitted, parts, *areas, model.cut(threshold), tuple(notes))


def check_size(features: int, rows: int = 0) -> None:
    cure = f"Choose fewer with {option('feature')}"
    if features > MAX_FEATURES:
        raise InputError(f"There are {features:,} features, and the limit is {MAX_FEATURES}.", f"{cure}.")
    if features * rows > MAX_VALUES:
        problem = f"{features} features of {rows:,} rows are more than the limit of {MAX_VALUES:,} values."
        raise InputError(problem, f"{cure}, or use a random sample of the rows.")


def _check_width(terms: Sequence[Term]) -> None:
    if (width := sum(term.width for term in terms)) > MAX_COLUMNS:
        widest = [term.name for term in sorted(terms, key=lambda term: -term.width)[:3]]
        raise InputError(
            f"Together, the features need {width:,} model terms, and the limit is {MAX_COLUMNS}.",
            f"Leave out the features with the most categories, such as {listed(widest)}, or merge their "
            "values.",
        )


def _rows(model: Model, pair: Pair, threshold: float | str | None) -> tuple[np.ndarray, ...]:
    """Returns the rows in the two rates' denominators, whether each is in the group, and each outcome."""
    grid, (share,) = model.grid, pair.metric.shares
    by = tuple(place for place, one in enumerate(model.people.attributes) if one.name in pair.tally.by)
    group, cell = grid.group_of_rows(pair.tally, by), grid.outcomes(model.decisions(threshold))
    rows = np.flatnonzero((share.among > 0)[cell] & ((group == pair.group) | (group == pair.reference)))
    outcome = share.of.astype(np.int8)[cell[rows]]
    if outcome.min() == outcome.max():
        raise InputError(
            f"The {pair.metric.name} is {outcome[0]:.0%} in both groups, so there is no gap to explain.",
            "Check the threshold and the positive value, or choose another metric.",
        )
    return rows, (group[rows] == pair.group).astype(np.int8), outcome


def _follows_score(feature: Encoded, people: People, model: str) -> bool:
    if feature.kind != "number" or (score := people.scores.get(model)) is None:
        return False
    known = ~np.isnan(feature.values)
    values, score = feature.values[known], score[known]
    if len(values) < 10 or not (np.ptp(values) and np.ptp(score)):
        return False
    return bool(abs(np.corrcoef(values, score)[0, 1]) >= _IS_THE_SCORE)
