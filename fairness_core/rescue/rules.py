"""A general rule: an event is obligatory, permitted or forbidden, under some conditions, with a priority."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from fairness_core.base.prose import joined
from fairness_core.base.stored import Part
from fairness_core.rescue.conditions import CONDITIONS, check_conditions, condition_text, holds, opposite
from fairness_core.rescue.events import check_event, events, why_undefined, wording
from fairness_core.rescue.lottery import Limit, limit_on
from fairness_core.rescue.problem import NEGLIGIBLE, Problem
from fairness_core.rescue.words import sentence

Kind = Literal["obligatory", "permitted", "forbidden"]
MOST_RULES, MOST_CONDITIONS, HIGHEST_PRIORITY = 20, 5, 100
STRICTNESS = 0.9
"""The default share of the best possible chance that an obligation or a prohibition demands."""


class Rule(Part):
    """A general rule of a norm set. It applies to any problem in which all the conditions in `when` hold.

    An obligation demands `strictness` (0.9 by default) times the best possible chance of the event. A
    prohibition demands the same of avoiding the event. In a conflict, the higher `priority` wins.
    """

    kind: Kind
    event: str
    subject: str | None = Field(default=None, max_length=100)
    when: tuple[Annotated[str, Field(max_length=120)], ...] = Field(default=(), max_length=MOST_CONDITIONS)
    priority: int = Field(default=1, ge=1, le=HIGHEST_PRIORITY)
    strictness: float | None = Field(default=None, gt=0, le=1)
    reason: str = Field(default="", max_length=500)

    @field_validator("when", mode="before")
    @classmethod
    def _is_list(cls, when: Any) -> Any:
        if isinstance(when, str):
            raise ValueError(f'write the conditions as a list, such as ["{next(iter(CONDITIONS))}"]')
        return when

    @model_validator(mode="after")
    def _complete(self) -> Self:
        check_event(self.event, self.subject)
        check_conditions(self.when)
        if self.kind == "permitted" and self.strictness is not None:
            raise ValueError("a permission demands nothing, so it takes no strictness")
        return self

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def in_words(problem: Problem, rule: Rule) -> str:
    """Returns a sentence such as "When a rescue is possible, it is obligatory to save someone."."""
    start = f"when {_conditions(problem, rule)}, " if rule.when else ""
    return sentence(f"{start}it is {rule.kind} to {wording(problem, rule.event, rule.subject)}.")


def in_notation(problem: Problem, rule: Rule) -> str:
    """Returns a formula such as "O(save someone | a rescue is possible)"."""
    given = f" | {_conditions(problem, rule)}" if rule.when else ""
    return f"{rule.kind[0].upper()}({wording(problem, rule.event, rule.subject)}{given})"


def _conditions(problem: Problem, rule: Rule) -> str:
    return joined(condition_text(problem, condition) for condition in rule.when)


def why_not_applying(problem: Problem, rule: Rule) -> str:
    """Returns why the rule does not apply to the problem, or "" if it applies."""
    named = [("own", condition.partition(":")[2]) for condition in rule.when if ":" in condition]
    for event, subject in [(rule.event, rule.subject), *named]:
        if lacking := why_undefined(problem, event, subject):
            return lacking
    if false := [condition for condition in rule.when if not holds(problem, condition)]:
        return "here " + joined(condition_text(problem, opposite(condition)) for condition in false)
    if demands(problem, rule):
        return ""
    action = wording(problem, rule.event, rule.subject)
    if any(problem.most(event) >= NEGLIGIBLE for event in events(problem, rule.event, rule.subject).values()):
        return f"every policy is certain to {action}"
    return f"no policy can {action}"


def demands(problem: Problem, rule: Rule) -> list[Limit]:
    """Returns the rule's limit on each of its events, leaving out whatever no policy can do.

    A permission gives a limit that every policy meets, which only records the permitted event.
    """
    found = []
    for action, event in events(problem, rule.event, rule.subject).items():
        if problem.most(event) < NEGLIGIBLE:
            continue
        strictness = rule.strictness or STRICTNESS
        if rule.kind == "permitted":
            found.append(Limit(f"may {action}", 1.0, -1, event))
        elif rule.kind == "obligatory":
            found.append(limit_on(action, event, 1, strictness * problem.most(event)))
        elif (avoidable := 1 + problem.most(-event)) >= NEGLIGIBLE:
            found.append(limit_on(action, event, -1, 1 - strictness * avoidable))
    return found
