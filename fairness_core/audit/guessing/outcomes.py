"""What a file is about: a yes-or-no decision, an amount, or several classes.

For an amount or classes, the key `kind` names the step, both in the answers and in the sure guesses.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from fairness_core.audit.amounts.step import AMOUNTS
from fairness_core.audit.classes.step import CLASSES
from fairness_core.audit.guessing import amounts, decisions, quantities
from fairness_core.audit.guessing.roles import choose_counts, choose_groups, guess_audit
from fairness_core.audit.outcomes import ABOUT_PEOPLE
from fairness_core.audit.read_back import read_back
from fairness_core.audit.roles import Roles
from fairness_core.audit.same_people import is_called_an_id, marks_people
from fairness_core.audit.step import Step
from fairness_core.base.checks import as_list
from fairness_core.tables import Table
from fairness_core.tables.guessing import SURE, Choice, Chooser, Guess, Question, profiles
from fairness_core.tables.guessing.choosing import clear_best

KIND = "kind"
_CHOICES: dict[Step, Callable[..., list[Choice]]] = {AMOUNTS: quantities.amounts, CLASSES: quantities.classes}
_AS = {AMOUNTS: "an amount", CLASSES: "several classes"}
_PLAINLY = 3.5
"""The fit of a column that is plainly a decision, a model's score or a true label."""
_MOST_OF_EACH = 5


def guess_outcome(table: Table, answers: Mapping[str, Any]) -> Guess:
    """Guesses the outcome, preferring a yes-or-no decision.

    `answers` may hold columns under a step's name.
    """
    picks = {step: answers.get(step.name, {}) for step in _CHOICES}
    given = {
        name: value for name, value in answers.items() if name not in (KIND, *(s.name for s in _CHOICES))
    }
    if step := next((step for step in _CHOICES if step.name == answers.get(KIND)), None):
        return _of_kind(step, table, given, picks[step])
    if answers.get(KIND) or given.keys() & {"prediction", "score", "selected"}:
        return guess_audit(table, given)
    choose_groups(chooser := Chooser(profiles(table), dict(given)))
    others = [_as_kind(step, choice) for step, find in _CHOICES.items() for choice in find(chooser)]
    likely = [choice for choice in others if choice.fit >= SURE]
    paired = {
        name for one in likely if one.fit > 5 for names in one.options.values() for name in as_list(names)
    }
    chooser.columns = [column for column in chooser.columns if column.name not in paired]
    plain = [*amounts.totals(chooser), *decisions.decisions_and_scores(chooser)]
    named = {name for one in likely for names in one.options.values() for name in as_list(names)}
    if not likely or any(one.fit >= _PLAINLY and one.name not in named for one in plain):
        return _also_offering(guess_audit(table, given, without=paired), others)
    rivals = [one for one in plain if one.fit >= 2 and one.name not in named]
    has_label = any(one.fit >= _PLAINLY for one in decisions.true_labels(chooser, None))
    if (best := clear_best(likely)) and (best.fit > 5 or not (rivals or has_label or best.fit == SURE)):
        return guess_outcome(table, {**answers, **best.options})
    chooser.questions.append(_what_to_audit([*others, *plain]))
    return chooser.guess()


def guess_for(step: Step, table: Table, answers: Mapping[str, Any]) -> Guess:
    return guess_outcome(table, {**answers, KIND: step.name})


def likely_columns(step: Step, table: Table, roles: Roles) -> dict[str, Any]:
    """Returns the step's best columns, or nothing if none looks likely. The file may also have a decision."""
    taken = {name: getattr(roles, name) for name in ("group", "count", "weight", "person")}
    choices = [one for one in _CHOICES[step](Chooser(profiles(table), taken)) if one.fit >= SURE]
    return dict(max(choices, key=lambda choice: choice.fit).options) if choices and not roles.total else {}


def _as_kind(step: Step, choice: Choice) -> Choice:
    return replace(choice, name=f"{choice.name}, as {_AS[step]}", options={KIND: step.name, **choice.options})


def _what_to_audit(choices: list[Choice]) -> Question:
    ranked = sorted(choices, key=lambda choice: -choice.fit)
    some = [
        [one for one in ranked if (KIND in one.options) == is_other][:_MOST_OF_EACH] for is_other in (0, 1)
    ]
    kept = tuple(one for one in ranked if one in some[0] + some[1])
    return Question("prediction", "Which column holds the decision, the score or the amount to audit?", kept)


def _also_offering(guess: Guess, others: list[Choice]) -> Guess:
    """Adds amounts and classes to the question about the decision, if no decision column is likely."""

    def is_open(question: Question) -> bool:
        return bool(others) and question.role == "prediction" and all(c.fit < SURE for c in question.choices)

    questions = (_what_to_audit([*one.choices, *others]) if is_open(one) else one for one in guess.questions)
    return replace(guess, questions=tuple(questions))


def _choose_person(chooser: Chooser) -> None:
    """Finds a person ID. Without it, several rows for one person would make the intervals too narrow."""
    if "person" not in chooser.options and (group := chooser.column("group")):
        ids = [one for one in chooser.free if is_called_an_id(one.name)]
        if len(found := [one for one in ids if marks_people(one.column, group.column)]) == 1:
            chooser.take({"person": found[0].name})


def _of_kind(step: Step, table: Table, given: Mapping[str, Any], picks: Mapping[str, Any]) -> Guess:
    assert step.outcome
    own, truth = step.outcome.columns
    known = {
        name: value
        for name, value in given.items()
        if name in ABOUT_PEOPLE or name in step.options.keywords()
    }
    if own in picks and as_list(picks[own]) != as_list(known.get(own)):
        known.pop(truth, None)  # it belonged to another column
    choose_groups(chooser := Chooser(profiles(table), known | dict(picks) | {"probable": None}))
    if own not in chooser.options:
        find = _CHOICES[step]
        choices = find(chooser) or find(chooser, anything=True)
        chooser.settle(own, choices, f"Which column should be audited as {_AS[step]}?")
    if (column := chooser.column(own)) and truth not in chooser.options:
        if step is AMOUNTS and (found := quantities.actual_of(column, chooser.free)):
            chooser.take({truth: found.name})
        elif step is CLASSES and (found := quantities.label_of(column, chooser.free)):
            chooser.take({truth: [found.name]})
    choose_counts(chooser)
    _choose_person(chooser)
    sure = chooser.guess().sure
    roles = Roles().replaced({name: sure[name] for name in ABOUT_PEOPLE if name in sure})
    subject = step.outcome.read_back(step.options().replaced(sure))
    guess = chooser.guess(read_back(roles, None, subject=subject) if column else "")
    groups = {name: sure[name] for name in ("group",) if name in sure}  # they come first in a command
    return replace(guess, sure={KIND: step.name, **groups, **sure})
