"""The summary's figures: the three tables for each tool, job and tier."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from fairness_core.audit.case import AuditCase
from fairness_core.audit.comparison.step import COMPARE, contenders_in
from fairness_core.audit.counts import Grid
from fairness_core.audit.impact import local_law_144
from fairness_core.audit.impact.local_law_144 import Basis, LawTable
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria, Ranking
from fairness_core.audit.people import People
from fairness_core.audit.summary.categories import (
    RACES,
    SEXES,
    Columns,
    find_columns,
    in_official_order,
    official,
    with_ethnicity,
)
from fairness_core.base.errors import InputError, listed, option
from fairness_core.tables import Categories

MAX_SETS = 100
MAX_CATEGORIES = 30
SEX, RACE = "sex", "race/ethnicity"
OFFICIAL = {SEX: SEXES, RACE: RACES}


@dataclass(frozen=True)
class TableSet:
    """The tables of one job and tier: by `SEX`, by `RACE` and by both. A table is absent if its column is.

    `repeats` says that at least one person has several of the `n` records.
    """

    job: str | None
    tier: str | None
    n: int
    repeats: bool
    tables: tuple[LawTable, ...]


@dataclass(frozen=True, eq=False)
class Tool:
    """One model's `column` of decisions or scores. `without_job` counts the people who are in no set."""

    name: str
    column: str
    people: People
    columns: Columns
    cut: float | None
    sets: tuple[TableSet, ...]
    without_job: int

    @property
    def has_scores(self) -> bool:
        return self.column in self.people.scores

    def column_at(self, place: int | None) -> Categories | None:
        return None if place is None else self.people.attributes[place]


@dataclass(frozen=True, eq=False)
class Figures:
    """Every table of a summary. All have the same `basis`."""

    basis: Basis
    tools: tuple[Tool, ...]

    @property
    def sets(self) -> list[TableSet]:
        return [one for tool in self.tools for one in tool.sets]

    @property
    def tables(self) -> list[LawTable]:
        return [table for one in self.sets for table in one.tables]

    @property
    def files(self) -> list[Tool]:
        """One tool from each file, since the tools of a file share their people."""
        return list({id(tool.people): tool for tool in self.tools}.values())

    def groups(self, by: str) -> list[str]:
        """The groups of `SEX` or of `RACE` that somebody is in."""
        tables = (table for table in self.tables if table.by == (by,))
        return list(dict.fromkeys(category.key[0] for table in tables for category in table.categories))

    @cached_property
    def official_names(self) -> dict[tuple[str, str], str]:
        """For each group that alone stands for an EEO-1 category in its file, that category's name."""
        names: dict[tuple[str, str], str] = {}
        for tool, (by, categories) in product(self.files, OFFICIAL.items()):
            meant = {name: official(name, categories) for name in self.of(tool).groups(by)}
            spellings = Counter(meant.values())
            names |= {(by, name): one for name, one in meant.items() if one and spellings[one] == 1}
        return names

    def of(self, tool: Tool) -> "Figures":
        return Figures(self.basis, (tool,))


def with_median(case: AuditCase) -> AuditCase:
    """Sets a missing threshold to the median.

    Scoring rates need no threshold, but the rest of the audit does.
    """
    roles, criteria = _with_rivals(case).roles, case.criteria
    if criteria.threshold is not None or not roles.score or criteria.rates == "selection":
        return case
    if roles.prediction and criteria.rates is None:
        return case
    rates = criteria.rates if roles.tier else "scoring"
    return case.changed(criteria=criteria.replaced({"threshold": "median", "rates": rates}))


def figures_of(case: AuditCase) -> Figures:
    """Returns the figures of the audited model, and of any models that it is compared with."""
    case = _with_rivals(case)
    criteria, ranking, roles = case.criteria, case.settings.ranking, case.roles
    if case.others or len(roles.models) > 1:
        models = {one.name: one.model for one in contenders_in(case)}
    else:
        models = {case.model().name: case.model()}
    basis: Basis = "scoring" if criteria.rates == "scoring" else "selection"
    if criteria.rates is None and roles.tier and len(roles.models) <= 1:
        basis = "tier"
    elif criteria.rates is None and roles.score and not roles.prediction:
        basis = "scoring"
    own = ranking if len(models) > 1 else Ranking()  # a single model uses the audit's threshold
    cuts = {
        name: model.cut(own.threshold_for(name, model.name, criteria.threshold))
        for name, model in models.items()
        if basis == "selection"
    }

    def compute() -> Figures:
        _check_size(list(models.values()), basis)
        tools = (_tool(name, model, basis, cuts.get(name), criteria) for name, model in models.items())
        return Figures(basis, tuple(tools))

    key = (criteria.rates, criteria.adverse, criteria.min_share, criteria.min_size, tuple(cuts.values()))
    return case.remember("summary", key, compute)


