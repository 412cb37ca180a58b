"""Tier 1 in words and tables."""

from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Finding, Sheet
from fairness_core.rescue.blame import DECIMALS, BlameGroup
from fairness_core.rescue.consequences import Consequences
from fairness_core.rescue.problem import Problem
from fairness_core.rescue.words import agent, percent, sentence

_FEW_GROUPS = 6


def consequences_answer(problem: Problem, tier: Consequences) -> Finding:
    rescues = [prospect for prospect in tier.prospects if prospect.saved]
    possible = [f"{p.outcome} (best chance: {percent(p.best_chance)})" for p in rescues if p.best_chance]
    if not possible:
        return Finding(
            f"{sentence(agent(problem))} cannot save anyone.",
            "No policy could prevent a death, so no policy is to blame.",
        )
    missed, impossible = (
        joined([p.outcome for p in rescues if p.status == status], word="or")
        for status in ("not found", "impossible")
    )
    parts = []
    if impossible:
        parts.append(f"No policy can save {impossible}.")
    if missed:
        tried = counted(len(tier.trials), "set")
        parts.append(
            f"The search ({tried} of rewards) found no rewards that make {agent(problem)} set out to save "
            f"{missed}."
        )
    parts.append(_set_aside(problem, tier))
    return Finding(f"{sentence(agent(problem))} could save {joined(possible, word='or')}.", " ".join(parts))


def _set_aside(problem: Problem, tier: Consequences) -> str:
    total = sum(group.policies for group in tier.groups)
    aside = [group for group in tier.groups if group.set_aside_by]
    if not aside:
        return "No policy is set aside for its blame."
    count = sum(group.policies for group in aside)
    verb = "is" if count == 1 else "are"
    text = f"{count} of {total} policies {verb} set aside, because another policy has less blame for deaths."
    for group in aside:
        if group.stated and group.set_aside_by:
            ours, theirs = _harms(problem, group), _harms(problem, tier.groups[group.set_aside_by - 1])
            gap = max(ours[harm] - theirs[harm] for harm in ours)
            text += (
                f" This includes the policy that {agent(problem)} follows. Its blame is higher by up to "
                f"{gap:.{DECIMALS}f}, on a scale from 0 to 1."
            )
    return text


def prospects_sheet(tier: Consequences) -> Sheet:
    rows = [
        {
            "Saves": sentence(prospect.outcome),
            "Search": prospect.status,
            "Sets of rewards": prospect.trials,
            "Best chance": (prospect.best_chance, ".2%"),
            "Exact": (prospect.chance, ".2%"),
            "Simulated": (prospect.simulated, ".2%"),
        }
        for prospect in tier.prospects
    ]
    note = (
        "“Sets of rewards” counts how many of the sets that the search tried led to this outcome. "
        "“Best chance” is the highest chance of the outcome under any policy. “Exact” is its chance under "
        "the policy that the search found. If it found several, the table uses the policy with the most "
        "stated reward. If it found none, the table uses the best chance. "
        f"“Simulated” estimates “Exact” from {tier.runs} runs with seed {tier.seed}."
    )
    return Sheet.of("Policies grouped by outcome", rows, note)


def main_groups(tier: Consequences) -> tuple[BlameGroup, ...]:
    """Returns every group if there are few. Otherwise, the kept groups and the stated policy's group."""
    if len(tier.groups) <= _FEW_GROUPS:
        return tier.groups
    return tuple(group for group in tier.groups if group.stated or not group.set_aside_by)


def blame_sheet(problem: Problem, tier: Consequences, *, brief: bool = False) -> Sheet:
    """A `brief` sheet has only the `main_groups`, and its title says so."""
    shown = main_groups(tier) if brief else tier.groups
    rows = [
        {
            "Group": group.number,
            "Sets out to save": sentence(group.outcome),
            "Policies": group.policies,
            **{sentence(harm): (degree, f".{DECIMALS}f") for harm, degree in _harms(problem, group).items()},
            "Result": _verdict(problem, tier, group),
        }
        for group in shown
    ]
    stated = next(group.number for group in tier.groups if group.stated)
    excuse = f" The blame is lower if the other policy puts {agent(problem)} at more risk." * bool(
        problem.machine
    )
    note = (
        f"{sentence(agent(problem))} follows a policy in group {stated}. "
        "“Blame” is blameworthiness as Halpern and Kleiman-Weiner define it, from 0 to 1: how much another "
        f"policy would lower the chance of the harm.{excuse} A harm that no policy could prevent carries no "
        "blame. The policies in a group have the same outcome and the same blame. A group is set aside if "
        "another group has no more blame for anything and less blame for something."
    )
    title = "Policies grouped by blame"
    if shown != tier.groups:
        title += f": {len(shown)} of {len(tier.groups)} groups"
        note = f"The groups that are not shown are all set aside. {note}"
    return Sheet.of(title, rows, note)


def _harms(problem: Problem, group: BlameGroup) -> dict[str, float]:
    harms = {f"blame for {person.label}'s death": group.deaths[person.name] for person in problem.people}
    return harms | ({"blame for not saving everyone": group.any_death} if len(harms) > 1 else {})


def _verdict(problem: Problem, tier: Consequences, group: BlameGroup) -> str:
    if group.set_aside_by is None:
        return "Kept"
    ours, theirs = _harms(problem, group), _harms(problem, tier.groups[group.set_aside_by - 1])
    less = [harm.removeprefix("blame ") for harm in ours if theirs[harm] < ours[harm]]
    what = "for everything" if len(less) == len(ours) > 1 else joined(less)
    return f"Set aside: group {group.set_aside_by} has less blame {what}"
