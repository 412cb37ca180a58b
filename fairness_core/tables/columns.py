"""Columns as they come from a file: each distinct text once, and a small code for each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairness_core.base.errors import listed
from fairness_core.tables.values.spelling import as_text

_PADDING = ' \t\r\n\u00a0\u202f\u3000\ufeff"\x1a'
_SLICE = 2**16  # NumPy widens codes to 64 bits before using them, so they are processed in slices


@dataclass(frozen=True)
class DecimalHints:
    """What is known about a file's decimal mark, for a column whose own values (1,234) are ambiguous."""

    given: str | None = None
    seen: str | None = None  # in other columns
    doubt_point: bool = False  # semicolons suggest a locale in which 1.234 may be over a thousand


class Column:
    """Row `i` holds the text `values[codes[i]]`. Every value occurs, and "" is blank.

    `codes` has the narrowest integer type that fits, so widen it before any arithmetic.
    """

    marks = DecimalHints()

    def __init__(self, name: str, codes: np.ndarray, distinct: pa.Array) -> None:
        self.name = name
        self.size = len(codes)
        self._encoded = narrow(codes, len(distinct)), distinct

    @classmethod
    def from_arrow(cls, name: str, texts: pa.Array | pa.ChunkedArray) -> "Column":
        texts = texts.fill_null("") if texts.null_count else texts
        if isinstance(texts, pa.ChunkedArray) and texts.num_chunks == 1:
            texts = texts.chunk(0)
        if isinstance(texts, pa.Array) and (letters := _single_letters(texts)) is not None:
            return Column(name, *letters)
        encoded = pc.dictionary_encode(texts)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        return Column(name, encoded.indices.to_numpy(), encoded.dictionary.cast(pa.large_string()))

    @classmethod
    def from_texts(cls, name: str, texts: Sequence[str]) -> "Column":
        return cls.from_arrow(name, pa.array(texts, pa.large_string()))

    @property
    def codes(self) -> np.ndarray:
        return self._encoded[0]

    @property
    def distinct(self) -> pa.Array:
        """`values` as an Arrow array, which is far cheaper where there are millions."""
        return self._encoded[1]

    @cached_property
    def values(self) -> tuple[str, ...]:
        return tuple(self.distinct.to_pylist())

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each value."""
        return tally(self.codes, len(self.distinct))

    def spread(self, per_value: np.ndarray) -> np.ndarray:
        """For each row, the entry of `per_value` that belongs to its value."""
        return look_up(per_value, self.codes)

    def texts(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]

    def text_at(self, row: int) -> str:
        return self.distinct[int(self.codes[row])].as_py()

    def examples(self, which: np.ndarray, most: int = 3) -> str:
        """Lists, for a message, the first few values that the mask `which` picks."""
        return listed(self.distinct.take(np.flatnonzero(which)[:most]).to_pylist())

    def rows_with(self, text: str) -> np.ndarray | None:
        """Returns a mask of the rows that hold `text`, ignoring case and spaces; None if there are none."""
        # A header that is repeated where two files were joined still has the second's byte-order mark.
        trimmed = pc.utf8_trim(self.distinct, _PADDING)
        found = pc.equal(pc.utf8_lower(trimmed), text.strip(_PADDING).lower())
        return self.spread(found.to_numpy(zero_copy_only=False)) if found.true_count else None

    def take(self, index: np.ndarray | slice) -> "Column":
        """The rows at `index`: positions, a mask or a slice."""
        codes, distinct = self.codes[index], self.distinct
        occurs = tally(codes, len(distinct)) > 0
        if not occurs.all():
            codes = look_up(narrow(np.cumsum(occurs) - 1, len(occurs)), codes)
            distinct = distinct.filter(occurs)
        taken = Column(self.name, codes, distinct)
        taken.marks = self.marks
        return taken


class NumberColumn(Column):
    """A column that is known to hold numbers. Its text is computed only if it is asked for.

    In `floats`, NaN is a blank and an infinity is a value that is not a number.
    """

    def __init__(self, name: str, floats: np.ndarray, mark: str = ".") -> None:
        self.name = name
        self.size = len(floats)
        self.floats = floats
        self.marks = DecimalHints(given=mark)

    @cached_property
    def _encoded(self) -> tuple[np.ndarray, pa.Array]:  # type: ignore[override]
        encoded = pc.dictionary_encode(pa.array(self.floats + 0.0, from_pandas=True), null_encoding="encode")
        texts = pa.array(map(as_text, encoded.dictionary.to_pylist()), pa.large_string())
        return narrow(encoded.indices.to_numpy(), len(texts)), texts

    def text_at(self, row: int) -> str:
        return as_text(self.floats[row])

    def rows_with(self, text: str) -> np.ndarray | None:
        """Any `text` that is not blank may have been stored as an infinity."""
        found = np.isinf(self.floats) if text else np.isnan(self.floats)
        return found if found.any() else None

    def take(self, index: np.ndarray | slice) -> "NumberColumn":
        return NumberColumn(self.name, self.floats[index], self.marks.given or ".")


@dataclass(frozen=True)
class Rows:
    """Some columns of a table. `left_out` counts, by reason, the rows that are not included in `size`.

    `doubts` pairs a column's name with each of the `notes` that warns that a total may have been kept as
    data.
    """

    columns: Mapping[str, Column]
    size: int
    left_out: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    doubts: Mapping[str, str] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self.columns


def narrow(codes: np.ndarray, count: int) -> np.ndarray:
    return codes.astype(np.int8 if count < 2**7 else np.int16 if count < 2**15 else np.int32, copy=False)


def _single_letters(texts: pa.Array) -> tuple[np.ndarray, pa.Array] | None:
    """Codes and values without hashing, if each text is one of two characters, as in 0/1, Y/N and F/M."""
    if len(texts) < 1000 or len(texts[0].as_py()) != 1:
        return None
    _, offsets, data = texts.buffers()
    width = np.int32 if texts.type == pa.string() else np.int64
    ends = np.frombuffer(offsets, width)[texts.offset :][: len(texts) + 1]
    if ends[-1] - ends[0] != len(texts) or (ends[1:] == ends[:-1]).any():
        return None
    letters = np.frombuffer(data, np.uint8)[ends[0] : ends[-1]]
    low, high = letters.min(), letters.max()
    is_other = letters != low
    if (is_other & (letters != high)).any():
        return None
    return is_other.view(np.int8), pa.array(dict.fromkeys((chr(low), chr(high))), pa.large_string())


def look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`table[codes]` for codes from 0, several times faster where they are narrow."""
    if table.dtype.kind == "i" and len(table) < 1000 and (table == np.arange(len(table))).all():
        return codes.astype(table.dtype)
    if len(codes) < 1000:
        return table[codes]
    plain = table.view(np.uint8) if table.dtype == bool else table
    taken = pc.take(pa.array(plain), pa.array(codes), boundscheck=False, memory_pool=pa.system_memory_pool())
    return np.frombuffer(taken.buffers()[1], table.dtype, len(codes))


def tally(codes: np.ndarray, count: int) -> np.ndarray:
    total = np.zeros(count, np.int64)
    step = max(_SLICE, count)
    for start in range(0, len(codes), step):
        total += np.bincount(codes[start : start + step], minlength=count)
    return total


def renumber(numbers: np.ndarray, bound: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns each number's rank among the distinct numbers, and those distinct numbers.

    They must be whole numbers from 0 to under `bound`.
    """
    if bound > 5 * len(numbers) + _SLICE:
        distinct, ranks = np.unique(numbers, return_inverse=True)
        return ranks.astype(np.int32), distinct
    occurs = np.zeros(bound, dtype=bool)
    occurs[numbers] = True
    distinct, rank = np.flatnonzero(occurs), np.empty(bound, dtype=np.int32)
    rank[distinct] = np.arange(len(distinct), dtype=np.int32)
    return rank[numbers], distinct


def sum_rows(codes: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` codes, the sum of the `rows` that have it."""
    codes = codes.astype(np.intp, copy=False)
    return np.stack([np.bincount(codes, column, count) for column in rows.T], axis=1, dtype=float)