def _with_rivals(case: AuditCase) -> AuditCase:
    rivals = COMPARE.chosen(case.settings)
    return case.changed(roles=rivals.beside(case.roles)) if rivals else case


def _check_size(models: Sequence[Model], basis: Basis) -> None:
    def count(column: Categories | None) -> int:
        return 1 if column is None else len(_present(column))

    tiers = basis == "tier"
    sets = sum(count(model.people.stratum) * count(model.people.tier if tiers else None) for model in models)
    if sets > MAX_SETS:
        raise InputError(
            f"The summary would have {sets:,} sets of tables, one for each tool, job and tier. The limit is "
            f"{MAX_SETS}.",
            f"Merge jobs into job categories with {option('rename')}, or write several summaries with "
            f"{option('keep')}.",
        )


def _tool(name: str, model: Model, basis: Basis, cut: float | None, criteria: Criteria) -> Tool:
    people = model.people
    columns = find_columns(people.attributes)
    individuals = People(
        _attributes(people.attributes, columns),
        decisions={} if model.score is not None else {model.name: people.decisions[model.name]},
        scores={} if model.score is None else {model.name: model.score},
        count=people.count,
        tier=people.tier if basis == "tier" else None,
    )
    sets = []
    for job, rows in _jobs(people):
        tables = _tables(individuals, rows, model.name, basis, cut, criteria)
        persons = np.zeros(0, int) if people.person is None else people.person[rows]
        repeats = bool(np.bincount(persons).max(initial=0) > 1)
        for tier, own in tables.items():
            sets.append(TableSet(job, tier, _heads(people, rows), repeats, own))
    without_job = _heads(people, np.flatnonzero(people.stratum.codes < 0)) if people.stratum else 0
    return Tool(name, model.name, people, columns, cut, tuple(sets), without_job)


def _attributes(attributes: Sequence[Categories], columns: Columns) -> tuple[Categories, ...]:
    found = {} if columns.sex is None else {SEX: attributes[columns.sex]}
    if columns.race is not None:
        race = attributes[columns.race]
        found[RACE] = (
            race if columns.ethnicity is None else with_ethnicity(race, attributes[columns.ethnicity])
        )
    for column in found.values():
        if len(column.names) > MAX_CATEGORIES:
            raise InputError(
                f"{listed([column.name])} has {len(column.names):,} categories, and the summary's limit is "
                f"{MAX_CATEGORIES}.",
                f"Merge them into the EEO-1 categories with {option('rename')}.",
            )
    ordered = {by: in_official_order(column, OFFICIAL[by]) for by, column in found.items()}
    return tuple(Categories(by, column.names, column.codes) for by, column in ordered.items())


def _jobs(people: People) -> Iterator[tuple[str | None, np.ndarray]]:
    """Each job that somebody applied for, with its rows."""
    if people.stratum is None:
        yield None, np.arange(len(people))
        return
    for code in _present(people.stratum):
        yield people.stratum.names[code], np.flatnonzero(people.stratum.codes == code)


def _present(column: Categories) -> np.ndarray:
    return np.flatnonzero(np.bincount(column.codes[column.codes >= 0]))


def _heads(people: People, rows: np.ndarray) -> int:
    return len(rows) if people.count is None else int(people.count[rows].sum())


def _tables(
    people: People, rows: np.ndarray, column: str, basis: Basis, cut: float | None, criteria: Criteria
) -> Mapping[str | None, tuple[LawTable, ...]]:
    """Returns the tables by tier, as an audit of only these rows would give them."""
    if not people.attributes:
        return {None: ()}
    model = Model(Grid(people.take(rows)), column)
    if basis == "tier":
        counted = local_law_144.by_tier(model)
    elif basis == "scoring" and model.score is not None:
        counted = [local_law_144.by_score(model, criteria.adverse)]
    else:
        counted = [local_law_144.by_decision(model.grid, model.sums(cut), criteria.adverse)]
    return {one.tier: local_law_144.tables([one], criteria, "people") for one in counted}
