"""Suggests `probable` when a column of probabilities is given as a group or as a weight."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from fairness_core.audit.probable.guessing import group_of, is_named_as_probability
from fairness_core.base.errors import InputError, Message, listed, marked, option
from fairness_core.tables.dataset import Dataset

_INSTEAD = f"give one column for each group in {option('probable')} instead."


def about_probabilities(data: Dataset) -> list[str]:
    notes = [
        f"{listed([name])} looks like the probability of a group, and weighting by it can hide a gap. "
        f"If it is a probability, {_INSTEAD}"
        for name, weights in data.columns["weight"].items()
        if is_named_as_probability(name) or (group_of(name) and weights.max(initial=0) <= 1)
    ]
    notes += [
        f"{listed([name])} looks like the probability of a group, and each of its values or bands is "
        f"audited as a separate group. If it is a probability, {_INSTEAD}"
        for name, found in data.columns["group"].items()
        if is_named_as_probability(name) and _are_amounts(found.names)
    ]
    return list(map(Message, notes))


def _are_amounts(names: Sequence[str]) -> bool:
    return bool(len(names) > 2 and pd.Series(names).str.contains(r"\d").all())


@contextmanager
def pointing_to_probable(groups: Sequence[str]) -> Iterator[None]:
    """A column of probabilities may have too many values to be read as groups at all."""
    try:
        yield
    except InputError as error:
        named = [
            name for name in groups if group_of(name) and f"Column {listed([name])} has" in error.problem
        ]
        if not named:
            raise
        cure = f"If {listed(named)} is the probability of a group, {_INSTEAD} {marked(error.cure)}"
        raise InputError(error.problem, cure) from None
