"""Every command. A subject is imported only when it is reached, so that one command starts quickly."""

import importlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fairness_core.command import Command

SUBJECTS = ("audit", "history", "bandit", "rescue")


def commands() -> Iterator["Command"]:
    for subject in SUBJECTS:
        yield from getattr(importlib.import_module(f"fairness_core.{subject}"), "COMMANDS", ())
