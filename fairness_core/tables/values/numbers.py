"""A column as numbers, however they are written."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.prose import counted
from fairness_core.tables.columns import Column, DecimalHints, NumberColumn
from fairness_core.tables.values.spelling import NO_VALUE

_MANY = 2000
_CURRENCY = r"(?:us|ca|au|nz|hk|[acrs])?\p{Sc}|usd|eur|gbp|chf|cad|aud|jpy|inr|sek|nok|dkk|pln|kr\.?|zł"
# Each is a pattern and what it becomes, in this order.
_CLEANING = (
    (r"[\s\p{Z}]+", " "),
    (r"\p{Cf}", ""),
    (r"[−–]", "-"),
    (r"""^'|^="|"$""", ""),  # how spreadsheets mark a number as text
    (rf" ?(?:{_CURRENCY}) ?", ""),
    (r"^ ?\((.*)\)$|^([\d.,' ]+)-$", r"-\1\2"),
    (r"^([+-]) ", r"\1"),
    (r" ?%$", "e-2"),
    (r"(\d)[ '’](\d)", r"\1_\2"),
)


def _written_with(decimal: str, thousands: str) -> str:
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+" for mark in (thousands, "_"))
    lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return rf"^[+-]?(?:(?:\d+|{grouped}|{lakhs})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?$"


_PATTERNS = {".": _written_with(".", ","), ",": _written_with(",", ".")}


@dataclass(frozen=True)
class Numbers:
    """`values` is NaN where the cell is `blank` (or says NA, or the like) and where it is not a number."""

    name: str
    values: np.ndarray = field(repr=False)
    blank: np.ndarray = field(repr=False)
    notes: tuple[str, ...] = ()


def numbers(column: Column) -> Numbers:
    if isinstance(column, NumberColumn):
        return _from_floats(column)
    parsed, notes = parse_values(column, column.marks)
    unreadable = np.isinf(parsed)
    if unreadable.any():
        rows, examples = int(column.counts[unreadable].sum()), column.examples(unreadable, 5)
        if rows >= column.counts[np.isfinite(parsed)].sum():
            raise InputError(
                f"Column {listed([column.name])} should hold numbers, but it holds {examples}.",
                "Choose another column, or write these as numbers."
                + (" Check the decimal mark, too." if column.marks.given else ""),
            )
        notes.append(f"Column {listed([column.name])} is not a number in {counted(rows)}: {examples}.")
    blank = np.isnan(parsed)
    return Numbers(
        column.name,
        column.spread(np.where(unreadable, np.nan, parsed)),
        column.spread(blank) if blank.any() else np.zeros(column.size, dtype=bool),
        tuple(notes),
    )


def parse_values(column: Column, marks: DecimalHints) -> tuple[np.ndarray, list[str]]:
    """The number of each distinct value (NaN if blank, infinite if unreadable), and notes on the reading."""
    written = pc.utf8_lower(pc.utf8_trim_whitespace(column.distinct))
    blank = _mask(pc.is_in(written, pa.array(sorted(NO_VALUE), written.type)))
    texts = _cleaned(written)
    fits = {mark: _matches(texts, pattern) for mark, pattern in _PATTERNS.items()}
    mark, notes = (marks.given, []) if marks.given else _decimal_mark(column, texts, fits, marks)
    for thousands in ("," if mark == "." else ".", "_"):
        texts = pc.replace_substring(texts, thousands, "")
    parsed = np.where(blank, np.nan, np.inf)
    readable = pc.replace_substring(texts.filter(fits[mark]), ",", ".")
    parsed[fits[mark]] = readable.cast(pa.float64()).to_numpy()
    return parsed, notes + _check_units(column, written, parsed)


def as_floats(column: Column, mark: str) -> NumberColumn:
    if isinstance(column, NumberColumn):
        return column
    return NumberColumn(column.name, column.spread(parse_values(column, DecimalHints(given=mark))[0]), mark)


