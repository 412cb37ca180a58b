"""The EEO-1 categories, and which of the group columns hold them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairness_core.audit.impact.local_law_144 import RACE_COLUMN, SEX_COLUMN
from fairness_core.tables import Categories
from fairness_core.tables.values.spelling import fold

MOST_SPELLINGS = 40
"""A column with more values than this is not searched for several spellings of one thing."""
HISPANIC = "Hispanic or Latino"
HISPANIC_COLUMN = re.compile(r"hisp|latin[oaxe]", re.IGNORECASE)
_LATINO = r"latin(?:[oaxe]|o a|a o|o latina)"
_HISPANIC = rf"(?:hispanic(?: {_LATINO})?|{_LATINO}(?: hispanic)?)(?: origin)?"
_NOT_HISPANIC = rf"\bno[nt] ?{_HISPANIC}\b"
_NATIVE = r"(?:american indian|native american|alaskan? native|native alaskan)"

# Each category's usual spellings, as `_words` writes them.
SEXES = {"Male": r"m|males?|m[ae]n", "Female": r"f|females?|wom[ae]n"}
RACES = {
    HISPANIC: rf"{_HISPANIC}(?: (?:of )?any race)?",
    "White": r"white|caucasian|white caucasian|caucasian white",
    "Black or African American": r"black|african american|black african american|african american black",
    "Native Hawaiian or Other Pacific Islander": (
        r"(?:(?:native )?hawaiian )?(?:other )?pacific islander|native hawaiian|nho?pi"
    ),
    "Asian": r"asian(?: american)?",
    "American Indian or Alaska Native": rf"{_NATIVE}(?: {_NATIVE})?|ai ?an",
    "Two or More Races": r"(?:two|2)(?: more(?: races)?| races)|multi ?racial|multiple races|mixed race",
}


@dataclass(frozen=True)
class Columns:
    """Positions among the group columns. The `ethnicity` column says only who is Hispanic or Latino.

    The `unclear` column is named like an ethnicity column, but its values cannot be interpreted.
    """

    sex: int | None
    race: int | None
    ethnicity: int | None
    unclear: int | None

    @property
    def used(self) -> tuple[int | None, ...]:
        return self.sex, self.race, self.ethnicity


def _words(name: str) -> str:
    """Removes punctuation, "or", "and", and the country that applicant-tracking systems add."""
    text = re.sub(r"\((?:united states|usa?)\b[^()]*\)", " ", fold(name))
    return " ".join(word for word in re.findall(r"\w+", text.replace("_", " ")) if word not in ("or", "and"))


def official(name: str, categories: Mapping[str, str]) -> str | None:
    """Returns the category in `SEXES` or `RACES` that a group's name stands for, if any."""
    words = " ".join(re.sub(rf"{_NOT_HISPANIC}|\balone\b", " ", _words(name)).split())
    return next((one for one, spellings in categories.items() if re.fullmatch(spellings, words)), None)


def synonyms(names: Sequence[str]) -> list[list[str]]:
    """The sets of a column's values that name one category, such as F and Female."""
    found = []
    for categories in (SEXES, RACES):
        meant = {name: official(name, categories) for name in names}
        if len(set(meant.values()) - {None}) > 1:
            found += [[name for name in names if meant[name] == category] for category in categories]
    return [alike for alike in found if len({fold(name) for name in alike}) > 1]


def _is_hispanic(column: str, name: str) -> bool | None:
    """Returns None if the value does not say."""
    words = _words(name)
    if re.fullmatch(rf"(?:yes )?{_HISPANIC}", words):
        return True
    if re.fullmatch(rf"(?:no )?{_NOT_HISPANIC}", words):
        return False
    if not HISPANIC_COLUMN.search(column) or re.search(r"(?<![a-z])no[nt][ _-]?(hisp|latin)", fold(column)):
        return None
    answers = dict.fromkeys(["yes", "y", "true", "1", "1 0"], True)
    return (answers | dict.fromkeys(["no", "n", "false", "0", "0 0"], False)).get(words)


def _is_ethnicity(column: Categories) -> bool:
    answers = {_is_hispanic(column.name, name) for name in column.names}
    has_races = any(official(name, RACES) not in (None, HISPANIC) for name in column.names)
    return not has_races and (answers >= {True, False} or answers in ({True}, {False}))


def find_columns(attributes: Sequence[Categories]) -> Columns:
    """Finds the columns mainly by their values.

    A column with an unrelated name needs two EEO-1 categories.
    """

    def best(named: re.Pattern[str], categories: Mapping[str, str], *taken: int | None) -> int | None:
        fits = {}
        for place, column in enumerate(attributes):
            found = len({official(name, categories) for name in column.names} - {None})
            is_named = bool(named.search(column.name))
            if place not in taken and (is_named or found >= 2):
                fits[place] = (found, is_named)
        return max(fits, key=fits.__getitem__, default=None)

    ethnicity = next((place for place, column in enumerate(attributes) if _is_ethnicity(column)), None)
    sex = best(SEX_COLUMN, SEXES, ethnicity)
    race = best(RACE_COLUMN, RACES, ethnicity, sex)
    rest = {place: one.name for place, one in enumerate(attributes) if place not in (sex, race, ethnicity)}
    unclear = next((place for place, name in rest.items() if may_be_ethnicity(name)), None)
    return Columns(sex, race, ethnicity, unclear if ethnicity is None else None)


def may_be_ethnicity(column: str) -> bool:
    return bool(HISPANIC_COLUMN.search(column) or "ethnic" in column.lower())


def with_ethnicity(race: Categories, ethnicity: Categories) -> Categories:
    """Moves everyone who is Hispanic or Latino into that category. Everyone else keeps their race."""
    own = (name for name in race.names if official(name, RACES) == HISPANIC)
    names = tuple(dict.fromkeys([*race.names, hispanic := next(own, HISPANIC)]))
    is_hispanic = np.array([*(bool(_is_hispanic(ethnicity.name, name)) for name in ethnicity.names), False])
    codes = np.where(is_hispanic[ethnicity.codes], names.index(hispanic), race.codes)
    return replace(race, names=names, codes=codes)


def in_official_order(column: Categories, categories: Mapping[str, str]) -> Categories:
    """Sorts the groups in EEO-1 order, with other groups last. The spellings do not change."""
    order = [*categories, None]
    names = tuple(sorted(column.names, key=lambda name: order.index(official(name, categories))))
    recoding = np.array([*map(names.index, column.names), -1], np.int32)
    return replace(column, names=names, codes=recoding[column.codes])
