"""The core's results for the world on the screen, each computed when first needed and then remembered."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from dashboard.rescue.source import Source
from dashboard.shared.memory import remembered
from fairness_core.rescue.tiers import Tiers


def memory(kind: str, key: Hashable, compute: Callable[[], Any], private: bool) -> Any:
    most = {"solved": 8, "flying": 8, "ruled": 4}.get(kind, 2)
    return remembered(f"rescue.{kind}", key, compute, private=private, most=most)


@dataclass(frozen=True)
class Study:
    source: Source
    tiers: Tiers
