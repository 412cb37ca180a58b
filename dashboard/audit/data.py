"""The choice of data: a sample, or the visitor's file with any second file and saved settings."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.path import DATA, leave_data, open_step
from dashboard.audit.samples import SAMPLES, opened
from dashboard.audit.workspace import Data
from dashboard.shared.case import Case
from dashboard.shared.files import ask_for_file, ask_for_table, held_file, held_table, offer_upload
from dashboard.shared.text import literal
from dashboard.shared.visit import PageState, go_to, page_of
from fairness_core.audit.settings import Settings
from fairness_core.tables import Upload
from sample_data import path

SECOND, SAVED = "second", "settings"
UPLOAD = "Upload a classifier's predictions"
OWN, _HANDED = "Your file", "From another page"


def ask_for_data(page: PageState, row: DeltaGenerator) -> Data | None:
    is_handed = page.private("handed").files or page.choices.answer("choice.data") == _HANDED
    names = [*SAMPLES, OWN, *[_HANDED] * bool(is_handed)]
    with row:
        look: dict[str, Any] = {"options": names, "required": True, "label_visibility": "collapsed"}
        question = (st.segmented_control, "choice.data", "Data", names[0])
        if page.choices.quiet.ask(*question, **look) != OWN and not page.private().files:
            with st.container(key="upload-in-a-row", width=265):
                offer_upload(page.private(), UPLOAD, then=open_upload, label_visibility="collapsed")
            st.caption("Samples:", width="content")
        name = page.choices.ask(*question, on_change=lambda: leave_data(page.choices), wrap=True, **look)
    if name in SAMPLES:
        sample = SAMPLES[name]
        case = page.sample(f"audit.{name.split()[0].lower()}")
        return Data(
            case,
            opened(name),
            sample.settings,
            credit=sample.credit,
            training=sample.training,
            explaining=sample.explaining,
        )
    case = page.upload("handed" if name == _HANDED else "upload")
    saved = held_file(case, SAVED, _read_settings)
    if name == _HANDED:
        if not (saved and (table := held_table(case))):
            st.info(
                "These predictions are no longer in memory. Open them again from the page that made them."
            )
            return None
        return Data(case, table, saved, is_saved=True, credit=table.name)
    with st.container(key="upload"):
        table = ask_for_table(case, UPLOAD, layout=saved.layout if saved else None, then=open_upload, row=row)
    if table is None:
        _what_to_upload()
        return None
    second = held_table(case, SECOND)
    return Data(case, table, saved or Settings(), second, is_saved=saved is not None, is_upload=True)


def open_upload() -> None:
    """A new file starts at the first step of the path."""
    choices = page_of("audit").choices
    choices.set("choice.data", OWN)
    open_step(choices, DATA)


def open_in_audit(upload: Upload, settings: Settings, origin: Case | None = None) -> None:
    """Opens another page's predictions in the audit. Their case is dropped when their `origin` is."""
    handed = page_of("audit").anew("handed")
    handed.attach(upload)
    handed.attach(Upload("settings.json", settings.to_json().encode()), SAVED)
    if origin:
        origin.on_drop("audit", handed.drop)
    go_to("audit", {"choice.data": _HANDED})


def ask_for_saved_settings(case: Case) -> None:
    def start_from(upload: Upload | None = None, *_: object) -> None:
        """Resets the controls, but keeps what the visitor wrote for the report."""
        for name in [name for name in case.contents.answers if not name.startswith("report.")]:
            case.forget(name)
        case.attach(upload, SAVED) if upload else case.remove(SAVED)

    if held := case.files.get(SAVED):
        st.caption(f"Started from {literal(held.upload.name)}.")
        st.button("Guess the columns instead", on_click=start_from)
    else:
        ask_for_file(case, SAVED, "Settings saved from an earlier audit", _read_settings, start_from)


def _read_settings(content: bytes) -> Settings:
    return Settings.load(content, "settings file")


def _what_to_upload() -> None:
    st.markdown(
        "Upload a file with one row for each person, or a table of counts. It needs a **group column**, "
        "such as sex or race, and the **decision** or **score**. If it also has the **true label** (what "
        "really happened), you get error rates as well as selection rates. In place of a decision, the file "
        "may have an **amount**, such as pay, or one of **several classes**."
    )
    file = path("audit_template.csv")
    st.download_button("Download a template", file.read_bytes(), file.name, "text/csv", on_click="ignore")
