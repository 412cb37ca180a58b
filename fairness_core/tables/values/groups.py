"""A column as named groups."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from fairness_core.base import checks
from fairness_core.base.errors import InputError, Message, listed, option, option_name
from fairness_core.tables.columns import Column, NumberColumn, look_up, tally
from fairness_core.tables.limits import MAX_GROUPS
from fairness_core.tables.values.numbers import Numbers
from fairness_core.tables.values.spelling import (
    MAY_MEAN_MISSING,
    NOT_GIVEN,
    PERHAPS_REFUSAL,
    REFUSAL,
    as_text,
    fold,
    fold_number,
    looks_numeric,
    natural_order,
    tidy,
)

_SPELLINGS_PER_GROUP = 8  # past this many for each group allowed, merging spellings will not help
_LARGE_CODES = (99, 888, 999, 8888, 9999, 99999, 999999)


@dataclass(frozen=True)
class Categories:
    """Row `i` is in group `names[codes[i]]`, or unknown at -1. `unknown` counts those rows by spelling."""

    name: str
    names: tuple[str, ...]
    codes: np.ndarray = field(repr=False)
    unknown: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def find(self, value: Any, *, by: str = "") -> int:
        """The code of the group that a user means by `value`, which was given in the option `by`."""
        if found := _meant_by(value, self.names):
            return self.names.index(found[0])
        problem = "counts as unknown" if _meant_by(value, self.unknown) else "is not a value"
        raise InputError(
            f"{listed([value])} {problem} in column {listed([self.name])}.",
            f"Choose one of {listed(self.names, most=20)}{f' for {option(by)}' * bool(by)}.",
        )


def categories(
    column: Column,
    *,
    unknown: Any = (),
    known: Any = (),
    rename: Mapping[Any, str] | None = None,
    most: int = MAX_GROUPS,
    describes_people: bool = True,
) -> Categories:
    """Reads a column as groups. `unknown` adds to the spellings that mean "not given", and `known` removes
    from them.

    Wordings such as "Opt out" count as refusals only if the column `describes_people`, unlike a tier or an
    arm.
    """
    refuse_identifier(column, most)
    spellings: dict[str, list[int]] = defaultdict(list)
    for code, value in enumerate(column.values):
        spellings[fold(value)].append(code)
    name_of = {key: _usual_spelling(column, codes) for key, codes in spellings.items()}
    declared_known = {key for value in checks.as_list(known) for key in _meant_by(value, spellings)}
    missing = {key for value in checks.as_list(unknown) for key in _meant_by(value, spellings)}
    missing |= set(filter(REFUSAL.fullmatch, spellings)) if describes_people else set()
    missing = (missing | NOT_GIVEN.intersection(spellings)) - declared_known
    unknown_rows = {
        name_of[key]: int(column.counts[spellings[key]].sum()) for key in sorted(missing, key=natural_order)
    }
    name_of = {key: name or "(blank)" for key, name in name_of.items() if key not in missing}
    doubtful = MAY_MEAN_MISSING.intersection(name_of)
    doubtful |= set(filter(PERHAPS_REFUSAL.search, name_of)) if describes_people else set()
    new_names = _new_names(rename or {}, name_of)
    said = declared_known | new_names.keys()
    noun = "group" if describes_people else "value"
    notes = _notes(column, {key: spellings[key] for key in name_of}, name_of, doubtful - said, noun)
    notes += _not_renamed(column.name, rename or {}, list(name_of.values()), unknown_rows)
    codes = likely_unknown(list(name_of.values())) if describes_people else []
    notes += about_codes(column.name, [code for code in codes if fold(code) not in said], "kept as a group")
    name_of |= new_names

    if len(set(name_of.values())) > most:
        raise _too_many(column, f"{len(set(name_of.values())):,}", most)
    names = sorted(set(name_of.values()), key=natural_order)
    position = {name: code for code, name in enumerate(names)}
    recoding = np.full(len(column.values), -1, np.int32)
    for key, name in name_of.items():
        recoding[spellings[key]] = position[name]
    return Categories(column.name, tuple(names), column.spread(recoding), unknown_rows, tuple(notes))


def bands(numbers: Numbers, edges: Any) -> Categories:
    """Cuts at `edges`, each of which starts a band. A band that nobody falls in is not a group."""
    cuts = sorted(
        {checks.number(f"A band edge of {listed([numbers.name])}", e) for e in checks.as_list(edges)}
    )
    if not 0 < len(cuts) < MAX_GROUPS:
        raise InputError(
            f"Column {listed([numbers.name])} has {len(cuts):,} band edges.",
            f"Give from 1 to {MAX_GROUPS - 1}, such as 25, 45 and 65.",
        )
    missing = np.isnan(numbers.values)
    whole = (
        all(cut.is_integer() for cut in cuts)
        and (missing | (numbers.values == np.floor(numbers.values))).all()
    )
    names = [f"under {as_text(cuts[0])}", *(_band_name(*ends, bool(whole)) for ends in pairwise(cuts))]
    names.append(f"{as_text(cuts[-1])} and over")
    codes = np.searchsorted(cuts, numbers.values, side="right")
    codes[missing] = len(names)
    occurs = tally(codes, len(names) + 1)[:-1] > 0
    blank = int(numbers.blank.sum())
    unknown = {"": blank, "not a number": int(missing.sum()) - blank}
    return Categories(
        numbers.name,
        tuple(name for name, used in zip(names, occurs, strict=True) if used),
        look_up(np.append(np.cumsum(occurs) - 1, -1).astype(np.int32), codes),
        {spelling: rows for spelling, rows in unknown.items() if rows},
        numbers.notes,
    )


def renamed(found: Categories, rename: Mapping[Any, str]) -> Categories:
    """The same groups in the same order, with those that get one name merged."""
    new_names = _new_names(rename, found.names)
    names = [new_names.get(name, name) for name in found.names]
    merged = tuple(dict.fromkeys(names))
    return replace(
        found,
        names=merged,
        codes=np.array([*map(merged.index, names), -1], np.int32)[found.codes],
        notes=(*found.notes, *_not_renamed(found.name, rename, found.names, found.unknown)),
    )


def likely_codes(values: np.ndarray) -> list[float]:
    """Surveys write "not given" as a number well outside the rest, such as -9, 99 or 8888."""
    is_code = ((values < 0) & (values == np.floor(values))) | np.isin(values, _LARGE_CODES)
    if not is_code.any():
        return []
    codes, rest = pd.unique(values[is_code]), values[~is_code & ~np.isnan(values)]
    is_signed = (codes < 0).sum() > 5 or rest.min(initial=0) < 0
    return [c for c in sorted(codes) if (not is_signed if c < 0 else c > 1.5 * rest.max(initial=0))]


def likely_unknown(names: Sequence[str]) -> list[str]:
    """Returns the groups that look like missing-value codes, if the column has at least two real groups."""
    values = np.array([float(name) if re.fullmatch(r"-?[0-9]{1,15}", name) else np.nan for name in names])
    codes = likely_codes(values)
    found = [name for name, value in zip(names, values, strict=True) if value in codes]
    return found if len(names) - len(found) >= 2 else []


def about_codes(column: str, codes: Sequence[Any], fate: str) -> list[str]:
    texts = list(map(as_text, codes))
    return [
        Message(
            f"In column {listed([column])}, {listed(texts)} may mean missing, but is {fate}. If it does, "
            f"give {option('unknown', first)}{' and so on' * (len(texts) > 1)}."
        )
        for first in texts[:1]
    ]


def unmatched(name: str, values: Any, spellings: Iterable[str]) -> list[str]:
    """A note on those of an option's `values` that are none of the `spellings` in the columns it is for."""
    options = list(spellings)
    idle = [value for value in checks.as_list(values) if not _meant_by(value, options)]
    if name == "unknown":  # naming NULL or NA is a precaution, not a mistake
        idle = [value for value in idle if fold(as_text(value)) not in MAY_MEAN_MISSING]
    note = (
        f"The option '{option_name(name)}' names {listed(idle)}, which is in none of the columns that it "
        "applies to, so that has no effect. Check the spelling."
    )
    return [Message(note)] * bool(idle)


