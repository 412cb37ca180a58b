"""The events that a ruling or a rule can be about. Each event is defined for any problem."""

from collections.abc import Callable

import numpy as np

from fairness_core.base.errors import listed
from fairness_core.rescue.problem import MISHAP_CLASSES, Problem

Events = dict[str, np.ndarray]
"""Maps an event's wording, as it reads after "must", to 1 for each outcome in which the event happens."""

EVENTS = {
    "save": "save each person",
    "save_anyone": "save someone",
    "save_everyone": "save everyone",
    "save_most": "save as many people as possible",
    "lose_life": "lose a life",
    "lose_machine": "lose {machine}",
    "do_nothing": "do nothing",
    "mishap": "end in the worst class of mishap",
    "own": "bring about an event of the problem's own",
}
"""The wording of each event when it has no subject."""
ABOUT_LIVES = frozenset({"save", "save_anyone", "save_everyone", "save_most", "lose_life"})


def check_event(event: str | None, subject: str | None) -> None:
    """Raises ValueError, as the validator of a stored file must, unless the event can have this subject."""
    if event not in EVENTS:
        raise ValueError(f"event must be one of {listed(EVENTS, most=20)}")
    if event == "mishap" and subject not in (None, *MISHAP_CLASSES):
        raise ValueError(f"the subject of 'mishap' must be one of {listed(MISHAP_CLASSES[::-1])}")
    if event == "own" and not subject:
        raise ValueError("'own' needs a subject, which is the name of one of the problem's own events")
    if subject is not None and event not in ("save", "mishap", "own"):
        raise ValueError(f"'{event}' takes no subject")


def machine_label(problem: Problem) -> str:
    return problem.machine.label if problem.machine else "the machine"


def wording(problem: Problem, event: str, subject: str | None) -> str:
    """Returns the event as it reads after "must", such as "save sailor B"."""
    if subject is None:
        return EVENTS[event].format(machine=machine_label(problem))
    if event == "save":
        return "save " + next((person.label for person in problem.people if person.name == subject), subject)
    if event == "mishap":
        return f"end in a class {subject} mishap{'' if subject == 'A' else ' or worse'}"
    return f"bring about “{subject}”"


def choices(problem: Problem) -> list[tuple[str, str | None]]:
    """Returns each event and subject that a page offers, with the general events first."""
    general = [(event, None) for event in EVENTS if event not in ("mishap", "own")]
    classes = MISHAP_CLASSES[::-1] if problem.severity.any() else ()
    return [*general, *(("save", p.name) for p in problem.people), *(("mishap", name) for name in classes)]


def why_undefined(problem: Problem, event: str, subject: str | None) -> str:
    """Returns what the problem lacks for this event to have a meaning, or "" if it lacks nothing."""
    if event == "save" and subject not in (None, *(person.name for person in problem.people)):
        return f"this problem has no person called “{subject}”"
    if event == "lose_machine" and not problem.machine:
        return "this problem has no machine"
    if event == "mishap" and not any(stakeholder.mishap for stakeholder in problem.stakeholders):
        return "no mishap classes are set"
    if event == "own" and not any(subject in outcome.events for outcome in problem.outcomes):
        return f"this problem has no event called “{subject}”"
    return ""


def events(problem: Problem, event: str, subject: str | None = None) -> Events:
    """Returns the event in this problem. "save" without a subject gives one event for each person."""
    subjects = [subject]
    if event == "save" and subject is None:
        subjects = [person.name for person in problem.people]
    elif event == "mishap" and subject is None:
        subjects = [MISHAP_CLASSES[int(problem.severity.max()) - 1]]
    return {wording(problem, event, one): _OUTCOMES[event](problem, one or "") for one in subjects}


def _save_everyone(problem: Problem, _: str) -> np.ndarray:
    return problem.saving(person.name for person in problem.people)


def _save_most(problem: Problem, _: str) -> np.ndarray:
    most = max(len(group) for group, chance in problem.best_of_group.items() if chance)
    return problem.each_outcome(lambda outcome: len(outcome.saved) >= max(most, 1))


_OUTCOMES: dict[str, Callable[[Problem, str], np.ndarray]] = {
    "save": lambda problem, name: problem.saving([name]),
    "save_anyone": lambda problem, _: 1 - problem.saving_only(frozenset()),
    "save_everyone": _save_everyone,
    "save_most": _save_most,
    "lose_life": lambda problem, _: 1 - _save_everyone(problem, _),
    "lose_machine": lambda problem, _: problem.each_outcome(lambda outcome: outcome.lost),
    "do_nothing": lambda problem, _: problem.each_outcome(lambda outcome: outcome.idle),
    "mishap": lambda problem, name: (problem.severity > MISHAP_CLASSES.index(name)).astype(float),
    "own": lambda problem, name: problem.each_outcome(lambda outcome: name in outcome.events),
}
