"""A class's attempts in one SQLite file: many may write at once, and a crash loses nothing recorded."""

import pandas as pd

from fairness_core.bandit.class_log import (
    APPLICATION_ID,
    FORMAT,
    ROLES,
    File,
    check_format,
    is_database,
    opened,
    read,
)
from fairness_core.base import checks
from fairness_core.tutor.attempts import Attempt
from fairness_core.tutor.material import QUESTIONS

__all__ = ["ROLES", "is_database", "prepare", "read", "record", "totals"]

# Without a row id, the rows are kept in the order of their random ids and not of who finished when.
_SCHEMA = """
CREATE TABLE attempts (
    id TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    tutorial TEXT NOT NULL,
    propensity REAL NOT NULL CHECK (propensity > 0 AND propensity <= 1),
    score INTEGER NOT NULL CHECK (score BETWEEN 0 AND 10)
) WITHOUT ROWID
"""


def prepare(path: File) -> None:
    """Creates the log, or checks that the file already there is one and can be added to."""
    with opened(path, "rwc") as database:
        database.execute("BEGIN IMMEDIATE")
        if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            database.execute(_SCHEMA)
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        else:
            check_format(database, path)
        database.execute(f"PRAGMA user_version = {FORMAT}")  # a write, so that a read-only file fails now
        database.execute("COMMIT")


def record(path: File, attempt: Attempt, score: int) -> bool:
    """On the disk when it returns. False if the attempt was there already, whose first score then stands."""
    score = checks.whole("score", score, 0, len(QUESTIONS))
    row = (attempt.id, attempt.role, attempt.tutorial, attempt.propensity, score)
    with opened(path, "rw") as database:
        check_format(database, path)
        insert = "INSERT INTO attempts VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING"
        return database.execute(insert, row).rowcount == 1


def totals(attempts: pd.DataFrame) -> pd.DataFrame:
    cells = attempts.groupby(["role", "tutorial"])["score"].agg(["size", "mean"]).reset_index()
    return cells.set_axis(["Role", "Tutorial", "Attempts", "Mean score"], axis="columns")
