"""Gives each role the column that fits it best, or a question where no column clearly does."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fairness_core.base.checks import as_list
from fairness_core.tables.guessing.profiles import Profile

SURE = 3
"""A fit runs from 0, which rules a column out, to about 6. The best is taken only if it reaches this."""
_CLEAR_LEAD = 1
_MOST_CHOICES = 8
_NOT_COLUMNS = ("probable", "positive", "outcome", "keep", "blank", "bands", "rename", "purpose")


@dataclass(frozen=True)
class Choice:
    """One answer to a question: a column or a value, what it `holds`, and the options that it gives."""

    name: str
    holds: str
    options: Mapping[str, Any]
    fit: float = 0


@dataclass(frozen=True)
class Question:
    """A question about the option `role`. `otherwise` is the text for "none of these", if that is allowed.

    A question about one `column` has that column's values as its choices. If more than one may be chosen,
    `several` turns the chosen names into options.
    """

    role: str
    text: str
    choices: tuple[Choice, ...]
    otherwise: str = ""
    column: str = ""
    several: Callable[[Sequence[str]], Mapping[str, Any]] | None = None


@dataclass(frozen=True)
class Guess:
    """The keyword arguments that are `sure`, what is still open, and a sentence that reads them back."""

    sure: Mapping[str, Any]
    questions: tuple[Question, ...] = ()
    sentence: str = ""


@dataclass
class Chooser:
    """Assigns each column to at most one role. `options` starts with any answers, where None means "none"."""

    columns: Sequence[Profile]
    options: dict[str, Any]
    questions: list[Question] = field(default_factory=list)

    @property
    def free(self) -> list[Profile]:
        named = (value for role, value in self.options.items() if role not in _NOT_COLUMNS)
        taken = {name for value in named for name in as_list(value) if isinstance(name, str)}
        taken.update((self.options.get("probable") or {}).values())
        return [column for column in self.columns if column.name not in taken]

    def column(self, *roles: str) -> Profile | None:
        """The first column that any of these roles has."""
        names = [name for role in roles for name in as_list(self.options.get(role))]
        return next((column for column in self.columns if column.name in names[:1]), None)

    def fitting(self, role: str, fit: Callable[[Profile], float]) -> list[Choice]:
        fits = ((column, fit(column)) for column in self.free)
        return [Choice(one.name, one.shown, {role: one.name}, its) for one, its in fits if its > 0]

    def pick(self, role: str, fit: Callable[[Profile], float], text: str, otherwise: str = "") -> None:
        if role not in self.options:
            self.settle(role, self.fitting(role, fit), text, otherwise)

    def settle(self, role: str, choices: Iterable[Choice], text: str, otherwise: str = "") -> None:
        """Takes the best of `choices` if it is clearly best, and otherwise asks.

        An optional role asks only about plausible choices.
        """
        ranked = sorted(choices, key=lambda choice: -choice.fit)
        if best := clear_best(ranked):
            self.take(best.options)
        elif ranked or not otherwise:
            self.questions.append(Question(role, text, tuple(ranked[:_MOST_CHOICES]), otherwise))

    def take(self, options: Mapping[str, Any]) -> None:
        self.options = with_answer(self.options, options)

    def guess(self, sentence: str = "") -> Guess:
        sure = {name: value for name, value in self.options.items() if value is not None}
        taken = {column.name for column in self.columns} - {column.name for column in self.free}
        questions = (
            replace(
                question, choices=tuple(c for c in question.choices if question.column or c.name not in taken)
            )
            for question in self.questions
        )
        return Guess(sure, tuple(one for one in questions if one.choices or not one.otherwise), sentence)


def clear_best(choices: Iterable[Choice]) -> Choice | None:
    first, second, *_ = [*sorted(choices, key=lambda choice: -choice.fit), None, None]
    is_clear = first and first.fit >= SURE and first.fit - (second.fit if second else 0) >= _CLEAR_LEAD
    return first if is_clear else None


def with_answer(options: Mapping[str, Any], answer: Mapping[str, Any]) -> dict[str, Any]:
    """Positive values and options by column add up, since the decision and the label each bring their own."""
    merged = {**options, **answer}
    for name in options.keys() & answer.keys():
        if name == "positive":
            merged[name] = list(dict.fromkeys([*options[name], *answer[name]]))
        elif isinstance(answer[name], Mapping):
            merged[name] = {**options[name], **answer[name]}
    return merged
