"""The SQLite file in which the tutor keeps a class's attempts."""

import hashlib
import os
import re
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import pandas as pd

from fairness_core.base.errors import InputError

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"EvHd")
ROLES: dict[str, Any] = {
    "group": "role",
    "action": "tutorial",
    "reward": "score",
    "reward_range": (0, 10),
    "propensity": "propensity",
}
"""The roles of the columns of a class log. `safe_policy(path)` uses them automatically."""

File = str | os.PathLike[str]
_WAIT_SECONDS = 10
# SQLite makes a blocked writer sleep and retry. Within one server, a queue is quicker and fairer.
_turn = Lock()
# WITHOUT ROWID stores the rows in the order of their random ids, which hides who finished first.
_SCHEMA = """
CREATE TABLE attempts ( -- log {name}
    id TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    tutorial TEXT NOT NULL,
    propensity REAL NOT NULL CHECK (propensity > 0 AND propensity <= 1),
    score INTEGER NOT NULL CHECK (score BETWEEN 0 AND 10)
) WITHOUT ROWID
"""


def prepare(path: File) -> None:
    """Creates the log, or checks that the existing file is a class log and can be written to."""
    with opened(path, "rwc") as database:
        database.execute("BEGIN IMMEDIATE")
        if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            database.execute(_SCHEMA.format(name=uuid.uuid4().hex))
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        else:
            check_format(database, path)
        database.execute(f"PRAGMA user_version = {FORMAT}")  # a write, so that a read-only file fails now
        database.execute("COMMIT")


def identity(path: File) -> str:
    """Returns a name that differs between class logs, so that a browser can tell a new class from an old one.

    A new log has a random name in a comment of its schema. A log without that comment is named by its path.
    """
    with opened(path, "rw") as database:
        schemas = database.execute("SELECT sql FROM sqlite_master WHERE name = 'attempts'").fetchall()
    if named := re.search(r"-- log ([0-9a-f]{32})", str(schemas)):
        return named[1]
    return hashlib.sha256(bytes(Path(path).expanduser().resolve())).hexdigest()[:32]


def read(path: File) -> pd.DataFrame:
    # Opened for writing where the file allows it, so that a write cut short by a crash is rolled back.
    with opened(path, "rw") as database:
        check_format(database, path)
        columns = ["role", "tutorial", "propensity", "score"]
        rows = database.execute(f"SELECT {', '.join(columns)} FROM attempts ORDER BY id").fetchall()
    return pd.DataFrame(rows, columns=columns)


def is_database(path: File) -> bool:
    file = Path(os.path.expanduser(path))  # noqa: PTH111 - never raises
    try:
        if not file.is_file():  # a pipe can be read only once
            return False
        with file.open("rb") as stream:
            return stream.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


@contextmanager
def opened(path: File, mode: str) -> Iterator[sqlite3.Connection]:
    address = f"{Path(os.path.expanduser(path)).resolve().as_uri()}?mode={mode}"  # noqa: PTH111
    try:
        with (
            _turn,
            closing(sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)) as database,
        ):
            database.execute("PRAGMA synchronous = EXTRA")
            yield database
    except sqlite3.Error as error:
        raise InputError(
            f"The class log '{Path(path).name}' cannot be used: {error}.",
            "Check that the file is a class log, and that its folder exists, is writable and has space.",
        ) from None


def check_format(database: sqlite3.Connection, path: File) -> None:
    name = Path(path).name
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"'{name}' is a database, but not a class log.", "Name a class log, or a new file.")
    if (found := database.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
        raise InputError(
            f"The class log '{name}' has format {found}, but this version of Evenhand reads format {FORMAT}.",
            "If a newer version wrote the log, upgrade Evenhand.",
        )
