"""Detects the encoding of a text file, with charset-normalizer."""

import re

# The library's names and ours, likeliest first. If it could choose any code page, it would read Spanish as
# Czech.
_USUAL = {
    "utf_32": "utf-32",
    "utf_16": "utf-16",
    "ascii": "ascii",
    "utf_8": "utf-8",
    "cp1252": "cp1252",
    "latin_1": "cp1252",
}
_UNMARKED = {f"utf_{bits}_{end}": f"utf-{bits}-{end}" for bits in (16, 32) for end in ("le", "be")}
_START = 2000
_MOST_MESS = 1.5
# Each sample ends at a character boundary.
_NARROW_END = re.compile(rb"[\x80-\xff]*")
_WIDE_END = re.compile(rb"(?s)(?:.{4})+?(?<=[\0-\x7f]{2})|.*")


def encoding_of(content: bytes, beyond: int = 64) -> str | None:
    """Detects the encoding from the first byte that is not ASCII and the `beyond` bytes after it.

    Returns None if the bytes are not text.
    """
    has_zeros = b"\0" in content[:_START]
    if content.isascii() and not has_zeros:
        return "ascii"
    from charset_normalizer import from_bytes

    accent = re.search(rb"[\x80-\xff]", content)
    least = max(accent.end() + beyond if accent else 0, _START * has_zeros)
    names, ending = (_USUAL | _UNMARKED, _WIDE_END) if has_zeros else (_USUAL, _NARROW_END)
    end = ending.match(content, least // 4 * 4).end()  # type: ignore[union-attr]
    # The library scores rows of symbols and codes as noise, so only a sample with zero bytes may be rejected
    # as noise.
    matches = from_bytes(
        content[:end], steps=1, threshold=100, cp_isolation=list(names), preemptive_behaviour=False
    )
    fits = [match.encoding for match in matches if match.bom or not has_zeros or match.chaos < _MOST_MESS]
    return next((names[name] for name in [*_USUAL, *fits] if name in fits), None)
