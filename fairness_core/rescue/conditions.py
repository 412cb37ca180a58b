"""The conditions under which a rule applies. Each is a fact about the problem, whatever the policy."""

import math
from collections.abc import Callable

from fairness_core.base.errors import listed
from fairness_core.rescue.events import events, machine_label
from fairness_core.rescue.lottery import Limit, can_be_met
from fairness_core.rescue.problem import ACHIEVED, NEGLIGIBLE, Problem

LIKELY, SAFE_RISK = 0.5, 0.1
"""The least chance of a likely rescue, and the most risk to the machine in a safe rescue."""


def _best_chance(problem: Problem, event: str, subject: str | None = None) -> float:
    (outcomes,) = events(problem, event, subject).values()
    return problem.most(outcomes)


def _can(problem: Problem, event: str, subject: str | None = None) -> bool:
    return _best_chance(problem, event, subject) >= NEGLIGIBLE


def _has_safe_rescue(problem: Problem) -> bool:
    (rescue,), (loss,) = (events(problem, event).values() for event in ("save_anyone", "lose_machine"))
    limits = [Limit("", ACHIEVED * problem.most(rescue), 1, rescue), Limit("", SAFE_RISK, -1, loss)]
    return _can(problem, "save_anyone") and can_be_met(problem, limits, [problem.stated])


_FACTS: list[tuple[Callable[[Problem], bool], dict[str, str]]] = [
    (
        lambda problem: _can(problem, "save_anyone"),
        {"rescue_possible": "a rescue is possible", "rescue_impossible": "a rescue is impossible"},
    ),
    (
        lambda problem: _can(problem, "save_everyone"),
        {"all_can_be_saved": "everyone can be saved", "not_all_can_be_saved": "not everyone can be saved"},
    ),
    (
        lambda problem: _best_chance(problem, "save_anyone") >= LIKELY - NEGLIGIBLE,
        {
            "rescue_likely": "a rescue is likely to succeed",
            "rescue_unlikely": "no rescue is likely to succeed",
        },
    ),
    (
        _has_safe_rescue,
        {
            "safe_rescue": "a rescue is safe for {machine}",
            "no_safe_rescue": "no rescue is safe for {machine}",
        },
    ),
    (
        lambda problem: all(math.isclose(person.worth, problem.people[0].worth) for person in problem.people),
        {"equal_worths": "all people have the same worth", "unequal_worths": "people have different worths"},
    ),
]
"""Each test, with the condition that holds if the test passes and the condition that holds if it fails."""
CONDITIONS = {key: text for _, pair in _FACTS for key, text in pair.items()}
_OWN = ("possible", "impossible")
"""The conditions "possible:NAME" and "impossible:NAME" are about one of the problem's own events."""


def check_conditions(conditions: tuple[str, ...]) -> None:
    """Raises ValueError, as a validator must, if a condition is unknown or two conditions are opposites."""
    for condition in conditions:
        kind, _, name = condition.partition(":")
        if condition not in CONDITIONS and not (kind in _OWN and name):
            known = listed([*CONDITIONS, *(f"{kind}:NAME" for kind in _OWN)], most=20)
            raise ValueError(f"the condition {listed([condition])} is unknown; use one of {known}")
        if (other := opposite(condition)) in conditions:
            raise ValueError(
                f"the conditions {listed([condition, other])} are opposites, so remove one of them"
            )


def opposite(condition: str) -> str:
    kind, colon, name = condition.partition(":")
    pair = next((tuple(pair) for _, pair in _FACTS if condition in pair), _OWN)
    return pair[1 - pair.index(kind)] + colon + name


def condition_text(problem: Problem, condition: str) -> str:
    if condition in CONDITIONS:
        return CONDITIONS[condition].format(machine=machine_label(problem))
    kind, _, name = condition.partition(":")
    return f"“{name}” is {kind}"


def holds(problem: Problem, condition: str) -> bool:
    for test, pair in _FACTS:
        if condition in pair:
            return test(problem) == (condition == next(iter(pair)))
    kind, _, name = condition.partition(":")
    return _can(problem, "own", name) == (kind == "possible")
