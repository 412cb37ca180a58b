"""The events to run on, what their columns mean, and the questions that the file leaves open."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.shared.controls import Controls
from dashboard.shared.memory import remembered
from dashboard.shared.text import literal
from dashboard.shared.waiting import progress_bar
from fairness_core.base.errors import InputError, listed
from fairness_core.history.guessing import first_rows, guess_design, looks_wide
from fairness_core.history.options import LAST_EVENTS, OUTCOMES, Design
from fairness_core.history.records import Records, read_records
from fairness_core.tables import PositiveNeeded, Table
from fairness_core.tables.values.dates import DATE_ORDERS, DateOrderNeeded

T = TypeVar("T")
_PREVIEWED_COLUMNS = 60
_LAYOUTS = {False: "An event", True: "A person, with numbered cycles"}


@dataclass(frozen=True)
class Data:
    """`sample` is the sample's own design, and None for an upload."""

    table: Table
    controls: Controls
    sample: Design | None = None

    def remember(self, step: str, key: Hashable, compute: Callable[[], T], *, most: int = 2) -> T:
        """`key` need not name the file."""
        return remembered(
            f"history:{step}", (self.table.key, key), compute, private=not self.sample, most=most
        )


def ask_for_design(data: Data) -> Design:
    if data.sample:
        outcome = _ask_for_outcome(data.controls, data.sample, list(data.sample.feature))
        return _without_barred(data.sample.replaced(outcome))
    cells = st.columns([2.4, 2, 2, 2.4, 2])
    with cells[0]:
        wide = data.controls.ask(
            st.selectbox,
            "wide",
            "Each row is",
            data.remember("wide", None, lambda: looks_wide(data.table)),
            options=list(_LAYOUTS),
            format_func=_LAYOUTS.__getitem__,
            help="Numbered cycles are columns such as date_1, offence_1, date_2, offence_2.",
        )
    start = data.remember("guess", wide, lambda: guess_design(data.table, wide))
    columns = data.remember("columns", wide, lambda: list(first_rows(data.table, wide)))
    controls = data.controls.within("wide" if wide else "long")

    def pick(cell: DeltaGenerator, role: str, meaning: str, without: str) -> str | None:
        """`without` names what stands in for the column, where the role can do without one."""
        options: dict = {"options": [*columns, ""] if without else columns, "placeholder": "Choose"}
        options |= {"format_func": lambda name: name or without, "help": meaning}
        with cell:
            guess = getattr(start, role) or ("" if wide and role != "label" else None)
            return controls.ask(st.selectbox, role, role.capitalize(), guess, **options) or None

    answers: dict[str, Any] = {
        "person": pick(cells[1], "person", "Who the event is about.", "(each row)" * wide),
        "time": pick(cells[2], "time", "A date, or a number such as a year.", "(the cycle's number)" * wide),
    }
    with cells[3]:
        several: dict = {
            "options": columns,
            "select_all": False,
            "help": "Such as race. No model sees these.",
        }
        answers["group"] = controls.ask(
            st.multiselect, "group", "Protected groups", list(start.group), **several
        )
    meaning = "A yes-or-no column, from which the outcome comes."
    answers["label"] = pick(cells[4], "label", meaning, "(there is an event)")
    return _without_barred(start.replaced(answers | _ask_for_outcome(controls, start, columns)))


def show_first_rows(data: Data) -> None:
    rows = data.remember("preview", None, lambda: data.table.preview(5).iloc[:, :_PREVIEWED_COLUMNS])
    st.dataframe(rows, hide_index=True, alt="The first rows")


def _without_barred(design: Design) -> Design:
    """So that changing a role does not also mean editing the features."""
    barred = design.barred
    for name in dict.fromkeys(design.feature + design.category):
        if name in barred:
            st.caption(literal(f"{listed([name])} is not used as a feature: it is {barred[name]}."))
    roles = {"feature": design.feature, "category": design.category}
    return design.replaced(
        {role: [name for name in names if name not in barred] for role, names in roles.items()}
    )


def _ask_for_outcome(controls: Controls, start: Design, columns: list[str]) -> dict[str, Any]:
    def choose(name: str, label: str, options: dict[str, str], **more: Any) -> str:
        default = getattr(start, name)
        return controls.ask(
            st.selectbox, name, label, default, options=list(options), format_func=options.get, **more
        )

    left, middle, right = st.columns([4, 3, 3])
    with left:
        outcome = choose("outcome", "What is predicted", OUTCOMES)
    with middle:
        meaning = "Nothing is known of what follows a person's last event. The paper counts it as negative."
        last = choose("last", "Last events", LAST_EVENTS, help=meaning, disabled=outcome == "column")
    several: dict = {"options": columns, "select_all": False}
    with right:
        meaning = "Features whose numbers are codes, such as offence 1 to 26."
        category = controls.ask(
            st.multiselect,
            "category",
            "Numbers that are categories",
            [],
            help=meaning,
            placeholder="None",
            **several,
        )
    meaning = "Only what was known at the time of the event. Each is also summed over the window."
    feature = controls.ask(
        st.multiselect,
        "feature",
        "Features",
        list(start.feature),
        help=meaning,
        placeholder="Every column that can serve",
        **several,
    )
    return {"outcome": outcome, "last": last, "feature": feature, "category": category}


def records_for(data: Data, design: Design) -> tuple[Design, Records] | None:
    """Asks, in place, whatever the file leaves open: None until that is answered, then with the answers."""
    while True:
        found = data.remember("records", design, lambda design=design: _attempt(data.table, design), most=3)  # type: ignore[misc]
        if isinstance(found, Records):
            return design, found
        if isinstance(found, DateOrderNeeded) and not design.dates:
            question = f"{literal(found.problem)} **How are they written?**"
            options: dict = {"options": list(DATE_ORDERS), "format_func": DATE_ORDERS.get, "horizontal": True}
            answers = {
                "dates": data.controls.ask(st.radio, f"dates.{design.time}", question, None, **options)
            }
        elif isinstance(found, PositiveNeeded) and not design.positive:
            question = f"**Which values of {literal(listed([found.column]))} are the positive class?**"
            options = {"options": found.values, "select_all": False, "width": 520}
            answers = {
                "positive": data.controls.ask(
                    st.multiselect, f"positive.{design.label}", question, [], **options
                )
            }
        else:
            raise InputError(found.problem, found.cure)
        if not all(answers.values()):
            return None
        design = design.replaced(answers)


def _attempt(table: Table, design: Design) -> Records | InputError:
    try:
        with progress_bar() as progress:
            return read_records(table, design, progress)
    except InputError as error:
        error.__context__ = None
        return error.with_traceback(None)
