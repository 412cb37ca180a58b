"""A visitor's pages: the cases of each, Reset, and the links between them. case.py shows how to use them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.shared.address import Address, Query, current_query, foreign_query, warn_before_leaving
from dashboard.shared.case import Case
from dashboard.shared.questions import as_link_texts
from fairness_core.base.options import Keyword
from fairness_core.tables.options import Reading

PAGES, CURRENT = "visit:pages", "visit:current"
_SOURCES = (Path(__file__).with_name(name).read_text("utf-8") for name in ("address.js", "menu.js"))
_SCRIPT = f"<script>{''.join(_SOURCES)}</script>"
_SET_ASIDE = "set aside"


@dataclass
class PageState:
    """One visitor's cases on one page. `in_view` names the case on the screen, and any common settings.

    `arrival` says how the visitor came, until the case that they came for has been opened.
    """

    name: str
    address: Address = field(default_factory=Address)
    cases: dict[str, Case] = field(default_factory=dict)
    in_view: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    arrival: Literal["link", "history", None] = None
    is_from_another_page: bool = False

    @property
    def choices(self) -> Case:
        return self._case("")

    def sample(self, name: str) -> Case:
        return self._show("case", self._case(name))

    def upload(self, name: str = "upload") -> Case:
        return self._show("case", self.private(name))

    def common(self, name: str) -> Case:
        return self._show("common", self._case(name))

    def private(self, name: str = "upload") -> Case:
        """What `upload` gives, without bringing it into view."""
        return self._case(f"{self.name}:{name}", private=True)

    def anew(self, name: str = "upload") -> Case:
        """An empty private case, in place of any that had this name."""
        self.private(name).drop()
        return self.private(name)

    @property
    def shown(self) -> list[Case]:
        return [self.cases[name] for name in self.in_view.values()]

    def follow(self, link: Query, arrival: Literal["link", "history"]) -> None:
        self.address.link, self.arrival = link, arrival
        self.address.in_view = {"choices": self.choices.contents.in_url}
        self.choices.reset()
        if "common" in self.in_view:
            self._make_way(self.cases[self.in_view["common"]])

    def reset(self) -> None:
        self.address.link.clear()
        for case in self.shown:
            case.reset()

    def _case(self, name: str, *, private: bool = False) -> Case:
        if name not in self.cases or self.cases[name].contents.is_dropped:
            self.cases[name] = Case(name, self.address, private)
        return self.cases[name]

    def _show(self, place: str, case: Case) -> Case:
        if place == "case" and self.arrival:
            self._make_way(case)
            self.arrival = None
        self.in_view[place], self.address.in_view[place] = case.name, case.contents.in_url
        self.address.write()
        if aside := case.contents.kept.get(_SET_ASIDE):
            label = f"Bring back {_in_words(aside[1]) or 'what you typed'}"
            meaning = "A link reset this page. Your earlier work was kept."
            st.button(label, on_click=_bring_back, args=(case,), icon=":material/undo:", help=meaning)
        return case

    def _make_way(self, case: Case) -> None:
        """Clears a case for a link or for Back.

        Back replaces only what a URL can hold; a link replaces everything, and keeps the visitor's own work
        so that it can be brought back.
        """
        contents = case.contents
        if self.arrival == "history":
            for name in [name for name in contents.answers if case.key(name) in contents.in_url]:
                del contents.answers[name]
            contents.in_url.clear()
        elif not case.private:
            if contents.work or contents.typed:
                contents.kept[_SET_ASIDE] = (dict(contents.answers), dict(contents.work))
            case.reset()


def page_of(name: str) -> PageState:
    return st.session_state.setdefault(PAGES, {}).setdefault(name, PageState(name))


def enter(name: str) -> None:
    """Called by the router before each run of a page.

    The URL is read only on arrival. Later it may lag behind the answers, as while a slider is dragged.
    """
    page, context = page_of(name), get_script_run_ctx()
    if context and context.is_history_navigation:
        page.follow(current_query(), "history")
    elif (previous := st.session_state.get(CURRENT)) != name:
        page.is_from_another_page = previous is not None
        if not page.arrival and (link := foreign_query()):
            page.follow(link, "link")
    st.session_state[CURRENT] = name
    with st.container(key="unseen"):
        st.html(_SCRIPT, unsafe_allow_javascript=True)
    if any(case.is_unsaved for one in st.session_state[PAGES].values() for case in one.cases.values()):
        warn_before_leaving()


def start_page(
    title: str,
    keywords: Mapping[str, Keyword | str] | None = None,
    places: Sequence[DeltaGenerator] = (),
    *,
    has_reset: bool = True,
) -> PageState:
    """Draws the title and Reset, in a row of their own or in two `places`.

    `keywords` has, for each option, its Keyword or the label of its control.
    """
    page = page_of(st.session_state[CURRENT])
    named = {**Reading.keywords(), **(keywords or {})}
    page.labels = {name: one if isinstance(one, str) else one.option.label for name, one in named.items()}
    page.address.in_view = {"choices": page.choices.contents.in_url} | page.address.in_view
    if page.is_from_another_page:
        page.address.write_for_new_page(page.name)
        page.is_from_another_page = False
    st.set_page_config(page_title=f"{title} · Evenhand")
    look: dict[str, Any] = {"vertical_alignment": "bottom", "horizontal_alignment": "distribute"}
    first, last = places or [st.container(horizontal=True, **look)] * 2
    first.title(title, anchor=False)
    is_pressed = has_reset and last.button(
        "Reset",
        on_click=lambda: None if _work_in_view(page) else page.reset(),
        type="tertiary",
        icon=":material/restart_alt:",
        help="Return the settings in view to their defaults. An upload is kept.",
    )
    if is_pressed and _work_in_view(page):
        _ask_before_reset(page)
    return page


def go_to(page: str, link: Mapping[str, Any]) -> None:
    """Opens `page` as these URL parameters describe it. Call it from the script, and not from a callback."""
    page_of(page).follow({name: as_link_texts(value) for name, value in link.items()}, "link")
    # Streamlit would write any other query to the address of the page that is being left.
    st.switch_page(f"{page}/page.py", query_params=current_query())


def as_control(name: str, value: str | None) -> str:
    """The `Spelling` of the page in view."""
    label = page_of(st.session_state.get(CURRENT, "")).labels.get(name, name.replace("_", " "))
    return f"“{label}”" + (f" set to {value}" if value and value != "True" else "")


def _in_words(work: Mapping[str, str]) -> str:
    return " and ".join(dict.fromkeys(work.values()))


def _work_in_view(page: PageState) -> str:
    work = {case.key(n): work for case in page.shown for n, work in case.contents.work.items()}
    return _in_words(work | {case.name: "what you typed" for case in page.shown if case.contents.typed})


@st.dialog("Discard your work?")
def _ask_before_reset(page: PageState) -> None:
    st.markdown(f"Reset will discard {_work_in_view(page)}.")
    with st.container(horizontal=True):
        if st.button("Discard and reset", type="primary", on_click=page.reset) | st.button("Cancel"):
            st.rerun()


def _bring_back(case: Case) -> None:
    if aside := case.contents.kept.pop(_SET_ASIDE, None):
        case.reset()
        case.contents.answers, case.contents.work = aside
