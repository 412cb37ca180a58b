"""Numbers as counts of people, or as their weights. `column` is quoted, for messages."""

import numpy as np

from fairness_core.base.errors import InputError, option
from fairness_core.tables.values.spelling import as_text

MAX_PEOPLE = 10**13
MAX_WEIGHT_RATIO = 1e50
_CHECK = "Check that it is the right column."


def as_counts(values: np.ndarray, column: str, *, from_rates: bool) -> tuple[np.ndarray, list[str]]:
    """Counts that may have been rebuilt `from_rates` are rounded, with a note."""
    _refuse_negative(values, column)
    if values.max(initial=0) > MAX_PEOPLE or values.sum() > MAX_PEOPLE:
        raise InputError(f"{column} adds up to more than {MAX_PEOPLE:,}.", _CHECK)
    whole = np.round(values)
    if not (broken := values[values != whole]).size:
        return values, []
    problem = f"{column} holds {as_text(broken[0])}, which is not a count of people."
    if not from_rates:
        raise InputError(problem, f"If these are survey weights, give the column as {option('weight')}.")
    if values.max() <= 1:
        raise InputError(problem, "If these are rates, multiply each by its total.")
    return whole, [
        f"{column} holds {as_text(broken[0])}, as counts rebuilt from published rates do. Such counts "
        "are rounded to whole people. If they are percentages, multiply each by its total first."
    ]


def check_weights(values: np.ndarray, column: str) -> None:
    _refuse_negative(values, column)
    least, most = values.min(where=values > 0, initial=np.inf), values.max(initial=0)
    if most / MAX_WEIGHT_RATIO > least or most > 1e280:
        problem = (
            f"The weights in {column} run from {least:g} to {most:g}, which is too wide a range to add up "
            "accurately."
        )
        raise InputError(problem, _CHECK)


def _refuse_negative(values: np.ndarray, column: str) -> None:
    if (values < 0).any():
        raise InputError(f"{column} holds {values.min():g}.", "Counts and weights cannot be negative.")
