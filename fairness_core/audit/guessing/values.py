"""What the values of a decision or a label mean: which are positive, which are no decision, and blanks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from fairness_core.audit.guessing.sides import meaning_of, positive_values, side_of
from fairness_core.audit.summary.categories import MOST_SPELLINGS
from fairness_core.base.errors import listed
from fairness_core.base.prose import counted
from fairness_core.tables import binary
from fairness_core.tables.guessing import Choice, Chooser, Profile, Question
from fairness_core.tables.values.classes import BlankUnclear, with_blanks


def settle(chooser: Chooser, column: Profile, *, is_decision: bool) -> None:
    """Guesses what the values of the whole `column` mean. A column with many values is skipped."""
    if not column.has_few(MOST_SPELLINGS):
        return
    positive = [value for value in chooser.options.get("positive", ()) if value in column.values]
    if not (positive or column.is_yes_or_no):
        positive = positive_values(column)
        asked = {choice.name for one in chooser.questions if one.role == "positive" for choice in one.choices}
        if positive:
            chooser.take({"positive": positive})
        elif asked.isdisjoint(column.values):
            chooser.questions.append(_which_are_positive(column, is_decision=is_decision))
    unclear = [value for value in column.values if side_of(meaning_of(column, value) or value) is None]
    if is_decision and positive and unclear and len(column.values) > len(positive) + 1:
        chooser.questions.append(_which_to_leave_out(column, positive))
    if (positive or column.is_yes_or_no) and column.name not in chooser.options.get("blank", ()):
        try:
            with_blanks(binary(column.column, positive=positive), column.column, None)
        except BlankUnclear as doubt:
            chooser.questions.append(_what_a_blank_means(doubt))


def _question(
    role: str,
    text: str,
    otherwise: str,
    column: Profile,
    options_for: Callable[[Sequence[str]], dict[str, Any]],
) -> Question:
    def holds(value: str) -> str:
        return ", ".join(filter(None, [meaning_of(column, value), counted(column.values[value])]))

    choices = tuple(Choice(value, holds(value), options_for([value])) for value in column.values)
    return Question(role, text, choices, otherwise, column.name, options_for)


def _which_are_positive(column: Profile, *, is_decision: bool) -> Question:
    kind = "a positive decision, such as hired, approved or flagged" if is_decision else "truly positive"
    text = f"Which values of {listed([column.name])} are {kind}?"
    return _question("positive", text, "", column, lambda chosen: {"positive": list(chosen)})


def _which_to_leave_out(column: Profile, positive: Sequence[str]) -> Question:
    def options_for(chosen: Sequence[str]) -> dict[str, Any]:
        return {"keep": {column.name: [value for value in column.values if value not in chosen]}}

    text = f"Choose any values of {listed([column.name])} to leave out, such as withdrawn or undecided."
    otherwise = f"Positive: {listed(positive)}. Any other value that you do not leave out is negative."
    question = _question("keep", text, otherwise, column, options_for)
    return replace(question, choices=tuple(one for one in question.choices if one.name not in positive))


def _what_a_blank_means(doubt: BlankUnclear) -> Question:
    choices = (
        Choice(f"A blank means {doubt.other}", "those rows are used", {"blank": {doubt.column: doubt.other}}),
        Choice("A blank is missing", "those rows are left out", {"blank": {doubt.column: "missing"}}),
    )
    return Question("blank", doubt.problem, choices, column=doubt.column)
