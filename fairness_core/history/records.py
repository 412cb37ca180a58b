"""Turns events into records. A record is an event whose outcome is known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fairness_core.audit.reading import MAX_ATTRIBUTES
from fairness_core.audit.unused import no_effect
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress, silent
from fairness_core.base.prose import counted
from fairness_core.history.events import read_events
from fairness_core.history.options import Design
from fairness_core.history.timeline import Timeline
from fairness_core.learning.encoding import Encoded, Unfit, encode, restates
from fairness_core.tables import Categories, Column, Ledger, RowAccount, Table

MAX_CELLS = 100_000_000
MAX_INPUTS = 1_000
MIN_PEOPLE = 10


@dataclass(frozen=True, eq=False)
class Records:
    """`timeline` and `own` (the features) cover every event. The other fields cover only the records.

    `events` is each record's place in the timeline. `who` and `when` keep the file's spelling.
    """

    design: Design
    timeline: Timeline
    own: np.ndarray
    events: np.ndarray
    outcome: np.ndarray
    groups: tuple[Categories, ...]
    who: Column
    when: Column
    rows: RowAccount
    warnings: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.events)

    @property
    def person(self) -> np.ndarray:
        return self.timeline.person[self.events]

    @property
    def people(self) -> int:
        return int(np.count_nonzero(np.diff(self.person, prepend=-1)))

    @property
    def longest(self) -> int:
        """Returns the longest history of any record, in steps."""
        return int(self.timeline.earlier_steps[self.timeline.step[self.events]].max())


def read_records(table: Table, design: Design, progress: Progress = silent) -> Records:
    if len(design.group) > MAX_ATTRIBUTES:
        raise InputError(
            f"{len(design.group)} group columns are chosen.", f"Choose {MAX_ATTRIBUTES} at most."
        )
    named = bool(design.feature)
    design, events, who, when = read_events(table, design, progress)
    ledger, person, time = events.ledger, events.one("person"), events.one("time")
    groups = list(events.columns["group"].values())
    flags = events.one("label").codes if design.label else np.ones(who.size, np.int8)
    features, about_features = _features(events.columns["feature"], design, groups, named)

    _check_size(ledger, int(ledger.keep.sum()), "events")
    ties = [flags, *(group.codes for group in groups), *(feature.values for feature in features)]
    order = _in_order(np.flatnonzero(ledger.keep), person, time.values, ties)
    timeline = Timeline(person[order], time.values[order])
    outcome = _outcomes(timeline, flags[order], design, ledger, order)
    used = np.flatnonzero(ledger.keep[order])
    source = order[used]
    _check_size(ledger, len(np.unique(person[source])), "people")
    if outcome[used].min() == outcome[used].max():
        raise InputError(
            f"The outcome is {'positive' if outcome[used[0]] else 'negative'} in all {len(used):,} records, "
            "so there is nothing to predict.",
            "Check the label, its positive value, and how the outcome is derived from it.",
        )
    notes = [*events.warnings, *about_features, *_about_order(timeline, design)]
    notes += [
        f"{int((group.codes[source] < 0).sum()):,} records are of unknown {listed([group.name])} (given as "
        f"{listed(spelling or 'blank' for spelling in group.unknown)}). "
        "They are used for training, but are not compared."
        for group in groups
        if any(group.unknown) and (group.codes[source] < 0).any()
    ]
    return Records(
        design.replaced({"feature": [feature.name for feature in features]}),
        timeline,
        _matrix([feature.take(order) for feature in features]),
        used,
        outcome[used],
        tuple(replace(group, codes=group.codes[source], notes=()) for group in groups),
        who.take(source),
        when.take(source),
        ledger.account(),
        tuple(dict.fromkeys(notes)),
    )


def _in_order(rows: np.ndarray, person: np.ndarray, time: np.ndarray, ties: list[np.ndarray]) -> np.ndarray:
    """Sorts the rows. Ties are sorted by their content, so that shuffling a file changes no result."""
    rows = rows[np.lexsort((time[rows], person[rows]))]
    timeline = Timeline(person[rows], time[rows])
    tied = np.flatnonzero(timeline.is_tied)
    rows[tied] = rows[tied][np.lexsort([*(key[rows[tied]] for key in ties), timeline.step[tied]])]
    return rows


def _outcomes(
    timeline: Timeline, flags: np.ndarray, design: Design, ledger: Ledger, order: np.ndarray
) -> np.ndarray:
    def leave_out(events: np.ndarray, reason: str) -> None:
        mask = np.zeros_like(ledger.keep)
        mask[order[events]] = True
        ledger.leave_out(mask, f"{reason} (still used as history)" if events is not last else reason)

    last = timeline.is_last
    if design.outcome == "column":
        leave_out(flags < 0, f"no value in '{design.label}'")
        return flags
    outcome = timeline.ahead(flags, any_later=design.outcome == "later")
    if design.last == "drop":
        leave_out(last, "a person's last event, whose future is unknown")
    where = "the next event" if design.outcome == "next" else "a later event"
    leave_out(outcome < 0, f"no value in '{design.label}' at {where}")
    return outcome


def _features(
    columns: Mapping[str, Column], design: Design, groups: list[Categories], named: bool
) -> tuple[list[Encoded], list[str]]:
    """Encodes the features. An unusable column is an error if the user named it, and is skipped if not."""
    features, notes, gaps = [], [], []
    for name, column in columns.items():
        try:
            feature = encode(column, as_category=name in design.category)
            if twins := [group.name for group in groups if restates(feature, group)]:
                raise Unfit(
                    f"Column {listed([name])} is the group column {listed(twins)} under another name.",
                    "Leave it out of the features.",
                )
        except Unfit as error:
            if named or name in design.category:
                raise
            notes.append(f"{error.problem} It is not used as a feature.")
        else:
            features.append(feature)
            notes += feature.notes
            if missing := int(np.isnan(feature.values).sum()):
                gaps.append(f"{listed([name])} in {counted(missing)}")
    if gaps:
        notes.append(
            "Rows with a missing feature are kept, and the model is told that it is missing: "
            f"{', '.join(gaps)}."
        )
    if not features:
        raise InputError(
            " ".join([*notes, "No column can be used as a feature."]), f"Give {option('feature')}."
        )
    if not named:
        notes.append(
            "No features are named, so these columns are used: "
            f"{listed((f.name for f in features), most=40)}. Check that each value was known at the time of "
            "its event."
        )
    return features, notes


def _matrix(features: list[Encoded]) -> np.ndarray:
    size = len(features[0].values)
    edges = np.cumsum([0, *(feature.width for feature in features)])
    if edges[-1] > MAX_INPUTS or edges[-1] * size > MAX_CELLS:
        raise InputError(
            f"The features make {edges[-1]:,} columns, counting one for each category, for {size:,} "
            f"events. The limits are {MAX_INPUTS:,} columns and {MAX_CELLS:,} cells.",
            "Choose fewer features, merge categories, or take a sample of the people.",
        )
    matrix = np.empty((size, edges[-1]), np.float32)
    for feature, start, end in zip(features, edges, edges[1:], strict=False):
        feature.write(matrix[:, start:end])
    return matrix


def _check_size(ledger: Ledger, count: int, what: str) -> None:
    if count < MIN_PEOPLE:
        account = ledger.account()
        raise InputError(
            f"Only {account.used:,} of the {account.read:,} rows can be used. That gives too few {what} to "
            f"train on and test.{account.reasons}",
            f"Check the choice of columns. A run needs at least {MIN_PEOPLE} people, and a useful model "
            "needs hundreds.",
        )


def _about_order(timeline: Timeline, design: Design) -> list[str]:
    notes = []
    if not timeline.earlier_steps.any():
        notes.append(
            "Nobody has events at two different times, so there is no history. Check the person column."
        )
    if tied := int(timeline.is_tied.sum()):
        notes.append(
            f"{tied:,} events have the same time as another event of the same person. These events are not "
            "in each other's history, and they count as one step in a later event's window."
        )
    if design.outcome == "column" and design.last == "negative":
        notes.append(no_effect("last", "the outcome is in each event's own row"))
    if design.outcome != "column" and design.last == "negative":
        notes.append(
            f"The {int(timeline.is_last.sum()):,} last events count as negative. That is wrong for anyone "
            "whose next event came after the records end."
        )
    return notes
