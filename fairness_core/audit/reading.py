"""From a table and the roles of its columns to the people that an audit is about."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fairness_core.audit import subtotals
from fairness_core.audit.joining import read_joined
from fairness_core.audit.people import People
from fairness_core.audit.roles import Roles
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress, silent
from fairness_core.tables import Categories, Column, Ledger, Numbers, RowAccount, Rows, Table, bands, binary
from fairness_core.tables import categories as categories_of
from fairness_core.tables import numbers as numbers_of
from fairness_core.tables.sources.non_data import TOTAL, doubts_totals_in, total_labels
from fairness_core.tables.values.groups import renamed, unmatched
from fairness_core.tables.values.spelling import ANSWERS, NO_VALUE, as_text

MAX_ATTRIBUTES = 12
MAX_PEOPLE = 10**13
MAX_WEIGHT_RATIO = 1e50
SELECTED = "selected"


def read_people(
    table: Table, roles: Roles, *, join: Table | None = None, progress: Progress = silent
) -> People:
    roles = with_tier(roles)
    check_roles(roles)
    size = roles.count or roles.total
    with_totals = subtotals.columns_to_read(table) if size and not table.all_data else []
    rows, columns, joined, warnings = read_joined(table, join, roles, progress, with_totals)
    reader = _Reader(rows, columns, roles, [*rows.notes, *warnings])
    reader.apply_keep()
    if size and with_totals:
        reader.settle_totals([rows[name] for name in with_totals], size)
    people = People(
        attributes=tuple(map(reader.categories, roles.group)),
        label=reader.binary(roles.label) if roles.label else None,
        decisions={columns[name].name: reader.binary(name) for name in roles.prediction},
        scores={columns[name].name: reader.numbers(name) for name in roles.score},
        count=reader.counts(size) if size else None,
        weight=reader.weights(roles.weight) if roles.weight else None,
        person=reader.persons(roles.person) if roles.person else None,
        tier=reader.categories(roles.tier) if roles.tier else None,
        stratum=reader.categories(roles.stratum) if roles.stratum else None,
        fold=reader.categories(roles.fold) if roles.fold else None,
    )
    selected = reader.selected(roles.selected, people.count) if roles.selected else None
    account, keep = reader.ledger.account(), reader.ledger.keep
    if account.used < rows.size:
        people = people.take(keep)
    if selected is not None:
        people = _split_totals(people, selected[keep])
    if people.count is not None:
        people = people.take(people.count > 0)
    if not len(people):
        reasons = "; ".join(f"{count:,} with {reason}" for reason, count in account.left_out.items())
        raise InputError(
            f"Nobody is left to audit in the {account.read:,} rows read{': ' + reasons if reasons else ''}.",
            "Check the choice of columns and of groups.",
        )
    if people.weight is not None and not 1e-30 < people.weight.max() < 1e30:
        unit = 2.0 ** (math.frexp(people.weight.max())[1] - 1)  # a power of two changes no digit
        people = replace(people, weight=people.weight / unit, weight_unit=unit)
    warnings = [*reader.warnings, *reader.idle_values(), *_about_gaps(account, reader.gaps, bool(size))]
    unique = tuple(dict.fromkeys(warnings))
    return replace(people, rows=account, join=joined, positives=reader.positives, warnings=unique)


def with_tier(roles: Roles) -> Roles:
    """Tiers alone are also the decisions, with `positive` naming those that count as selected."""
    is_alone = roles.tier and not (roles.prediction or roles.score or roles.total)
    return roles.replaced({"prediction": roles.tier}) if is_alone else roles


def check_roles(roles: Roles) -> None:
    if not roles.group:
        raise InputError("No group column is chosen.", f"Give {option('group')}, such as sex or race.")
    if len(roles.group) > MAX_ATTRIBUTES:
        raise InputError(f"{len(roles.group)} group columns are chosen.", f"Choose {MAX_ATTRIBUTES} at most.")
    if bool(roles.selected) != bool(roles.total):
        raise InputError(
            "Only one of selected and total is given.",
            f"Give both {option('selected')} and {option('total')}.",
        )
    if roles.total and (roles.prediction or roles.score or roles.count or roles.label):
        raise InputError(
            "Selected and total already give the decisions and the counts, and cannot be split by label.",
            "Leave out prediction, score, count and label, or give a count column instead.",
        )
    if not (roles.prediction or roles.score or roles.total):
        raise InputError(
            "No column holds the decisions.",
            f"Give {option('prediction')}, or {option('score')} with {option('threshold')}, or "
            f"{option('selected')} with {option('total')}.",
        )
    if clash := {*roles.prediction, *roles.score, roles.label} & set(roles.group):
        raise InputError(f"{listed(clash)} is both a group and an outcome.", "Give each column one role.")
    if roles.label in (*roles.prediction, *roles.score):
        raise InputError(
            f"{listed([roles.label])} is both the decision and the true label.",
            "Choose another column for one of them, or go without true labels.",
        )


class _Reader:
    """Interprets columns, and notes in the ledger each row that one of them rules out."""

    def __init__(self, rows: Rows, columns: Mapping[str, Column], roles: Roles, warnings: list[str]) -> None:
        self.columns, self.roles, self.warnings = columns, roles, warnings
        self.ledger = Ledger(rows)
        self.positives: dict[str, tuple[str, ...]] = {}
        self.negatives: list[str] = []
        self.gaps: list[str] = []
        self.group_spellings: list[str] = []
        self.class_spellings: list[str] = []
        self.total_labels: dict[str, tuple[str, ...]] = {}
        self.reduced: dict[str, np.ndarray] = {}

    def _option(self, options: Mapping[str, Any], name: str) -> Any:
        return next(
            (v for key, v in options.items() if self.columns[key].name == self.columns[name].name), None
        )

    def _leave_out_gaps(self, mask: np.ndarray, reason: str) -> None:
        self.ledger.leave_out(mask, reason)
        self.gaps.append(reason)

    def categories(self, name: str) -> Categories:
        column, roles = self.columns[name], self.roles
        rename = self._option(roles.rename, name)
        if edges := self._option(roles.bands, name):
            found = bands(self._measures(column), edges)
            found = renamed(found, rename) if rename else found
        else:
            is_group = column.name in (self.columns[group].name for group in roles.group)
            known = roles.known + (() if is_group else ANSWERS)
            unknown = roles.unknown + self.total_labels.get(column.name, ())
            found = categories_of(
                column, unknown=unknown, known=known, rename=rename, describes_people=is_group
            )
            self.group_spellings += column.values
        self.warnings += found.notes
        return found

    def _measures(self, column: Column) -> Numbers:
        """The numbers to cut into bands. A code such as -9 is no age."""
        found, unknown = numbers_of(column), self.roles.unknown
        codes = pd.to_numeric(list(unknown), errors="coerce")
        coded = np.isin(found.values, codes)
        self.group_spellings += [
            text
            for text, code in zip(unknown, codes, strict=True)
            if (found.values == code).any() or column.rows_with(text) is not None
        ]
        values = np.where(coded, np.nan, found.values)
        notes = (*found.notes, *_about_codes(column.name, values))
        return replace(found, values=values, blank=found.blank | coded, notes=notes)

    def settle_totals(self, texts: list[Column], size: str) -> None:
        """A column that rows are kept by is the user's to choose from, totals and all."""
        roles, chosen = self.roles, {self.columns[name].name for name in self.roles.keep}
        self.group_spellings += [c.values[i] for c in texts for i in np.flatnonzero(total_labels(c))]
        totals = subtotals.rows_called_totals(texts, roles.known)
        if len(totals) > 1 and np.any(list(totals.values()), axis=0).all() and not chosen & totals.keys():
            compared = [self.columns[name].name for name in (*roles.group, roles.stratum, roles.tier) if name]
            self.ledger.leave_out(subtotals.other_margins(totals, compared), TOTAL)
            settled = list(totals)
        else:
            settled = self._reduce_totals({n: t for n, t in totals.items() if n not in chosen}, texts, size)
        self.warnings = [
            note for note in self.warnings if not any(doubts_totals_in(note, name) for name in totals)
        ]
        for column in (column for column in texts if column.name in totals.keys() - chosen):
            labels = column.take(totals[column.name]).values
            where = f"In column {listed([column.name])}, {listed(labels)}"
            if column.name in settled:
                self.total_labels[column.name] = labels
                self.warnings.append(
                    f"{where} marks totals, not a group, so each person is counted once. If it is a real "
                    "value, name it as known."
                )
            else:
                self.warnings.append(
                    f"{where} is kept as data, because the other rows do not add up to it. If it is a total, "
                    "remove those rows, or people will be counted twice."
                )

    def _reduce_totals(self, totals: Mapping[str, np.ndarray], texts: list[Column], size: str) -> list[str]:
        """The columns whose totals now stand for the people of whom that column is unknown."""
        names = [name for name in (size, self.roles.selected) if name]
        amounts = [np.nan_to_num(numbers_of(self.columns[name]).values) for name in names]
        if any((values < 0).any() for values in amounts) or (amounts[-1] > amounts[0]).any():
            return []
        people = np.column_stack([amounts[0] - sum(amounts[1:]), *amounts[1:]])
        described = [*texts, *(column for name, column in self.columns.items() if name not in names)]
        settled = []
        for name, rows in totals.items():
            others = [column for column in described if column.name != name]
            if (reduced := subtotals.less_details(people, rows, self.ledger.keep, others)) is not None:
                people = reduced
                settled.append(name)
        if settled:
            self.reduced = dict(zip(names, (people.sum(axis=1), people[:, -1]), strict=False))
            is_total = np.any([totals[name] for name in settled], axis=0)
            self.ledger.leave_out(is_total & ~people.any(axis=1), TOTAL)
        return settled

    def idle_values(self) -> list[str]:
        roles = self.roles
        known = roles.known
        dropped = [value for value in known if total_labels(Column.from_texts("", [value])).any()]
        if TOTAL in self.ledger.account().left_out and unmatched("known", dropped, self.group_spellings):
            raise InputError(
                f"{listed(dropped)} is named as a real group, but its row stands where a total would.",
                "Give the group another name in the file.",
            )
        return [
            *unmatched("unknown", roles.unknown, self.group_spellings),
            *unmatched("known", known, self.group_spellings),
            *unmatched("positive", roles.positive, self.class_spellings),
        ]

    def apply_keep(self) -> None:
        for name, values in self.roles.keep.items():
            found = self.categories(name)
            chosen = np.isin(found.codes, [found.find(value) for value in values])
            self.ledger.leave_out(~chosen, f"a value of '{found.name}' that was not chosen")

    def binary(self, name: str) -> np.ndarray:
        found = binary(self.columns[name], positive=self.roles.positive, negative=self.negatives)
        self.negatives += found.negative
        self.class_spellings += self.columns[name].values
        self.warnings += found.notes
        self.positives[found.name] = tuple(found.positive)
        self._leave_out_gaps(found.codes < 0, f"no value in '{found.name}'")
        return found.codes

    def numbers(self, name: str) -> np.ndarray:
        found = numbers_of(self.columns[name])
        self.warnings += found.notes
        self._leave_out_gaps(found.blank, f"no value in '{found.name}'")
        self._leave_out_gaps(~np.isfinite(found.values), f"something other than a number in '{found.name}'")
        return found.values

    def _amounts(self, name: str) -> tuple[np.ndarray, str]:
        values = self.numbers(name)
        values = np.where(self.ledger.keep, values, 0.0)
        column = listed([self.columns[name].name])
        if (values < 0).any():
            raise InputError(f"{column} holds {values.min():g}.", "Counts and weights cannot be negative.")
        return values, column

    def counts(self, name: str) -> np.ndarray:
        values, column = self._amounts(name)
        if name in self.reduced:
            values = np.where(self.ledger.keep, self.reduced[name], 0.0)
        if values.max(initial=0) > MAX_PEOPLE or values.sum() > MAX_PEOPLE:
            raise InputError(
                f"{column} adds up to more than {MAX_PEOPLE:,}.", "Check that it is the right column."
            )
        whole = np.round(values)
        if not (broken := values[values != whole]).size:
            return values
        problem = f"{column} holds {as_text(broken[0])}, which is not a count of people."
        if not self.roles.total:
            raise InputError(problem, "If these are survey weights, give the column as the weight.")
        if values.max() <= 1:
            raise InputError(problem, "If these are rates, multiply each by its total.")
        self.warnings.append(
            f"{column} holds {as_text(broken[0])}, as counts rebuilt from published rates do. Such counts "
            "are rounded to whole people. If they are percentages, multiply each by its total first."
        )
        return whole

    def weights(self, name: str) -> np.ndarray:
        values, column = self._amounts(name)
        self.ledger.leave_out(values == 0, f"a weight of zero in {column}")
        least, most = values.min(where=values > 0, initial=np.inf), values.max(initial=0)
        if most / MAX_WEIGHT_RATIO > least or most > 1e280:
            raise InputError(
                f"The weights in {column} run from {least:g} to {most:g}, which is too wide to add up.",
                "Check that it is the right column.",
            )
        return values

    def selected(self, name: str, totals: Any) -> np.ndarray:
        selected = self.counts(name)
        if (over := np.flatnonzero(selected > totals)).size:
            raise InputError(
                f"A row has {selected[over[0]]:,.0f} selected out of a total of {totals[over[0]]:,.0f}.",
                "Check that the selected and total columns are not swapped.",
            )
        return selected

    def persons(self, name: str) -> np.ndarray:
        column = self.columns[name]
        distinct, codes = np.unique(np.char.strip(np.asarray(column.values, dtype=str)), return_inverse=True)
        is_missing = np.isin(np.char.lower(distinct), sorted(NO_VALUE))
        self._leave_out_gaps(is_missing[codes][column.codes], f"no value in '{column.name}'")
        return codes[column.codes]


