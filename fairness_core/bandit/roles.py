"""First guesses at what an uploaded log's columns are, for the user to correct."""

import math
import re

import numpy as np

from fairness_core.base.errors import InputError
from fairness_core.tables import Table, categories, numbers

_HINTS = {
    "propensity": r"propens|prob|pscore|^p$",
    "reward": r"reward|score|outcome|click|conver|result|revenue|success",
    "action": r"action|(^|[^a-z])arm|tutorial|variant|treat|condition|option",
    "group": r"group|gender|sex|race|ethnic|role|segment|cohort",
}


def guess_roles(table: Table) -> dict[str, str | None]:
    """By the columns' names alone. A role that no name suggests is None."""
    roles: dict[str, str | None] = {}
    for role, hint in _HINTS.items():
        free = [name for name in table.columns if name not in roles.values()]
        roles[role] = next((name for name in free if re.search(hint, name.lower())), None)
    return roles


def group_names(table: Table, column: str) -> tuple[str, ...]:
    return categories(table.read([column])[column]).names


def guess_reward_range(table: Table, column: str) -> tuple[float, float]:
    """Round numbers that hold every reward seen: 0 to 1, 0 to 10, 0 to 100 and so on."""
    values = numbers(table.read([column], numeric=[column])[column]).values
    if np.isnan(values).all():
        raise InputError("The reward column holds no numbers.", "Choose another.")

    def rounded_up(size: float) -> float:
        return 10.0 ** math.ceil(math.log10(min(max(size, 1), 1e15)))

    low, high = np.nanmin(values), np.nanmax(values)
    return -rounded_up(-low) if low < 0 else 0.0, rounded_up(high)
