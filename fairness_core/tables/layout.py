"""How a file is laid out: what the user can specify, and what the reader detected."""

import codecs
from dataclasses import dataclass
from typing import TypedDict

from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed, option_name
from fairness_core.tables.options import Reading

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}


class LayoutOptions(TypedDict, total=False):
    """The fields of `Reading`, as type checkers see them among keywords."""

    sheet: str | int | None
    encoding: str | None
    delimiter: str | None
    header_row: int | None
    decimal: str | None


@dataclass(frozen=True)
class Layout:
    """None means not specified, or not applicable. `header_row` counts from 1, and 0 means no header."""

    kind: str = ""
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    decimal: str | None = None


def asked_layout(options: LayoutOptions) -> Layout:
    if strange := options.keys() - Reading.model_fields.keys():
        raise TypeError(f"unexpected keyword argument {listed(sorted(strange))}")
    asked = Reading().replaced({name: value for name, value in options.items() if value is not None})
    encoding, delimiter, decimal = asked.encoding, asked.delimiter, asked.decimal
    if delimiter is not None:
        delimiter = {**DELIMITERS, "\\t": "\t"}.get(delimiter.lower(), delimiter)
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
            raise InputError(
                f"{option_name('delimiter')} is {listed([delimiter])}.",
                f"Give one character, or one of {listed(DELIMITERS)}.",
            )
    if decimal is not None:
        decimal = checks.choice(
            option_name("decimal"), DECIMAL_MARKS.get(decimal, decimal), DECIMAL_MARKS.values()
        )
    codec = None if encoding is None else _codec(encoding)
    return Layout("", asked.sheet, codec, delimiter, asked.header_row, decimal)


def _codec(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"{option_name('encoding')} is {listed([name])}.",
            "Give a name such as utf-8, utf-16, cp1252 or shift_jis.",
        ) from None
    return codecs.lookup(name).name.removesuffix("-sig")
