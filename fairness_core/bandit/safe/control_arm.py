"""Finds the groups that would do better on an arm that looks like a control, which is not the baseline."""

import re
from dataclasses import dataclass

import numpy as np

from fairness_core.bandit.contrasts import change_limits
from fairness_core.bandit.log import About, Log
from fairness_core.bandit.outcomes import amount
from fairness_core.base.errors import listed
from fairness_core.base.prose import joined, words_of

_SURELY = re.compile(
    r"\b(controls?|ctrl|ctl|baseline|placebo|sham|hold ?out|untreated|status quo|usual|bau|wait ?list)\b"
)
_PERHAPS = re.compile(
    r"^(\d+ )*(no|not|none|nothing|false|off)\b|"
    r"\b(default|current|existing|original|standard|old|legacy|champion)\b"
)
_MOST_NAMED = 3
_CURE = "To test against that arm, make it the baseline."


@dataclass(frozen=True)
class Shortfall:
    """A group's estimated `change` from always playing `arm`. It is `clear` if chance cannot explain it."""

    arm: str
    group: str
    change: float
    clear: bool


def likely_controls(about: About) -> list[str]:
    """Returns the arms whose names suggest a control. The arm 0 counts in a column such as "treated"."""
    words = {arm: " ".join(words_of(arm)) for arm in about.actions}
    for pattern in (_SURELY, _PERHAPS):
        if found := [arm for arm in about.actions if pattern.search(words[arm])]:
            return found
    return ["0"] if "0" in about.actions and "treat" in about.action_column.lower() else []


def below_control(log: Log, policies: np.ndarray, served: np.ndarray) -> tuple[Shortfall, ...]:
    """Returns the groups that lose against a control arm, with clear losses first and then large ones.

    It uses all rows, and the control that shows the worst loss. A group that is not `served` its policy
    stays on the baseline.
    """
    about, found = log.about, []
    for arm in likely_controls(about):
        control = np.eye(log.shape[1])[about.actions.index(arm)]
        new = change_limits(about, log.sums, policies, control, fitted=True)
        lead = change_limits(about, log.sums, control, log.design, fitted=True)
        change, high = np.where(served, new.value, -lead.value), np.where(served, new.high, -lead.low)
        found += [
            Shortfall(arm, about.groups[g], float(change[g]), bool(high[g] < 0))
            for g in np.flatnonzero(change < -1e-9)
        ]
    found.sort(key=lambda each: (not each.clear, each.change))
    return tuple(each for each in found if each.arm == found[0].arm)


def control_warning(about: About, shortfalls: tuple[Shortfall, ...]) -> str:
    if not shortfalls:
        return ""
    reward, moves = about.reward, "raises" if about.reward.minimise else "lowers"
    losses = [
        f"{amount(-each.change * reward.span)} for {about.the_group(each.group)}" for each in shortfalls
    ]
    return (
        f"The arm {listed([shortfalls[0].arm])} looks like a control, but the test compares with the logged "
        f"mix of all arms. Compared with that arm alone, the policy {moves} "
        f"the mean of {reward.name} by an estimated {joined(losses, _MOST_NAMED)}. {_CURE}"
    )


def unused_control(about: About) -> str:
    """Returns the warning for a rule. A rule's loss against the control is not estimated."""
    controls = likely_controls(about)
    warning = (
        f"The arm {listed(controls[:1])} looks like a control, but the test compares with the logged mix."
    )
    return f"{warning} The rule may be worse than that arm. {_CURE}" if controls else ""
