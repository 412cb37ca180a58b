"""Where the log comes from: the synthetic study, an upload, or the class that took the tutor."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

import sample_data
from dashboard.shared.blocks import show
from dashboard.shared.controls import Controls
from dashboard.shared.memory import remembered
from dashboard.shared.text import literal
from dashboard.shared.upload import ask_for_table
from dashboard.shared.waiting import progress_bar
from dashboard.tutor import room
from fairness_core.bandit import read_log
from fairness_core.bandit.log import Log
from fairness_core.bandit.reading import likely_unknown
from fairness_core.bandit.roles import group_names, guess_reward_range, guess_roles
from fairness_core.base.errors import InputError
from fairness_core.render.blocks import Sheet
from fairness_core.tables import Table, open_table
from fairness_core.tutor import class_log
from fairness_core.tutor.material import MINORITY
from sample_data import tutoring

PAGE = "bandits"
STUDY, UPLOAD, CLASS = "Synthetic study", "Your own log", "This class"
CLASS_ROWS = "class log"  # the session's key for the attempts that it last loaded


@dataclass(frozen=True)
class Loaded:
    """`key` stands for the log in caches. `minority` is set where the source itself names one."""

    log: Log
    key: str
    name: str
    controls: Controls
    minority: str | None = None

    @property
    def is_study(self) -> bool:
        return not self.controls.private


def ask_for_source() -> str:
    options = [STUDY, UPLOAD, *([CLASS] if room.current.log else [])]
    help = "The study is a synthetic copy of a real one, in which three tutorials taught men and women."
    # Outside the page's own settings, so that Reset stays on the chosen log.
    return Controls("log").ask(st.selectbox, "source", "Data", STUDY, options=options, help=help)


def load(source: str) -> Loaded | None:
    """Draws whatever the source needs to ask. None until there is a log."""
    if source == STUDY:
        file = sample_data.path(tutoring.FILE)
        log = remembered("bandit log", STUDY, lambda: read_log(file, **tutoring.ROLES), private=False)
        return Loaded(log, STUDY, "the synthetic tutoring study", Controls(PAGE), "women")
    return _class() if source == CLASS else _upload()


def _class() -> Loaded | None:
    assert room.current.log
    with st.container(horizontal=True, vertical_alignment="center"):
        # Held still between clicks, so that moving δ does not also change the rows.
        if (
            st.button("Load the latest attempts", icon=":material/refresh:")
            or CLASS_ROWS not in st.session_state
        ):
            st.session_state[CLASS_ROWS] = class_log.read(room.current.log)
        attempts = st.session_state[CLASS_ROWS]
        st.caption(f"Attempts loaded: {len(attempts):,}. The guarantee needs one attempt for each student.")
    if attempts.empty:
        st.info("Nobody has finished the tutor yet.")
        return None
    table = open_table(attempts)
    try:
        log = remembered("bandit log", table.key, lambda: read_log(table, **class_log.ROLES), private=True)
    except InputError as error:
        st.info(f"There are too few attempts so far. {literal(error.problem)}")
        show(Sheet("The class so far", class_log.totals(attempts), {"Mean score": ".1f"}))
        return None
    minority = MINORITY if MINORITY in log.about.groups else None
    return Loaded(log, table.key, "the class log", Controls(PAGE, "class"), minority)


def _upload() -> Loaded | None:
    table = ask_for_table(PAGE, "An experiment's log")
    if table is None:
        st.markdown(
            "The log needs a row for each person, with their **group**, the **arm** (option) that they were "
            "given at random, and the **reward**. If some arms were likelier, add the **propensity**."
        )
        example = sample_data.path(tutoring.FILE)
        st.download_button(
            "Download a synthetic example", example.read_bytes, example.name, on_click="ignore"
        )
        return None
    controls = Controls(PAGE, table.key)
    with st.expander("Columns", expanded=True):
        roles = _ask_for_roles(table, controls)
    if roles is None:
        return None
    key = repr((table.key, roles))
    with progress_bar() as progress:
        log = remembered(
            "bandit log", key, lambda: read_log(table, **roles, progress=progress), private=True, most=1
        )
    return Loaded(log, key, table.name, controls)


def _ask_for_roles(table: Table, controls: Controls) -> dict[str, Any] | None:
    guesses = guess_roles(table)
    roles: dict[str, Any] = {}
    questions = {
        "group": ("Group", "The groups that must not be harmed."),
        "action": ("Arm", "The option that each person was given."),
        "reward": ("Reward", "The result. More is better."),
        "propensity": ("Propensity", "The probability with which that arm was chosen for that person."),
    }
    for place, (role, (label, help)) in zip(st.columns(4), questions.items(), strict=True):
        question: dict[str, Any] = {"options": table.columns, "help": help}
        with place:
            if role == "propensity":
                roles[role] = controls.pick_or_none(
                    role, label, guesses[role], none="None: uniform", **question
                )
            else:
                roles[role] = controls.ask(st.selectbox, role, label, guesses[role], **question)
    if not (roles["group"] and roles["action"] and roles["reward"]):
        st.info("Choose the columns that hold the group, the arm and the reward.")
        st.dataframe(table.preview(5), hide_index=True, alt="The first rows of the file")
        return None
    unknown, low, high, floor = st.columns(4)
    with unknown:
        roles["unknown"] = _ask_for_unknown(table, roles["group"], controls)
    roles["reward_range"] = _ask_for_range(table, roles["reward"], controls, (low, high))
    if roles["propensity"]:
        with floor:
            roles["min_propensity"] = controls.ask(
                st.number_input,
                "min_propensity",
                "Lowest possible propensity",
                None,
                min_value=0.0,
                max_value=1.0,
                format="%g",
                placeholder="Not known",
                help="Where propensities vary by row: the floor that the experiment kept every arm above.",
            )
    left_out = f"Rows whose group is {', '.join(roles['unknown'])} are left out. " if roles["unknown"] else ""
    st.caption(
        literal(f"{left_out}The guarantee needs the rewards that were possible: check the guessed range.")
    )
    return roles


def _ask_for_unknown(table: Table, column: str, controls: Controls) -> list[str]:
    names = remembered("bandit groups", (table.key, column), lambda: group_names(table, column), private=True)
    return controls.within(column).ask(
        st.multiselect,
        "unknown",
        "Means “group not given”",
        likely_unknown(names),
        options=names,
        placeholder="None but blanks",
        help="Such rows are counted and left out. A code such as -9 is ticked for you, which you can undo.",
    )


def _ask_for_range(
    table: Table, column: str, controls: Controls, places: tuple[Any, Any]
) -> tuple[float, ...]:
    guess = remembered(
        "bandit range", (table.key, column), lambda: guess_reward_range(table, column), private=True
    )
    return tuple(
        controls.within(column).ask(
            place.number_input, end, f"{end} possible reward", value, step=1.0, format="%g"
        )
        for place, end, value in zip(places, ("Lowest", "Highest"), guess, strict=True)
    )
