"""A file's bytes, wherever they are, and what kind of file they make."""

import gzip
import hashlib
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fairness_core.base.errors import InputError, listed
from fairness_core.tables import limits

SAVE_AS = "Save the table as CSV, xlsx or Parquet."
_GZIP = b"\x1f\x8b"
_NOT_TABLES = {
    rb"%PDF-": ("a PDF document", "Export the table from the system that made it, as CSV or xlsx."),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", SAVE_AS),
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]": (
        "an archive of a kind that is not read",
        "Unpack it first. Only gzip is read as it is.",
    ),
    rb"SQLite format 3": ("an SQLite database", SAVE_AS),
    rb"ARROW1": ("an Arrow file", SAVE_AS),
    rb"\$FL[23]|<stata_dta>": ("an SPSS or Stata file", SAVE_AS),
    rb"version https://git-lfs": ("a Git LFS pointer", "Fetch the file itself with `git lfs pull`."),
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?(\{\s*["}]|\[\s*["\d\[][^\n\]]*\]\s*[,\]]\s*[\[\]])': ("JSON", SAVE_AS),
    rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table[ >]))": ("a web page or XML", SAVE_AS),
}


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory."""

    name: str
    content: bytes = field(repr=False)


class File:
    def __init__(self, source: Path | Upload) -> None:
        self.name = source.name
        self.quoted = listed([source.name])
        self._source: Path | bytes = source.content if isinstance(source, Upload) else source
        if isinstance(source, Path) and not os.path.isfile(source):  # noqa: PTH113 - never raises
            with self.open() as pipe:  # can be read only once
                self._source = pipe.read(limits.MAX_BYTES + 1)
        with self.open() as raw:
            self.compressed = raw.read(2) == _GZIP
            self.size = raw.seek(0, io.SEEK_END)
        limits.check_bytes(self.quoted, self.size)

    def open(self) -> io.BytesIO | io.BufferedReader:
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

    def pieces(self, size: int) -> Iterator[tuple[bytes, float]]:
        """The content, decompressed, each piece with the share of the file that has been read."""
        with self.open() as raw:
            stream = gzip.GzipFile(fileobj=raw) if self.compressed else raw
            try:
                while piece := stream.read(size):
                    done = raw.tell() / self.size
                    # A file that swells a hundredfold is judged by its start, not after minutes of reading.
                    swollen = stream.tell() > max(100 * raw.tell(), limits.MAX_BYTES / 32)
                    limits.check_bytes(self.quoted, int(stream.tell() / done) if swollen else stream.tell())
                    yield piece, done
            except (EOFError, zlib.error, OSError):
                raise self.damaged("compressed file" if self.compressed else "file") from None

    def start(self, size: int) -> bytes:
        return next(self.pieces(size), (b"", 0.0))[0]

    def kind(self) -> str:
        """ "text", "workbook" or "parquet", by content. Anything else is refused."""
        start = self.start(1024)
        for pattern, (what, cure) in _NOT_TABLES.items():
            if re.match(pattern, start):
                raise InputError(f"{self.quoted} is {what}, not a table.", cure)
        is_zip = start.startswith((b"PK\x03\x04", b"PK\x05\x06"))
        is_parquet = start.startswith(b"PAR1\x15")
        if not (is_zip or is_parquet or start.startswith((b"\xd0\xcf\x11\xe0", _GZIP))):
            return "text"
        if self.compressed:
            raise InputError(f"{self.quoted} is compressed, but is not text inside.", "Unpack it first.")
        if is_zip:
            self._check_workbook()
        return "parquet" if is_parquet else "workbook"

    def digest(self) -> str:
        with self.open() as raw:
            return hashlib.file_digest(raw, "sha256").hexdigest()

    def damaged(self, what: str) -> InputError:
        return InputError(
            f"{self.quoted} is a {what} that is cut short or damaged.", "Copy or export it again."
        )

    def _check_workbook(self) -> None:
        try:
            with self.open() as raw, zipfile.ZipFile(raw) as archive:
                members = archive.infolist()
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
            raise self.damaged("workbook or zip archive") from None
        names = [member.filename for member in members]
        if not any(name.lower().startswith("xl/") or name == "content.xml" for name in names):
            raise InputError(
                f"{self.quoted} is a zip archive of {listed(names, most=4) or 'nothing'}, not a workbook.",
                f"Unpack it and give the table inside. {SAVE_AS}",
            )
        if sum(member.file_size for member in members) > limits.MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{self.quoted} unpacks to more than {limits.MAX_WORKBOOK_BYTES / 2**30:g} GB, "
                "which is the limit for a workbook.",
                "Save the sheet as CSV.",
            )
