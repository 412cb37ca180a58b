"""Reads pandas, Polars and Arrow tables to the same columns as their CSV would give."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fairness_core.tables.columns import Column, NumberColumn, look_up, narrow
from fairness_core.tables.layout import Layout
from fairness_core.tables.sources.batches import Batch
from fairness_core.tables.values.spelling import as_text


@dataclass(frozen=True)
class Arrays:
    """Columns that were given one by one. Every row of them is data, whatever it says."""

    frame: pd.DataFrame


def is_arrow(value: Any) -> bool:
    """Whether it is a table or a column that is not pandas' own, and speaks Arrow's C interface."""
    speaks = hasattr(type(value), "__arrow_c_stream__") or hasattr(type(value), "__arrow_c_array__")
    return speaks and not isinstance(value, pd.DataFrame | pd.Series)


def as_pandas(value: Any) -> pd.DataFrame | pd.Series:
    """The cells stay in Arrow's memory."""
    cells = pa.chunked_array(value if hasattr(value, "__arrow_c_stream__") else [pa.array(value)])

    def series(column: pa.ChunkedArray, name: Any) -> pd.Series:
        return pd.Series(pd.arrays.ArrowExtensionArray(without_views(column)), name=name, copy=False)

    if not pa.types.is_struct(cells.type):
        return series(cells, getattr(value, "name", None))
    columns = [series(column, field.name) for column, field in zip(cells.flatten(), cells.type, strict=True)]
    return pd.concat(columns, axis=1) if columns else pd.DataFrame()


def without_views(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow cannot take rows from views, which is how Polars keeps its text."""
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    if pa.types.is_dictionary(cells.type) and cells.type.value_type in plain:
        return cells.cast(pa.dictionary(pa.int32(), plain[cells.type.value_type]))
    return cells.cast(plain[cells.type]) if cells.type in plain else cells


class FrameReader:
    def __init__(self, origin: pd.DataFrame | Arrays, asked: Layout) -> None:
        frame = origin.frame if isinstance(origin, Arrays) else origin
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        # pandas copies on write, so later edits of the caller's frame do not reach this one.
        self.frame = frame.reset_index(level=levels) if levels else frame.copy(deep=False)
        self.header = [column_title(name) for name in self.frame.columns]
        self.notes: list[str] = []
        self.layout = Layout("arrays" if isinstance(origin, Arrays) else "frame", decimal=asked.decimal)

    def batches(self, wanted: Sequence[int], numeric: Collection[int]) -> Iterator[Callable[[], Batch]]:
        yield lambda: Batch(_columns(self.frame, wanted), self._every_cell)

    def start(self, rows: int) -> Batch:
        return Batch(self._every_cell(slice(rows)), self._every_cell, last=rows >= len(self.frame))

    def _every_cell(self, rows: np.ndarray | slice) -> list[Column]:
        if isinstance(rows, np.ndarray) and rows[-1] - rows[0] + 1 == len(rows):
            rows = slice(rows[0], rows[-1] + 1)
        return _columns(self.frame.iloc[rows], range(len(self.header)))


def column_title(name: Any) -> str:
    return " ".join(map(as_text, name)) if isinstance(name, tuple) else as_text(name)


def _columns(frame: pd.DataFrame, wanted: Sequence[int]) -> list[Column]:
    return [_from_series(frame.iloc[:, index]) for index in wanted]


def from_arrow(cells: pa.Array | pa.ChunkedArray) -> Column:
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        return Column.from_arrow("", cells)
    # Whole numbers with gaps would otherwise become floats, and long identifiers lose their last digits.
    return _from_series(cells.to_pandas(integer_object_nulls=True))


def _from_series(series: pd.Series) -> Column:
    dtype = series.dtype
    if isinstance(dtype, pd.ArrowDtype):
        return from_arrow(without_views(series.array.__arrow_array__()))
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
            "", ["" if gap else storable(cell) for cell, gap in zip(series, series.isna(), strict=True)]
        )
    codes, distinct = pd.factorize(series)
    if dtype.kind in "iu" and codes.min(initial=0) == 0:
        return Column("", codes, pa.array(distinct.to_numpy()).cast(pa.large_string()))
    return _from_codes(codes, distinct)


def _from_codes(codes: np.ndarray, distinct: pd.Index) -> Column:
    """-1 is a missing value."""
    texts = [storable(value) for value in distinct]
    if codes.min(initial=0) < 0:
        codes, texts = narrow(codes, len(texts) + 1) + 1, ["", *texts]
    merged = Column.from_texts("", texts)
    return Column("", look_up(merged.codes, codes), merged.distinct)


def storable(value: Any) -> str:
    return as_text(value).encode(errors="replace").decode()


def _doubles(series: pd.Series) -> np.ndarray:
    if getattr(series.dtype, "itemsize", 8) >= 8:
        return series.to_numpy(np.float64, na_value=np.nan)
    # Converted directly to 64 bits, a 32-bit 0.7 falls under a threshold of 0.7. Converted through text, it
    # does not.
    if series.dtype == np.float16:
        return series.to_numpy().astype(str).astype(np.float64)
    singles = pa.array(series.to_numpy(np.float32, na_value=np.nan))
    return singles.cast(pa.large_string()).cast(pa.float64()).to_numpy()
