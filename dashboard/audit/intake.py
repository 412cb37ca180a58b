"""The Data stage: the decision's purpose, any questions about the file, and the columns."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit import path, probable, purpose
from dashboard.audit.roles import ask_for_roles, chosen_by_hand, with_kind
from dashboard.audit.workspace import Data
from dashboard.shared.blocks import explained
from dashboard.shared.case import Case
from dashboard.shared.guessing import ask_what_is_open
from fairness_core.audit.guessing.outcomes import KIND, guess_outcome
from fairness_core.audit.outcomes import ABOUT_PEOPLE
from fairness_core.audit.roles import Roles
from fairness_core.audit.settings import Settings
from fairness_core.audit.steps import OUTCOMES
from fairness_core.base.errors import InputError
from fairness_core.tables.guessing import Question


@dataclass(frozen=True)
class Intake:
    """`data` starts from the guesses. `waits` says that a question must be answered before any finding."""

    data: Data
    roles: Roles
    criteria: dict[str, Any]
    waits: bool
    notices: DeltaGenerator


def foreseen(data: Data) -> Data:
    """Returns the data that `draw` will return, without drawing. The stages that are offered depend on it."""
    if data.is_guessed:
        with suppress(InputError):
            data = replace(data, start=_guessed(data.quiet)[0])
    return with_kind(data)


def draw(data: Data, choices: Case) -> Intake:
    first, questions, onward = (st.container() for _ in range(3))
    waits, criteria = False, dict[str, Any]()
    if data.is_guessed:
        with questions, explained():
            start, open_ = _guessed(data)
        data, waits = replace(data, start=start), bool(open_)
        if any(question.role == "prediction" for question in open_):
            questions.caption(
                "If the file has no decisions, set “Each row gives” below to “An amount”, “One of several "
                "classes” or, to train a model, “No decision yet”."
            )
    if not (data := with_kind(data)).start.stands_in:
        with first:
            criteria = purpose.ask_for_purpose(data)
        waits = waits or (data.is_guessed and not criteria["purpose"])
    with onward:
        path.offer_next(choices, path.DATA, disabled=waits)
    roles, for_the_purpose = ask_for_roles(data)
    if for_the_purpose:
        with for_the_purpose:
            criteria |= purpose.ask_for_what_it_sets(data, roles, criteria)
    return Intake(data, roles, criteria, waits, onward)


def _guessed(data: Data) -> tuple[Settings, tuple[Question, ...]]:
    """The settings that the guesser is sure of, and the questions that wait for an answer."""
    given = probable.picked_by_hand(data.case, chosen_by_hand(data.case)) | purpose.for_the_guesser(data.case)
    guess = ask_what_is_open(data.case, data.table, guess_outcome, given)
    sure = {name: value for name, value in guess.sure.items() if name != "purpose"}
    if not (step := next((step for step in OUTCOMES if step.name == sure.get(KIND)), None)):
        return data.start.overridden(sure), guess.questions
    start = data.start.overridden({name: sure.get(name) for name in ABOUT_PEOPLE})
    start = step.choose(start, step.options().replaced(sure))
    return start.model_copy(update={"stands_in": step.name}), guess.questions
