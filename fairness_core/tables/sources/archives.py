"""Which of the files in a zip archive is its table."""

import re
import zipfile
from collections.abc import Sequence

from fairness_core.base.errors import InputError, listed

UNPACK = "Unpack it, and give the table itself."
# What macOS, Windows and an open spreadsheet leave in a folder.
_CLUTTER = re.compile(r"(?i)(^|/)(__MACOSX/|\._|~\$|(\.DS_Store|Thumbs\.db|desktop\.ini)$)|/$")
_DOCUMENT = re.compile(r"(?i)(^|/)(readme|licen[cs]e)(\.txt)?$|\.(md|pdf|docx?|rtf|html?)$")


def is_workbook(members: Sequence[zipfile.ZipInfo]) -> bool:
    return any(m.filename.lower().startswith("xl/") or m.filename == "content.xml" for m in members)


def only_table(name: str, members: Sequence[zipfile.ZipInfo]) -> zipfile.ZipInfo:
    """Documents such as a README are ignored, unless the archive has nothing else."""
    files = [member for member in members if not _CLUTTER.search(member.filename.replace("\\", "/"))]
    tables = [member for member in files if not _DOCUMENT.search(member.filename)] or files
    if not tables:
        raise InputError(f"{name} is a zip archive with no file in it.", "Give the table itself.")
    if len(tables) > 1:
        names = listed((member.filename for member in tables), most=4)
        raise InputError(
            f"{name} is a zip archive of several files: {names}.",
            "Unpack it and give the table that you want, or zip that table alone.",
        )
    table = tables[0]
    if table.flag_bits & 1:
        raise InputError(f"{name} is a zip archive that is protected by a password.", UNPACK)
    # zipfile cannot read Deflate64, and puts no bound on the memory that bzip2 or LZMA takes.
    if table.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(
            f"{name} is a zip archive with a compression method that Evenhand cannot read.", UNPACK
        )
    return table
