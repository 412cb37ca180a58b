"""Reads DataFrames and Parquet, whose cells have types, to the same columns as their CSV would give."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from fairness_core.tables import limits
from fairness_core.tables.columns import Column, NumberColumn, look_up, narrow
from fairness_core.tables.layout import Layout
from fairness_core.tables.sources.files import File
from fairness_core.tables.sources.parts import Part
from fairness_core.tables.values.spelling import as_text


class FrameReader:
    def __init__(self, frame: pd.DataFrame, asked: Layout) -> None:
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        # pandas copies on write, so later edits of the caller's frame do not reach this one.
        self.frame = frame.reset_index(level=levels) if levels else frame.copy(deep=False)
        self.header = [_title(name) for name in self.frame.columns]
        self.notes: list[str] = []
        self.layout = Layout("frame", decimal=asked.decimal)

    def parts(self, wanted: Sequence[int], numeric: Collection[int]) -> Iterator[Callable[[], Part]]:
        yield lambda: Part(_columns(self.frame, wanted), self._every_cell)

    def start(self, rows: int) -> Part:
        return Part(self._every_cell(slice(rows)), self._every_cell, last=rows >= len(self.frame))

    def _every_cell(self, rows: np.ndarray | slice) -> list[Column]:
        if isinstance(rows, np.ndarray) and rows[-1] - rows[0] + 1 == len(rows):
            rows = slice(rows[0], rows[-1] + 1)
        return _columns(self.frame.iloc[rows], range(len(self.header)))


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

    def parts(self, wanted: Sequence[int], numeric: Collection[int]) -> Iterator[Callable[[], Part]]:
        """Row groups are taken together until they make a part of a useful size."""
        groups, rows, total = [], 0, sum(self._sizes)
        for group, size in enumerate(self._sizes):
            groups.append(group)
            rows += size
            if sum(self._sizes[groups[0] : group + 1]) >= 2**18 and total - rows >= 2**10:
                yield partial(self._part, groups, wanted, rows / total)
                groups = []
        yield partial(self._part, groups, wanted, 1.0)

    def start(self, rows: int) -> Part:
        def first_rows(parquet: pyarrow.parquet.ParquetFile) -> list[Column]:
            batch = next(parquet.iter_batches(max(rows, 1)), None) or parquet.schema_arrow.empty_table()
            return [_from_arrow(cells) for cells in batch.columns]

        columns = self._read(first_rows)
        return Part(
            columns, lambda at: [c.take(at) for c in columns], last=columns[0].size == sum(self._sizes)
        )

    def _part(self, groups: list[int], wanted: Sequence[int], done: float) -> Part:
        def columns(indices: Sequence[int], rows: np.ndarray | None = None) -> list[Column]:
            return self._read(lambda parquet: [self._column(parquet, groups, i, rows) for i in indices])

        every_cell = partial(columns, range(len(self.header)))
        return Part(columns(wanted), every_cell, done, first=0 in groups, last=done == 1)

    def _column(
        self, parquet: pyarrow.parquet.ParquetFile, groups: list[int], index: int, rows: np.ndarray | None
    ) -> Column:
        name = self.header[index]
        table = parquet.read_row_groups(groups, [name], use_threads=False)
        cells = table.column(table.schema.get_all_field_indices(name)[self.header[:index].count(name)])
        if pa.types.is_string_view(cells.type) or pa.types.is_binary_view(cells.type):
            cells = cells.cast(pa.large_binary())  # Arrow cannot take rows from views
        return _from_arrow(cells if rows is None else cells.take(rows))

    def _read(self, take: Callable[[pyarrow.parquet.ParquetFile], Any]) -> Any:
        try:
            with self._file.open() as raw:
                return take(pyarrow.parquet.ParquetFile(raw, pre_buffer=False))
        except (pa.ArrowException, OSError, UnicodeError):
            raise self._file.damaged("Parquet file") from None


def _title(name: Any) -> str:
    return " ".join(map(as_text, name)) if isinstance(name, tuple) else as_text(name)


def _columns(frame: pd.DataFrame, wanted: Sequence[int]) -> list[Column]:
    return [_from_series(frame.iloc[:, index]) for index in wanted]


def _from_arrow(cells: pa.Array | pa.ChunkedArray) -> Column:
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        return Column.from_arrow("", cells)
    # Whole numbers with gaps would otherwise become floats, and long identifiers lose their last digits.
    return _from_series(cells.to_pandas(integer_object_nulls=True))


def _from_series(series: pd.Series) -> Column:
    dtype = series.dtype
    if isinstance(dtype, pd.StringDtype) and dtype.storage == "pyarrow":
        return Column.from_arrow("", pa.array(series.array))
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_codes(series.cat.codes.to_numpy(), series.cat.categories).take(slice(None))
    if dtype.kind == "f":
        return NumberColumn("", _doubles(series))
    if isinstance(dtype, np.dtype) and dtype.kind in "biu" and len(series):
        cells = series.to_numpy()
        low, high = cells.min(), cells.max()
        if int(high) - int(low) <= 1:  # decisions and labels need no hashing
            texts = pa.array(dict.fromkeys((str(low), str(high))), pa.large_string())
            return Column("", (cells != low).view(np.int8), texts)
    if (
        pd.api.types.is_object_dtype(dtype) and pd.api.types.infer_dtype(series) != "string"
    ):  # True and 1 are equal as keys
        return Column.from_texts(
            "", ["" if gap else _storable(cell) for cell, gap in zip(series, series.isna(), strict=True)]
        )
    codes, distinct = pd.factorize(series)
    if dtype.kind in "iu" and codes.min(initial=0) == 0:
        return Column("", codes, pa.array(distinct.to_numpy()).cast(pa.large_string()))
    return _from_codes(codes, distinct)


def _from_codes(codes: np.ndarray, distinct: pd.Index) -> Column:
    """-1 is a missing value."""
    texts = [_storable(value) for value in distinct]
    if codes.min(initial=0) < 0:
        codes, texts = narrow(codes, len(texts) + 1) + 1, ["", *texts]
    merged = Column.from_texts("", texts)
    return Column("", look_up(merged.codes, codes), merged.distinct)


def _storable(value: Any) -> str:
    return as_text(value).encode(errors="replace").decode()


def _doubles(series: pd.Series) -> np.ndarray:
    if getattr(series.dtype, "itemsize", 8) >= 8:
        return series.to_numpy(np.float64, na_value=np.nan)
    # Widened bit for bit, a 32-bit 0.7 would fall under a threshold of 0.7. Its shortest spelling does not.
    if series.dtype == np.float16:
        return series.to_numpy().astype(str).astype(np.float64)
    singles = pa.array(series.to_numpy(np.float32, na_value=np.nan))
    return singles.cast(pa.large_string()).cast(pa.float64()).to_numpy()
