"""The experiment's form: what the columns mean, questions about the file, and how models are trained."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.shared.blocks import worded
from dashboard.shared.case import Case
from dashboard.shared.guessing import ask_what_is_open, picked
from dashboard.shared.text import literal
from dashboard.shared.waiting import progress_bar
from fairness_core.base.errors import InputError, listed
from fairness_core.history.comparison import RECORD_SPLIT_NOTE
from fairness_core.history.guessing import first_design, first_rows, guess_events, looks_wide
from fairness_core.history.options import Design, Training
from fairness_core.history.records import Records, read_records
from fairness_core.learning.models import MODELS
from fairness_core.tables import PositiveNeeded, Table
from fairness_core.tables.values.dates import DateOrderNeeded
from sample_data import histories

SAMPLE_DESIGN = Design().replaced(histories.ROLES)
_ROLES = ("person", "time", "group", "label")
_LAYOUTS = {False: "An event", True: "A person, with numbered cycles"}
_IN_PLACE_OF = {"person": "(each row)", "time": "(the cycle's number)", "label": "(there is an event)"}


def ask_for_design(case: Case, table: Table) -> Design | None:
    """Returns None until the questions about the columns are answered."""
    if not case.private:
        return _ask_for_outcome(case, SAMPLE_DESIGN, list(SAMPLE_DESIGN.feature))
    questions = st.container()
    layout, *cells = st.columns([2.4, 2, 2, 2.4, 2])
    with layout:
        box: dict = {"widget": st.selectbox, "options": list(_LAYOUTS), "format_func": _LAYOUTS.get}
        seems_wide = case.remember("wide", table.key, lambda: looks_wide(table))
        wide = case.field(Design, "wide", default=seems_wide, **box)
    case = case.within("wide" if wide else "long")
    with questions:
        found = ask_what_is_open(case, table, guess_events, {"wide": wide, **picked(case, _ROLES)})
    guess, columns = case.remember(
        "design",
        (table.key, repr(found.sure)),
        lambda: (first_design(table, found.sure), list(first_rows(table, wide))),
    )

    def pick(role: str) -> str | None:
        """If a role needs no column, its box also offers what is used in place of a column."""
        return case.field(
            Design,
            role,
            widget=st.selectbox,
            default=getattr(guess, role) or ("" if wide and role != "label" else None),
            options=[*columns, ""] if wide or role == "label" else columns,
            format_func=lambda name: name or _IN_PLACE_OF[role],
            placeholder="Choose",
        )

    roles: dict[str, Any] = {}
    for cell, role in zip(cells, _ROLES, strict=True):
        with cell:
            roles[role] = _several(case, guess, role, columns) if role == "group" else pick(role) or None
    design = _ask_for_outcome(case, guess.replaced(roles), columns)
    return None if found.questions else design


def _ask_for_outcome(case: Case, start: Design, columns: list[str]) -> Design:
    left, middle, right = st.columns([4, 3, 3])
    with left:
        outcome = case.field(start, "outcome")
    with middle:
        last = case.field(start, "last", disabled=outcome == "column")
    with right:
        category = _several(case, start, "category", columns, placeholder="None")
    feature = _several(case, start, "feature", columns, placeholder="Every usable column")
    design = start.replaced({"outcome": outcome, "last": last})
    # Barred columns are skipped, so that changing a role does not also mean editing the features.
    for name in dict.fromkeys(feature + category):
        if name in design.barred:
            st.caption(
                literal(f"{listed([name])} is not used as a feature, because it is {design.barred[name]}.")
            )
    chosen = {"feature": feature, "category": category}
    return design.replaced(
        {role: [name for name in names if name not in design.barred] for role, names in chosen.items()}
    )


def _several(case: Case, start: Design, role: str, columns: list[str], **more: Any) -> list[str]:
    return case.field(start, role, widget=st.multiselect, options=columns, select_all=False, **more)


def ask_for_training(case: Case) -> Training:
    overrides: dict[str, dict] = {
        "model": {"format_func": lambda name: MODELS[name].title.capitalize()},
        "window": {"default": "", "placeholder": "The paper's: 0, 1, 3, 5 … 100"},
    }
    answers, names = {}, ("model", "window", "repeats", "split", "seed")
    for cell, name in zip(st.columns([3, 3, 2, 3, 2]), names, strict=True):
        with cell:
            answers[name] = case.field(Training, name, **overrides.get(name, {}))
    if answers["split"] == "record":
        st.caption(RECORD_SPLIT_NOTE)
    return Training().replaced(answers)


def records_for(case: Case, table: Table, design: Design) -> tuple[Design, Records] | None:
    """Asks any questions that reading the file raises, and returns None until they are answered."""
    while True:
        found = case.remember("records", (table.key, design), partial(_attempt, table, design), most=3)
        if isinstance(found, Records):
            return design, found
        if isinstance(found, DateOrderNeeded) and not design.dates:
            option, name = "dates", f"dates.{design.time}"
            question = f"{worded(found.problem)} **How are the dates written?**"
            control: dict = {"widget": st.radio, "horizontal": True}
        elif isinstance(found, PositiveNeeded) and not design.positive:
            option, name = "positive", f"positive.{design.label}"
            question = f"**Which values of {literal(listed([found.column]))} are the positive class?**"
            control = {"widget": st.multiselect, "options": found.values, "select_all": False, "width": 520}
        else:
            raise InputError(found.problem, found.cure)
        if not (answer := case.field(Design, option, name=name, label=question, **control)):
            return None
        design = design.replaced({option: answer})


def _attempt(table: Table, design: Design) -> Records | InputError:
    try:
        with progress_bar() as progress:
            return read_records(table, design, progress)
    except InputError as error:
        error.__context__ = None
        return error.with_traceback(None)
