"""From a table with a probability for each group to the people that the audit is about."""

from dataclasses import dataclass, field, replace

import numpy as np

from fairness_core.audit.counts import Grid
from fairness_core.audit.model import Model
from fairness_core.audit.people import People
from fairness_core.audit.probable.adding_up import Misfit, added_up
from fairness_core.audit.probable.estimates import Fits, both_fits
from fairness_core.audit.probable.result import BY
from fairness_core.audit.reading import ORDER, check_outcomes, needs_known_groups, people_in
from fairness_core.audit.roles import Roles
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress, silent
from fairness_core.tables import Categories, Table
from fairness_core.tables.dataset import read_dataset

MAX_GROUPS = 20


@dataclass(eq=False)
class Probable:
    """A model whose people have `chances` of these `groups`, of which the first `compared` are compared.

    `sizes` are the groups' expected numbers of people. The model's own grid has everyone in one group.
    """

    model: Model
    columns: dict[str, str]
    groups: tuple[str, ...]
    compared: int
    sizes: np.ndarray
    misfits: tuple[Misfit, ...] = ()
    _latest: tuple[float | None, Fits] | None = field(default=None, repr=False)

    @staticmethod
    def of(people: People, groups: tuple[str, ...]) -> "Probable":
        assert people.chances is not None
        sizes = people.chances.sum(axis=0) if people.count is None else people.count @ people.chances
        model = Model(Grid(people), [*people.decisions, *people.scores][0])
        return Probable(model, {}, groups, len(groups), sizes)

    def fits(self, threshold: float | str | None) -> Fits:
        """Returns both estimates. The rows are read again only if the threshold changes."""
        model, cut, latest = self.model, self.model.cut(threshold), self._latest
        if latest is None or latest[0] != cut:
            self._latest = latest = (cut, both_fits(model.people, model.grid.outcomes(model.decisions(cut))))
        return latest[1]


def one_group(rows: int) -> Categories:
    """Puts everyone in a single group, because nobody's real group is known."""
    return Categories(BY, ("Everyone",), np.zeros(rows, dtype=np.int8))


def read_probable(
    table: Table,
    roles: Roles,
    *,
    join: Table | None = None,
    notes: tuple[str, ...] = (),
    progress: Progress = silent,
) -> Probable:
    _check(roles)
    data = read_dataset(table, roles, join=join, first=ORDER, progress=progress)
    if len(columns := data.columns["probable"]) < len(roles.probable):
        problem = (
            f"The probability columns {listed(roles.probable.values())} name the same column more than once."
        )
        raise InputError(problem, "Give each group a column of its own.")
    chances = added_up(dict(zip(roles.probable, columns.values(), strict=True)), data.ledger)
    people = people_in(data, roles, attributes=(one_group(len(chances.values)),), chances=chances.values)
    assert people.chances is not None
    is_present = people.chances.max(axis=0) > 1e-12
    groups = tuple(name for name, present in zip(chances.groups, is_present, strict=True) if present)
    absent = [name for name in roles.probable if name not in groups]
    unseen = [
        f"Everyone in the rows used has a probability of zero for {listed(absent)}, so the audit leaves "
        "that out."
    ]
    warnings = (*notes, *chances.notes, *people.warnings, *unseen * bool(absent))
    people = replace(people, chances=people.chances.compress(is_present, axis=1), warnings=warnings)
    return replace(
        Probable.of(people, groups),
        columns=dict(zip(roles.probable, columns, strict=True)),
        compared=len(groups) if len(columns) == 1 else len(columns) - len(absent),
        misfits=chances.misfits,
    )


def _check(roles: Roles) -> None:
    if roles.group:
        raise InputError(
            "Both group columns and probabilities of groups are given.",
            f"Give {option('group')} or {option('probable')}. To audit both, run one audit for each.",
        )
    if len(roles.probable) > MAX_GROUPS:
        cure = f"Give {MAX_GROUPS} at most. You can merge small groups by adding their probabilities."
        raise InputError(f"Probabilities are given for {len(roles.probable)} groups.", cure)
    if roles.stratum:
        cure = f"Drop {option('stratum')}. To audit one of its values, give {option('keep')}."
        raise needs_known_groups("Comparing within strata", cure)
    if roles.tier:
        raise needs_known_groups("A table of tiers", f"Give the tiers as {option('prediction')} instead.")
    check_outcomes(roles)
    others = {*roles.models, roles.label, roles.count, roles.weight, roles.selected, roles.total}
    if clash := [name for name in roles.probable.values() if name in others]:
        problem = f"{listed(clash)} is a group's probability, and has another role too."
        raise InputError(problem, "Give each column one role.")
