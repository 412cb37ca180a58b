"""A stated confidence, and how often it fails in one simulated world."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Claim:
    """`trial` draws one data set: True if the product is wrong on it, None if it withholds its verdict."""

    statement: str
    world: str
    trial: Callable[[np.random.Generator], bool | None]
    risk: float = 0.05
    runs: int = 1_000
    quick_runs: int = 150
