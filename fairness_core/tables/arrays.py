"""Gathers arrays, lists and Series that are given instead of column names into one table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairness_core.base.errors import InputError, listed, option, option_name
from fairness_core.base.options import Keyword
from fairness_core.base.prose import counted
from fairness_core.tables import limits
from fairness_core.tables.layout import Layout
from fairness_core.tables.sources.frames import Arrays, as_pandas, column_title, is_arrow
from fairness_core.tables.table import Table
from fairness_core.tables.values.spelling import bare, tidy


@dataclass(eq=False)
class _Array:
    """One column of data. `index` is None if its rows have positions but no labels."""

    keyword: str
    name: str
    cells: pd.Series
    index: pd.Index | None = None


def gathered(source: Any, given: Mapping[str, Any], keywords: Mapping[str, Keyword]) -> tuple[Any, dict]:
    """Returns the same call with every array moved into the source, and replaced by its column name."""
    index = source.index if isinstance(source, pd.DataFrame) else None
    source = as_pandas(source) if is_arrow(source) else source
    pieces: dict[str, list[Any]] = {}
    keyed = {k: list(v) for k, v in given.items() if isinstance(v, Mapping) and _is_keyed(keywords[k])}
    for keyword, value in given.items():
        if keyword in keyed:
            pieces[keyword] = [
                _one_array(keyword, one, str(key)) if _is_sequence(one) else one for key, one in value.items()
            ]
        elif keywords[keyword].option.kind == "column":
            own = pieces[keyword] = _pieces(keyword, value, source, joins="join" in given)
            if not keywords[keyword].option.repeats:
                is_data = source is None or hasattr(value, "__array__")
                pieces[keyword] = own or (_arrays(keyword, []) if is_data else [])
                if len(own) > 1 and any(isinstance(piece, _Array) for piece in own):
                    raise InputError(f"{option_name(keyword)} has {len(own):,} columns.", "Give one.")
    arrays = [piece for own in pieces.values() for piece in own if isinstance(piece, _Array)]
    names = {keyword: [p for p in own if not isinstance(p, _Array)] for keyword, own in pieces.items()}
    if source is None and not (arrays and "join" in given):
        _check_nothing_is_named(names, arrays)
    if arrays:
        _check_paired(source, index, arrays)
        taken = [name for own in names.values() for name in own] if source is not None else []
        is_settled = source is not None and "settings" in given  # which may name any column
        _name_apart(arrays, [*taken, *(source.columns if is_settled else ())])
        source = _with_columns(source, arrays)
    named = {k: [p.name if isinstance(p, _Array) else p for p in own] for k, own in pieces.items()}
    dicts = {k: dict(zip(keys, named[k], strict=True)) for k, keys in keyed.items()}
    return source, {**given, **{k: own[0] if len(own) == 1 else own for k, own in named.items()}, **dicts}


def _is_keyed(keyword: Keyword) -> bool:
    return getattr(keyword.option, "keyed", False)


def _is_sequence(value: Any) -> bool:
    is_iterable = isinstance(value, Iterable) or hasattr(value, "__array__") or is_arrow(value)
    return is_iterable and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def _pieces(keyword: str, value: Any, source: Any, *, joins: bool) -> list[Any]:
    """Yields each name and each `_Array` in a keyword's value."""
    if not _is_sequence(value):
        return [value]
    if isinstance(value, Mapping):
        if not any(map(_is_sequence, value.values())) and source is not None:
            return list(value)
        return [_one_array(keyword, cells, column_title(name)) for name, cells in value.items()]
    if isinstance(value, set | frozenset) and source is None:
        raise InputError(f"{option_name(keyword)} is a set, which has no order.", "Give a list or an array.")
    value = value if hasattr(value, "__array__") or is_arrow(value) else list(value)
    if isinstance(value, list) and any(map(_is_sequence, value[:20])) and not _is_rows(value):
        return [_one_array(keyword, item) if _is_sequence(item) else item for item in value]
    if isinstance(value, list) and (not value or _are_names(value, source, joins)):
        return value
    arrays = _arrays(keyword, value)
    if not isinstance(value, list) and len(arrays) == 1 and len(arrays[0].cells) <= limits.MAX_COLUMNS:
        items = arrays[0].cells.tolist() if source is not None and getattr(value, "ndim", 1) == 1 else None
        if items is not None and _are_names(items, source, joins):
            return items
    return arrays


