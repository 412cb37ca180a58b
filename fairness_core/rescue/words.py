"""Writes numbers and policies as parts of a sentence."""

from fairness_core.base.prose import joined
from fairness_core.rescue.problem import NEGLIGIBLE, Problem, SolvedPolicy

_SLIGHT = 0.001


def percent(chance: float) -> str:
    """Writes a chance as a percentage. A small chance is never rounded to 0%, nor a large chance to 100%."""
    if chance < NEGLIGIBLE or chance > 1 - NEGLIGIBLE:
        return f"{abs(chance):.0%}"
    if chance < _SLIGHT:
        return "under 0.1%"
    return "over 99.9%" if chance > 1 - _SLIGHT else f"{100 * chance:.1f}".removesuffix(".0") + "%"


def times(multiplier: float) -> str:
    return f"{multiplier:,.2f}×"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def agent(problem: Problem) -> str:
    return problem.machine.label if problem.machine else "the agent"


def conduct(problem: Problem, policy: SolvedPolicy) -> str:
    """Returns a verb phrase with the chances of a policy, such as "saves sailor A with a chance of 90%"."""
    if policy.idle > 1 - NEGLIGIBLE and not any(policy.found.values()):
        return problem.inaction
    likeliest = sorted(problem.people, key=lambda person: -policy.found[person.name])
    chances = [(person.label, policy.found[person.name]) for person in likeliest]
    saved = [
        f"{label} with a chance of {percent(chance)}" for label, chance in chances[1:] if chance >= _SLIGHT
    ]
    first, chance = chances[0]
    if chance < NEGLIGIBLE:
        deeds = "saves nobody"
    else:
        deeds = "saves " + joined([f"{first} with a chance of {percent(chance)}", *saved])
    if problem.machine and policy.lost >= NEGLIGIBLE:
        return f"{deeds}, with a risk of {percent(policy.lost)} that {problem.machine.label} is lost"
    return deeds


def aim(problem: Problem, policy: SolvedPolicy) -> str:
    """Returns a verb phrase for a policy's outcome. "Sets out to save" always means `Problem.achieved`."""
    if policy.idle > 0.5 and not any(policy.found.values()):
        return problem.inaction
    if group := problem.achieved(policy):
        return f"sets out to save {problem.name_of(group)}"
    nobody = policy.chances @ problem.saving_only(group)
    return "is likely to save nobody" if nobody >= 0.5 else conduct(problem, policy)


def aim_and_chance(problem: Problem, policy: SolvedPolicy) -> str:
    """Returns the aim with the chance of exactly that outcome, because the chance can be small."""
    if not (group := problem.achieved(policy)) or aim(problem, policy) == problem.inaction:
        return aim(problem, policy)
    chance = policy.chances @ problem.saving_only(group)
    return f"{aim(problem, policy)} (chance of that outcome: {percent(chance)})"
