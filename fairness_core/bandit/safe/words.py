"""The safe learner's finding, in sentences."""

import math
from collections.abc import Iterable, Mapping

from fairness_core.bandit.log import About
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.control_arm import control_warning
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import UNDEFINED, Finding, Tone
from fairness_core.tables import RowAccount

_MOST_NAMED = 3
_MOST_ARMS_NAMED = 4


def signed(change: float) -> str:
    if math.isnan(change):
        return UNDEFINED
    return format(change, "+.3f" if abs(change) >= 0.001 or not change else "+.2g").replace("-", "−")


def groups_named(about: About, names: Iterable[str]) -> str:
    return joined(map(about.group_label, names), _MOST_NAMED)


def mix(about: About, policy: Mapping[str, float]) -> str:
    used = sorted((arm for arm in policy if policy[arm] >= 0.005), key=lambda arm: -policy[arm])
    return joined((f"{policy[arm]:.0%} {about.action_label(arm)}" for arm in used), _MOST_NAMED)


def candidate_mix(safe: SafeResult) -> str:
    about = safe.log
    mixes = [mix(about, dict(zip(about.actions, row, strict=True))) for row in safe.candidates.tolist()]
    if not safe.safety.per_group:
        return mixes[0]
    each = [f"{text} for {about.group_label(name)}" for name, text in zip(about.groups, mixes, strict=True)]
    return "; ".join(each[:_MOST_NAMED] + ["and so on"] * (len(each) > _MOST_NAMED))


def baseline(safe: SafeResult) -> str:
    """The rule that made the log, as it reads after "compared with"."""
    about, mixes = safe.log, list((safe.baseline_mix or {}).values())
    few = len(about.actions) <= _MOST_ARMS_NAMED
    arms = joined(map(about.action_label, about.actions)) if few else f"all {len(about.actions)} arms"
    if not (mixes and about.consistent):
        return f"the logged mix of {arms}"
    if all(math.isclose(chance, 1 / len(about.actions)) for each in mixes for chance in each.values()):
        return f"an equal mix of {arms}"
    if any(each != mixes[0] for each in mixes):
        return f"each group's logged mix of {arms}"
    parts = (f"{100 * chance:.3g}% {about.action_label(arm)}" for arm, chance in mixes[0].items())
    return f"the logged mix of {joined(parts) if few else arms}"


def promise(safe: SafeResult) -> str:
    if not safe.log.consistent:
        return "The arm counts contradict the propensities, so δ guarantees nothing here."
    untested = [name for name, test in safe.groups.items() if test.passed is None]
    if not safe.guaranteed:
        return safe.safety.caveat + f" It does not test {groups_named(safe.log, untested)}." * bool(untested)
    margin = safe.safety.margin
    harms = f"costs any group more than {margin:g}" if margin else "harms any group"
    return (
        f"The chance that it returns a policy that {harms}, compared with that mix, is at most "
        f"{100 * safe.safety.delta:.10g}%."
    )


def what_delta_covers(safe: SafeResult) -> tuple[str, ...]:
    return (
        f"Harm is a fall in a group's mean reward from the baseline, which is {baseline(safe)}.",
        f"δ is about the safe learner, over all the logs it might be given. {promise(safe)}",
        "δ does not cover individuals, rows of unknown group, the size of the gain, the other learners or "
        "a comparison with any single arm.",
        "It needs independent rows, true propensities, a true reward range and a future like the past.",
        "Choose the settings before you look. Trying seeds or values of δ until one passes voids it all.",
    )


def baseline_note(about: About) -> str:
    source = {
        "assumed uniform": f"No propensities were given, so each arm is taken to have had a 1 in "
        f"{len(about.actions)} chance. The baseline is that uniform choice.",
        "fixed": "The baseline is the logging policy: each group's logged probabilities of the arms.",
        "varying": "Propensities vary by row. The baseline is the rule that made the log, as it ran.",
    }[about.propensities]
    low, high = about.reward_range
    scale = f"Rewards from {low:g} to {high:g} are scaled to run from 0 to 1, so a change of 0.1 is"
    return source if (low, high) == (0, 1) else f"{source} {scale} {(high - low) / 10:g} in their own units."


def more_data(safe: SafeResult) -> str:
    """What would help the groups that did not pass."""
    blocked = {name: safe.groups[name] for name in safe.blocked_by}
    if hopeless := [name for name, test in blocked.items() if test.rows_needed is None]:
        others = "" if safe.safety.is_thesis else " A margin might."
        if not (safe.safety.per_group or safe.safety.is_thesis):
            others = " A margin, or a policy for each group, might."
        return (
            f"The log shows no policy that could pass for {groups_named(safe.log, hopeless)} as well, so "
            f"more rows may not help.{others}"
        )
    needs = joined(
        f"{test.rows_needed:,} rows for {safe.log.group_label(name)} (now {test.rows:,})"
        for name, test in blocked.items()
    )
    return f"If the estimates hold, about {needs} should be enough." if needs else ""


