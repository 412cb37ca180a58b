"""Records a class's attempts in one SQLite file. Many students can write at once."""

import pandas as pd

from fairness_core.bandit.class_log import ROLES, File, check_format, is_database, opened, prepare, read
from fairness_core.base import checks
from fairness_core.tutor.attempts import Attempt
from fairness_core.tutor.material import QUESTIONS

__all__ = ["ROLES", "is_database", "prepare", "read", "record", "totals"]


def record(path: File, attempt: Attempt, score: int) -> bool:
    """Writes the attempt to the disk. Returns False, and keeps the first score, if it is already logged."""
    score = checks.whole("score", score, 0, len(QUESTIONS))
    row = (attempt.id, attempt.role, attempt.tutorial, attempt.propensity, score)
    with opened(path, "rw") as database:
        check_format(database, path)
        insert = "INSERT INTO attempts VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING"
        return database.execute(insert, row).rowcount == 1


def totals(attempts: pd.DataFrame) -> pd.DataFrame:
    cells = attempts.groupby(["role", "tutorial"])["score"].agg(["size", "mean"]).reset_index()
    return cells.set_axis(["Role", "Tutorial", "Attempts", "Mean score"], axis="columns")
