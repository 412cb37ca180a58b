"""Finds the columns that seem to come after the decision, and so are not default features."""

import numpy as np

from fairness_core.audit.case import AuditCase
from fairness_core.audit.guessing.decisions import decisions_and_scores
from fairness_core.learning.choosing import in_file, usable_features
from fairness_core.tables.guessing import Chooser, Profile, profiles
from fairness_core.tables.values.spelling import NO_VALUE, fold_number

CHECK_TIMING = (
    "Check that each feature was known before the decision. One that came later, such as the pay that was "
    "offered, makes the result wrong."
)
_LATER = (
    "actual|reali[sz]ed|interest rate|rate spread|sale (?:value|price)|"
    "(?:starting|offered|offer) (?:salary|pay|wage)|(?:salary|pay|wage) offered|"
    "(?:rejection|reject|denial|decline|refusal) reasons?"
)
_EARLIER = "prior|previous|past|current|existing"
_PLAINLY = 3.5
_NEARLY_ALL = 0.99
_MOST = 0.9
_BY_CHANCE = 1e-4


def later_columns(case: AuditCase) -> list[str]:
    """Returns the usable columns that are a decision, are filled in for only one decision, or are named like
    its result. Other later columns cannot be recognised.
    """

    def find() -> list[str]:
        roles, columns = case.roles, profiles(case.table)
        guesses = decisions_and_scores(Chooser(columns, {}))
        names = {one.name for one in guesses if "prediction" in one.options and one.fit >= _PLAINLY}
        names |= {*in_file(case.table, *roles.prediction)}
        decisions = [one for one in columns if one.name in names and one.has_two_classes]
        usable = usable_features(case.table, [*roles.models, *roles.group, roles.label])
        return [
            one.name
            for one in columns
            if one.name in usable
            and (
                one in decisions
                or (one.is_called(_LATER) and not one.is_called(_EARLIER))
                or any(_is_filled_for_one(one, decision) for decision in decisions)
            )
        ]

    return case.remember("later columns", None, find)


def _is_filled(one: Profile) -> np.ndarray:
    return one.column.spread(np.array([fold_number(value) not in NO_VALUE for value in one.column.values]))


def _is_filled_for_one(one: Profile, decision: Profile) -> bool:
    """Says whether the column has values only for people with the same decision, beyond chance."""
    known = _is_filled(decision)
    filled = _is_filled(one)[known]
    if filled.all() or not filled.any():
        return False
    _, spelling = np.unique([fold_number(value) for value in decision.column.values], return_inverse=True)
    decided = decision.column.spread(spelling)[known]
    usual = decided == np.bincount(decided[filled]).argmax()
    is_alike = usual[filled].mean() >= _NEARLY_ALL and usual[~filled].mean() < _MOST
    return bool(is_alike and usual.mean() ** filled.sum() < _BY_CHANCE)
