"""The choice of data: a sample, or the visitor's file with any second file and saved settings."""

from typing import Any

import streamlit as st

from dashboard.audit.samples import SAMPLES, opened
from dashboard.audit.workspace import Data
from dashboard.shared.case import Case
from dashboard.shared.files import ask_for_file, ask_for_table, held_file, held_table
from dashboard.shared.text import literal
from dashboard.shared.visit import PageState, go_to, page_of
from fairness_core.audit.guessing import guess_roles
from fairness_core.audit.settings import Settings
from fairness_core.tables import Upload
from sample_data import path

SECOND, SAVED = "second", "settings"
_OWN, _HANDED = "Your file", "From another page"


def ask_for_data(page: PageState) -> Data | None:
    is_handed = page.private("handed").files or page.choices.answer("choice.data") == _HANDED
    names = [*SAMPLES, _OWN, *[_HANDED] * bool(is_handed)]
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        look: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
        name = page.choices.ask(st.segmented_control, "choice.data", "Data", names[0], options=names, **look)
    if name in SAMPLES:
        row.caption(literal(SAMPLES[name].credit))
        return Data(page.sample(f"audit.{name.split()[0].lower()}"), opened(name), SAMPLES[name].settings)
    case = page.upload("handed" if name == _HANDED else "upload")
    saved = held_file(case, SAVED, _read_settings)
    if name == _HANDED:
        if not (saved and (table := held_table(case))):
            st.info("Those predictions are no longer held. Open them again from the page that made them.")
            return None
        row.caption(literal(table.name))
        return Data(case, table, saved, is_saved=True)
    table = ask_for_table(case, "Upload a classifier's predictions", layout=saved.layout if saved else None)
    if table is None:
        _what_to_upload()
        return None
    start = saved or case.remember("guess", table.key, lambda: Settings(roles=guess_roles(table)))
    return Data(case, table, start, held_table(case, SECOND), is_saved=saved is not None, is_upload=True)


def open_in_audit(upload: Upload, settings: Settings, origin: Case | None = None) -> None:
    """Shows another page's predictions, in a case of their own that ends with their `origin`."""
    handed = page_of("audit").anew("handed")
    handed.attach(upload)
    handed.attach(Upload("settings.json", settings.to_json().encode()), SAVED)
    if origin:
        origin.on_drop("audit", handed.drop)
    go_to("audit", {"choice.data": _HANDED})


def ask_for_saved_settings(case: Case) -> None:
    def start_from(upload: Upload | None = None, *_: object) -> None:
        """The controls start again, but nothing that the visitor wrote for the report is lost."""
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
        "Give one row for each person, or a table of counts. It needs a **group** such as sex or race, and "
        "the **decision** or **score**. With the **true outcome** too, you get error rates as well as "
        "selection rates."
    )
    file = path("audit_template.csv")
    st.download_button("Download a template", file.read_bytes(), file.name, "text/csv", on_click="ignore")
