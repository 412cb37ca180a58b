"""Reads the people of an audit from a table, given the roles of its columns."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from fairness_core.audit.features import WithFeatures
from fairness_core.audit.people import People
from fairness_core.audit.probable.mistaken import about_probabilities, pointing_to_probable
from fairness_core.audit.roles import Roles
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress, silent
from fairness_core.tables import Table
from fairness_core.tables.dataset import Dataset, read_dataset

MAX_ATTRIBUTES = 12
SELECTED = "selected"
ORDER = ("group", "label", "prediction", "score", "count", "total", "weight", "person")


def read_people(
    table: Table, roles: Roles, *, join: Table | None = None, progress: Progress = silent
) -> People:
    roles = with_tier(roles)
    check_roles(roles)
    with pointing_to_probable(roles.group):
        data = read_dataset(table, roles, join=join, first=ORDER, progress=progress)
    return people_in(data, roles, attributes=tuple(data.columns["group"].values()))


def people_in(data: Dataset, roles: Roles, **groups: Any) -> People:
    """Builds the people from a dataset. `groups` are the fields of `People` that give each person's group."""
    classes = {**data.columns["label"], **data.columns["prediction"]}
    people = People(
        **groups,
        label=data.one("label").codes if roles.label else None,
        decisions={name: found.codes for name, found in data.columns["prediction"].items()},
        scores={name: found.values for name, found in data.columns["score"].items()},
        features=data.columns.get("feature", {}),
        count=data.one("total" if roles.total else "count"),
        **{role: data.one(role) for role in ("weight", "person", "tier", "stratum", "fold")},
        rows=data.ledger.account(),
        join=data.join,
        positives={name: found.positive for name, found in classes.items()},
        warnings=(
            *about_probabilities(data),
            *data.warnings,
            *_about_gaps(data, bool(roles.count or roles.total)),
        ),
    )
    account, keep = data.ledger.account(), data.ledger.keep
    if not keep.all():
        people = people.take(keep)
    if roles.selected:
        people = _split_totals(people, data.one("selected")[keep])
    if people.count is not None:
        people = people.take(people.count > 0)
    if not len(people):
        raise InputError(
            f"Nobody is left to audit in the {account.read:,} rows read.{account.reasons}",
            "Check the choice of columns and of groups.",
        )
    if people.weight is not None and not 1e-30 < people.weight.max() < 1e30:
        unit = 2.0 ** (math.frexp(people.weight.max())[1] - 1)  # a power of two changes no digit
        people = replace(people, weight=people.weight / unit, weight_unit=unit)
    return people


def with_tier(roles: Roles) -> Roles:
    """If only tiers are given, they are also the decisions.

    `positive` names the tiers that count as selected.
    """
    is_alone = roles.tier and not (roles.prediction or roles.score or roles.total)
    return roles.replaced({"prediction": roles.tier}) if is_alone else roles


def needs_known_groups(subject: str, cure: str) -> InputError:
    return InputError(f"{subject} needs each person's group, and only probabilities are given.", cure)


def check_roles(roles: Roles) -> None:
    if roles.probable:
        cure = f"Give {option('group')} in place of {option('probable')}, which only the main audit can use."
        raise needs_known_groups("This step", cure)
    if not roles.group:
        raise InputError(
            "No group column is chosen.",
            f"Give {option('group')}, such as sex or race. To audit with only a probability for each group, "
            f"give {option('probable')}.",
        )
    if len(roles.group) > MAX_ATTRIBUTES:
        raise InputError(f"{len(roles.group)} group columns are chosen.", f"Choose {MAX_ATTRIBUTES} at most.")
    check_outcomes(roles)


def check_outcomes(roles: Roles) -> None:
    if bool(roles.selected) != bool(roles.total):
        raise InputError(
            "Only one of selected and total is given.",
            f"Give both {option('selected')} and {option('total')}.",
        )
    if roles.total and (roles.prediction or roles.score or roles.count or roles.label):
        raise InputError(
            "The selected and total columns already give the decisions and the counts. They cannot be used "
            "with a decision, score, count or true label column.",
            "Leave out those other columns, or give a decision and a count column in place of selected and "
            "total.",
        )
    if not (roles.prediction or roles.score or roles.total or isinstance(roles, WithFeatures)):
        raise InputError(
            "No column holds the decisions.",
            f"Give {option('prediction')}, or {option('score')} with {option('threshold')}, or "
            f"{option('selected')} with {option('total')}.",
        )
    if clash := {*roles.prediction, *roles.score, roles.label} & set(roles.group):
        raise InputError(
            f"{listed(clash)} is both a group column and an outcome.", "Give each column one role."
        )
    if roles.label in (*roles.prediction, *roles.score):
        raise InputError(
            f"{listed([roles.label])} is both the decision and the true label.",
            "Choose another column for one of them, or audit without true labels.",
        )


def _split_totals(people: People, selected: np.ndarray) -> People:
    """Splits each row of selected and total into two rows of counts."""
    assert people.count is not None
    if (over := np.flatnonzero(selected > people.count)).size:
        raise InputError(
            f"A row has {selected[over[0]]:,.0f} selected out of a total of {people.count[over[0]]:,.0f}.",
            "Check that the selected and total columns are not swapped.",
        )
    size = len(people)
    return replace(
        people.take(np.tile(np.arange(size), 2)),
        decisions={SELECTED: np.repeat(np.array([1, 0], np.int8), size)},
        count=np.concatenate([selected, people.count - selected]),
    )


def _about_gaps(data: Dataset, are_counts: bool) -> list[str]:
    """Warns of rows that are left out.

    A few people matter little, but one row of counts may be most of a group.
    """
    account = data.ledger.account()
    return [
        f"{count:,} of {account.read:,} rows are left out for {reason}. "
        + "Each of these rows is a count, so it may stand for many people. " * are_counts
        + "If those people differ from the rest, every rate is biased."
        for reason, count in account.left_out.items()
        if reason in data.gaps and (are_counts or count > 0.05 * account.read)
    ]
