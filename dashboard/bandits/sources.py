"""Where the log comes from: the synthetic study, an upload, or the class that took the tutor."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

import sample_data
from dashboard.bandits import this_class
from dashboard.bandits.columns import ask_about_the_shop, ask_for_roles
from dashboard.shared.case import Case
from dashboard.shared.files import ask_for_table
from dashboard.shared.visit import PageState, page_of
from dashboard.shared.waiting import progress_bar
from dashboard.tutor import room
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.options import LogRoles
from fairness_core.tables import Table, open_table
from fairness_core.tutor import class_log
from fairness_core.tutor.material import MINORITY
from sample_data import checkout, tutoring

STUDY, SHOP, UPLOAD, CLASS = "Synthetic study", "Synthetic A/B test", "Your own log", "This class"
INTRODUCTIONS = {
    STUDY: "Each arm is a tutorial, and a bandit learns which one to give.",
    SHOP: "Each arm is a shop's checkout page.",
}


@dataclass(frozen=True)
class OpenLog:
    """A log that has been read, under the default options. `minority` is set where its source names one."""

    bandits: BanditCase
    groups: tuple[str, ...]
    minority: str | None
    source: str

    @property
    def is_experiment(self) -> bool:
        """Returns True if the page asks what to ship, and False if it only compares the learners."""
        return self.source in (SHOP, UPLOAD)


def choose_source(page: PageState) -> tuple[str, Case]:
    options = [STUDY, SHOP, UPLOAD, *([CLASS] if room.current.log else [])]
    help = (
        "The study is a synthetic copy of a real one, in which three tutorials taught men and women. The A/B "
        "test is synthetic too. It has a control arm and features."
    )
    source = page.choices.ask(st.selectbox, "log.source", "Data", STUDY, options=options, help=help)
    if source in (STUDY, SHOP):
        return source, page.sample("bandits" if source == STUDY else "shop")
    return source, page.upload("class") if source == CLASS else page.upload()


def ask_for_log(source: str, case: Case) -> OpenLog | None:
    """Draws whatever the source needs to ask. None until there is a log."""
    if source == STUDY:
        table = case.remember("study", (), lambda: open_table(sample_data.path(tutoring.FILE)))
        return _read(case, table, tutoring.ROLES, "women", source)
    if source == SHOP:
        table = case.remember("shop", (), lambda: open_table(sample_data.path(checkout.FILE)))
        return _read(case, table, checkout.ROLES | ask_about_the_shop(case), "60 and over", source)
    return _class(case) if source == CLASS else _upload(case)


def _read(case: Case, table: Table, roles: dict[str, Any], minority: str | None, source: str) -> OpenLog:
    bandits = BanditCase(table, LogRoles().replaced(roles), memory=case.memory, simulates=source == STUDY)
    with progress_bar() as progress:
        groups = replace(bandits, progress=progress).whole_log.about.groups
    return OpenLog(bandits, groups, minority if minority in groups else None, source)


def _class(case: Case) -> OpenLog | None:
    table = this_class.draw(case, lambda: page_of("bandits").choices.set("log.source", STUDY))
    return _read(case, table, class_log.ROLES, MINORITY, CLASS) if table else None


def _upload(case: Case) -> OpenLog | None:
    table = ask_for_table(case, "An experiment's log")
    if table is None:
        st.markdown(
            "The log needs a row for each person, with their **group**, the **arm** (option) that they were "
            "given at random, and the **reward**. If some arms were more likely than others, you can type "
            "their shares, or add a column with the **propensity** (the probability of that person's arm). "
            "You can also add **guardrails** (other outcomes that must not get worse) and **features** "
            "(facts that were known before the arm was chosen)."
        )
        example = sample_data.path(checkout.FILE)
        st.download_button(
            "Download a synthetic example", example.read_bytes, example.name, on_click="ignore"
        )
        return None
    roles = ask_for_roles(case, table)
    return _read(case, table, roles, None, UPLOAD) if roles else None
