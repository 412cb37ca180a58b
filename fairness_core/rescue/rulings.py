"""Rulings and norm sets, and the limits that a ruling puts on a policy."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from fairness_core.base.errors import InputError, listed
from fairness_core.base.stored import Part, Stored
from fairness_core.rescue.events import check_event, events
from fairness_core.rescue.lottery import Limit, limit_on
from fairness_core.rescue.problem import Problem
from fairness_core.rescue.rules import MOST_RULES, Rule

Verdict = Literal["may", "may not", "must"]


class Ruling(Part):
    """A person's answer to one finding, or without `finding`, a limit that always holds.

    With "must", the chance of the event is at least `probability`. With "may not", it is at most
    `probability`. "May" accepts the finding and sets no limit.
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
            return self
        check_event(self.event, self.subject)
        if self.probability is None:
            raise ValueError(f"'{self.verdict}' needs a probability")
        return self

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump()


class Rulings(Stored):
    """One person's rulings, or a norm set. A norm set has a name, and can also hold general `rules`.

    The format is 2 if there are rules. Otherwise it is 1, so that earlier versions can read the file.
    """

    format: Literal[1, 2] = 1  # type: ignore[assignment]
    name: str = Field(default="", max_length=60)
    description: str = Field(default="", max_length=500)
    rulings: tuple[Ruling, ...] = Field(max_length=40)
    rules: tuple[Rule, ...] = Field(default=(), max_length=MOST_RULES)

    @model_validator(mode="before")
    @classmethod
    def _with_format(cls, fields: Any) -> Any:
        if not isinstance(fields, Mapping) or "rules" not in fields:
            return fields
        if fields["rules"] and fields.get("format") == 1:
            raise ValueError("a file with 'rules' needs 2 as its 'format'")
        return {"rulings": (), "format": 2 if fields["rules"] else 1, **fields}

    @model_serializer(mode="wrap")
    def _without_empty_rules(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if name != "rules" or value}

    @property
    def is_empty(self) -> bool:
        return not (self.rulings or self.rules)

    def with_rules(self, rules: Iterable[Rule]) -> "Rulings":
        """Returns a copy that has these rules instead of its own."""
        return Rulings.load(self.model_dump(exclude={"format"}) | {"rules": tuple(rules)}, "norm set")

    def adding(self, ruling: Ruling) -> "Rulings":
        """Returns a copy with `ruling`, which replaces an earlier ruling of the same kind on its finding.

        On one finding, "may" replaces every limit, and a limit replaces "may".
        """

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
_BUILT_IN = {
    path.stem: Rulings.load(path, "norm set") for path in Path(__file__).with_name("norm_sets").glob("*.json")
}
NORM_SETS = dict(sorted(_BUILT_IN.items(), key=lambda item: (item[1].format, item[0])))


def limits(problem: Problem, ruling: Ruling) -> list[Limit]:
    """Returns the limits that the ruling sets in this problem. The verdict "may" sets none."""
    if ruling.event is None or ruling.probability is None:
        return []
    sign, found = 1 if ruling.verdict == "must" else -1, []
    for action, event in events(problem, ruling.event, ruling.subject).items():
        bound = ruling.probability
        if ruling.of_best:
            best = sign * problem.most(sign * event)
            bound = bound * best if sign > 0 else best + bound * (1 - best)
        found.append(limit_on(action, event, sign, bound))
    return found
