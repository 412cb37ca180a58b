"""Which columns hold the classes, and how severe each class is."""

from typing import Annotated, Any

from fairness_core.base import checks
from fairness_core.base.errors import listed
from fairness_core.base.options import Options, pairs
from fairness_core.tables.options import columns


def _severities(name: str, value: Any) -> dict[str, float]:
    if not hasattr(value, "items"):  # a class may be called ">=50", so split at the last "="
        parts = [str(text).rpartition("=") for text in checks.as_list(value)]
        if all(part[0] for part in parts) and len({part[0] for part in parts}) == len(parts):
            value = {key: weight for key, _, weight in parts}
    return {
        key: checks.number(f"The severity of {listed([key])}", weight, 0, 1e15)
        for key, weight in checks.as_dict(name, value).items()
    }


class Classifying(Options):
    heading = "classes"

    prediction: Annotated[
        tuple[str, ...],
        columns(
            "Class columns",
            "The class that each person is given. Choose several columns if a person can have several "
            "classes.",
        ),
    ] = ()
    label: Annotated[
        tuple[str, ...],
        columns(
            "True class columns",
            "Each person's true class, or set of classes. Without it, the audit compares only how often "
            "each group is given each class.",
        ),
    ] = ()
    severity: Annotated[
        dict[str, float],
        pairs(
            "Severities",
            "How severe each class is, as a number of 0 or more, such as felony=3. Give a severity for "
            "every class.",
            _severities,
            "CLASS=W",
        ),
    ] = {}
