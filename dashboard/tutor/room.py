"""What whoever started the server chose for the tutor. No visitor can change it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Policy


@dataclass(frozen=True)
class Room:
    policy: Policy = field(default_factory=Policy)
    log: Path | None = None


current = Room()


def set_up(log: str | None, tutorials: Any, minority_share: Any) -> None:
    """Called by the launcher, in whose process the pages run."""
    global current
    policy = Policy.of(tutorials, minority_share)
    if log is not None:
        class_log.prepare(log)
    current = Room(policy, None if log is None else Path(log).expanduser().resolve())
