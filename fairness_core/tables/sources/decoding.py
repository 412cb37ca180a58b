"""Text in any usual encoding, as UTF-8."""

import codecs
from collections.abc import Iterator
from itertools import chain

from fairness_core.base.encoding import encoding_of
from fairness_core.base.errors import InputError, Message, option
from fairness_core.tables.sources.files import SAVE_AS, File

_WESTERN = Message(
    "The file is not UTF-8, so it is read as Windows-1252. If accented letters look wrong, give "
    f"{option('encoding')}."
)
_MIXED = (
    "Some bytes do not fit the encoding of the rest of the file, and are read as \ufffd. That can split a "
    "group in two or merge two groups, and change the result. Save the file again as UTF-8."
)


class Decoding:
    """One pass over a file. Unless an `encoding` is given, it is "ascii" until the first accent."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self._file, self._is_given = file, bool(encoding)
        self.encoding = encoding or "ascii"
        self.notes: list[str] = []

    def pieces(self, size: int) -> Iterator[tuple[bytes, float]]:
        """Each piece with the share that has been read."""
        pieces, decoder = self._file.pieces(size), self._decoder()
        for index, (piece, done) in enumerate(chain(pieces, [(b"", 1.0)])):
            is_ascii = piece.isascii()
            if self.encoding == "ascii" and not self._is_given and (index == 0 or not is_ascii):
                # so that the sample does not end in the middle of the accented letter
                if not piece[-256:].isascii():
                    more, done = next(pieces, (b"", done))
                    piece += more
                decoder = self._choose(piece)
            if not (is_ascii and self._keeps_ascii and not decoder.getstate()[0]):
                piece = self._recoded(decoder, piece)
            if piece:
                yield piece.removeprefix(codecs.BOM_UTF8) if index == 0 else piece, done

    @property
    def _keeps_ascii(self) -> bool:
        return self.encoding in ("ascii", "utf-8", "cp1252")

    def _decoder(self) -> codecs.IncrementalDecoder:
        errors = "replace" if self._keeps_ascii and not self._is_given else "strict"
        return codecs.getincrementaldecoder(self.encoding)(errors)

    def _choose(self, piece: bytes) -> codecs.IncrementalDecoder:
        if (found := encoding_of(piece)) is None:
            raise InputError(
                f"{self._file.quoted} is neither text nor a type of table that Evenhand reads.", SAVE_AS
            )
        self.encoding = found
        self.notes += [_WESTERN] * (found == "cp1252")
        return self._decoder()

    def _recoded(self, decoder: codecs.IncrementalDecoder, piece: bytes) -> bytes:
        try:
            text = decoder.decode(piece, final=not piece)
            if decoder.errors == "replace" and "\ufffd" in text and "\ufffd".encode() not in piece:
                self.notes.append(_MIXED)
            return text.encode()
        except UnicodeError:
            raise InputError(
                f"{self._file.quoted} is not {self.encoding} text throughout.",
                f"Give another {option('encoding')}, or save the file again as UTF-8.",
            ) from None
