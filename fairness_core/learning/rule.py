"""A trained rule, which decides from a person's features alone."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairness_core.base.errors import InputError, listed
from fairness_core.base.prose import counted
from fairness_core.learning.bases import Base
from fairness_core.learning.inputs import read_values
from fairness_core.learning.models import MODELS
from fairness_core.tables import Layout, Ledger, RowAccount, Rows, Source, Table, open_table
from fairness_core.tables.sources.frames import Arrays, as_pandas, is_arrow

DECISION = "decision"


@dataclass(frozen=True, eq=False)
class Decided:
    """A file's rows as text, with the decisions as a last column, and its row summary."""

    frame: pd.DataFrame
    rows: RowAccount
    warnings: tuple[str, ...]

    @property
    def positive(self) -> int:
        return int(self.frame.iloc[:, -1].sum())


@dataclass(frozen=True, eq=False, repr=False)
class Rule:
    """A linear rule on a base's columns. The last of its `weights` is the intercept."""

    base: Base
    weights: np.ndarray

    def __repr__(self) -> str:
        return f"<Rule: {MODELS[self.base.model].title} on {listed(self.features)}>"

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(one.name for one in self.base.inputs)

    def predict(self, source: Source) -> np.ndarray:
        """0 or 1 for each row of a table or a file. A value never seen counts as missing, with a warning."""
        scores, notes = self._read_scores(source)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return (scores > 0).astype(np.int64)

    def decision_function(self, source: Source) -> np.ndarray:
        """Returns each row's score, which is not a probability. Above 0 is a positive decision."""
        return self._read_scores(source)[0]

    def decide(self, source: Source) -> Decided:
        table = opened_for(source, self.features)
        rows = table.read([*table.columns, *self.features])
        scores, notes = self._scores(rows)
        frame = pd.DataFrame({name: rows[name].texts() for name in table.columns})
        names = (DECISION, *(f"{DECISION} ({copy})" for copy in range(2, len(table.columns) + 2)))
        frame[next(name for name in names if not table.has(name))] = (scores > 0).astype(np.int64)
        return Decided(frame, Ledger(rows).account(), (*rows.notes, *notes))

    @property
    def coefficients(self) -> pd.DataFrame | None:
        """A logistic model's coefficients in the file's units, else None. A row's terms sum to its score."""
        if not MODELS[self.base.model].is_linear:
            return None
        rows: list[tuple[str, str, float]] = []
        intercept, start = float(self.weights[-1]), 0
        for one in self.base.inputs:
            constant, terms = one.terms(self.weights[start : start + one.width])
            rows += [(one.name, *term) for term in terms]
            intercept, start = intercept + constant, start + one.width
        return pd.DataFrame(
            [("(intercept)", "everyone", intercept), *rows], columns=["feature", "value", "coefficient"]
        )

    def _read_scores(self, source: Source) -> tuple[np.ndarray, list[str]]:
        if isinstance(source, pd.DataFrame) and not len(source):
            return np.zeros(0), []
        return self._scores(opened_for(source, self.features).read(self.features))

    def _scores(self, rows: Rows) -> tuple[np.ndarray, list[str]]:
        values, notes = read_values(self.base.inputs, rows.columns)
        if blank := int(np.isnan(values).all(axis=1).sum()):
            notes.append(
                f"Every feature is missing in {counted(blank)}, so those decisions are not based on any data."
            )
        return self.base.scores(values, self.weights[None])[0], notes


def every_row(source: Any) -> Table:
    """Opens a table and keeps its blank rows, since each row given in Python needs a decision."""
    source = as_pandas(source) if is_arrow(source) else source
    return Table(Arrays(source), Layout()) if isinstance(source, pd.DataFrame) else open_table(source)


def opened_for(source: Any, features: Sequence[str]) -> Table:
    """Opens the new rows, and checks that they have these features."""
    table = every_row(source)
    if lacking := [name for name in features if not table.has(name)]:
        problem = f"The model needs {listed(lacking)}, which the new rows do not have."
        raise InputError(problem, f"Give a column for each of its features: {listed(features, 30)}.")
    return table
