"""Turns a table and the roles of its columns into typed columns and a row summary, for every subject.

A subject's roles are an `Options` class whose fields say what each column holds (see `tables.options`). The
options `unknown`, `known`, `positive`, `blank`, `keep`, `bands`, `rename`, `dates` and `join_on` are applied
if the class has them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from fairness_core.base.errors import InputError, Message, listed, option, option_name
from fairness_core.base.options import Options
from fairness_core.base.progress import Progress, silent
from fairness_core.tables import subtotals
from fairness_core.tables.columns import Column, Rows
from fairness_core.tables.join import JoinAccount, joined
from fairness_core.tables.ledger import Ledger
from fairness_core.tables.options import Role, columns_named, declared_roles, names_holding
from fairness_core.tables.sources.non_data import TOTAL, total_labels
from fairness_core.tables.table import Table
from fairness_core.tables.values import amounts
from fairness_core.tables.values.classes import Binary, as_ones_and_zeros, binary, with_blanks
from fairness_core.tables.values.dates import Times, times
from fairness_core.tables.values.groups import (
    Categories,
    about_codes,
    bands,
    categories,
    likely_codes,
    renamed,
    unmatched,
)
from fairness_core.tables.values.identifiers import identifiers
from fairness_core.tables.values.numbers import Numbers, numbers
from fairness_core.tables.values.spelling import ANSWERS


@dataclass(frozen=True, eq=False)
class Dataset:
    """Typed columns by role and then by name. Each has every row, and `ledger.keep` says which are used.

    `gaps` lists the ledger's reasons that are about a missing value.
    """

    columns: Mapping[str, Mapping[str, Any]]
    ledger: Ledger
    warnings: tuple[str, ...]
    gaps: frozenset[str]
    join: JoinAccount | None = None

    def one(self, role: str) -> Any:
        """The role's column, or None if it has none."""
        return next(iter(self.columns[role].values()), None)


def read_dataset(
    table: Table,
    roles: Options,
    *,
    join: Table | None = None,
    first: Sequence[str] = (),
    progress: Progress = silent,
) -> Dataset:
    """Reads the columns that have roles. Group columns that the table lacks are taken from `join`.

    A row with several missing values is counted under the earliest role: those in `first`, and then the rest.
    """
    key, known = _setting(roles, "join_on", None), _setting(roles, "known")
    if (join is None) != (key is None):
        cure = f"Give both {option('join')} and {option('join_on')}."
        raise InputError("A join needs a second file and an ID column.", cure)
    wanted, groups = columns_named(roles), names_holding(roles, "groups")
    describing = {*names_holding(roles, "groups", "categories", "probability")}
    describing.update(*(_setting(roles, name) for name in ("keep", "bands", "rename")))
    borrowed = {
        name: join.resolve(name, role)
        for name, role in wanted.items()
        if join is not None and name in describing and not table.has(name)
    }
    own = {name: table.resolve(name, role) for name, role in wanted.items() if name not in borrowed}
    if len({(own | borrowed)[name] for name in groups}) < len(groups):
        raise InputError(f"The group columns {listed(groups)} name the same column twice.", "Name each once.")
    with_totals = subtotals.columns_to_read(table, known) if names_holding(roles, "count") else []
    numeric = names_holding(roles, "number", "result", "weight", "probability")
    rows = table.read(
        dict.fromkeys([*own.values(), *with_totals]),
        numeric=[own[name] for name in numeric if name in own],
        groups={own[name] for name in groups if name in own} - set(map(own.get, _setting(roles, "bands"))),
        known=known,
        progress=progress,
    )
    texts = [rows[name] for name in with_totals]
    rows, account = replace(rows, columns={name: rows[actual] for name, actual in own.items()}), None
    if join is not None:
        may_repeat = bool(names_holding(roles, "identifiers"))
        rows, account = joined(rows, key, join, borrowed, progress, may_repeat=may_repeat)
    return replace(dataset_of(rows, roles, first=first, texts=texts), join=account)


