"""A first guess at what the columns mean, from their names and their first rows."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.roles import Roles
from fairness_core.base.errors import InputError
from fairness_core.base.prose import words_of
from fairness_core.tables import Column, Table, bands, binary, categories, numbers
from fairness_core.tables.options import columns_named

_WORDS = {
    "group": "race rac ethnicity ethnic sex gender group age agep religion disability "
    "nationality marital veteran",
    "label": "label true truth actual outcome target observed recid recidivism repaid default defaulted y",
    "prediction": "prediction predicted pred yhat hat decision selected hired approved accepted admitted "
    "advanced flagged recommended result status model p",
    "score": "score scores probability prob proba risk decile rating logit",
    "count": "count counts n freq frequency people number",
    "weight": "weight weights wt wgt pwgtp",
    "selected": "selected hired approved accepted admitted advanced passed hires offers",
    "total": "total applicants applications candidates assessed considered n",
}
_MOST_VALUES = 30
_MOST_GROUPS_GUESSED = 2
_MOST_RIVALS = 5
_AGE_EDGES = (25.0, 45.0, 65.0)


@dataclass(frozen=True, eq=False)
class _Look:
    """`values` holds a column's numbers, and is None if it is text."""

    name: str
    words: frozenset[str]
    distinct: int
    is_yes_or_no: bool
    values: np.ndarray | None

    def is_called(self, role: str) -> bool:
        """A letter counts only as the whole name, so RAC1P is no `p`; nor is `veteran_status` a decision."""
        words = {word for word in self.words if len(word) > 1} or self.words
        is_other_kind = role in ("prediction", "label") and self.is_called("group")
        return not is_other_kind and not words.isdisjoint(_WORDS[role].split())

    def is_only_called(self, role: str) -> bool:
        """So that `n` is a count, and `n_children` is not."""
        return self.is_called(role) and self.words <= {
            *_WORDS[role].split(),
            "of",
            "num",
            "n",
            "sample",
            "survey",
        }

    @property
    def is_counts(self) -> bool:
        return (
            self.values is not None
            and not self.is_yes_or_no
            and bool((self.values % 1 == 0).all() and (self.values >= 0).all())
        )


def guess_roles(table: Table) -> Roles:
    head = table.head()
    free = [_look(head[name]) for name in table.columns]
    has_height = any("height" in look.words for look in free)
    roles: dict[str, object] = {}

    def claim(role: str, fits: Callable[[_Look], object]) -> None:
        if role not in roles and (found := next(filter(fits, free), None)):
            free.remove(found)
            roles[role] = found.name

    selected = [c for c in free if c.is_counts and c.is_called("selected")]
    if selected and any(c.is_counts and c.is_called("total") and c is not selected[0] for c in free):
        claim("selected", lambda c: c is selected[0])
        claim("total", lambda c: c.is_counts and c.is_called("total"))
    else:
        claim(
            "count",
            lambda c: c.values is not None and (c.is_counts or c.distinct == 1) and c.is_only_called("count"),
        )
        claim("weight", lambda c: c.values is not None and c.is_only_called("weight") and not has_height)
        claim(
            "prediction", lambda c: c.distinct <= 2 and c.words & {"pred", "predicted", "prediction", "hat"}
        )
        claim("label", lambda c: c.distinct <= 2 and c.is_called("label"))
        claim("prediction", lambda c: c.distinct <= 2 and c.is_called("prediction"))
        if "prediction" not in roles:
            claim("score", lambda c: c.values is not None and c.is_called("score"))
        if not roles.keys() & {"prediction", "score"}:
            claim("prediction", lambda c: c.distinct <= 10 and c.is_called("prediction"))
        if not roles.keys() & {"prediction", "score"}:
            if sum(c.is_yes_or_no and not c.is_called("group") for c in free) > 1:
                claim("label", lambda c: c.is_yes_or_no and not c.is_called("group"))
            claim("prediction", lambda c: c.is_yes_or_no and not c.is_called("group"))
        if not roles.keys() & {"prediction", "score"} and "label" in roles:
            roles["prediction"] = roles.pop(
                "label"
            )  # an "outcome" with no decision beside it is the decision
    named = [c for c in free if c.is_called("group") and (c.distinct <= _MOST_VALUES or c.values is not None)]
    others = [c for c in free if c.values is None and 2 <= c.distinct <= _MOST_VALUES]
    groups = sorted(named, key=lambda c: c.distinct > _MOST_VALUES)[:_MOST_GROUPS_GUESSED] or others[:1]
    return Roles().replaced(roles | {"group": [look.name for look in groups]})


