"""A column of results: its range, which way is good, and its own units."""

import math
from dataclasses import dataclass

import numpy as np

from fairness_core.render.blocks import UNDEFINED


@dataclass(frozen=True)
class Outcome:
    """The reward, or a guardrail. If it is `capped`, values over `high` count as `high`.

    The learners see it scaled to run from 0, the worst, to 1, the best.
    """

    column: str
    low: float = 0.0
    high: float = 1.0
    minimise: bool = False
    capped: bool = False

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def scale(self) -> float:
        """Returns the change in the column that equals a scaled gain of 1."""
        return -self.span if self.minimise else self.span

    @property
    def name(self) -> str:
        return f"{self.column} (capped at {self.high:,.12g})" if self.capped else self.column

    @property
    def direction(self) -> str:
        return f"For {self.name}, {'lower' if self.minimise else 'higher'} is better."

    @property
    def decimals(self) -> int:
        """The number of decimal places to show in a table."""
        return 2 if self.span > 10 else 3 if self.span > 1 else 4 + max(-math.ceil(math.log10(self.span)), 0)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return (self.high - values if self.minimise else values - self.low) / self.span

    def level(self, scaled: float) -> float:
        """Converts a scaled mean to the column's units."""
        return float((self.high if self.minimise else self.low) + scaled * self.scale)

    def change(self, gain: float) -> float:
        """Converts a scaled gain to a change in the column's units."""
        return float(gain * self.scale) + 0.0

    def interval(self, gain: float, low: float, high: float) -> tuple[float, float, float]:
        """Converts a scaled gain and its interval to the column's units. The lower end stays first."""
        low, high = (high, low) if self.minimise else (low, high)
        return self.change(gain), self.change(low), self.change(high)

    def signed(self, change: float) -> str:
        """Writes a change in the column's units, with its sign, for use in a sentence."""
        if math.isnan(change):
            return UNDEFINED
        decimals = 2 if self.span >= 10 else 3
        is_tiny = 0 < abs(change) < 10**-decimals
        return format(change, "+.2g" if is_tiny else f"+,.{decimals}f").replace("-", "−")


def amount(size: float) -> str:
    """Writes a loss or a margin for use in a sentence."""
    return f"{size:,.0f}" if size >= 1000 else f"{size:.3g}"


def rounded_up(size: float) -> float:
    """Rounds up to two significant figures."""
    if size <= 0:
        return 0.0
    power = math.floor(math.log10(size)) - 1
    return round(math.ceil(size / 10**power) * 10**power, -power)
