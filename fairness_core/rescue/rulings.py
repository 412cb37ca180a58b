"""What a person or a norm set has ruled, and the limit that each ruling puts on a policy."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from fairness_core.base.errors import InputError, listed
from fairness_core.base.stored import Part, Stored
from fairness_core.rescue.problem import MISHAP_CLASSES, Problem
from fairness_core.rescue.words import percent

Verdict = Literal["may", "may not", "must"]
Events = dict[str, np.ndarray]
"""By its wording after "must", each event as 1 for the outcomes that count."""


def _save(problem: Problem, subject: str | None) -> Events:
    return {f"save {p.label}": problem.saving([p.name]) for p in problem.people if subject in (None, p.name)}


def _lose_machine(problem: Problem, _: str | None) -> Events:
    machine = problem.machine.label if problem.machine else "the machine"
    return {f"lose {machine}": problem.each_outcome(lambda outcome: outcome.lost)}


def _mishap(problem: Problem, subject: str | None) -> Events:
    rank = MISHAP_CLASSES.index(subject) + 1 if subject else int(problem.severity.max()) or 4
    wording = f"end in a class {MISHAP_CLASSES[rank - 1]} mishap{' or worse' if rank < 4 else ''}"
    return {wording: (problem.severity >= rank).astype(float)}


EVENTS: dict[str, Callable[[Problem, str | None], Events]] = {
    "save": _save,
    "save_anyone": lambda problem, _: {"save someone": 1 - problem.saving_only(frozenset())},
    "save_everyone": lambda problem, _: {"save everyone": problem.saving(p.name for p in problem.people)},
    "lose_machine": _lose_machine,
    "do_nothing": lambda problem, _: {"do nothing": problem.each_outcome(lambda outcome: outcome.idle)},
    "mishap": _mishap,
}


class Ruling(Part):
    """What a person has decided about one event.

    *Must*: its chance is at least `probability`. *May not*: at most. *May* sets no limit.
    """

    finding: str | None = None
    verdict: Verdict
    event: str | None = None
    subject: str | None = None
    probability: float | None = Field(default=None, ge=0, le=1)
    of_best: bool = False
    reason: str = Field(default="", max_length=500)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.verdict == "may":
            if self.finding is None or self.event or self.subject or self.probability is not None:
                raise ValueError("'may' takes a finding, and no event, subject or probability")
        elif self.event not in EVENTS:
            raise ValueError(f"event must be one of {listed(EVENTS)}")
        elif self.probability is None:
            raise ValueError(f"'{self.verdict}' needs a probability")
        elif self.event == "mishap" and self.subject not in (None, *MISHAP_CLASSES):
            raise ValueError(f"the subject of 'mishap' must be one of {listed(MISHAP_CLASSES[::-1])}")
        elif self.subject is not None and self.event not in ("save", "mishap"):
            raise ValueError(f"'{self.event}' takes no subject")
        return self

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump()


class Rulings(Stored):
    """One person's rulings, or with a name and a description, a norm set."""

    name: str = Field(default="", max_length=60)
    description: str = Field(default="", max_length=500)
    rulings: tuple[Ruling, ...] = Field(max_length=40)

    def adding(self, ruling: Ruling) -> "Rulings":
        """`ruling` replaces those that it repeats, and *may* and limits on one finding replace each other."""

        def replaced(old: Ruling) -> bool:
            same = (old.verdict, old.event, old.subject) == (ruling.verdict, ruling.event, ruling.subject)
            return old.finding == ruling.finding and (same or "may" in (old.verdict, ruling.verdict))

        kept = [old for old in self.rulings if not replaced(old)]
        return Rulings.load(self.model_dump() | {"rulings": [*kept, ruling]}, "list of rulings")

    def check_subjects(self, people: Collection[str]) -> None:
        for number, ruling in enumerate(self.rulings):
            if ruling.event == "save" and ruling.subject not in (None, *people):
                problem = f"rulings.{number}.subject is {listed([ruling.subject])}, who is not in this world."
                raise InputError(problem, f"Choose one of {listed(people)}.")

    def without(self, ruling: Ruling) -> "Rulings":
        return self.model_copy(update={"rulings": tuple(old for old in self.rulings if old != ruling)})


RulingsSource = Rulings | Mapping[str, Any] | bytes | str | os.PathLike[str]
NO_RULINGS = Rulings(rulings=())
NORM_SETS = {
    path.stem: Rulings.load(path, "norm set")
    for path in sorted(Path(__file__).with_name("norm_sets").glob("*.json"))
}


@dataclass(frozen=True, eq=False)
class Limit:
    """A ruling on one event of one problem: `sign * (chance - bound)` may not be negative."""

    text: str
    bound: float
    sign: int
    event: np.ndarray


def limits(problem: Problem, ruling: Ruling) -> list[Limit]:
    if ruling.event is None or ruling.probability is None:
        return []
    sign, comparison = (1, "of at least") if ruling.verdict == "must" else (-1, "above")
    found = []
    for wording, event in EVENTS[ruling.event](problem, ruling.subject).items():
        bound = ruling.probability
        if ruling.of_best:
            best = sign * problem.most(sign * event)
            bound = bound * best if sign > 0 else best + bound * (1 - best)
        text = f"{ruling.verdict} {wording} with a chance {comparison} {percent(bound)}"
        found.append(Limit(text, bound, sign, event))
    return found
