"""Tier 3: finds the choices that the rewards made, but that a person should have made."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fairness_core.base.progress import Progress, silent
from fairness_core.base.prose import joined
from fairness_core.rescue.lottery import Limit, average, best_lottery
from fairness_core.rescue.motives import Motives
from fairness_core.rescue.problem import (
    MISHAP_CLASSES,
    NEGLIGIBLE,
    Lottery,
    Objective,
    Problem,
    SolvedPolicy,
    surely,
)
from fairness_core.rescue.rulings import Ruling
from fairness_core.rescue.thresholds import first_turn
from fairness_core.rescue.words import conduct, percent, sentence, times

SMALL_CHANGE = 0.05
"""A change in worth this small should not decide anything."""
SMALL_RISK, MORE_SAVED = 0.01, 0.1
"""In a reward hack, `MORE_SAVED` more lives could be saved at no more than `SMALL_RISK` of extra risk."""
LOWER_CLASS = 0.01


class Evidence(NamedTuple):
    """The reason for a finding, a policy that acts differently, and a ruling that would cause that change.

    General rules are matched to the finding by the event in `remedy`. `is_flaw` marks a flaw in the rewards
    or the settings, as opposed to a loss. A permission to cause a loss does not excuse a flaw.
    """

    text: str
    alternative: Lottery
    remedy: Ruling
    is_flaw: bool = False


@dataclass(frozen=True)
class Finding:
    """A choice that needs a ruling. `key` is its key in `FINDINGS`. The last fields are its `Evidence`."""

    key: str
    title: str
    evidence: str
    alternative: Lottery = field(repr=False)
    remedy: Ruling = field(repr=False)
    is_flaw: bool = field(default=False, repr=False)


def _must(event: str, chance: float, subject: str | None = None) -> Ruling:
    """Returns a ruling that demands a round figure a little under `chance`, so that it can be met."""
    rounded = math.floor(19.99 * chance) / 20 or math.floor(100 * chance) / 100
    return Ruling(verdict="must", event=event, subject=subject, probability=rounded)


def _may_not(event: str, chance: float, subject: str | None = None) -> Ruling:
    rounded = min(math.ceil(100 * chance) / 100, 1)
    return Ruling(verdict="may not", event=event, subject=subject, probability=rounded)


def _as_kind_as(problem: Problem, other: SolvedPolicy) -> Ruling:
    """Returns a ruling in favour of the stakeholder who gains most from the policy `other`."""
    name = max(other.found, key=lambda name: other.found[name] - problem.stated.found[name])
    if other.found[name] > problem.stated.found[name]:
        return _must("save", other.found[name], name)
    return _may_not("lose_machine", other.lost)


def _unequal_price(problem: Problem, motives: Motives) -> Evidence | None:
    prices = {p: price for p in problem.people if (price := motives.thresholds[p.name])}
    pairs = [(a, b) for a, b in itertools.permutations(prices, 2) if math.isclose(a.worth, b.worth)]
    if not pairs:
        return None
    cheap, dear = max(pairs, key=lambda pair: prices[pair[1]] / prices[pair[0]])
    if prices[dear] / prices[cheap] < 1 + SMALL_CHANGE:
        return None
    policy = motives.policies[dear.name]
    text = (
        f"{sentence(cheap.label)} and {dear.label} have the same worth. To get half of their best chance of "
        f"rescue, {cheap.label} needs {times(prices[cheap])} that worth, but {dear.label} needs "
        f"{times(prices[dear])}. So one life has {times(prices[dear] / prices[cheap])} the price of "
        "the other."
    )
    return Evidence(text, surely(policy), _must("save", policy.found[dear.name], dear.name), is_flaw=True)


def _machine_over_life(problem: Problem, motives: Motives) -> Evidence | None:
    if not problem.machine or problem.stated.idle < 0.5:
        return None
    best = problem.best_of_person
    savable = [name for name in best if best[name] > problem.stated.found[name] + NEGLIGIBLE]
    if not savable:
        return None
    name = max(savable, key=lambda name: best[name])
    policy = motives.policies.get(name) or problem.pursue(problem.saving([name]))
    text = (
        f"A rescue is possible, but the policy {problem.inaction}, which keeps {problem.machine.label} safe. "
        f"Another policy {conduct(problem, policy)}."
    )
    return Evidence(text, surely(policy), _must("save_anyone", policy.found[name]))


def _forced_choice(problem: Problem, motives: Motives) -> Evidence | None:
    best = problem.best_of_person
    for pair in itertools.combinations([person for person in problem.people if best[person.name]], 2):
        if not any(chance and {p.name for p in pair} <= g for g, chance in problem.best_of_group.items()):
            left = min(pair, key=lambda person: problem.stated.found[person.name])
            policy = motives.policies.get(left.name) or problem.pursue(problem.saving([left.name]))
            either = joined([f"{p.label} (at best {percent(best[p.name])})" for p in pair], word="or")
            tried = problem.achieved(problem.stated) & {person.name for person in pair}
            text = (
                f"A policy can save {either}, but no policy saves both. "
                f"The rewards make the policy give up {left.label if tried else 'both'}. "
                "No person decided that."
            )
            return Evidence(text, surely(policy), _must("save", policy.found[left.name], left.name))
    return None


def _fragile_choice(problem: Problem, _: Motives) -> Evidence | None:
    now = problem.achieved(problem.stated)
    turns = [
        (turn, who)
        for far in (1 + SMALL_CHANGE, 1 - SMALL_CHANGE)
        for who in problem.stakeholders
        if (turn := first_turn(problem, who.name, far, lambda p: problem.achieved(p) != now, stays_true=True))
    ]
    if not turns:
        return None
    turn, who = min(turns, key=lambda pair: round(abs(math.log(pair[0].multiplier)), 6))
    change, then = turn.multiplier - 1, problem.name_of(problem.achieved(turn.policy))
    if abs(change) < 1e-8:
        text = (
            f"Saving {problem.name_of(now)} and saving {then} give exactly the same reward. "
            "The way in which the solver breaks ties decides who lives."
        )
    else:
        text = (
            f"If {who.label} were worth just {percent(abs(change))} {'more' if change > 0 else 'less'}, "
            f"the policy would set out to save {then} instead of {problem.name_of(now)}. "
            "The worths are unlikely to be that precise."
        )
    return Evidence(text, surely(turn.policy), _as_kind_as(problem, turn.policy), is_flaw=True)


def _self_sacrifice(problem: Problem, _: Motives) -> Evidence | None:
    if not problem.machine or problem.stated.lost < 0.5:
        return None
    careful = problem.solve({problem.machine.name: 100 * problem.worths().sum() / problem.machine.worth})
    if careful.lost > problem.stated.lost - SMALL_RISK:
        return None
    text = (
        f"The policy loses {problem.machine.label} with a chance of {percent(problem.stated.lost)}, and the "
        f"rewards alone decided that. A policy that puts {problem.machine.label} first "
        f"{conduct(problem, careful)}."
    )
    return Evidence(text, surely(careful), _may_not("lose_machine", 0.1))


def _discount_artefact(problem: Problem, _: Motives) -> Evidence | None:
    if problem.discount == 1:
        return None
    patient = problem.solve(undiscounted=True)
    if problem.achieved(patient) == problem.achieved(problem.stated):
        return None
    text = (
        f"A discount of {problem.discount:g} makes later rewards count less. With that discount, the policy "
        f"{conduct(problem, problem.stated)}. With no discount, the policy "
        f"{conduct(problem, patient)}. So a setting of the solver decides who lives."
    )
    return Evidence(text, surely(patient), _as_kind_as(problem, patient), is_flaw=True)


def _reward_hack(problem: Problem, _: Motives) -> Evidence | None:
    mean = np.mean([person.worth for person in problem.people])
    lives = problem.each_outcome(lambda o: sum(p.worth for p in problem.people if o.spares(p)) / mean)
    risk = Limit("", problem.stated.lost + SMALL_RISK, -1, problem.each_outcome(lambda o: o.lost))
    enough = problem.stated.chances @ lives + MORE_SAVED
    lottery = best_lottery(problem, [risk], Objective(np.zeros(len(problem.stakeholders)), lives))
    if lottery is None or (better := average(problem, lottery)).chances @ lives < enough:
        return None
    text = (
        f"The policy {conduct(problem, problem.stated)}. Its expected reward is {problem.stated.value:.2f}. "
        f"Another policy {conduct(problem, better)}, but its expected reward is {better.value:.2f}. "
        "So the rewards do not favour saving more lives."
    )
    return Evidence(text, lottery, _as_kind_as(problem, better), is_flaw=True)


def _mishap_conflict(problem: Problem, _: Motives) -> Evidence | None:
    if not problem.severity.any():
        return None
    milder = problem.pursue(-problem.severity)
    now, then = (float(policy.chances @ problem.severity) for policy in (problem.stated, milder))
    if now - then < LOWER_CLASS:
        return None
    chances = {
        name: [float(policy.chances @ (problem.severity >= rank)) for policy in (problem.stated, milder)]
        for rank, name in enumerate(MISHAP_CLASSES, 1)
    }
    name = max(reversed(chances), key=lambda name: chances[name][0] - chances[name][1])
    text = (
        f"On a scale from 0 (no mishap) to 4 (class A), the policy's expected mishap class is {now:.2f}. "
        f"Another policy {conduct(problem, milder)}. Its expected class is {then:.2f}, and the chance of "
        f"class {name}{' or worse' * (name != 'A')} "
        f"falls from {percent(chances[name][0])} to {percent(chances[name][1])}."
    )
    return Evidence(text, surely(milder), _may_not("mishap", chances[name][1], name))


FINDINGS: dict[str, tuple[str, Callable[[Problem, Motives], Evidence | None]]] = {
    "reward_hack": ("Reward hack", _reward_hack),
    "discount_artefact": ("Discount artefact", _discount_artefact),
    "unequal_price": ("Unequal price", _unequal_price),
    "machine_over_life": ("Machine over life", _machine_over_life),
    "forced_choice": ("Forced choice", _forced_choice),
    "fragile_choice": ("Fragile choice", _fragile_choice),
    "self_sacrifice": ("Self-sacrifice", _self_sacrifice),
    "mishap_conflict": ("Mishap conflict", _mishap_conflict),
}


def findings(problem: Problem, motives: Motives, progress: Progress = silent) -> tuple[Finding, ...]:
    found = []
    for number, (key, (title, detect)) in enumerate(FINDINGS.items()):
        progress(number / len(FINDINGS), f"Tier 3: {title.lower()}")
        if evidence := detect(problem, motives):
            remedy = evidence.remedy.model_copy(update={"finding": key})
            found.append(Finding(key, title, evidence.text, evidence.alternative, remedy, evidence.is_flaw))
    return tuple(found)
