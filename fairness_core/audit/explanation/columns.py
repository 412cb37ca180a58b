"""Chooses the columns that serve as features in an explanation."""

from typing import NamedTuple

from fairness_core.audit.case import AuditCase
from fairness_core.audit.explanation.fitting import check_size
from fairness_core.audit.explanation.options import Explaining
from fairness_core.audit.guessing.decisions import as_score, true_labels
from fairness_core.audit.later import CHECK_TIMING, later_columns
from fairness_core.audit.reading import with_tier
from fairness_core.base.errors import InputError, listed
from fairness_core.learning.choosing import about_left_out, check_some, in_file, usable_features
from fairness_core.tables.guessing import Chooser, profiles

_LIKELY = 3.5
"""A guess of at least this strength marks a column as a model's score, or as a true label such as
`repaid`.
"""


class Chosen(NamedTuple):
    """The features, spelled as in the file. `codes` are those whose numbers stand for categories."""

    features: tuple[str, ...]
    codes: tuple[str, ...]
    notes: tuple[str, ...]


def barred_columns(case: AuditCase) -> list[str]:
    """Returns the columns that cannot be features because they have another role."""
    roles = with_tier(case.roles)
    amounts = (roles.count, roles.weight, roles.selected, roles.total)
    return in_file(case.table, *roles.models, roles.label, *amounts, roles.person, roles.join_on)


def default_features(case: AuditCase) -> list[str]:
    """Returns the usable columns, except likely model outputs, true labels and columns that come after the
    decision. Those would hide the causes.
    """
    table, roles = case.table, case.roles

    def choose() -> list[str]:
        columns = profiles(table)
        outputs = [column.name for column in columns if as_score(column) >= _LIKELY]
        labels = [] if roles.label else true_labels(Chooser(columns, {}), None)
        outcomes = [label.name for label in labels if label.fit >= _LIKELY]
        return usable_features(table, [*_taken(case), *outputs, *outcomes, *later_columns(case)])

    return case.remember("default features", None, choose)


def chosen_features(case: AuditCase, own: Explaining) -> Chosen:
    table = case.table
    codes = tuple(table.resolve(name, "category") for name in own.category)
    named = [table.resolve(name, "feature") for name in own.feature] or default_features(case)
    features = tuple(dict.fromkeys([*named, *codes]))
    check_some(features)
    if clash := [name for name in barred_columns(case) if name in features]:
        raise InputError(
            f"{listed(clash)} cannot be a feature, because it has another role in the audit.",
            "Choose what was known about each person when the decision was made.",
        )
    check_size(len(features))
    notes = [] if own.feature else [*about_left_out(table, [*features, *_taken(case)]), CHECK_TIMING]
    return Chosen(features, codes, tuple(notes))


def _taken(case: AuditCase) -> list[str]:
    roles = case.roles
    return [*barred_columns(case), *in_file(case.table, *roles.group, roles.tier, roles.fold)]
