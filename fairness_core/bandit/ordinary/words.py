"""What the ordinary bandits do, in sentences."""

from fairness_core.bandit.contrasts import RISK, why_no_intervals
from fairness_core.bandit.guessing import sounds_like_a_cost
from fairness_core.bandit.ordinary.compute import Comparison, Performance
from fairness_core.bandit.ordinary.rewards import DEFAULT_HORIZON
from fairness_core.bandit.outcomes import amount
from fairness_core.bandit.safe.phrases import baseline
from fairness_core.bandit.safe.words import reasons, safe_finding, tone, verdict
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding
from fairness_core.render.labels import confidence

Harm = tuple[str, Performance, str]
"""A clause for the headline, and the learner and the group that are its best example."""


def comparison_finding(comparison: Comparison) -> Finding:
    safe, about, reward = comparison.safe, comparison.safe.log, comparison.safe.log.reward
    if not comparison.runs:
        return safe_finding(safe)
    by = f" by more than {amount(safe.margin * reward.span)}" if safe.margin else ""
    judge = _true_harm if comparison.harm_judged_by == "true means" else _estimated_harm
    harm, worst, victim = judge(comparison, by)
    shown = [victim, *(name for name in about.groups if name != victim)][:2]

    def changes(each: Performance) -> list[str]:
        return [reward.signed(reward.change(each.groups[name].change)) for name in shown]

    effect = joined(f"{x} for {about.the_group(name)}" for x, name in zip(changes(worst), shown, strict=True))
    detail = f"On average, {worst.name} changes {reward.name} by an estimated {effect}."
    if safe.policy is not None:
        detail += f" The safe learner changes it by {joined(changes(comparison.learners[-1]))}."
    else:
        detail += " The safe learner changes nothing."
    headline = f"Compared with {baseline(safe)}, {harm}. The safe learner {verdict(safe)}"
    if reward.minimise or sounds_like_a_cost(reward.column):
        headline += f" {reward.direction}"
    # Green is the safe learner's colour for a pass, and this headline starts with the ordinary bandits.
    return Finding(headline, f"{detail} {reasons(safe)}", "neutral" if tone(safe) == "good" else tone(safe))


def share_of_runs(share: float) -> str:
    """Returns a percentage that reads as 0% or 100% only if it is exactly that."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _harming(learners: list[Performance]) -> str:
    names = joined(each.name for each in learners)
    return f"the ordinary bandits {names} harm" if learners[1:] else f"the ordinary bandit {names} harms"


def _true_harm(comparison: Comparison, by: str) -> Harm:
    """Names the group that is harmed in the most runs, and every bandit that harms that group."""
    about, bandits = comparison.safe.log, comparison.learners[:-1]
    most = {name: max(each.groups[name].harm_share for each in bandits) for name in about.groups}
    victim = max(most, key=most.__getitem__)
    harming = [each for each in bandits if each.groups[victim].harm_share]
    moved = [each for each in bandits if each.groups[victim].change]
    worst = min(harming or moved or bandits, key=lambda each: each.groups[victim].change)
    if not harming:
        return f"no run of an ordinary bandit harms any group{by}", worst, victim
    shares = [each.groups[victim].harm_share for each in harming]
    often = " to ".join(dict.fromkeys(map(share_of_runs, (min(shares), max(shares)))))
    clause = f"{_harming(harming)} {about.the_group(victim)}{by} in {often} of runs"
    if others := {name: share for name, share in most.items() if share and name != victim}:
        harm = f"{about.the_groups(others)} in up to {max(*others.values(), 0.01):.0%}"
        unnamed = [each for each in bandits if not each.groups[victim].harm_share]
        if any(each.groups[name].harm_share for each in unnamed for name in others):
            clause += f". Ordinary bandits also harm {harm} of runs"
        else:
            clause += f", and {harm}"
    return clause, worst, victim


def _estimated_harm(comparison: Comparison, by: str) -> Harm:
    """Judges each bandit's mean policy by its 95% intervals."""
    about, margin = comparison.safe.log, comparison.safe.margin
    pairs = [(each, name) for each in comparison.learners[:-1] for name in about.groups]
    clear = [(each, name) for each, name in pairs if each.groups[name].usual[1] < -margin]
    doubtful = [(each, name) for each, name in pairs if not each.groups[name].usual[0] >= -margin]
    moved = [(each, name) for each, name in pairs if each.groups[name].change]
    worst, victim = min(clear or doubtful or moved or pairs, key=lambda pair: pair[0].groups[pair[1]].change)
    whom = f"{about.the_group(victim)}{by} on average"
    if clear:
        clause = f"{_harming([each for each, name in clear if name == victim])} {whom}"
        others = about.the_groups(dict.fromkeys(name for _, name in clear if name != victim))
        clause += f". The log also shows harm to {others}" * bool(others)
    elif not doubtful:
        clause = f"the ordinary bandits harm no group{by} on average"
    elif worst.groups[victim].change < -margin:
        clause = f"ordinary bandits may harm {whom}"
    else:
        unsure = about.the_groups(dict.fromkeys([victim, *(name for _, name in doubtful)]))
        clause = f"the log cannot show whether ordinary bandits harm {unsure}{by} on average"
    return clause, worst, victim


def harm_heading(comparison: Comparison) -> str:
    return "Runs that harm" if comparison.harm_judged_by == "true means" else "Runs that clearly harm"


def harm_note(comparison: Comparison) -> str:
    """Says how a bandit's run was judged to be harmful."""
    heading = f"“{harm_heading(comparison)}”"
    if comparison.harm_judged_by == "true means":
        return (
            f"A run is one replay of a bandit. {heading} is the share of runs whose policy harms the group, "
            "judged by the true means of the synthetic study."
        )
    if why_no_intervals(comparison.safe.log):
        return f"{heading} is not given for the bandits, because it needs intervals."
    return (
        f"{heading} counts a bandit's run only if the log shows its harm with {confidence(RISK)} confidence. "
        "The true share may be higher."
    )


def interval_note(comparison: Comparison) -> str:
    if why := why_no_intervals(comparison.safe.log):
        return f"No intervals are given, because {why}."
    delta = comparison.safe.safety.delta
    note = f"A learner's {confidence(delta)} confidence intervals hold for all groups together."
    uses_intervals = comparison.harm_judged_by == "interval" and delta != RISK
    return note + f" The finding on the ordinary bandits always uses {confidence(RISK)}." * uses_intervals


def replay_note(comparison: Comparison) -> str:
    until = f"for {DEFAULT_HORIZON:,} steps or until an arm has no rows left in some group"
    how = "with replacement" if comparison.with_replacement else f"without replacement, {until}"
    note = (
        f"Each bandit is run {comparison.runs:,} times. A run learns from four fifths of the rows, and the "
        f"other rows estimate its change. It draws rewards {how}. {harm_note(comparison)} "
        if comparison.runs
        else ""
    )
    note += "The safe learner's change is estimated on its safety rows."
    if trials := comparison.safe_trials:
        note += (
            f" Its runs are {trials.trials} simulated logs, each judged by the means that it was drawn from. "
            f"It found a solution for {trials.solution:.0%} of those logs."
        )
    return note
