"""Text in any usual encoding, as UTF-8."""

import codecs
import re
from collections.abc import Iterator

from fairness_core.base.errors import InputError
from fairness_core.tables.sources.files import SAVE_AS, File

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_WESTERN = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
WESTERN_NOTE = (
    "The file is not UTF-8, so it is read as Windows-1252. If accented letters look wrong, set the encoding."
)


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(_WESTERN[byte] for byte in error.object[error.start : error.end]), error.end


codecs.register_error("evenhand-western", _as_western)


def detect_encoding(file: File, start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0:2000:2].count(0), start[1:2000:2].count(0)
    if max(even, odd) > len(start[:2000]) / 10 and min(even, odd) < max(even, odd) / 5:
        return "utf-16-be" if even > odd else "utf-16-le"
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", start[:2000])) > 2 + len(start[:2000]) / 50:
        raise InputError(f"{file.quoted} is not text, nor any kind of table that is read.", SAVE_AS)
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(start)
    invalid, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
    return "cp1252" if invalid > 0.9 * beyond_ascii and b"\xef\xbf\xbd" not in start else "utf-8"


def utf8_pieces(
    file: File, encoding: str, size: int, notes: list[str] | None
) -> Iterator[tuple[bytes, float]]:
    """Each piece with the share that has been read.

    With `notes`, the encoding is only a guess from the file's start. Bytes that belie it are then read as
    Windows-1252, with a note, since the first accent of a large file may come anywhere.
    """
    decoder = codecs.getincrementaldecoder(encoding)()
    keeps_ascii = encoding in ("utf-8", "cp1252")
    for index, (piece, done) in enumerate(file.pieces(size)):
        if not (keeps_ascii and piece.isascii() and not decoder.getstate()[0]):
            try:
                text = _decode(decoder, piece, len(piece) < size, notes if keeps_ascii else None)
                piece = text.encode()
            except UnicodeError:
                raise InputError(
                    f"{file.quoted} is not {encoding} text throughout.",
                    "Set another encoding (--encoding), or save the file again as UTF-8.",
                ) from None
        yield piece.removeprefix(codecs.BOM_UTF8) if index == 0 else piece, done


def _decode(decoder: codecs.IncrementalDecoder, piece: bytes, final: bool, notes: list[str] | None) -> str:
    state = decoder.getstate()
    try:
        return decoder.decode(piece, final)
    except UnicodeDecodeError:
        if notes is None:
            raise
    notes.append(WESTERN_NOTE)
    decoder.setstate(state)
    decoder.errors = "evenhand-western"
    return decoder.decode(piece, final)
