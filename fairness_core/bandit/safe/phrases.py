"""Groups, policies, baselines and margins as they read inside a sentence."""

import math
from collections.abc import Container, Mapping

from fairness_core.bandit.log import About
from fairness_core.bandit.outcomes import amount
from fairness_core.bandit.rules.rule import Rule
from fairness_core.bandit.rules.words import in_words
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.base.prose import joined, quoted

MOST_NAMED = 3
_MOST_ARMS_NAMED = 4


def mix(about: About, policy: Mapping[str, float]) -> str:
    used = sorted((arm for arm in policy if policy[arm] > 0.005), key=lambda arm: -policy[arm])
    return joined((f"{policy[arm]:.0%} {about.action_label(arm)}" for arm in used), MOST_NAMED)


def candidate_mix(safe: SafeResult, leaving_out: Container[str] = ()) -> str:
    about = safe.log
    if isinstance(safe.candidate, Rule):
        return in_words(safe.candidate, about.action_column)
    mixes = [mix(about, dict(zip(about.actions, row, strict=True))) for row in safe.candidates.tolist()]
    if safe.named or not safe.safety.per_group:
        return mixes[0]
    own = zip(about.groups, mixes, strict=True)
    each = [f"{text} for {about.the_group(name)}" for name, text in own if name not in leaving_out]
    return "; ".join(each[:MOST_NAMED] + ["and so on"] * (len(each) > MOST_NAMED))


def baseline(safe: SafeResult) -> str:
    """Returns the baseline in words that can follow "compared with"."""
    if safe.baseline is not None:
        return safe.log.action_label(safe.baseline)
    about, mixes = safe.log, list((safe.baseline_mix or {}).values())
    few = len(about.actions) <= _MOST_ARMS_NAMED
    names = quoted(about.action_label(arm) for arm in about.actions)
    arms = f"the arms {names}" if few else f"all {len(about.actions)} arms"
    if not (mixes and about.consistent):
        return f"the logged mix of {arms}"
    if all(math.isclose(chance, 1 / len(about.actions)) for each in mixes for chance in each.values()):
        return f"an equal mix of {arms}"
    if any(each != mixes[0] for each in mixes):
        return f"each group's logged mix of {arms}"
    parts = (f"{100 * chance:.3g}% {about.action_label(arm)}" for arm, chance in mixes[0].items())
    return f"the logged mix of {joined(parts) if few else arms}"


def margins(safe: SafeResult) -> str:
    """Returns the loss that is allowed in each outcome, or "" if no loss is allowed."""
    about, allowed = safe.log, {test.outcome: test.margin for test in safe.tests if test.margin}
    return joined(
        (f"{amount(loss)} in {about.outcome(name).name}" for name, loss in allowed.items()), MOST_NAMED
    )


def passed(safe: SafeResult) -> list[str]:
    return [name for name, test in safe.groups.items() if test.passed]
