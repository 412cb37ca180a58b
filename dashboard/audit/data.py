"""The choice of data: a sample, or the visitor's file with any second file and saved settings."""

import hashlib
from collections.abc import Mapping

import streamlit as st

from dashboard.audit.samples import SAMPLES
from dashboard.audit.workspace import Data
from dashboard.shared.blocks import explained
from dashboard.shared.controls import Controls, open_page
from dashboard.shared.memory import remembered
from dashboard.shared.text import literal
from dashboard.shared.upload import ask_for_table, held_table
from fairness_core.audit.guessing import guess_roles
from fairness_core.audit.settings import Settings
from fairness_core.tables import Table, Upload, open_table
from sample_data import path

PAGE = "audit"
OWN = "Your file"
SECOND = "audit-second"
_HANDED = "From another page"
_SAVED = "audit-saved-settings"
_CHOICE = Controls("choice")  # outside the page's own settings, so that Reset keeps the data in view


def ask_for_data() -> Data | None:
    handed = st.session_state.get(_HANDED)
    with st.container(horizontal=True, vertical_alignment="center"):
        names = [*SAMPLES, OWN, *([_HANDED] if handed else [])]
        options = {"options": names, "required": True, "label_visibility": "collapsed", "wrap": True}
        name = _CHOICE.ask(st.segmented_control, "data", "Data", names[0], **options)
        if name == _HANDED and handed:
            st.caption(literal(handed.table.name))
            return handed
        if name in SAMPLES:
            st.caption(literal(SAMPLES[name].credit))
    return sample(name) if name in SAMPLES else _own()


def open_in_audit(upload: Upload, settings: Settings) -> None:
    """Shows another page's predictions here. They have a place of their own, so that no upload is lost."""
    table = open_table(upload)
    st.session_state[_HANDED] = Data(
        table, settings, Controls(PAGE, _identity(table, settings)), is_saved=True
    )
    open_page(PAGE, {_CHOICE.key("data"): _HANDED, "step": "Findings"})


def open_sample(name: str, settings: Mapping[str, object], step: str = "Findings") -> None:
    own = {_controls(name).key(setting): value for setting, value in settings.items()}
    nones = {key: "(none)" for key, value in own.items() if value == ""}
    open_page(PAGE, {_CHOICE.key("data"): name, "step": step} | own, nones)


def _controls(name: str) -> Controls:
    return Controls(PAGE).within(name.split()[0].lower())


def _identity(table: Table, saved: Settings | None) -> str:
    return hashlib.sha256(f"{table.key}{saved}".encode()).hexdigest()


def sample(name: str) -> Data:
    chosen = SAMPLES[name]
    table = remembered("audit:sample", name, lambda: open_table(chosen.source()), private=False)
    return Data(table, chosen.settings, _controls(name))


def _own() -> Data | None:
    table = ask_for_table(PAGE, "Upload a classifier's predictions")
    if table is None:
        st.markdown(
            "Give one row for each person, or a table of counts. It needs a **group** such as sex or "
            "race, and the "
            "**decision** or **score**. With the **true outcome** too, you get error rates as well as "
            "selection rates."
        )
        template = path("audit_template.csv")
        st.download_button(
            "Download a template", template.read_bytes(), template.name, "text/csv", on_click="ignore"
        )
        return None
    saved, second = _saved_settings(), held_table(SECOND)
    if saved:
        with explained():
            table = remembered(
                "audit:laid out", (table.key, saved.layout), lambda: _laid_out(table, saved), private=True
            )
    start = saved or remembered(
        "audit:guess", table.key, lambda: Settings(roles=guess_roles(table)), private=True
    )
    return Data(
        table,
        start,
        Controls(PAGE, _identity(table, saved)),
        second,
        is_saved=saved is not None,
        is_upload=True,
    )


def ask_for_saved_settings() -> None:
    if _SAVED in st.session_state:
        st.caption(f"Started from {literal(st.session_state[_SAVED][0])}.")
        st.button("Guess the columns instead", on_click=st.session_state.pop, args=(_SAVED,))
        return
    file = st.file_uploader("Settings saved from an earlier audit", type="json", max_upload_size=5)
    if file:
        with explained(stop=False):
            st.session_state[_SAVED] = (file.name, Settings.load(file.getvalue(), "settings file"))
            st.rerun()


def _saved_settings() -> Settings | None:
    return st.session_state[_SAVED][1] if _SAVED in st.session_state else None


def _laid_out(table: Table, saved: Settings) -> Table:
    """What the visitor has said of this file's layout comes before what was saved."""
    unsaid = {name: value for name, value in saved.layout if getattr(table.asked, name) is None}
    return open_table(table, **unsaid)