def _new_names(rename: Mapping[Any, str], names: Collection[str]) -> dict[str, str]:
    return {name: str(new) for old, new in rename.items() for name in _meant_by(old, names)}


def _not_renamed(
    column: str, rename: Iterable[Any], names: Sequence[str], unknown: Iterable[str]
) -> list[str]:
    return [
        f"In column {listed([column])}, {listed([old])} is not renamed, because "
        + (
            "it counts as unknown. Keep it as a group first."
            if _meant_by(old, unknown)
            else f"there is no such group. The groups are {listed(names)}."
        )
        for old in rename
        if not _meant_by(old, names)
    ]


def _band_name(low: float, high: float, whole: bool) -> str:
    if not whole:
        return f"{as_text(low)} to under {as_text(high)}"
    return as_text(low) if high == low + 1 else f"{as_text(low)} to {as_text(high - 1)}"


def _meant_by(value: Any, options: Iterable[str]) -> list[str]:
    """The options spelled like `value` or, failing that, equal to it as numbers."""
    for same in (fold, fold_number):
        wanted = same(as_text(value))
        if found := [option for option in options if same(option) == wanted]:
            return found
    return []


def _usual_spelling(column: Column, codes: Sequence[int]) -> str:
    if len(codes) == 1:
        return tidy(column.values[codes[0]])
    rows: Counter[str] = Counter()
    for code in codes:
        rows[tidy(column.values[code])] += int(column.counts[code])
    return min(rows, key=lambda text: (-rows[text], text.isupper(), text))


