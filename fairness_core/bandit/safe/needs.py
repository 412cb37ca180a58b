"""What the tests that failed would need, in sentences."""

from collections import defaultdict

from fairness_core.bandit.outcomes import amount
from fairness_core.bandit.rules.rule import Rule
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.records import OutcomeTest
from fairness_core.base.prose import counted

_MOST_TOLD = 3
_SKEWED = 0.05  # a mean this near the bottom of its range suggests rare, large values
_NEARLY_ALL = 0.95


def unit(safe: SafeResult) -> str:
    return "people" if safe.log.person else "rows"


def on_safety_rows(safe: SafeResult) -> str:
    """Returns words that say which rows an estimate uses. The chart uses all rows, so it may differ."""
    return "" if safe.named else " on the safety rows"


def _candidate_for(safe: SafeResult, test: OutcomeTest) -> dict[str, float]:
    """Returns the candidate's probability for each arm, or nothing if the candidate is a rule."""
    if isinstance(safe.candidate, Rule):
        return {}
    row = safe.log.groups.index(test.group) if safe.safety.per_group else 0
    return dict(zip(safe.log.actions, safe.candidates[row].tolist(), strict=True))


def _found_nothing(safe: SafeResult, test: OutcomeTest) -> bool:
    """Returns whether the candidate is nearly the baseline, as happens if no arm looks safe and better."""
    return not safe.named and _candidate_for(safe, test).get(safe.baseline or "", 0) >= _NEARLY_ALL


def failures(safe: SafeResult) -> list[OutcomeTest]:
    """Returns the failed tests, unless the candidate is nearly the same as the baseline."""
    return [test for test in safe.tests if test.passed is False and not _found_nothing(safe, test)]


def harms(safe: SafeResult) -> list[OutcomeTest]:
    """Returns the failed tests whose loss exceeds the margin even at the best end of every arm's interval.

    Those intervals hold together, so they also cover a mix that was chosen on the same rows.
    """
    at_best = defaultdict[tuple[str, str, str], dict[str, float]](dict)
    for arm in safe.arms:
        gain = -arm.low if safe.log.outcome(arm.outcome).minimise else arm.high
        at_best[arm.attribute, arm.group, arm.outcome][arm.arm] = gain

    def is_shown(test: OutcomeTest) -> bool:
        mix, gains = _candidate_for(safe, test), at_best[test.attribute, test.group, test.outcome]
        return sum(mix.get(arm, 0) * gain for arm, gain in gains.items()) < -test.margin

    return list(filter(is_shown, failures(safe)))


def more_data(safe: SafeResult) -> str:
    """Says what each failed test needs, worst first. With wrong propensities, it says nothing."""
    if not safe.log.consistent:
        return ""
    harmed = set(harms(safe))
    failed = sorted(failures(safe), key=lambda test: (test not in harmed, bool(test.size_needed)))
    told = [_need(safe, test, is_harmed=test in harmed) for test in failed[:_MOST_TOLD]]
    if failed[_MOST_TOLD:]:
        told.append(f"The table lists {counted(len(failed) - _MOST_TOLD, 'more failed test')}.")
    if not safe.named and any(test.margin_needed and test not in harmed for test in failed):
        told.append("With a margin, the learner may choose another candidate that needs a larger margin.")
    reward, doubted = safe.log.reward, [test for test in failed if test.size_needed]
    is_wide = reward.span > 1 and not reward.capped and not reward.minimise
    if is_wide and any(
        test.outcome == reward.column and test.baseline - reward.low < _SKEWED * reward.span
        for test in doubted
    ):
        told.append(f"A cap would narrow the bounds, but the result would be about capped {reward.column}.")
    return " ".join(told)


def _need(safe: SafeResult, test: OutcomeTest, *, is_harmed: bool) -> str:
    outcome, whom = safe.log.outcome(test.outcome), safe.log.the_group(test.group, test.attribute)
    margin = f"a margin of {amount(test.margin_needed)}" if test.margin_needed else ""
    if not test.tested:
        return f"For {whom}, no {unit(safe)} were left for the test."
    change = (
        f"For {whom}, {outcome.name} changes by an estimated "
        f"{outcome.signed(test.change)}{on_safety_rows(safe)}"
    )
    if is_harmed and margin:
        return f"{change}. The test would pass only if you accepted that loss, with {margin}."
    if test.size_needed is None:
        return (
            f"{change}, and more {unit(safe)} may not help."
            + f" The test would pass with {margin}." * bool(margin)
        )
    size = f"about {test.size_needed:,} {unit(safe)} for {whom} (now {test.size:,})"
    if (test.change if outcome.minimise else -test.change) >= test.margin:
        # More rows cannot turn this loss into a pass. The forecast comes from the whole log.
        forecast = f"But the whole log suggests that some policy could pass with {size}."
        return f"{change}. {forecast}" + f" This candidate would pass with {margin}." * bool(margin)
    size += f", or {margin}," * bool(margin)
    estimate = f"{outcome.signed(test.change)} in {outcome.name}{on_safety_rows(safe)}"
    return f"If the estimate of {estimate} is right, {size} should be enough."
