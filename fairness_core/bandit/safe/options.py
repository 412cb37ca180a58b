"""What is asked of the safe learner."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from fairness_core.bandit.log import Log
from fairness_core.bandit.safe.forecast import Hurdle
from fairness_core.base import checks
from fairness_core.base.errors import InputError, option, option_name
from fairness_core.base.options import Options, choice, number, switch, values
from fairness_core.stats.bounds import BOUNDS

PRESETS = {"default": "Default", "thesis": "Thesis"}
_DELTA = number(
    "δ, the risk of harm you accept",
    "δ (delta) is the highest chance that the safe learner returns a policy that is worse than the baseline "
    "for some group. It is not guaranteed with Student's t, and it does not apply to the ordinary bandits. "
    "Choose δ before you look at the result.",
    0,
    1,
    strict=True,
)


def _delta(name: str, value: Any) -> float:
    return checks.number(name, _DELTA.parse(name, value), 1e-12)


class SafetyOptions(Options):
    """The fields of a `Safety`, each checked alone."""

    heading = "the safe learner"

    delta: Annotated[float, replace(_DELTA, parse=_delta)] = 0.05
    bound: Annotated[
        str,
        choice(
            "Bound",
            "How the safety test finds a group's worst plausible change. The betting and Hoeffding bounds "
            "hold for a log of any size. Student's t can fail on small or skewed logs.",
            BOUNDS,
        ),
    ] = "bet"
    margin: Annotated[
        float,
        number(
            "Margin",
            "The loss that you allow for a group, as a share of the range of the reward and of each "
            "guardrail. With enough data, the learner uses the whole margin if that raises the overall gain.",
            0,
            1,
        ),
    ] = 0.0
    per_group: Annotated[
        bool,
        switch(
            "A policy for each group",
            "Gives each group its own policy. Treating people differently by group may not be lawful. δ is "
            "divided among the groups' tests.",
        ),
    ] = False
    preset: Annotated[
        str,
        choice(
            "Safe algorithm",
            "The thesis's algorithm is Algorithm 5 of Brockman (2018). It tries policies at random. As "
            "published, it tests only the minority.",
            PRESETS,
        ),
    ] = "default"
    protect: Annotated[
        tuple[str, ...], values("Groups to test", "The groups that the thesis's algorithm tests.", "GROUP")
    ] = ()


_USUAL = SafetyOptions.model_construct()


@dataclass(frozen=True)
class Safety:
    """What is asked of the safe learner.

    Parameters
    ----------
    delta, bound, margin, per_group, preset, protect
        As in `safe_policy`: `delta` is the chance of a policy that costs some group more than `margin`.

    Examples
    --------
    >>> import evenhand
    >>> evenhand.Safety(0.1, margin=0.02).bound
    'bet'
    """

    delta: float = _USUAL.delta
    bound: str = _USUAL.bound
    margin: float = _USUAL.margin
    per_group: bool = _USUAL.per_group
    preset: str = _USUAL.preset
    protect: tuple[str, ...] = _USUAL.protect

    def __post_init__(self) -> None:
        loose = {"per_group": bool(self.per_group), "preset": self.preset or "default"}
        for name, value in _USUAL.replaced(vars(self) | loose):
            object.__setattr__(self, name, value)
        if self.is_thesis and self.bound == "bet":
            object.__setattr__(self, "bound", "t")
        if self.is_thesis and (self.margin or self.per_group or self.bound != "t"):
            raise InputError(
                "The thesis preset always uses Student's t, no margin and one policy for all groups.",
                f"Remove {option('preset')}, or remove the options that conflict with it.",
            )
        if self.protect and not self.is_thesis:
            raise InputError(
                "The default learner protects every group.",
                f"Use {option('protect')} with {option('preset', 'thesis')}.",
            )

    @property
    def is_thesis(self) -> bool:
        return self.preset == "thesis"

    @property
    def caveat(self) -> str:
        """The reason why δ is not guaranteed with this bound, or "" if it is guaranteed."""
        if BOUNDS[self.bound].exact:
            return ""
        risk = "the chance of a harmful policy can be several times δ, especially if rare rewards matter"
        if self.is_thesis:
            return f"The thesis preset always uses Student's t, whatever bound is chosen, so {risk}."
        name = BOUNDS[self.bound].name.removesuffix(" (approximate)")
        return f"With {name}, {risk}. For a guarantee, use the betting bound."

    def hurdle(self, groups: int) -> Hurdle:
        """Returns what a test must show.

        One policy for all groups is tested at δ; separate policies share δ.
        """
        return Hurdle(BOUNDS[self.bound], self.delta / groups if self.per_group else self.delta, self.margin)

    def protected(self, log: Log, share: Any = None) -> np.ndarray:
        """Returns a mask of the groups to test. The thesis tests the smallest `share` or the lowest mean."""
        groups = np.arange(log.shape[0])
        if not self.is_thesis:
            return groups >= 0
        if self.protect:
            named = [log.about.find_group(option_name("protect"), name) for name in self.protect]
            return np.isin(groups, named)
        rows, total, _ = log.sums[0].sum(axis=2)
        return groups == (log.shares(share) if share else total / rows).argmin()
