"""What is asked of the safe learner."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairness_core.bandit.forecast import Hurdle
from fairness_core.bandit.log import Log
from fairness_core.base import checks
from fairness_core.base.errors import InputError
from fairness_core.stats.bounds import BOUNDS

PRESETS = ("default", "thesis")


@dataclass(frozen=True)
class Safety:
    """`delta` is the chance of being handed a policy that costs some group more than `margin`.

    The margin is on the scale of 0 to 1, like every change. `protect` names the groups that the thesis's
    algorithm tests; the default learner tests them all.
    """

    delta: float = 0.05
    bound: str = "bet"
    margin: float = 0.0
    per_group: bool = False
    preset: str = "default"
    protect: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        checked = {
            "delta": checks.number("delta", checks.number("delta", self.delta, 0, 1, strict=True), 1e-12),
            "bound": checks.choice("bound", self.bound, BOUNDS),
            "margin": checks.number("margin, as a share of the reward range,", self.margin, 0, 1),
            "per_group": bool(self.per_group),
            "preset": checks.choice("preset", self.preset or "default", PRESETS),
            "protect": tuple(map(str, checks.as_list(self.protect))),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if self.is_thesis:
            if self.margin or self.per_group or self.bound not in ("bet", "t"):
                raise InputError(
                    "The thesis preset has its own bound, no margin and one policy for all.",
                    "Drop the preset, or those options.",
                )
            object.__setattr__(self, "bound", "t")
        elif self.protect:
            raise InputError(
                "The default learner protects every group.", "Use protect with the thesis preset."
            )

    @property
    def is_thesis(self) -> bool:
        return self.preset == "thesis"

    @property
    def caveat(self) -> str:
        """Why δ is not a guarantee with this bound. Empty if it is one."""
        if BOUNDS[self.bound].exact:
            return ""
        risk = "the chance of a harmful policy can be several times δ, as it is when rare rewards matter"
        if self.is_thesis:
            return f"The thesis preset always uses Student's t, whatever bound is chosen, so {risk}."
        name = BOUNDS[self.bound].name.removesuffix(" (approximate)")
        return f"With {name}, {risk}. For a guarantee, use the betting bound."

    def hurdle(self, groups: int) -> Hurdle:
        """One policy must pass in all groups, so each test takes all of δ. Separate policies share it."""
        return Hurdle(BOUNDS[self.bound], self.delta / groups if self.per_group else self.delta, self.margin)

    def protected(self, log: Log, share: Any = None) -> np.ndarray:
        """A mask of the groups tested. The thesis tests the smallest `share`, or else the worst served."""
        groups = np.arange(log.shape[0])
        if not self.is_thesis:
            return groups >= 0
        if self.protect:
            return np.isin(groups, [log.about.find_group("protect", name) for name in self.protect])
        rows, total, _ = log.sums[0].sum(axis=2)
        return groups == (log.shares(share) if share else total / rows).argmin()