def guess_rivals(table: Table, roles: Roles) -> list[str]:
    """Other models' columns: unused ones that look like the audited model's."""
    head, used = table.head(), columns_named(roles)
    looks = [_look(head[name]) for name in table.columns if name not in used]
    if roles.score:
        return [look.name for look in looks if look.values is not None and look.is_called("score")]
    if not roles.prediction:
        return []
    own = _look(head[table.resolve(roles.prediction[0])])
    alike = [look for look in looks if look.distinct == 2 and look.is_yes_or_no == own.is_yes_or_no]
    is_named = own.is_called("prediction")
    return [
        look.name
        for look in alike
        if look.is_called("prediction") == is_named
        and not look.is_called("group")
        and not look.is_called("label")
    ][:_MOST_RIVALS]


def values_of(table: Table, name: str) -> tuple[str, ...]:
    """A column's values, for a person to pick from; none where they are too many."""
    try:
        found = categories(table.read([name])[name])
    except InputError:
        return ()
    return (*found.names, *filter(None, found.unknown))


def bands_of(table: Table, name: str, edges: object) -> tuple[str, ...]:
    """The bands that a column is cut into, for a person to pick from; none where it cannot be cut so."""
    try:
        cuts = Roles().replaced({"bands": {name: edges}}).bands[name]
        return bands(numbers(table.read([], numeric=[name])[name]), cuts).names
    except InputError:
        return ()


def guess_edges(column: Column) -> tuple[float, ...] | None:
    """Bands for a numeric attribute: none needed (empty) if it has few values, and None if it is text."""
    look = _look(column)
    if look.values is None or look.distinct <= 2:
        return None
    if look.distinct <= _MOST_VALUES:
        return ()
    if look.words & {"age", "agep"}:
        return _AGE_EDGES
    if "id" in look.words:
        return ()
    return tuple(sorted({float(f"{edge:.3g}") for edge in np.quantile(look.values, [0.25, 0.5, 0.75])}))


@dataclass(frozen=True)
class Scale:
    """The stops of a threshold slider."""

    low: float
    high: float
    step: float
    start: float

    def stops_at(self, value: float) -> bool:
        return self.nearest(value) == value

    def nearest(self, value: float) -> float:
        return round(round(min(max(value, self.low), self.high) / self.step) * self.step, 12)


def score_scale(score: np.ndarray) -> Scale:
    low, high = float(score.min()), float(score.max())
    if low >= 0 and high <= 1 and high - low > 0.2:
        return Scale(0.0, 1.0, 0.01, 0.5)
    step = 10.0 ** math.floor(math.log10((high - low) / 40)) if high > low else 1.0
    step = max(step, 1.0) if (score % 1 == 0).all() else step
    stops = (math.floor(low / step), math.floor(high / step) + 1, 1, round(float(np.median(score)) / step))
    return Scale(*(float(f"{stop * step:.12g}") for stop in stops))


def _look(column: Column) -> _Look:
    words = frozenset(words_of(column.name))
    distinct, is_yes_or_no, values = len(column.distinct), False, None
    with suppress(InputError):
        distinct = len(categories(column).names)
    with suppress(InputError):
        is_yes_or_no = bool((binary(column).codes >= 0).any())
    with suppress(InputError):
        found = numbers(column).values
        values = found[np.isfinite(found)] if np.isfinite(found).any() else None
    return _Look(column.name, words, min(distinct, 2) if is_yes_or_no else distinct, is_yes_or_no, values)
