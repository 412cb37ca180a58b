"""Asks what the guesser is not sure of, showing each column's values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dashboard.shared.case import Case
from dashboard.shared.text import literal
from fairness_core.tables import Table
from fairness_core.tables.guessing import Guess, Question
from fairness_core.tables.guessing.choosing import with_answer

Guesser = Callable[[Table, Mapping[str, Any]], Guess]


def ask_what_is_open(case: Case, table: Table, guesser: Guesser, given: Mapping[str, Any]) -> Guess:
    """Returns the guess for the answers so far, with the questions that are still open.

    `given` has what the visitor has set in other controls, which is not asked again. Each answer may close
    later questions, or raise new ones.
    """
    answers, asked, waiting = dict(given), set[str](), list[Question]()
    while True:
        key = (table.key, repr(answers))
        guess = case.remember("guess", key, partial(guesser, table, answers), most=12)
        question = next((one for one in guess.questions if _name(one) not in asked), None)
        if question is None:
            return replace(guess, questions=tuple(waiting))
        asked.add(_name(question))
        if (answer := _ask(case, question)) is None:
            waiting.append(question)
        else:
            answers = with_answer(answers, answer)


def picked(case: Case, roles: Iterable[str]) -> dict[str, Any]:
    """What the visitor has chosen in the controls named after these roles. None is "no column"."""
    answers = {role: case.answer(role) for role in roles}
    return {role: one or None for role, one in answers.items() if one not in (None, [])}


def _name(question: Question) -> str:
    return f"asked.{question.role}.{question.column}"


def _ask(case: Case, question: Question) -> Mapping[str, Any] | None:
    choices, label = {one.name: one for one in question.choices}, f"**{literal(question.text)}**"
    if not choices:
        if not case.is_quiet:
            st.markdown(f"{label} None of the columns looks likely. Choose it below.")
        return None
    ask = partial(case.ask, name=_name(question), label=label, lasting=True)
    if question.several:
        look: dict[str, Any] = {
            "format_func": lambda name: literal(f"{name} ({choices[name].holds})"),
            "wrap": True,
        }
        chosen = ask(st.pills, default=[], options=list(choices), selection_mode="multi", **look)
        if question.otherwise and not case.is_quiet:
            st.caption(literal(question.otherwise))
        return question.several(chosen) if chosen else {} if question.otherwise else None

    def written(name: str) -> str:
        return f"{literal(name)} :gray[({literal(choices[name].holds)})]" if name else question.otherwise

    name = ask(
        st.radio, default=None, options=[*choices, *[""] * bool(question.otherwise)], format_func=written
    )
    if name is None:
        return None
    return choices[name].options if name else {} if question.column else {question.role: None}
