"""The findings, in sentences."""

import math
from collections.abc import Iterable, Mapping

from fairness_core.bandit.comparison import SAFE, Comparison, Outcome
from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.log import About
from fairness_core.bandit.safe import SafeResult
from fairness_core.prose import counted, joined
from fairness_core.report.document import UNDEFINED, Finding, Tone
from fairness_core.stats.bounds import BOUNDS

_MOST_NAMED = 3
_NO_HARM = "Ordinary bandits show no harm to any group here."


def signed(change: float) -> str:
    if math.isnan(change):
        return UNDEFINED
    return format(change, "+.3f" if abs(change) >= 0.001 or not change else "+.2g").replace("-", "−")


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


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


def is_guaranteed(safe: SafeResult) -> bool:
    """Whether harm to every group is limited by δ at any size of log."""
    return safe.log.consistent and BOUNDS[safe.safety.bound].exact


def _harms(safe: SafeResult, whom: str) -> str:
    return f"costs {whom} more than {safe.safety.margin:g}" if safe.safety.margin else f"harms {whom}"


def promise(safe: SafeResult) -> str:
    if not safe.log.consistent:
        return "The arm counts contradict the propensities, so δ guarantees nothing here."
    tested = [name for name, test in safe.groups.items() if test.passed is not None]
    whom = "any group" if len(tested) == len(safe.groups) else groups_named(safe.log, tested)
    limit = f"{'at most' if is_guaranteed(safe) else 'roughly at most'} {percent(safe.safety.delta)}"
    caveat = "" if is_guaranteed(safe) else " (Student's t is approximate)"
    rest = "" if len(tested) == len(safe.groups) else " No other group is tested."
    return f"The chance that it returns a policy that {_harms(safe, whom)} is {limit}{caveat}.{rest}"


def what_delta_covers(safe: SafeResult) -> tuple[str, ...]:
    return (
        f"δ is a promise about the safe learner, over all the logs it might be given. {promise(safe)}",
        "Harm is a fall in a group's mean reward from the baseline: the rule that made the log. "
        "δ does not cover individuals, rows of unknown group, the size of the gain or the other learners.",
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


def _answer(safe: SafeResult) -> tuple[str, str, Tone]:
    """What the safe learner did, as the end of a sentence about it; the reason; the tone."""
    blockers = groups_named(safe.log, safe.blocked_by)
    if safe.policy is None:
        why = f"Harm to {blockers} could not be ruled out" if blockers else "No policy looked safe and better"
        return "says No Solution Found", f"{why}, so the baseline stays. {more_data(safe)}".strip(), "neutral"
    tone: Tone = "good" if is_guaranteed(safe) else "unsure"
    if not safe.log.consistent:
        return "returns a policy that cannot be trusted", promise(safe), tone
    if safe.kept:
        served = groups_named(safe.log, (name for name in safe.groups if name not in safe.kept))
        kept = f"It keeps the baseline for {groups_named(safe.log, safe.kept)}."
        return f"certifies a policy for {served}", f"{kept} {promise(safe)} {more_data(safe)}".strip(), tone
    tested = [name for name, test in safe.groups.items() if test.passed]
    whom = {1: "the one group", 2: "both groups"}.get(len(tested), f"all {len(tested):,} groups")
    whom = whom if len(tested) == len(safe.groups) else f"{groups_named(safe.log, tested)} alone"
    whom = "each group" if safe.safety.per_group else whom
    return f"certifies a policy for {whom}", promise(safe), tone


def safe_finding(safe: SafeResult) -> Finding:
    did, why, tone = _answer(safe)
    if safe.policy is not None and not safe.kept:
        why = f"It plays {candidate_mix(safe)}, for an estimated gain of {signed(safe.gain or 0.0)}. {why}"
    return Finding(f"The safe learner {did}.", why, tone)


def comparison_finding(comparison: Comparison) -> Finding:
    safe, about = comparison.safe, comparison.safe.log
    bandits = [each for each in comparison.learners if each.key != SAFE and LEARNERS[each.key].learns]
    if not bandits:
        return safe_finding(safe)
    # Where a learner changes nothing, noise alone makes half of its runs look harmful. So the share of runs
    # is quoted only for a harm whose whole interval is below the line.
    pairs = [(each, name) for each in bandits for name in about.groups]
    clear = [(each, name) for each, name in pairs if each.groups[name].high < -safe.safety.margin]
    worst, victim = min(clear or pairs, key=lambda pair: pair[0].groups[pair[1]].change)
    harm = [share for each in bandits if not math.isnan(share := each.groups[victim].harm_share)]
    if not (clear and harm):
        doubt = worst.groups[victim].change < -safe.safety.margin
        headline = f"Ordinary bandits may harm {about.group_label(victim)}." if doubt else _NO_HARM
    else:
        often = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(harm), max(harm))))
        headline = f"Ordinary bandits harm {about.group_label(victim)} in {often} of runs."
    shown = [victim, *(name for name in about.groups if name != victim)][:2]

    def effect(each: Outcome) -> str:
        return joined(
            (f"{signed(each.groups[name].change)} for {about.group_label(name)}" for name in shown),
            _MOST_NAMED,
        )

    did, why, tone = _answer(safe)
    detail = f"{worst.name} changes the mean reward (0 to 1) by {effect(worst)}"
    if safe.policy is not None:
        detail += f"; the safe learner, by {effect(comparison.learners[-1])}"
    return Finding(f"{headline} The safe learner {did}.", f"{detail}. {why}", tone)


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
    return {
        "Split": f"The rows are shuffled. A candidate is chosen on {counted(first)}, and the other {rest:,} "
        "are kept unseen for the test.",
        "Candidate": f"The search aims for {aim}. It chose {candidate_mix(safe)}.",
        "Test": f"A lower bound on the change, at a risk of {level:.3g}, must be above "
        f"{0 - safety.margin:g}. {verdicts}",
    }


def replay_note(comparison: Comparison) -> str:
    how = "with replacement" if comparison.with_replacement else "without replacement, until a cell is empty"
    note = (
        f"Each bandit is replayed {comparison.runs:,} times, drawing rewards {how}. A run learns from four "
        "fifths of the rows and is judged on the rest, so its verdict is noisy. Its policy is how often it "
        "chose each arm. "
        if comparison.runs
        else ""
    )
    note += "The safe learner's change is estimated on its safety rows"
    if trials := comparison.safe_trials:
        return (
            f"{note}; its runs are {trials.trials} fresh logs drawn from this one, of which "
            f"{trials.solution:.0%} gave a solution."
        )
    return f"{note}."
