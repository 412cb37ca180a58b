"""Puts a table together from consecutive batches, leaving out the rows that are not data."""

import os
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pyarrow as pa

from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress
from fairness_core.base.prose import counted
from fairness_core.tables import limits
from fairness_core.tables.columns import Column, NumberColumn, Rows
from fairness_core.tables.layout import Layout
from fairness_core.tables.sources import non_data
from fairness_core.tables.values.groups import refuse_identifier
from fairness_core.tables.values.numbers import as_floats

_WHOLE_CELLS = 500_000  # a table up to this size is searched for totals in every cell
_WORKERS = min(os.cpu_count() or 1, 8)


@dataclass(frozen=True)
class Batch:
    """Consecutive rows: the `columns` that were asked for, and a way to get `every_cell` of some rows."""

    columns: list[Column]
    every_cell: Callable[[np.ndarray], list[Column]]
    done: float = 1.0
    first: bool = True
    last: bool = True
    ragged: dict[int, str] = field(default_factory=dict)  # for each such row, what is wrong with it
    notes: Sequence[str] = ()


class Reader(Protocol):
    """One kind of source."""

    header: list[str]
    layout: Layout
    notes: list[str]

    def batches(self, wanted: Sequence[int], numeric: Collection[int]) -> Iterator[Callable[[], Batch]]:
        """For each batch, the work of reading the columns at `wanted`. It may be run on any thread."""

    def start(self, rows: int) -> Batch:
        """Returns every column of about this many rows."""


@dataclass(frozen=True)
class _Sifted:
    columns: list[Column]
    done: float
    left_out: dict[str, int]
    examples: dict[str, str]
    notes: Sequence[str]
    doubts: dict[str, str] | None = None  # None unless the whole table was added up


def assemble(
    name: str,
    header: Sequence[str],
    wanted: dict[str, int],
    work: Iterable[Callable[[], Batch]],
    progress: Progress,
    groups: Collection[str] = (),
    known: Collection[str] = (),
    *,
    all_data: bool = False,
) -> Rows:
    """`wanted` gives each column's place in the header. Those in `groups` must have few values."""
    pieces: dict[str, list[Column]] = {column: [] for column in wanted}
    left_out: Counter[str] = Counter()
    examples: dict[str, str] = {}
    notes: list[str] = []
    size, doubts, titles = 0, None, [header[index] for index in wanted.values()]
    for batch in _in_order(lambda read: _sift(read(), header, titles, known, all_data), work):
        for title, column in zip(wanted, batch.columns, strict=True):
            column.name = title
            pieces[title].append(column)
            if title in groups:
                refuse_identifier(column)
        size += batch.columns[0].size
        limits.check_rows(name, size)
        left_out.update(batch.left_out)
        examples = batch.examples | examples
        notes += batch.notes
        doubts = batch.doubts
        progress(batch.done, f"Reading {name}")
    columns = {title: _joined(pieces.pop(title)) for title in wanted}
    if len(wanted) * size > _WHOLE_CELLS:
        pa.default_memory_pool().release_unused()
    if doubts is None:
        doubts = non_data.unchecked_totals(columns.values(), known)
    notes += doubts
    notes += [
        f"Left out: {counted(left_out[why])} ({why}), such as {text}." for why, text in examples.items()
    ]
    if left_out[non_data.RAGGED] > max(size / 4, 1):
        raise InputError(
            f"In {name}, {counted(left_out[non_data.RAGGED])} of {size + left_out.total():,} do not match "
            f"the header, such as {examples[non_data.RAGGED]}.",
            "Check the separator and the header row. A value that holds the separator, such as a number with "
            "a decimal comma, must be in quotation marks.",
        )
    return Rows(columns, size, dict(left_out), tuple(dict.fromkeys(notes)), doubts)


def _joined(batches: Sequence[Column]) -> Column:
    if len(batches) == 1:
        return batches[0]
    name = batches[0].name
    if mark := next((batch.marks.given for batch in batches if isinstance(batch, NumberColumn)), None):
        return NumberColumn(name, np.concatenate([as_floats(batch, mark).floats for batch in batches]))
    merged = Column.from_arrow(name, pa.concat_arrays([batch.distinct for batch in batches]))
    recodings = np.split(merged.codes, np.cumsum([len(batch.distinct) for batch in batches])[:-1])
    codes = [batch.spread(recoding) for batch, recoding in zip(batches, recodings, strict=True)]
    return Column(name, np.concatenate(codes), merged.distinct)


def _in_order(
    function: Callable[[Callable[[], Batch]], _Sifted], work: Iterable[Callable[[], Batch]]
) -> Iterator[_Sifted]:
    """`map`, on threads, with only a few batches in memory at a time."""
    waiting: deque[Future[_Sifted]] = deque()
    with ThreadPoolExecutor(_WORKERS) as pool:
        for item in work:
            waiting.append(pool.submit(function, item))
            if len(waiting) > _WORKERS + 1:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _sift(
    batch: Batch, header: Sequence[str], titles: Sequence[str], known: Collection[str], all_data: bool
) -> _Sifted:
    size = batch.columns[0].size
    whole = batch.first and batch.last and size * len(header) <= _WHOLE_CELLS
    rows = np.arange(size) if whole else _suspects(batch, titles)
    if all_data or not len(rows):
        return _Sifted(batch.columns, batch.done, {}, {}, batch.notes)
    cells = batch.every_cell(rows)
    ragged = np.isin(rows, list(batch.ragged))
    extra = non_data.find_non_data(cells, header, ragged, known, whole=whole, at_end=batch.last)
    found = extra.masks
    columns, examples = batch.columns, {}
    if found:
        keep = np.ones(size, dtype=bool)
        keep[rows[np.any(list(found.values()), axis=0)]] = False
        columns = [column.take(keep) for column in columns]
    for reason, mask in found.items():
        row = int(mask.argmax())
        if reason == non_data.RAGGED:
            examples[reason] = batch.ragged[int(rows[row])]
        elif reason in (non_data.TOTAL, non_data.FOOTER):
            texts = (column.text_at(row).strip() for column in cells)
            examples[reason] = listed([", ".join(filter(None, texts))])
    left_out = {reason: int(mask.sum()) for reason, mask in found.items()}
    return _Sifted(columns, batch.done, left_out, examples, batch.notes, extra.doubts if whole else None)


def _suspects(batch: Batch, titles: Sequence[str]) -> np.ndarray:
    """The rows that may not be data, as far as the wanted columns tell."""
    size = batch.columns[0].size
    found = [np.array(list(batch.ragged), dtype=np.intp)]
    if batch.last:
        found.append(np.arange(max(0, size - 2 * non_data.TAIL_ROWS), size))
    for texts in ([""] * len(titles), titles):
        matching = None
        for column, text in zip(batch.columns, texts, strict=True):
            if (mask := column.rows_with(text)) is None:
                break
            matching = mask if matching is None else matching & mask
        else:
            found.append(np.flatnonzero(matching))  # type: ignore[arg-type]
    return np.unique(np.concatenate(found))
