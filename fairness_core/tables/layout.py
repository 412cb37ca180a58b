"""How a file is laid out: what the user may say of it, and what the reader found."""

import codecs
from dataclasses import dataclass
from typing import TypedDict

from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}


class LayoutOptions(TypedDict, total=False):
    sheet: str | int | None
    encoding: str | None
    delimiter: str | None
    header_row: int | None
    decimal: str | None


@dataclass(frozen=True)
class Layout:
    """None is "not said", or "does not apply". `header_row` counts from 1, and 0 means that there is none."""

    kind: str = ""
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    decimal: str | None = None


def asked_layout(options: LayoutOptions) -> Layout:
    if strange := options.keys() - LayoutOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {listed(sorted(strange))}")
    sheet, encoding, header_row = options.get("sheet"), options.get("encoding"), options.get("header_row")
    delimiter, decimal = options.get("delimiter"), options.get("decimal")
    if delimiter is not None:
        delimiter = {**DELIMITERS, "\\t": "\t"}.get(str(delimiter).lower(), str(delimiter))
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
            raise InputError(
                f"delimiter is {listed([delimiter])}.", f"Give one character, or one of {listed(DELIMITERS)}."
            )
    if decimal is not None:
        decimal = checks.choice("decimal", DECIMAL_MARKS.get(str(decimal), decimal), DECIMAL_MARKS.values())
    return Layout(
        sheet=None if sheet is None else str(sheet),
        encoding=None if encoding is None else _codec(encoding),
        delimiter=delimiter,
        header_row=None if header_row is None else checks.whole("header_row", header_row),
        decimal=decimal,
    )


def _codec(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"encoding is {listed([name])}.", "Give a name such as utf-8, utf-16, cp1252 or shift_jis."
        ) from None
    return codecs.lookup(name).name.removesuffix("-sig")
