"""The safe learner's finding: its headline, its detail and its tone."""

from fairness_core.bandit.rules.rule import Rule
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.control_arm import control_warning
from fairness_core.bandit.safe.needs import failures, harms, more_data, on_safety_rows
from fairness_core.bandit.safe.notes import promise
from fairness_core.bandit.safe.phrases import MOST_NAMED, baseline, candidate_mix, margins, passed
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding, Tone

_MOST_ESTIMATES = 4


def safe_finding(safe: SafeResult) -> Finding:
    about, reward, detail = safe.log, safe.log.reward, reasons(safe)
    headline = f"Compared with {baseline(safe)}, the safe learner {verdict(safe)}"
    if safe.policy is None and not about.consistent:
        headline = "No Solution Found. The arms were not assigned as assumed, so this may be wrong."
    elif safe.policy is None and safe.named:
        whom = f"for {about.the_groups(passed(safe))}, but not for {about.the_groups(safe.blocked_by)}"
        yours = f"your policy, {candidate_mix(safe)}, passes {whom if passed(safe) else 'for no group'}"
        headline = f"No Solution Found. Compared with {baseline(safe)}, {yours}."
    elif safe.policy is None:
        headline = (
            f"The safe learner says No Solution Found: it cannot show a safe gain over {baseline(safe)}."
        )
    else:
        mix = candidate_mix(safe, safe.kept)
        policy = f"The rule is “{mix}”. " if isinstance(safe.policy, Rule) else f"The policy is {mix}. "
        detail = f"{'' if safe.named else policy}{_estimates(safe)} {detail}"
    guardrails = (outcome.direction for outcome in about.results[1 : 1 + MOST_NAMED])
    return Finding(f"{headline} {reward.direction}", " ".join((detail, *guardrails)), tone(safe))


def verdict(safe: SafeResult) -> str:
    """Returns what the safe learner did, in words that can follow "the safe learner"."""
    if safe.policy is None:
        return "says No Solution Found."
    about, policy = safe.log, "a rule" if isinstance(safe.policy, Rule) else "a policy"
    policy = f"your policy, {candidate_mix(safe)}," if safe.named else policy
    if not about.consistent:
        did = f"returns {policy} {'but it' if safe.named else 'that'} cannot be trusted"
    elif safe.guaranteed:
        did = f"certifies {policy} for {_served(safe)}"
    else:
        did = f"returns {policy} tested for {_served(safe)}, with no guarantee of safety"
    if margins(safe) and about.consistent:
        did += f", allowing a loss of up to {margins(safe)}"
    if about.doubts and safe.guaranteed:
        did += f". The guarantee may not hold, because {joined(about.doubts)}"
    if not safe.below_control:
        return f"{did}."
    first = safe.below_control[0]
    losers = about.the_groups(each.group for each in safe.below_control if each.clear == first.clear)
    worse = "is worse" if first.clear else "may be worse"
    return f"{did}. But that policy {worse} for {losers} than {about.action_label(first.arm)} alone."


def reasons(safe: SafeResult) -> str:
    if safe.policy is None and not safe.log.consistent:
        return (
            "The arm counts contradict the propensities, so the test cannot be trusted. "
            "Correct the allocation or the propensities first."
        )
    if safe.policy is None:
        return f"{_why_not(safe)}, so the baseline stays. {_refused_candidate(safe)}{more_data(safe)}".strip()
    kept = f"The baseline stays for {safe.log.the_groups(safe.kept)}. {_why_not(safe)}." if safe.kept else ""
    sentences = (kept, promise(safe), control_warning(safe.log, safe.below_control), more_data(safe))
    return " ".join(filter(None, sentences))


def tone(safe: SafeResult) -> Tone:
    if safe.policy is None:
        return "neutral" if safe.log.consistent else "unsure"
    if safe.below_control:
        return "bad" if safe.below_control[0].clear else "unsure"
    return "good" if safe.guaranteed and not safe.log.doubts else "unsure"


def _served(safe: SafeResult) -> str:
    """Returns the groups that passed their test and get the policy."""
    served = [name for name in passed(safe) if name not in safe.kept]
    if len(served) < len(safe.groups):
        return f"{safe.log.the_groups(served)} only"
    if safe.safety.per_group:
        return "each group"
    return {1: "the only group", 2: "both groups"}.get(len(served), f"all {len(served):,} groups")


def _refused_candidate(safe: SafeResult) -> str:
    if safe.named or safe.safety.per_group or not (failures(safe) and safe.guaranteed):
        return ""
    whom = safe.log.the_groups(passed(safe)) or "no group"
    return f"The best candidate ({candidate_mix(safe)}) passed for {whom}. "


def _why_not(safe: SafeResult) -> str:
    """Says separately which groups the log shows to be harmed, and for which it cannot rule harm out."""
    about = safe.log
    harmed = dict.fromkeys(about.key(test.attribute, test.group) for test in harms(safe))
    failed = {about.key(test.attribute, test.group) for test in failures(safe)}
    doubted = about.the_groups(name for name in safe.blocked_by if name in failed and name not in harmed)
    if not (harmed or doubted):
        return "No policy looked both safe and better" + " for those people" * bool(safe.kept)
    if not harmed:
        return f"Harm to {doubted} could not be ruled out"
    policy = "your policy" if safe.named else "the best candidate"
    shown = f"The log shows that {policy} harms {about.the_groups(harmed)}"
    return shown + f", and harm to {doubted} could not be ruled out" * bool(doubted)


def _estimates(safe: SafeResult) -> str:
    """Gives the change for each group that gets the policy. If there are many, gives the worst and best."""
    about, reward = safe.log, safe.log.reward
    own = [test for test in safe.tests if test.outcome == reward.column and test.group not in safe.kept]
    if len(own) > _MOST_ESTIMATES:
        own.sort(key=lambda test: test.change / reward.scale)
    told = [f"{reward.signed(t.change)} for {about.the_group(t.group, t.attribute)}" for t in own]
    each = f"at worst {told[0]}, and at best {told[-1]}" if len(own) > _MOST_ESTIMATES else joined(told)
    overall = f"{reward.signed(reward.change(safe.gain or 0.0))} overall: " * (not safe.kept)
    return f"The estimated change in {reward.name}{on_safety_rows(safe)} is {overall}{each}."