def _is_rows(items: list[Any]) -> bool:
    """Whether nested lists hold a row for each person, as `zip` gives: more people than columns."""
    is_nested = all(isinstance(item, list | tuple | np.ndarray) for item in items)
    return is_nested and all(len(item) == len(items[0]) for item in items) and len(items) > len(items[0])


def _are_names(items: list[Any], source: Any, joins: bool) -> bool:
    """Whether a list holds column names or data.

    Names seldom repeat; otherwise the table's own names and length decide.
    """
    if source is None or len(items) > limits.MAX_COLUMNS or any(map(_is_sequence, items[:1])):
        return False
    distinct, are_texts = set(map(str, items)), all(isinstance(item, str) for item in items)
    if len(items) > (2 * len(distinct) + 1 if are_texts else len(distinct)):
        return False
    if not isinstance(source, pd.DataFrame):
        return len(items) < 20 or not any(isinstance(item, float) for item in items)
    columns = {bare(column_title(name)) for name in (*source.columns, *source.index.names)}
    known = [bare(name) in columns for name in distinct]
    if not are_texts or len(distinct) < len(items):
        return all(known)
    if len(items) == len(source) or len(items) > len(columns):
        return any(known) or (joins and len(items) < 20)
    return True


def _arrays(keyword: str, value: Any) -> list[_Array]:
    index = value.index if isinstance(value, pd.Series | pd.DataFrame) else None
    table = _as_table(keyword, value)
    if isinstance(table, pd.Series):
        return [_Array(keyword, column_title(table.name), table, index)]
    if keyword in ("score", "prediction") and _are_class_probabilities(table):
        raise InputError(
            f"{option_name(keyword)} has {table.shape[1]} columns that add up to 1, as predict_proba's do.",
            f"Give the positive class's column, predict_proba(X)[:, 1], as {option('score')}.",
        )
    is_named = not isinstance(table.columns, pd.RangeIndex)
    return [_Array(keyword, column_title(name) * is_named, cells, index) for name, cells in table.items()]


def _one_array(keyword: str, value: Any, name: str = "") -> _Array:
    arrays = _arrays(keyword, value) if _is_sequence(value) else []
    if len(arrays) != 1:
        problem = f"{listed([name]) if name else 'An item'} in {option_name(keyword)} is not one column."
        raise InputError(problem, "Give an array with one value for each row.")
    arrays[0].name = name or arrays[0].name
    return arrays[0]


def _as_table(keyword: str, value: Any) -> pd.Series | pd.DataFrame:
    if is_arrow(value):
        return as_pandas(value)
    if isinstance(value, pd.Series | pd.DataFrame):
        return value
    if isinstance(value, pd.MultiIndex):
        return value.to_frame()
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(value)
    if not hasattr(value, "__array__"):
        if (cells := list(value)) and _is_sequence(cells[0]) and _is_rows(cells):
            return pd.DataFrame(cells)
        series = pd.Series(cells)  # whole numbers with gaps become floats, and long IDs would lose digits
        is_whole = series.dtype.kind == "f" and pd.api.types.infer_dtype(cells) in ("integer", "integer-na")
        return pd.Series(cells, dtype=object) if is_whole else series
    array = np.asanyarray(value)
    if array.ndim > 2 or (array.ndim == 2 and not 0 < array.shape[1] <= limits.MAX_COLUMNS):
        problem = f"{option_name(keyword)} has the shape {array.shape}."
        raise InputError(problem, "Give a row for each person, and a column for each feature.")
    return pd.DataFrame(array) if array.ndim == 2 or array.dtype.names else pd.Series(array)


