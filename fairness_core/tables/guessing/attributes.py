"""Which columns hold the groups that people belong to."""

from collections.abc import Sequence

from fairness_core.tables.guessing.choosing import SURE
from fairness_core.tables.guessing.profiles import Profile

SEX = "sex|gender|geschlecht|sexe|sexo"
RACE = "race|rac 1 p|racial"
ETHNICITY = "ethnicity|ethnic|hispanic"
AGE = "age|agep"
_OTHERS = "religion|disability|disabled|veteran|nationality|national origin|marital|caste|sexual orientation"
_UNNAMED = "^group$|sensitive|protected|demographic"
PROTECTED = "|".join((SEX, RACE, ETHNICITY, AGE, _OTHERS, _UNNAMED))
"""The names of columns that describe who a person is."""
CONTROL = "control|holdout|hold out|placebo|baseline|treatment|treated|variant|no e ?mail"
"""The values of a column that names an experiment's arms."""

_NOT_THE_PERSONS = (
    "co applicant|coapplicant|co borrower|spouse|manager|recruiter|interviewer|reviewer|officer|doctor|"
    "victim|observed|tract|percent|pct|share|prob|probability|source|other text|"
    "(?:race|ethnicity)(?: name)? [2-9]"
)
_MEN, _WOMEN = "^(?:m|male|man|men)$", "^(?:f|female|woman|women)$"
_RACES = ("white|caucasian", "black|african", "asian", "hispanic|latino")
_MOST_GROUPS = 60


def protected_attributes(columns: Sequence[Profile]) -> list[Profile]:
    """Returns the best columns for sex and for race or ethnicity, or else the best other one."""
    own = [column for column in columns if not column.is_called(_NOT_THE_PERSONS)]
    best = [max(own, key=fit) for fit in (_as_sex, as_race) if own and max(map(fit, own)) >= SURE]
    if best and not any(column.holding(_RACES[-1]) for column in best):
        # United States forms ask about Hispanic origin apart from race.
        apart = [one for one in own if one not in best and _says_who_is_hispanic(one)]
        best += [max(apart, key=as_race)] if apart else []
    if not best and own and _as_other(other := max(own, key=_as_other)) >= SURE:
        best = [other]
    return [column for column in columns if column in best]


def could_be_groups(column: Profile) -> float:
    """For the choices of a question."""
    if not column.has_few(_MOST_GROUPS) or len(column.values) < 2 or column.is_probability:
        return 0
    return 2 if column.is_called(PROTECTED) else 1.5 if not column.finite.size else 1


def _says_who_is_hispanic(column: Profile) -> bool:
    is_named = column.is_called("hispanic") and column.is_yes_or_no
    return (
        column.has_few(8) and len(column.values) > 1 and (is_named or bool(column.holding("no[nt] hispanic")))
    )


def _holds_sexes(column: Profile) -> bool:
    return bool(column.holding(_MEN) and column.holding(_WOMEN))


def _holds_races(column: Profile) -> bool:
    """Needs at least two races, and not only black and white, which may be colours."""
    found = [bool(column.holding(race)) for race in _RACES]
    return sum(found) >= 2 and (any(found[2:]) or bool(column.holding("caucasian|african")))


def _as_sex(column: Profile) -> float:
    return _fit(column, {SEX: 3.5}, _holds_sexes(column))


def as_race(column: Profile) -> float:
    names = {f"(?:{RACE}).*(?:{ETHNICITY})": 4.5, RACE: 4, ETHNICITY: 3.5}
    return _fit(column, names, _holds_races(column))


def _fit(column: Profile, names: dict[str, float], by_values: bool) -> float:
    """A column that lists the sexes and then the races counts each person twice."""
    if not column.has_few(_MOST_GROUPS) or (_holds_sexes(column) and _holds_races(column)):
        return 0
    fit = column.by_name(names) + by_values if column.by_name(names) else SURE * by_values
    return fit and fit + 0.4 * column.is_called("derived") + 0.2 * (not column.finite.size)


def _as_other(column: Profile) -> float:
    if column.is_called(AGE) and column.is_amount:
        return SURE * column.is_called(
            f"^(?:(?:applicant|candidate|customer|patient) )?(?:{AGE})(?: years)?$"
        )
    if not column.has_few(_MOST_GROUPS) or column.holding(f"{CONTROL}|train|training|validation"):
        return 0
    return column.by_name({_UNNAMED: 5, _OTHERS: 4, AGE: 3.5})