def _whom(safe: SafeResult) -> str:
    """The groups that passed their test and are served the policy."""
    passed = [name for name, test in safe.groups.items() if test.passed and name not in safe.kept]
    if len(passed) < len(safe.groups):
        return f"{groups_named(safe.log, passed)} alone"
    if safe.safety.per_group:
        return "each group"
    return {1: "the one group", 2: "both groups"}.get(len(passed), f"all {len(passed):,} groups")


def verdict(safe: SafeResult) -> str:
    """What the safe learner did, to follow "the safe learner"."""
    if safe.policy is None:
        return "says No Solution Found."
    if not safe.log.consistent:
        did = "returns a policy that cannot be trusted"
    elif safe.guaranteed:
        did = f"certifies a policy for {_whom(safe)}"
    else:
        did = f"returns a policy tested for {_whom(safe)}, with no guarantee of safety"
    if safe.safety.margin and safe.log.consistent:
        did += f", allowing a loss of up to {safe.safety.margin:g}"
    if not safe.below_control:
        return f"{did}."
    first = safe.below_control[0]
    losers = groups_named(safe.log, (each.group for each in safe.below_control if each.clear == first.clear))
    worse = "is worse" if first.clear else "may be worse"
    return f"{did}. But that policy {worse} for {losers} than {safe.log.action_label(first.arm)} alone."


def reasons(safe: SafeResult) -> str:
    if safe.policy is None:
        blockers = groups_named(safe.log, safe.blocked_by)
        why = f"Harm to {blockers} could not be ruled out" if blockers else "No policy looked safe and better"
        return f"{why}, so the baseline stays. {more_data(safe)}".strip()
    kept = f"It keeps the baseline for {groups_named(safe.log, safe.kept)}." if safe.kept else ""
    sentences = (kept, promise(safe), control_warning(safe.log, safe.below_control), more_data(safe))
    return " ".join(filter(None, sentences))


def tone(safe: SafeResult) -> Tone:
    if safe.policy is None:
        return "neutral"
    if safe.below_control:
        return "bad" if safe.below_control[0].clear else "unsure"
    return "good" if safe.guaranteed else "unsure"


def safe_finding(safe: SafeResult) -> Finding:
    detail = reasons(safe)
    if safe.policy is None:
        headline = (
            f"The safe learner says No Solution Found: it cannot show a safe gain over {baseline(safe)}."
        )
        return Finding(headline, detail, tone(safe))
    if not safe.kept:
        change = signed(safe.gain or 0.0)
        detail = f"It plays {candidate_mix(safe)}, for an estimated change of {change} overall. {detail}"
    return Finding(f"Compared with {baseline(safe)}, the safe learner {verdict(safe)}", detail, tone(safe))


def steps(safe: SafeResult) -> dict[str, str]:
    """The three steps, by their titles."""
    tests, safety = safe.groups.values(), safe.safety
    first, rest = sum(test.candidate_rows for test in tests), sum(test.safety_rows for test in tests)
    aim = (
        "the highest return among 10,000 random policies predicted to pass"
        if safety.is_thesis
        else "the highest gain times chance of passing"
    )
    passed = groups_named(safe.log, (name for name, test in safe.groups.items() if test.passed))
    failed = groups_named(safe.log, safe.blocked_by)
    verdicts = " ".join(
        f"{word}: {names}." for word, names in (("Passed", passed), ("Not passed", failed)) if names
    )
    level = safety.delta / 4 if safety.is_thesis else safety.hurdle(len(tests)).delta
    risk = "risk" if safe.guaranteed else "nominal risk"
    return {
        "Split": f"The rows are shuffled. A candidate is chosen on {counted(first)}, and the other {rest:,} "
        "are kept unseen for the test.",
        "Candidate": f"The search aims for {aim}. It chose {candidate_mix(safe)}.",
        "Test": f"A lower bound on the change, at a {risk} of {level:.3g}, must be above "
        f"{0 - safety.margin:g}. {verdicts}",
    }


def rows_note(rows: RowAccount) -> str:
    reasons = "; ".join(f"{reason}, {count:,}" for reason, count in rows.left_out.items())
    return f"Rows read: {rows.read:,}. Used: {rows.used:,}." + (f" Left out: {reasons}." if reasons else "")