def _about_codes(name: str, values: np.ndarray) -> list[str]:
    """Surveys write "not given" as a number far outside the rest, such as -9 or 8888."""
    is_code = np.isin(values, (-1, -7, -8, -9, -99, -999, 888, 999, 8888, 9999, 99999))
    rest = values[~is_code & ~np.isnan(values)] if is_code.any() else np.empty(0)
    codes = [
        code
        for code in np.unique(values[is_code])
        if rest.size and (code < 0 <= rest.min() or code > 5 * rest.max())
    ]
    return [
        f"In column {listed([name])}, {listed(map(as_text, codes))} may mean missing, but is put in a band. "
        "Mark it as unknown if it does."
    ] * bool(codes)


def _split_totals(people: People, selected: np.ndarray) -> People:
    """Each row of selected and total as two rows of counts."""
    assert people.count is not None
    size = len(people)
    return replace(
        people.take(np.tile(np.arange(size), 2)),
        decisions={SELECTED: np.repeat(np.array([1, 0], np.int8), size)},
        count=np.concatenate([selected, people.count - selected]),
    )


def _about_gaps(account: RowAccount, gaps: list[str], are_counts: bool) -> list[str]:
    """A few rows of people are of little matter, but one row of counts may be most of a group."""
    return [
        f"{count:,} of {account.read:,} rows are left out for {reason}. "
        + "Each is a row of counts, and may stand for many people. " * are_counts
        + "If those people differ from the rest, every rate is biased."
        for reason, count in account.left_out.items()
        if reason in gaps and (are_counts or count > 0.05 * account.read)
    ]
