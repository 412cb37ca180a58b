"""Asks for the columns of a step that has its own outcome, such as an amount.

Data and the step's tab use it.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import streamlit as st

from dashboard.audit.criteria import SEVERAL
from dashboard.audit.workspace import Data, Workspace
from dashboard.shared.case import Case
from dashboard.shared.guessing import picked
from fairness_core.audit.guessing.outcomes import likely_columns
from fairness_core.audit.step import Step
from fairness_core.audit.steps import OUTCOMES


def starting(step: Step, data: Data) -> Any:
    """The step's options as they were saved or guessed, or else with the columns that look likely."""
    if (chosen := step.chosen(data.start)) is not None:
        return chosen
    roles = data.start.roles
    key = (data.table.key, step.name, roles.key)
    likely = data.case.remember(
        "likely columns", key, lambda: likely_columns(step, data.table, roles), most=4
    )
    return step.options().replaced(likely)


def not_offered(data: Data) -> dict[Step, str]:
    """Returns the steps for which the data seem to have no column, each with what it needs."""
    return {
        step: outcome.lacking
        for step, outcome in OUTCOMES.items()
        for own in outcome.columns[:1]
        if not (data.case.answer("every_step", False) or data.case.answer(f"{step.name}.{own}"))
        and not getattr(starting(step, data), own)
    }


def picked_by_hand(case: Case) -> dict[str, Any]:
    """Returns the columns that the visitor picked for each step, for the guesser."""
    picks = {step.name: picked(case.within(step.name), one.columns) for step, one in OUTCOMES.items()}
    return {name: own for name, own in picks.items() if own}


def ask_for_columns(
    step: Step, data: Data, cells: Iterable[AbstractContextManager[Any]], width: Any = "stretch"
) -> Any:
    """Asks for the step's two columns, one in each cell, and returns the step's options."""
    start, case, answers = starting(step, data), data.case.within(step.name), {}
    for name, cell in zip(OUTCOMES[step].columns, cells, strict=False):
        declared, usual = start.keywords()[name].option, data.present(getattr(start, name))
        look: dict[str, Any] = {"options": data.table.columns, "help": declared.help, "width": width}
        with cell:
            if declared.repeats:
                look |= {"placeholder": "None", **SEVERAL}
                answers[name] = case.ask(st.multiselect, name, declared.label, usual, **look)
            else:
                answers[name] = case.pick_or_none(name, declared.label, next(iter(usual), None), **look)
    return start.replaced(answers)


def on_the_tab(step: Step, work: Workspace, width: Any = "stretch") -> Any:
    """Asks for the columns on the step's tab, unless the Data stage has already asked."""
    if work.audited.settings.stands_in == step.name:
        return ask_for_columns(step, work.data.quiet, [nullcontext()] * 2)
    return ask_for_columns(step, work.data, [work.row] * 2, width)
