"""Every command. A subject is imported only when it is reached, so that one command starts quickly."""

import importlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fairness_core.command import Command

SUBJECTS = ("audit", "history", "bandit", "rescue")


def commands() -> Iterator["Command"]:
    for subject in SUBJECTS:
        yield from importlib.import_module(f"fairness_core.{subject}").COMMANDS


def public() -> Iterator[tuple[str, object]]:
    """Yields the subjects' names that `evenhand` exports.

    `Comparison` is left out, because two subjects have one.
    """
    for subject in SUBJECTS:
        module = importlib.import_module(f"fairness_core.{subject}")
        yield from ((command.function_name, command.function) for command in module.COMMANDS)
        yield from ((name, getattr(module, name)) for name in module.__all__ if name != "Comparison")
    yield "guess", importlib.import_module("fairness_core.suggesting").guess
    # This comes last, so that scikit-learn is imported only for a caller who asks for the classifier.
    yield "FairClassifier", importlib.import_module("fairness_core.audit.training.estimator").FairClassifier