def dataset_of(
    rows: Rows, roles: Options, *, first: Sequence[str] = (), texts: Sequence[Column] = ()
) -> Dataset:
    """Types rows whose columns already have the roles' names. The `texts` columns may contain totals."""
    reader, declared = _Interpreter(rows, roles), declared_roles(roles)
    reader.apply_keep()
    if texts:
        reader.settle_totals(texts)
    columns = {}
    for field in dict.fromkeys([*first, *declared]):
        role, names = declared[field]
        columns[field] = {rows[name].name: reader.typed(name, role) for name in names}
    warnings = tuple(dict.fromkeys([*reader.warnings, *reader.idle_values()]))
    return Dataset(columns, reader.ledger, warnings, frozenset(reader.gaps))


def _setting(roles: Options, name: str, otherwise: Any = ()) -> Any:
    return getattr(roles, name, otherwise)


class _Interpreter:
    """Types the columns in turn, and records in the ledger each row that a column excludes."""

    def __init__(self, rows: Rows, roles: Options) -> None:
        self.rows, self.roles, self.ledger = rows, roles, Ledger(rows)
        self.unknown, self.known = _setting(roles, "unknown"), _setting(roles, "known")
        self.warnings, self.gaps = list(rows.notes), set[str]()
        self.negatives: list[str] = []
        self.group_spellings: list[str] = []
        self.class_spellings: list[str] = []
        self.totals = subtotals.Settled(np.zeros(0, dtype=bool))
        self.numbers = cache(lambda name: numbers(rows[name]))

    def typed(self, name: str, role: Role) -> Any:
        column = self.rows[name]
        found: Categories | Binary | Numbers | Times
        match role.holds:
            case "anything":
                return column
            case "identifiers":
                codes = identifiers(column)
                self._leave_out(column, role, codes < 0)
                return codes
            case "groups" | "categories":
                found = self._categories(name)
            case "choices":
                found = categories(column, known=ANSWERS, describes_people=False)
            case "classes":
                found = self._classes(column)
            case "result":
                found = as_ones_and_zeros(column) or self.numbers(name)
            case "time":
                found = times(column, order=_setting(self.roles, "dates", None))
            case _:
                found = self.numbers(name)
        self.warnings += found.notes
        if isinstance(found, Numbers | Times):
            self._leave_out(column, role, found.blank, np.isnan(found.values))
        elif role.gaps:
            self._leave_out(column, role, found.codes < 0)
        return self._amounts(name, role) if role.holds in ("count", "part", "weight") else found

    def apply_keep(self) -> None:
        for name, values in _setting(self.roles, "keep", {}).items():
            found = self._categories(name)
            self.warnings += found.notes
            chosen = np.isin(found.codes, [found.find(value, by="keep") for value in values])
            self.ledger.leave_out(~chosen, f"a value of '{found.name}' that was not chosen")

    def settle_totals(self, texts: Sequence[Column]) -> None:
        counts = names_holding(self.roles, "count") + names_holding(self.roles, "part")
        self.group_spellings += [c.values[i] for c in texts for i in np.flatnonzero(total_labels(c))]
        self.totals = subtotals.settle(
            texts,
            others=[column for name, column in self.rows.columns.items() if name not in counts],
            counts={name: self.numbers(name).values for name in counts},
            in_use=self.ledger.keep,
            compared=self._actual(names_holding(self.roles, "groups", "categories")),
            chosen=self._actual(_setting(self.roles, "keep")),
            known=self.known,
        )
        self.ledger.leave_out(self.totals.spare, TOTAL)
        answered = {note for note, name in self.rows.doubts.items() if name in self.totals.examined}
        self.warnings = [note for note in self.warnings if note not in answered] + self.totals.notes

    def idle_values(self) -> list[str]:
        return [
            *unmatched("unknown", self.unknown, self.group_spellings),
            *unmatched("known", self.known, self.group_spellings),
            *self._idle_blanks(),
            *unmatched("positive", _setting(self.roles, "positive"), self.class_spellings),
        ]

    def _idle_blanks(self) -> list[str]:
        idle = self._actual(_setting(self.roles, "blank")) - self._actual(
            names_holding(self.roles, "classes")
        )
        note = f"The option '{option_name('blank')}' has no effect on {listed(idle)}."
        return [Message(f"{note} It applies only to decisions and true labels.")] * bool(idle)

    def _actual(self, names: Sequence[str]) -> set[str]:
        return {self.rows[name].name for name in names}

    def _for_column(self, setting: str, column: Column) -> Any:
        by_name = _setting(self.roles, setting, {}).items()
        return next((value for name, value in by_name if self.rows[name].name == column.name), None)

    def _leave_out(self, column: Column, role: Role, *masks: np.ndarray) -> None:
        for mask, wording in zip(masks, role.gaps, strict=False):
            self.ledger.leave_out(mask, reason := wording.format(column.name))
            self.gaps.add(reason)

    def _classes(self, column: Column) -> Binary:
        prefix, given = f"{column.name}=", _setting(self.roles, "positive")
        self.class_spellings += [*column.values, *(prefix + value for value in column.values)]
        if own := [value.removeprefix(prefix) for value in given if value.startswith(prefix)]:
            found = binary(column, positive=own)
        else:
            others = tuple(f"{other.name}=" for other in self.rows.columns.values())
            shared = [value for value in given if not value.startswith(others)]
            found = binary(column, positive=shared, negative=self.negatives)
            self.negatives += found.negative
            # the notes should mention only the values that are kept
            if self._for_column("keep", column) and self.ledger.keep.any():
                kept = binary(column.take(self.ledger.keep), positive=shared, negative=found.negative)
                found = replace(kept, codes=found.codes)
        if not hasattr(self.roles, "blank"):
            return found
        return with_blanks(found, column, self._for_column("blank", column))

    def _categories(self, name: str) -> Categories:
        column = self.rows[name]
        rename = self._for_column("rename", column)
        if edges := self._for_column("bands", column):
            found = bands(self._measures(name), edges)
            return renamed(found, rename) if rename else found
        self.group_spellings += column.values
        is_group = column.name in self._actual(names_holding(self.roles, "groups"))
        return categories(
            column,
            unknown=self.unknown + self.totals.labels.get(column.name, ()),
            known=self.known + (() if is_group else ANSWERS),
            rename=rename,
            describes_people=is_group,
        )

    def _measures(self, name: str) -> Numbers:
        """Returns the numbers to divide into bands.

        A missing-value code such as -9 is not treated as an age.
        """
        column, found = self.rows[name], self.numbers(name)
        codes = pd.to_numeric(list(self.unknown), errors="coerce")
        coded = np.isin(found.values, codes)
        self.group_spellings += [
            text
            for text, code in zip(self.unknown, codes, strict=True)
            if (found.values == code).any() or column.rows_with(text) is not None
        ]
        values = np.where(coded, np.nan, found.values)
        notes = (*found.notes, *about_codes(column.name, likely_codes(values), "put in a band"))
        return replace(found, values=values, blank=found.blank | coded, notes=notes)

    def _amounts(self, name: str, role: Role) -> np.ndarray:
        """Returns the amounts, with zero in the rows that have been left out so far."""
        column = listed([self.rows[name].name])
        values = np.where(self.ledger.keep, self.totals.counts.get(name, self.numbers(name).values), 0.0)
        if role.holds == "weight":
            amounts.check_weights(values, column)
            self.ledger.leave_out(values == 0, f"a weight of zero in {column}")
            return values
        values, notes = amounts.as_counts(values, column, from_rates=bool(names_holding(self.roles, "part")))
        self.warnings += notes
        return values