def _notes(
    column: Column,
    spellings: Mapping[str, list[int]],
    name_of: Mapping[str, str],
    doubts: Iterable[str],
    noun: str,
) -> list[str]:
    where, notes = f"In column {listed([column.name])},", []
    if merged := [key for key, codes in spellings.items() if len(codes) > 1]:
        first = listed(sorted(column.values[code] for code in spellings[merged[0]]), most=4)
        others = (
            f" Different spellings are also merged for {listed(name_of[key] for key in merged[1:])}."
            if merged[1:]
            else ""
        )
        notes.append(f"{where} {first} are counted as one {noun}, {listed([name_of[merged[0]]])}.{others}")
    if doubtful := sorted(name_of[key] for key in doubts):
        notes.append(
            f"{where} {listed(doubtful)} may mean missing, but {'each' if doubtful[1:] else 'it'} is kept as "
            f"a {noun}. Mark it as unknown if it does."
        )
    lookalikes = defaultdict(list)
    for name in name_of.values():
        lookalikes[re.sub(r"(?<=[a-z])[ _./-]+(?=[a-z])", "", fold_number(name))].append(name)
    if alike := next((sorted(names) for names in lookalikes.values() if len(names) > 1), None):
        notes.append(f"{where} {listed(alike)} are spelled differently, so they are separate {noun}s.")
    return notes


def refuse_identifier(column: Column, most: int = MAX_GROUPS) -> None:
    """Refuses a column, or a part of one, that has far too many values to be groups, without reading them."""
    bound = max(most, MAX_GROUPS) * _SPELLINGS_PER_GROUP
    if isinstance(column, NumberColumn) and len((start := column.take(slice(4 * bound))).distinct) > bound:
        column = start
    if len(column.distinct) > bound:
        raise _too_many(column, f"over {bound:,}", most)


def _too_many(column: Column, count: str, most: int) -> InputError:
    examples = [text for text in column.distinct[:20].to_pylist() if text.strip()]
    cure = "It looks like an identifier or free text: choose a column that sorts people into a few groups."
    if all(map(looks_numeric, examples)):
        cure = (
            "If it is a measure, such as age or income, divide it into bands. If it is an ID, choose "
            "another column."
        )
    return InputError(
        f"Column {listed([column.name])} has {count} different values, such as {listed(examples[:3])}, "
        f"and the limit is {most:,}.",
        cure,
    )
