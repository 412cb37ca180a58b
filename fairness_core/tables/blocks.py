"""Cuts delimited text into blocks of whole rows, and refuses a quotation mark that would swallow rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fairness_core.errors import InputError
from fairness_core.tables.limits import MAX_ROW_BYTES

_QUOTE = ord('"')


@dataclass(frozen=True)
class Block:
    text: bytes
    line: int  # the number of its first line in the file
    done: float
    last: bool


def blocks(name: str, pieces: Iterable[tuple[bytes, float]], delimiter: str, skip: int) -> Iterator[Block]:
    """The rows after the first `skip` lines. There is always a last block, and it is not a mere remnant."""
    rest, line, held = b"", skip + 1, None
    for piece, done in _after_lines(pieces, skip):
        text = rest + piece
        whole, rest = _whole_rows(name, text, delimiter.encode(), line)
        if len(rest) > MAX_ROW_BYTES:
            raise _unfinished(name, rest, line + whole.count(b"\n"))
        if held and len(whole) < len(held.text) / 2:
            held = Block(held.text + whole, held.line, done, last=False)
        else:
            if held and held.text:
                yield held
            held = Block(whole, line, done, last=False)
        line += int(np.count_nonzero(np.frombuffer(whole, np.uint8) == ord("\n")))
    if rest:
        raise _unfinished(name, rest, line)
    yield Block(held.text, held.line, 1.0, last=True) if held else Block(b"", line, 1.0, last=True)


def unix_lines(pieces: Iterable[tuple[bytes, float]]) -> Iterator[tuple[bytes, float]]:
    """Every line, the last included, ends in LF or in CR LF."""
    ends_in_cr = None
    for piece, done in pieces:
        if ends_in_cr is None:
            ends_in_cr = piece.count(b"\r", 0, 2**16) > 2 * piece.count(b"\n", 0, 2**16)
        yield piece.replace(b"\r", b"\n") if ends_in_cr else piece, done
    yield b"\n", 1.0


def _after_lines(pieces: Iterable[tuple[bytes, float]], skip: int) -> Iterator[tuple[bytes, float]]:
    for piece, done in pieces:
        if skip:
            *skipped, piece = piece.split(b"\n", skip)
            skip -= len(skipped)
        if not skip:
            yield piece, done


def _whole_rows(name: str, text: bytes, delimiter: bytes, line: int) -> tuple[bytes, bytes]:
    """The complete rows at the start of `text`, and what follows them."""
    end = text.rfind(b"\n") + 1
    if b'"' not in text or _is_well_quoted(np.frombuffer(text, np.uint8, end), delimiter):
        return text[:end], text[end:]
    mark = re.escape(delimiter)
    padding = b"" if delimiter == b" " else b" *+"
    quoted = re.compile(rb'(?<![^%s\n])%s("(?:[^"]++|"")*+("?))%s' % (mark, padding, padding))
    parts, position, row_start = [], 0, (0, 0)
    for match in quoted.finditer(text, 0, end):
        before = text[position : match.start()]
        if (cut := before.rfind(b"\n") + 1) > 0:
            parts.append(before[:cut])
            row_start = len(parts), position + cut
        if not match[2]:
            return b"".join(parts[: row_start[0]]), text[row_start[1] :]
        ends_cell = text[match.end()] in delimiter + b"\r\n"
        if not ends_cell and b"\n" in match[1]:
            raise _unclosed(name, line + text.count(b"\n", 0, match.start()))
        parts += [before[cut:], match[1] if ends_cell else match[0]]
        position = match.end()
    return b"".join([*parts, text[position:end]]), text[end:]


def _is_well_quoted(text: np.ndarray, delimiter: bytes) -> bool:
    """Whether the quotation marks pair off, each pair at the edges of a cell. `text` ends in a line feed."""
    marks = np.flatnonzero(text == _QUOTE)
    is_edge = np.zeros(256, dtype=bool)
    is_edge[list(delimiter + b'"\r\n')] = True
    neighbours = (text.take(marks[0::2] - 1), text.take(marks[1::2] + 1))
    return len(marks) % 2 == 0 and all(is_edge.take(side).all() for side in neighbours)


def _unfinished(name: str, row: bytes, line: int) -> InputError:
    if b"\n" in row:
        return _unclosed(name, line)
    return InputError(
        f"Line {line:,} of {name} is longer than {MAX_ROW_BYTES // 2**20} MB, which is the limit.",
        "Check that the file is a table, with one row on each line.",
    )


def _unclosed(name: str, line: int) -> InputError:
    return InputError(
        f'A quotation mark (") opens a cell on line {line:,} of {name} and does not close it, '
        "so the rows that follow would be lost.",
        "Remove the mark, or add the one that is missing.",
    )
