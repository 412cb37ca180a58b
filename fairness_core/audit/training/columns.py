"""Chooses the columns that serve as features in training."""

from fairness_core.audit.case import AuditCase
from fairness_core.audit.later import later_columns
from fairness_core.audit.same_people import about_same_people
from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.learning.choosing import about_left_out, check_some, in_file, usable_features

MAX_FEATURES = 500
_FEWEST_ROWS_EACH = 1.05
"""Lower than in an audit, because even a few repeats put people in both the training and the test rows."""


def barred_columns(case: AuditCase) -> list[str]:
    """Returns the columns that a model may never use. The audited model's own output is allowed."""
    roles = case.roles
    return in_file(
        case.table, *roles.group, roles.label, roles.count, roles.weight, roles.person, roles.join_on
    )


def default_features(case: AuditCase) -> list[str]:
    def choose() -> list[str]:
        return usable_features(case.table, [*_taken(case), *later_columns(case)])

    return case.remember("features to train on", None, choose)


def chosen_features(case: AuditCase, named: tuple[str, ...]) -> tuple[tuple[str, ...], list[str]]:
    """Returns the features, spelled as in the file, and any warnings about the choice."""
    table = case.table
    features = tuple(
        dict.fromkeys(table.resolve(name, "feature") for name in named) or default_features(case)
    )
    check_some(features)
    if len(features) > MAX_FEATURES:
        problem = f"There are {len(features):,} features, and the limit is {MAX_FEATURES}."
        raise InputError(problem, f"Name fewer with {option('feature')}.")
    if groups := [name for name in in_file(table, *case.roles.group) if name in features]:
        problem = (
            f"{listed(groups)} is a group column. Groups are used in training, but never to make a decision."
        )
        raise InputError(problem, "Leave it out of the features.")
    if clash := [name for name in barred_columns(case) if name in features]:
        problem = f"{listed(clash)} cannot be a feature, because it has another role."
        raise InputError(problem, "Choose what was known about each person before the decision.")
    return features, [] if named else about_left_out(table, [*features, *_taken(case)])


def about_repeats(case: AuditCase, rows: int) -> list[str]:
    consequence = (
        "The model is then trained and tested on the same people, so the guarantee does not hold. Give the "
        f"column as {option('person')}."
    )
    return about_same_people(case, rows, Message(consequence), _FEWEST_ROWS_EACH)


def _taken(case: AuditCase) -> list[str]:
    roles = case.roles
    return [*barred_columns(case), *in_file(case.table, *roles.models, roles.tier, roles.fold)]
