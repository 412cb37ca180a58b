"""Which columns hold the probabilities of groups. Nobody's group is inferred here or elsewhere."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fairness_core.audit.probable.adding_up import rounding_slack
from fairness_core.tables.guessing import SURE, Choice, Chooser, Profile
from fairness_core.tables.guessing.attributes import as_race
from fairness_core.tables.guessing.profiles import in_words

_RACES = {
    "American Indian or Alaska Native": "aian|aiana|ai an|native american|american indian|amind|native$",
    "Asian or Pacific Islander": "api|aapi|asian (?:or )?pacific islander|asian pi",
    "Pacific Islander": "nhpi|nhopi|pacific islander",
    "Two or more races": "multi? other|multi|mult|multiple|multiracial|mixed|2 ?p?races?|two or more",
    "Asian": "asian|asi",
    "Black": "black|bla|blk|african american|afam",
    "White": "white|whi|wht|caucasian",
    "Hispanic": "hispanic|hisp|his|latino|latinx",
    "Other": "other|oth",
}
_SEXES = {"Female": "female|woman|women", "Male": "male|man|men"}
_GROUPS = _RACES | _SEXES
_PROBABILITY = "p|pr|prob|probs|proba|probability|pred|posterior|post|bisg|bifsg|proxy"
_BEST = "bisg|bifsg|posterior"
_OF_A_PLACE = "tract|county|zip|zcta|block|area|geo|population|pop|share|pct|percent|perc|surname|name"
_NOT_THE_PERSONS = "co|coapplicant|spouse"
_INFERRED = "pred|predicted|bisg|bifsg|proxy|likely|likeliest|imputed|inferred|estimated|max"
_RUN_TOGETHER = re.compile(r"\b(pct|prob|pr|p)(?=white|black|hispanic|asian|api|aian)")


def group_of(column: str) -> str | None:
    """Returns the group in a column's name, such as Black for `p_black` or `pred.bla`."""
    return _parts(column)[0]


def named(columns: Iterable[str], known: Mapping[str, str] | None = None) -> dict[str, str]:
    """Keys each column by its group's name, or by the column's name if the group is unclear or repeated."""
    groups = {column: (known or {}).get(column) or group_of(column) for column in columns}
    found = list(groups.values())
    return {(name if name and found.count(name) == 1 else column): column for column, name in groups.items()}


def is_named_as_probability(column: str) -> bool:
    group, rest = _parts(column)
    return bool(group and group != "Other" and re.search(rf"\b(?:{_PROBABILITY})\b", rest))


def settle(chooser: Chooser) -> bool:
    """Returns whether probabilities replace the groups, or still might. A column of races has priority.

    In the answers, an empty `probable` asks for the most likely columns, and None says that there are none.
    """
    if "probable" in chooser.options:
        if chooser.options["probable"] == {} and (likely := likeliest_set(chooser.free)):
            chooser.take(likely.options)
        return chooser.options["probable"] is not None
    if "group" in chooser.options or not (sets := probability_sets(chooser.free)):
        return False
    members = {name for one in sets for name in one.options["probable"].values()}
    own = [one for one in chooser.free if one.name not in members and not one.is_called(_INFERRED)]
    if any(as_race(one) >= SURE for one in own):
        return False
    text = "Do these columns hold each person's probability of being in a group?"
    chooser.settle("probable", sets, text, "No, use a column of groups")
    return True


def likeliest_set(columns: Sequence[Profile]) -> Choice | None:
    return max(probability_sets(columns), key=lambda choice: choice.fit, default=None)


def without_probabilities(columns: Sequence[Profile]) -> list[Profile]:
    """Drops the columns that are clearly group probabilities, so they are not taken for scores or groups."""
    sure = (one.options["probable"] for one in probability_sets(columns) if one.fit >= SURE)
    names = {name for by_group in sure for name in by_group.values()}
    return [column for column in columns if column.name not in names]


def probability_sets(columns: Sequence[Profile]) -> list[Choice]:
    """Columns that are named alike, one for each group. A set is sure if it is named as such and adds up."""
    sets: dict[tuple[str, bool], dict[str, Profile]] = {}
    for column in columns:
        group, rest = _parts(column.name)
        if group and column.is_amount and not column.is_called(_NOT_THE_PERSONS) and _is_in_range(column):
            sets.setdefault((rest, group in _SEXES), {}).setdefault(group, column)
    return [
        Choice(
            ", ".join(one.name for one in found.values()),
            f"the probabilities of {', '.join(found)}",
            {"probable": {group: one.name for group, one in found.items()}},
            fit,
        )
        for (rest, _), found in sets.items()
        if (fit := _fit(rest, found))
    ]


def _parts(column: str) -> tuple[str | None, str]:
    """The group, and the rest of the name."""
    words = re.sub(r"\b(?:non|not) hispanic\b|\bnh\b", "", _RUN_TOGETHER.sub(r"\1 ", in_words(column)))
    if not re.search(r"\b(?:non|not)\b", words):
        for group, pattern in _GROUPS.items():
            rest, count = re.subn(rf"\b(?:{pattern})\b", "", words.strip())
            if count:
                return group, " ".join(rest.split())
    return None, words


def _is_in_range(column: Profile) -> bool:
    """A few codes such as -1 for a name that was not matched do not rule a column out."""
    return bool(((column.finite >= 0) & (column.finite <= 100)).mean() > 0.8)


def _fit(rest: str, found: dict[str, Profile]) -> float:
    def says(pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", rest) is not None

    if found.keys() == {"Other"}:
        return 0
    if len(found) == 1:
        return 2 * says(_PROBABILITY) * next(iter(found.values())).is_probability
    values = np.column_stack([one.numbers for one in found.values()])
    total, slack = np.nansum(values[np.isfinite(values).any(axis=1)], axis=1), rounding_slack(len(found))
    total = total / 100 if np.median(total) > 2 else total
    if (total > 1 + slack).mean() > 0.2:
        return 0
    if found.keys() <= _SEXES.keys():  # they may be the output of a model that predicts sex
        return 2
    is_plain = says(_PROBABILITY) or (not rest and (abs(total - 1) <= slack).mean() > 0.8)
    # The shares of a neighbourhood, or of a surname, are only inputs to a person's probabilities.
    return SURE + 1 + says(_BEST) if is_plain and (says(_BEST) or not says(_OF_A_PLACE)) else 2
