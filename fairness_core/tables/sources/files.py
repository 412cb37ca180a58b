"""A file's bytes, wherever they are, and what kind of file they make."""

import gzip
import hashlib
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO

from fairness_core.base.errors import InputError, listed
from fairness_core.tables import limits
from fairness_core.tables.sources import archives

SAVE_AS = "Save the table as CSV, xlsx or Parquet."
JSON_CURE = "Save it as CSV, or as JSON Lines, which has one object on each line for each row."
_START_BYTES = 2**16  # an ARFF file may open with pages of comments
_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
# With a comment above it, it is still JSON Lines, so that the comment is named as the fault.
_JSON_LINES = rb'(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(\s*+(#|//|```).*+)*+\s*+\{[ \t]*["}]'
_BINARY = {
    "workbook": rb"PK\x03\x04|PK\x05\x06|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    # Before Stata 13, a file opens with its version, its byte order and a 1.
    "stata": rb"<stata_dta>|[\x67-\x73][\x01\x02]\x01(?s:.{0,6})\0",
}
_OTHER_PROGRAMS = {
    rb"\$FL[23]|(?s:.{456,480})SPSSPORT": (
        "an SPSS file",
        "In SPSS, choose File > Save As, and the type CSV. Tick the box that saves value labels.",
    ),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB": (
        "a SAS file",
        "In SAS, save it as CSV: `proc export data=NAME outfile='table.csv' dbms=csv; run;`.",
    ),
    rb"(\xef\xbb\xbf)?(\s*+%[^\r\n]*+)*+\s*+(?i:@relation)\s": (
        "an ARFF file from Weka",
        "In Weka's Explorer, open it, choose Save, and choose the type CSV.",
    ),
}
_NOT_TABLES = {
    rb"%PDF-": ("a PDF document", "Export the table from the system that made it, as CSV or xlsx."),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", SAVE_AS),
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]": (
        "an archive in a format other than zip or gzip",
        "Unpack it first. Evenhand opens only zip and gzip archives.",
    ),
    rb"SQLite format 3": ("an SQLite database", SAVE_AS),
    rb"ARROW1": ("an Arrow file", SAVE_AS),
    rb"version https://git-lfs": ("a Git LFS pointer", "Fetch the file itself with `git lfs pull`."),
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?(\{\s*["}]|\[\s*["\d\[][^\n\]]*\]\s*[,\]]\s*[\[\]])': ("JSON", JSON_CURE),
    rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table[ >]))": ("a web page or XML", SAVE_AS),
}


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory."""

    name: str
    content: bytes = field(repr=False)


class File:
    """A file to read. A zip archive of one table is treated as that table, except for `name` and `digest`."""

    def __init__(self, source: Path | Upload) -> None:
        self.name = source.name
        self.quoted = listed([source.name])
        self._source: Path | bytes = source.content if isinstance(source, Upload) else source
        self._member: zipfile.ZipInfo | None = None
        if isinstance(source, Path) and not os.path.isfile(source):  # noqa: PTH113 - never raises
            with self._stored() as pipe:  # can be read only once
                self._source = pipe.read(limits.MAX_BYTES + 1)
        with self._stored() as raw:
            is_zip = raw.read(4) in _ZIP
            self.size = raw.seek(0, io.SEEK_END)
        if is_zip and not archives.is_workbook(members := self._members()):
            self._member = archives.only_table(self.quoted, members)
            self.size, self.quoted = (
                self._member.file_size,
                f"{listed([self._member.filename])} in {self.quoted}",
            )
        limits.check_bytes(self.quoted, self.size)
        with self._stream() as raw:
            self.compressed = raw.read(2) == _GZIP

    def open(self) -> io.BytesIO | io.BufferedReader:
        """For readers that need random access. A zipped table is unpacked into memory."""
        return io.BytesIO(self._unpacked) if self._member else self._stored()

    def pieces(self, size: int) -> Iterator[tuple[bytes, float]]:
        """The content, decompressed, each piece with the share of the file that has been read."""
        with self._stream() as raw:
            stream = gzip.GzipFile(fileobj=raw) if self.compressed else raw
            try:
                while piece := stream.read(size):
                    done = raw.tell() / self.size
                    # A file that expands a hundredfold is refused from its first part, not after minutes of
                    # reading.
                    swollen = stream.tell() > max(100 * raw.tell(), limits.MAX_BYTES / 32)
                    limits.check_bytes(self.quoted, int(stream.tell() / done) if swollen else stream.tell())
                    yield piece, done
            except (EOFError, zlib.error, OSError):
                raise self.damaged("compressed file" if self.compressed else "file") from None

    def start(self, size: int) -> bytes:
        return next(self.pieces(size), (b"", 0.0))[0]

    def kind(self) -> str:
        """ "text", "workbook", "parquet", "jsonl" or "stata", by content. Anything else is refused."""
        start = self.start(_START_BYTES)
        if re.match(_JSON_LINES, start[:1024].replace(b"\0", b"")):  # UTF-16 has zeros between its letters
            return "jsonl"
        for pattern, (what, cure) in _NOT_TABLES.items():
            if re.match(pattern, start):
                raise InputError(f"{self.quoted} is {what}, not a table.", cure)
        for pattern, (what, cure) in _OTHER_PROGRAMS.items():
            if re.match(pattern, start):
                raise InputError(f"{self.quoted} is {what}, which Evenhand cannot read.", cure)
        kind = next((kind for kind, pattern in _BINARY.items() if re.match(pattern, start)), "text")
        if self.compressed and (kind != "text" or start.startswith(_GZIP)):
            raise InputError(f"{self.quoted} is compressed, but is not text inside.", "Unpack it first.")
        if start.startswith(_ZIP):
            self._check_workbook()
        return kind

    def digest(self) -> str:
        with self._stored() as raw:
            return hashlib.file_digest(raw, "sha256").hexdigest()

    def damaged(self, what: str) -> InputError:
        return InputError(
            f"{self.quoted} is a {what} that is cut short or damaged.", "Copy or export it again."
        )

    def _stored(self) -> io.BytesIO | io.BufferedReader:
        if isinstance(self._source, bytes):
            return io.BytesIO(self._source)
        try:
            return self._source.open("rb")
        except (OSError, ValueError) as error:
            is_folder = os.path.isdir(self._source)  # noqa: PTH112 - never raises
            reason = "it is a folder" if is_folder else getattr(error, "strerror", None) or str(error)
            raise InputError(
                f"'{self._source}' cannot be read: {reason.lower()}.", "Check the path."
            ) from None

    @contextmanager
    def _stream(self) -> Iterator[IO[bytes]]:
        """For reading from start to end. A zipped table is unpacked as it is read."""
        with self._stored() as raw:
            if not self._member:
                yield raw
                return
            try:
                with zipfile.ZipFile(raw) as archive, archive.open(self._member) as member:
                    yield member
            except InputError:
                raise
            except _ZIP_DAMAGE:
                raise self.damaged("zipped file") from None

    @cached_property
    def _unpacked(self) -> bytes:
        limits.check_whole(self.quoted, self.size)
        with self._stream() as raw:
            return raw.read(self.size)

    def _members(self) -> list[zipfile.ZipInfo]:
        with self.open() as raw:
            try:
                with zipfile.ZipFile(raw) as archive:
                    return archive.infolist()
            except _ZIP_DAMAGE:
                raise self.damaged("workbook or zip archive") from None

    def _check_workbook(self) -> None:
        members = self._members()
        if not archives.is_workbook(members):
            raise InputError(f"{self.quoted} is a zip archive within a zip archive.", archives.UNPACK)
        if sum(member.file_size for member in members) > limits.MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{self.quoted} unpacks to more than {limits.MAX_WORKBOOK_BYTES / 2**30:g} GB, "
                "which is the limit for a workbook.",
                "Save the sheet as CSV.",
            )
