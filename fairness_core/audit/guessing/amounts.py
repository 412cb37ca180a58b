"""Which columns count people, and which weigh them."""

from collections.abc import Sequence

import pandas as pd

from fairness_core.tables.guessing import Choice, Chooser, Profile

_SELECTED = {
    "not|rejected|rejections|denied|denials|declined|below": 3,
    "selected|selections|sel|above(?: the)? median": 5,
    "hired|hires|approved|approvals|accepted|admitted|admits|advanced|passed|offers|offered|promoted": 4,
    "interviewed|shortlisted|positives?": 3.5,
}
_TOTAL = {
    "applicants|applications|applied|candidates|assessed|scored|considered|individuals|people": 4,
    "total|^n$|^count$|^number$": 3,
}
_NOT_A_COUNT = "rate|ratio|percent|percentage|pct|share|unknown|score|amount|year"
_COUNT = "^(?:n|count|counts|cnt|freq|frequency|people|headcount|(?:n|num|number|count)(?: of)? (?:{}))$"
_PEOPLE = "people|persons|applicants|applications|candidates|rows|records|cases|individuals"
_SURVEY_WEIGHT = (
    "(?:sample|sampling|survey|case|design|final) (?:weights?|wts?|wgt)|pweight|pwgtp|perwt|wtfinl|asecwt"
)
_MOST_VALUES = 60


def totals(chooser: Chooser) -> list[Choice]:
    """Returns pairs of columns that give the number selected and the total."""
    amounts = [one for one in chooser.free if _could_count(one) and not one.is_called(_NOT_A_COUNT)]
    parts = {one: fit for one in amounts if (fit := one.by_name(_SELECTED))}
    wholes = {one: fit for one in amounts if one not in parts and (fit := one.by_name(_TOTAL))}
    return [
        Choice(
            f"{part.name} of {whole.name}",
            f"{part.shown}, of {whole.shown}",
            {"selected": part.name, "total": whole.name},
            fit + its - 3 if _are_cells(chooser.columns, [*parts, *wholes]) else 2,
        )
        for part, fit in parts.items()
        for whole, its in wholes.items()
        if not (part.numbers > whole.numbers).any()
    ]


def as_count(column: Profile, columns: Sequence[Profile]) -> float:
    """Scores a column as a count. The guess is sure only if each row is a different cell of a table."""
    if not (column.is_called(_COUNT.format(_PEOPLE)) and _could_count(column) and column.is_whole):
        return 0
    return 4 if _are_cells(columns, [column]) else 2


def as_weight(column: Profile, columns: Sequence[Profile]) -> float:
    """Scores a column as survey weights. A column named only `weight` may hold body weight."""
    if not column.is_amount or column.finite.min() < 0:
        return 0
    if column.is_called(_SURVEY_WEIGHT):
        return 4
    if not column.is_called("^(?:weights?|wts?|wgt|w|fnlwgt|ipw)$"):
        return 0
    values = column.finite
    is_bodily = values.min() >= 20 and values.max() <= 700 and values.std() < 0.4 * values.mean()
    return 0 if is_bodily or any(other.is_called("height|bmi") for other in columns) else 2


def _could_count(column: Profile) -> bool:
    return column.is_amount and column.finite.min() >= 0 and not column.is_identifier


def _are_cells(columns: Sequence[Profile], counts: Sequence[Profile]) -> bool:
    """Says whether the rows are cells of a table: no column identifies people, and no two rows are alike."""
    others = [one for one in columns if one not in counts and not one.is_called("rate|ratio")]
    is_personal = (
        one.is_called("id|email") or (len(one.column.distinct) > max(_MOST_VALUES, one.column.size / 2))
        for one in others
    )
    rows = pd.DataFrame({one.name: one.column.codes for one in others})
    return not any(is_personal) and not rows.duplicated().any()
