"""What the columns of a table of events mean, where that is clear from their names and values."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from fairness_core.history.options import Design
from fairness_core.history.wide import WideTable, families
from fairness_core.learning.choosing import can_serve
from fairness_core.tables import Column, Table
from fairness_core.tables.guessing import Chooser, Guess, Profile, profiles, protected_attributes
from fairness_core.tables.guessing.attributes import PROTECTED, could_be_groups
from fairness_core.tables.values.dates import holds_dates

_PERSON = (
    "person|subject|patient|customer|client|offender|defendant|borrower|student|member|employee|user|"
    "applicant|account"
)
_TIME = "date|time|timestamp|year|yr|month|day|wave|period|when|quarter|cycle"
_STARTS = r"admi\w+|arrest\w*|start\w*|event|visit"
_ENDS = r"disch\w+|releas\w+|end|closed|due|updated|exit"
_OUTCOME = (
    "label|outcome|target|^y$|reoffended|recid|recidivism|reconvicted|rearrested|readmitted|readmission"
)
_EVENT = "convicted|conviction|cnv|default|defaulted|delinquent|union|flag|event"


def guess_events(table: Table, answers: Mapping[str, Any]) -> Guess:
    wide = answers["wide"] if "wide" in answers else looks_wide(table)
    columns = [Profile(*named) for named in first_rows(table, wide).items()] if wide else profiles(table)
    cycled = set(WideTable(table).families) if wide else set(table.columns)
    chooser = Chooser(columns, {**answers, "wide": wide or None})
    if "group" not in answers and (found := protected_attributes(columns)) and could_be_groups(found[0]):
        chooser.take({"group": [one.name for one in found]})
    chooser.pick("group", could_be_groups, "Which column holds the groups to compare?")
    text = "Which column says who each event is about?"
    chooser.pick("person", lambda one: _as_person(one, wide), text, "Each row is a person" * wide)
    person = None if wide else chooser.column("person")
    text, otherwise = "Which column says when each event happened?", "Use the cycle's number" * wide
    chooser.pick("time", lambda one: _as_time(one, person) * (one.name in cycled), text, otherwise)
    text, otherwise = "Which column holds the outcome to predict?", "Predict whether there is another event"
    chooser.pick("label", lambda one: _as_label(one) * (one.name in cycled), text, otherwise)
    if "label" in chooser.options:
        label = chooser.column("label")
        chooser.take({"outcome": "column" if label and label.is_called(_OUTCOME) else "next"})
    return chooser.guess()


def first_design(table: Table, sure: Mapping[str, Any]) -> Design:
    """Returns the design that the form starts with. Its features exclude groups and identifiers."""
    design = Design().replaced({"outcome": "next", **sure})
    names = WideTable(table).families if design.wide else table.columns
    columns = first_rows(table, design.wide)
    free = (Profile(name, columns[name]) for name in names if name not in (*design.barred, design.time))
    return design.replaced({"feature": [one.name for one in free if can_serve(one)]})


def looks_wide(table: Table) -> bool:
    """A file looks wide if its time is numbered, or if most columns are numbered and none is a time."""
    numbered, head = families(table.columns), table.head()
    inside = {column for cycles in numbered.values() for column in cycles.values()}
    if any(_is_time(head[next(iter(cycles.values()))]) for cycles in numbered.values()):
        return True
    others = [name for name in table.columns if name not in inside]
    return len(inside) > len(others) and not any(_is_time(head[name]) for name in others)


def first_rows(table: Table, wide: bool) -> dict[str, Column]:
    """Returns the first rows of each column that a role may name. A family gives its first cycle."""
    head = table.head()
    if not wide:
        return dict(head.columns)
    source = WideTable(table)
    return {name: head[source.sources([name])[0]] for name in source.columns}


def _is_time(column: Column) -> bool:
    return _as_time(Profile(column.name, column), None) > 0


def _as_person(column: Profile, wide: bool) -> float:
    """In a table of events, a person's ID repeats and an event's own ID does not."""
    if not (wide or len(column.column.distinct) < column.column.size) or column.has_two_classes:
        return 1.0 * column.is_identifier
    if column.is_called(f"(?:{_PERSON})(?: (?:id|nbr|number|no|key))?$"):
        return 5
    return 3.5 * column.is_identifier


def _as_time(column: Profile, person: Profile | None) -> float:
    """A date of birth is the same in all of a person's rows."""
    is_date = holds_dates(column.column)
    if column.is_called("birth|dob|born") or not (is_date or (column.is_called(_TIME) and column.is_amount)):
        return 0
    if person and _is_fixed_for(person, column):
        return 1
    stage = column.by_name({_ENDS: -1, _STARTS: 1})
    return stage + (4.5 if is_date else 3 if column.is_called(f"(?:{_TIME})$") else 2)


def _is_fixed_for(person: Profile, column: Profile) -> bool:
    pairs = pd.DataFrame({"who": person.column.codes, "what": column.column.codes}).drop_duplicates()
    return len(pairs) == len(person.column.distinct) < person.column.size


def _as_label(column: Profile) -> float:
    if not column.has_two_classes or column.is_called(PROTECTED):
        return 0
    return column.by_name({"prior|previous|past": 1, _OUTCOME: 4.5, _EVENT: 3}) or 1.0 * column.is_yes_or_no
