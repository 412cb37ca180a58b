"""Reads the people for a step whose outcome is an amount or a class, and not a yes-or-no decision."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fairness_core.audit.case import AuditCase
from fairness_core.audit.counts import Grid, Tally
from fairness_core.audit.features import with_features
from fairness_core.audit.findings.compute import check_has_groups
from fairness_core.audit.people import REPEATED_PEOPLE, People
from fairness_core.audit.reading import needs_known_groups
from fairness_core.audit.roles import Roles
from fairness_core.audit.same_people import about_unnamed_person
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.prose import counted
from fairness_core.stats.means import Sample
from fairness_core.tables import Column, RowAccount

ABOUT_PEOPLE = (
    "group",
    "count",
    "weight",
    "person",
    "join_on",
    "unknown",
    "known",
    "keep",
    "bands",
    "rename",
)
"""The roles that say who is audited, whatever the outcome is."""


def without_decisions(roles: Roles) -> Roles:
    if roles.probable:
        raise needs_known_groups("This step", f"Give {option('group')}.")
    if roles.total:
        raise InputError(
            "Each row gives how many people were selected out of a total, so a row has no single amount or "
            "class.",
            "Give a row for each person, or use a count column.",
        )
    return Roles().replaced({name: getattr(roles, name) for name in ABOUT_PEOPLE})


def read_columns(
    case: AuditCase, named: Mapping[str, Sequence[str]]
) -> tuple[People, dict[str, list[Column]]]:
    """Returns the people, and the unconverted columns that each option names."""
    table, roles = case.table, case.roles
    found = {role: [table.resolve(name, role) for name in names] for role, names in named.items()}
    every = [name for names in found.values() for name in names]
    others = [*roles.group, roles.count, roles.weight, roles.person]
    taken = [table.resolve(name) for name in others if name and table.has(name)]
    if clash := [name for name in dict.fromkeys(every) if [*every, *taken].count(name) > 1]:
        raise InputError(f"{listed(clash)} has more than one role.", "Give each column one role.")
    people = case.changed(roles=with_features(roles, tuple(every))).grid().people
    columns = {role: [people.features[name] for name in names] for role, names in found.items()}
    notes = about_unnamed_person(case, people.rows.read if people.rows else len(people))
    return replace(people, features={}, warnings=(*people.warnings, *notes)), columns


def leaving_out(people: People, gaps: Mapping[str, np.ndarray]) -> tuple[People, np.ndarray | slice]:
    """Leaves out the rows of each mask, and records its reason.

    Returns the people and the rows that are kept.
    """
    account = people.rows or RowAccount(len(people), len(people), {})
    keep, left_out, notes = np.ones(len(people), dtype=bool), dict(account.left_out), []
    for reason, mask in gaps.items():
        if count := int(np.count_nonzero(keep & mask)):
            keep &= ~mask
            left_out[reason] = count
        if count > 0.05 * account.read or (count and people.count is not None):
            notes.append(
                f"{count:,} of {account.read:,} rows are left out for {reason}. If those people differ from "
                "the rest, every figure is biased."
            )
    if keep.all():
        return replace(people, rows=account), slice(None)
    account = RowAccount(account.read, account.read - sum(left_out.values()), left_out)
    if not keep.any():
        problem = f"Nobody is left to audit in the {counted(account.read)} read.{account.reasons}"
        raise InputError(problem, "Check the choice of columns and of groups.")
    return replace(people.take(keep), rows=account, warnings=(*people.warnings, *notes)), keep


def rows_used(account: RowAccount) -> str:
    return f"The audit uses {account.used:,} of {counted(account.read)}.{account.reasons}"


def rows_left_out(account: RowAccount | None) -> str:
    """Returns text to follow another sentence. It is empty if every row is used."""
    return f" {rows_used(account)}" if account and account.left_out else ""


def groupings(grid: Grid) -> Iterator[tuple[Tally, Sample, np.ndarray | slice]]:
    """Yields each grouping's tally, then its rows of known group: once as a sample, and once as a mask."""
    people = grid.people
    tallies = grid.counts(grid.sums(np.zeros(len(people), np.int8))).tallies
    for by, tally in zip(grid.groupings, tallies, strict=True):
        check_has_groups(tally)
        group = grid.group_of_rows(tally, by)
        known = group >= 0 if tally.unknown else slice(None)
        sample = Sample(group, len(tally.keys), people.count, people.weight, people.person)
        yield tally, sample.take(known), known


def about_people(people: People, tallies: Sequence[Tally]) -> list[str]:
    """Returns the warnings about unknown groups, weights and repeated people."""
    notes = [
        f"{tally.unknown:,} of {tally.unknown + int(tally.people.sum()):,} {people.unit} are of unknown "
        f"{listed(tally.by)}, so they are in none of that column's groups."
        for tally in tallies[: len(people.attributes)]
        if tally.unknown
    ]
    notes += ["Figures are weighted, and their intervals are approximate."] * (people.weight is not None)
    return notes + [REPEATED_PEOPLE] * (people.person is not None)
