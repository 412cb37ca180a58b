"""Cuts delimited text into blocks of whole rows, and refuses a quotation mark that would swallow rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairness_core.base.errors import InputError
from fairness_core.tables.limits import MAX_ROW_BYTES

_QUOTE = ord('"')


@dataclass(frozen=True)
class Block:
    text: bytes
    line: int  # the number of its first line in the file
    lines: int
    done: float
    last: bool = False


def blocks(name: str, pieces: Iterable[tuple[bytes, float]], delimiter: str, skip: int) -> Iterator[Block]:
    """Yields the rows after the first `skip` lines. There is always a last block, and it is never tiny."""
    rest, line, longest = b"", skip + 1, 0
    held = Block(b"", line, 0, 0.0)
    for piece, done in _after_lines(pieces, skip):
        end = piece.rfind(b"\n") + 1
        if end:
            whole, rest = _whole_rows(name, rest + memoryview(piece)[:end], delimiter.encode(), line)
        else:
            whole = b""
        rest += piece[end:]
        lines = int(np.count_nonzero(np.frombuffer(whole, np.uint8) == ord("\n")))
        longest = max(longest, len(piece))
        if len(piece) < longest / 2 or not whole or not held.text:
            held = Block(held.text + whole, held.line, held.lines + lines, done)
        else:
            yield held
            held = Block(whole, line, lines, done)
        line += lines
        if len(rest) > MAX_ROW_BYTES:
            break
    if rest:
        raise _unfinished(name, rest, line)
    yield replace(held, done=1.0, last=True)


def plain_lines(pieces: Iterable[tuple[bytes, float]]) -> Iterator[tuple[bytes, float]]:
    """Lines end in LF or CR LF, even where they ended in CR alone; and the last line is ended."""
    bare_returns = None
    for piece, done in pieces:
        if bare_returns is None:
            bare_returns = re.search(rb"\r[^\r\n]", piece[: 2**14]) is not None
        yield piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if bare_returns else piece, done
    yield b"\n", 1.0


def _after_lines(pieces: Iterable[tuple[bytes, float]], skip: int) -> Iterator[tuple[bytes, float]]:
    for piece, done in pieces:
        if skip:
            *skipped, piece = piece.split(b"\n", skip)
            skip -= len(skipped)
        if not skip:
            yield piece, done


def _whole_rows(name: str, text: bytes, delimiter: bytes, line: int) -> tuple[bytes, bytes]:
    """The complete rows at the start of `text`, and what follows them. `text` ends in a line feed."""
    if b'"' not in text or _is_well_quoted(np.frombuffer(text, np.uint8), delimiter):
        return text, b""
    mark = re.escape(delimiter)
    padding = b"" if delimiter == b" " else b" *+"
    quoted = re.compile(rb'(?<![^%s\n])%s("(?:[^"]++|"")*+("?))%s' % (mark, padding, padding))
    parts, position, row_start = [], 0, (0, 0)
    for match in quoted.finditer(text):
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
    return b"".join([*parts, text[position:]]), b""


def _is_well_quoted(text: np.ndarray, delimiter: bytes) -> bool:
    """Whether the quotation marks pair off, each pair at the edges of a cell."""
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
