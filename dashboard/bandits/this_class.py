"""The first screen of "This class": the scores of the class that took the tutor, however small it is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import streamlit as st

import sample_data
from dashboard.shared.blocks import show
from dashboard.shared.case import Case
from dashboard.shared.memory import shared
from dashboard.shared.text import literal
from dashboard.shared.visit import page_of
from dashboard.tutor import room
from fairness_core.bandit import World, read_log
from fairness_core.tables import Table, open_table
from fairness_core.tutor import class_log, class_results
from sample_data import tutoring

_FEWEST_FOR_BANDITS = 2


@dataclass(frozen=True)
class Loaded:
    """The class log as it was last read. `table` is None while the log is empty."""

    table: Table | None
    students: int
    cells: class_results.Cells
    safe_answer: tuple[str, str]

    @classmethod
    def read(cls, log: Path) -> Self:
        attempts = class_log.read(log)
        cells = class_results.cells_of(attempts)
        answer = class_results.safe_learners_answer(attempts, cells)
        return cls(open_table(attempts) if cells else None, len(attempts), cells, answer)


def study_world() -> World:
    """Returns the synthetic study as a world in which a quarter of the students are women."""

    def read() -> World:
        log = read_log(sample_data.path(tutoring.FILE), **tutoring.ROLES)
        return World.of_log(log, log.shares({"women": 0.25}))

    return shared("study world", None, read)


def forget_attempts() -> None:
    """Makes this visitor's page read the class log again when it is next shown."""
    page_of("bandits").private("class").keep("attempts", list[Loaded]).clear()


def draw(case: Case, open_study: Callable[[], None]) -> Table | None:
    """Draws the class's scores, or returns its log if the visitor asks to run the learners on it."""
    assert room.current.log
    # The rows stay fixed between presses of the button, so that moving δ does not also change them.
    held = case.keep("attempts", list[Loaded])
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Load the latest attempts", icon=":material/refresh:") or not held:
            held[:] = [Loaded.read(room.current.log)]
        loaded = held[0]
        missing = class_results.missing_data(loaded.cells, _FEWEST_FOR_BANDITS)
        help = missing or "Replays the ordinary bandits on this log. With few students, expect mostly noise."
        label = "Run all the learners on this class"
        if case.ask(st.toggle, "learners", label, False, disabled=bool(missing), help=help) and not missing:
            st.caption(f"The log has {loaded.students:,} students.")
            return loaded.table
    show(class_results.finding(loaded.cells))
    picture, words = st.columns([1.7, 1], gap="medium")
    with picture:
        show(class_results.chart(loaded.cells))
    with words:
        answer, reason = map(literal, loaded.safe_answer)
        st.markdown(f"**{answer}** {reason}")
        trials = shared("students needed", None, lambda: class_results.sizes_needed(study_world()))
        st.markdown(f"**How many students does it need?** {class_results.students_needed(trials)}")
        st.button("Open the synthetic study", icon=":material/arrow_forward:", on_click=open_study)
    if loaded.cells:
        show(class_results.sheet(loaded.cells))
    return None
