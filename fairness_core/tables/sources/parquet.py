"""Reads Parquet, a few row groups at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from fairness_core.tables import limits
from fairness_core.tables.columns import Column
from fairness_core.tables.layout import Layout
from fairness_core.tables.sources.batches import Batch
from fairness_core.tables.sources.files import File
from fairness_core.tables.sources.frames import from_arrow, without_views


class ParquetReader:
    def __init__(self, file: File, asked: Layout) -> None:
        self._file = file
        self.header, self._sizes = self._read(
            lambda parquet: (
                parquet.schema_arrow.names,
                [parquet.metadata.row_group(group).num_rows for group in range(parquet.num_row_groups)],
            )
        )
        limits.check_rows(file.quoted, sum(self._sizes))
        self.notes: list[str] = []
        self.layout = Layout("parquet", decimal=asked.decimal)

    def batches(self, wanted: Sequence[int], numeric: Collection[int]) -> Iterator[Callable[[], Batch]]:
        """Row groups are taken together until they make a batch of a useful size."""
        groups, rows, total = [], 0, sum(self._sizes)
        for group, size in enumerate(self._sizes):
            groups.append(group)
            rows += size
            if sum(self._sizes[groups[0] : group + 1]) >= 2**18 and total - rows >= 2**10:
                yield partial(self._batch, groups, wanted, rows / total)
                groups = []
        yield partial(self._batch, groups, wanted, 1.0)

    def start(self, rows: int) -> Batch:
        def first_rows(parquet: pyarrow.parquet.ParquetFile) -> list[Column]:
            batch = next(parquet.iter_batches(max(rows, 1)), None) or parquet.schema_arrow.empty_table()
            return [from_arrow(cells) for cells in batch.columns]

        columns = self._read(first_rows)
        return Batch(
            columns, lambda at: [c.take(at) for c in columns], last=columns[0].size == sum(self._sizes)
        )

    def _batch(self, groups: list[int], wanted: Sequence[int], done: float) -> Batch:
        def columns(indices: Sequence[int], rows: np.ndarray | None = None) -> list[Column]:
            return self._read(lambda parquet: [self._column(parquet, groups, i, rows) for i in indices])

        every_cell = partial(columns, range(len(self.header)))
        return Batch(columns(wanted), every_cell, done, first=0 in groups, last=done == 1)

    def _column(
        self, parquet: pyarrow.parquet.ParquetFile, groups: list[int], index: int, rows: np.ndarray | None
    ) -> Column:
        name = self.header[index]
        table = parquet.read_row_groups(groups, [name], use_threads=False)
        cells = table.column(table.schema.get_all_field_indices(name)[self.header[:index].count(name)])
        return from_arrow(cells if rows is None else without_views(cells).take(rows))

    def _read(self, take: Callable[[pyarrow.parquet.ParquetFile], Any]) -> Any:
        try:
            with self._file.open() as raw:
                return take(pyarrow.parquet.ParquetFile(raw, pre_buffer=False))
        except (pa.ArrowException, OSError, UnicodeError):
            raise self._file.damaged("Parquet file") from None