def plain_decimal_mark(column: Column, given: str | None) -> str | None:
    """The mark of a column of many different, plainly written numbers: one that is best kept as floats."""
    sample = column.distinct[:_MANY]
    if len(sample) < _MANY or len(marks := {given} if given else decimal_evidence(sample)) != 1:
        return None
    mark = marks.pop()
    return mark if _matches(sample, rf"^ *[+-]?\d*[{mark}]?\d*([eE][+-]?\d+)? *$").mean() > 0.99 else None


def decimal_evidence(texts: pa.Array) -> set[str]:
    """The decimal marks without which some of `texts` would not be a number."""
    texts = _cleaned(pc.utf8_lower(pc.utf8_trim_whitespace(texts)))
    point, comma = (_matches(texts, pattern) for pattern in _PATTERNS.values())
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def _cleaned(texts: pa.Array) -> pa.Array:
    dressed = pc.match_substring_regex(texts, r"[^\d.,]")
    if not dressed.true_count:
        return texts
    cleaned = texts.filter(dressed)
    wide = pc.match_substring_regex(cleaned, "^[！-～]+$")
    if wide.true_count:  # only these, since it would also make 10² into 102
        cleaned = pc.if_else(wide, pc.utf8_normalize(cleaned, "NFKC"), cleaned)
    for pattern, replacement in _CLEANING:
        cleaned = pc.replace_substring_regex(cleaned, pattern, replacement)
    return pc.replace_with_mask(texts, dressed, cleaned)


def _decimal_mark(
    column: Column, texts: pa.Array, fits: dict[str, np.ndarray], marks: DecimalHints
) -> tuple[str, list[str]]:
    point, comma = fits["."] & ~fits[","], fits[","] & ~fits["."]
    if point.any() and comma.any():
        raise InputError(
            f"Column {listed([column.name])} mixes decimal points ({column.examples(point, 2)}) "
            f"with decimal commas ({column.examples(comma, 2)}).",
            "Use the same decimal mark in every row.",
        )
    if point.any() or comma.any():
        return "." if point.any() else ",", []
    either = fits["."] & _matches(texts, "[.,]")
    if not either.any() or not (marks.doubt_point or (either & _matches(texts, ",")).any()):
        return ".", []
    where = f"Column {listed([column.name])} holds {column.examples(either, 3)}"
    if marks.seen:
        return marks.seen, [f"{where}, read with {marks.seen!r} as the decimal mark, as in other columns."]
    raise InputError(
        f"{where}, where the mark could separate either thousands or decimals.",
        f"Give {option('decimal', 'point')} if the file is written like 1,234.5, or "
        f"{option('decimal', 'comma')} if like 1.234,5.",
    )


def _check_units(column: Column, written: pa.Array, parsed: np.ndarray) -> list[str]:
    name, readable = listed([column.name]), np.isfinite(parsed)
    priced = readable & _matches(written, _CURRENCY)
    if priced.any():
        marks = pc.extract_regex(written.filter(priced), f"(?P<mark>{_CURRENCY})").field("mark").unique()
        if len(marks) > 1:
            raise InputError(
                f"Column {name} mixes currencies: {listed(marks)}.", "Convert them to one currency."
            )
    percent = readable & _mask(pc.ends_with(written, "%"))
    if not percent.any():
        return []
    bare = readable & ~percent & (np.abs(parsed) > 1)
    if bare.any():
        raise InputError(
            f"Column {name} mixes percentages ({column.examples(percent, 2)}) with plain numbers "
            f"({column.examples(bare, 2)}).",
            "Write them all with a % sign, or all without.",
        )
    return [f"Column {name} holds percentages, which are read as fractions: 50% is 0.5."]


def _from_floats(column: NumberColumn) -> Numbers:
    values, blank, unreadable = column.floats, np.isnan(column.floats), np.isinf(column.floats)
    if not unreadable.any():
        return Numbers(column.name, values, blank)
    note = f"Column {listed([column.name])} is not a number in {counted(int(unreadable.sum()))}."
    return Numbers(column.name, np.where(unreadable, np.nan, values), blank, (note,))


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return _mask(pc.match_substring_regex(texts, pattern))


def _mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)