def _are_class_probabilities(table: pd.DataFrame) -> bool:
    is_floats = table.shape[1] > 1 and len(table) > 0 and all(dtype.kind == "f" for dtype in table.dtypes)
    return is_floats and np.allclose(table.to_numpy(float, na_value=np.nan).sum(axis=1), 1, atol=1e-3)


def _check_nothing_is_named(names: Mapping[str, Sequence[Any]], arrays: Sequence[_Array]) -> None:
    for keyword, own in names.items():
        if strange := [name for name in own if name not in {array.name for array in arrays}]:
            raise InputError(
                f"{option_name(keyword)} names the column {listed(strange)}, but no source is given.",
                "Give the file or table first, or give the column's values in place of its name.",
            )


def _check_paired(source: Any, source_index: pd.Index | None, arrays: Sequence[_Array]) -> None:
    if source is not None and not isinstance(source, pd.DataFrame):
        raise InputError(
            f"{option_name(arrays[0].keyword)} holds values, which cannot be paired with the source's rows.",
            "Name a column of the source. Or give one pandas, Polars or Arrow table, or arrays alone.",
        )
    several, place = Counter(array.keyword for array in arrays), Counter[str]()
    sides = [("the source", len(source), source_index)] if source is not None else []
    for array in arrays:
        place[array.keyword] += 1
        own = listed([array.name]) if array.name else f"column {place[array.keyword]}"
        what = f"{own} of " * (several[array.keyword] > 1) + option_name(array.keyword)
        sides.append((what, len(array.cells), array.index))
    first, rows, _ = sides[0]
    for what, size, _ in sides:
        if size != rows:
            raise InputError(
                f"The lengths differ: {first} has {counted(rows)}, and {what} has {size:,}.",
                "Give one value for each row, in the same order. Check whether one array is from "
                "before a split or a filter.",
            )
    if not rows:
        raise InputError(f"There are no rows in {first}.", "Give one value for each person.")
    indexed = [(what, index) for what, _, index in sides if index is not None]
    for what, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            how = "are in different orders" if set(index) == set(indexed[0][1]) else "differ"
            raise InputError(
                f"The indexes of {indexed[0][0]} and {what} {how}, so their rows may not pair up.",
                "To pair them by label, use .loc[other.index] or .reindex(other.index) on one. If they are "
                "already in the same order, use .to_numpy().",
            )


def _name_apart(arrays: Sequence[_Array], taken: Iterable[Any]) -> None:
    """An array with no name, or with one that is also another column's, is named after its keyword."""
    used = {bare(column_title(name)) for name in taken}
    wanted = Counter(bare(array.name) for array in arrays)
    is_free = {name: bool(name) and count == 1 and name not in used for name, count in wanted.items()}
    used |= {name for name in wanted if is_free[name]}
    for array in arrays:
        if is_free[bare(array.name)]:
            array.name = tidy(array.name)
            continue
        fellows = [other for other in arrays if other.keyword == array.keyword]
        stem = f"{array.keyword} {fellows.index(array) + 1}" if fellows[1:] else array.keyword
        names = (stem, *(f"{stem} ({copy})" for copy in range(2, len(used) + 3)))
        array.name = next(name for name in names if bare(name) not in used)
        used.add(bare(array.name))


def _with_columns(source: pd.DataFrame | None, arrays: Sequence[_Array]) -> Table | pd.DataFrame:
    """An array takes the place of the source's column of the same name."""
    columns = pd.DataFrame({array.name: array.cells.reset_index(drop=True) for array in arrays}, copy=False)
    if source is None:
        return Table(Arrays(columns), Layout())
    others = source.loc[:, [tidy(column_title(name)) not in columns for name in source.columns]]
    return pd.concat([others, columns.set_axis(source.index)], axis=1)
