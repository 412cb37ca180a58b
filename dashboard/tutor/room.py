"""The tutor's settings, from the flags that started the server. No visitor can change them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fairness_core.bandit.class_log import identity
from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Policy


@dataclass(frozen=True)
class Room:
    policy: Policy = field(default_factory=Policy)
    log: Path | None = None
    log_id: str = ""


current = Room()


def set_up(log: str | None, tutorials: Any, minority_share: Any) -> None:
    """The launcher calls this. The pages run in the same process."""
    global current
    policy = Policy.of(tutorials, minority_share)
    if log is None:
        current = Room(policy)
    else:
        class_log.prepare(log)
        current = Room(policy, Path(log).expanduser().resolve(), identity(log))
