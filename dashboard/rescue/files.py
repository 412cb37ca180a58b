"""Loading and saving scenarios, rulings and norm sets."""

from functools import partial

import streamlit as st

from dashboard.rescue.norm_sets import CHOICE, LOADED, NORMS_FILE, read_norms, undo_edits
from dashboard.rescue.rulings import held_rulings, keep_rulings
from dashboard.rescue.world import OWN_WORLD, PRESET, original
from dashboard.shared.case import Case
from dashboard.shared.files import ask_for_file
from dashboard.shared.text import literal
from dashboard.shared.visit import PageState
from fairness_core.base.stored import Stored
from fairness_core.rescue import Rulings, Scenario, load_scenario, to_prism
from fairness_core.rescue.command import SAVED_AS
from fairness_core.rescue.duties import load_rulings
from fairness_core.rescue.rulings import NO_RULINGS
from fairness_core.tables import Upload

download = partial(st.download_button, on_click="ignore", icon=":material/download:")


def ask_for_files(
    page: PageState, case: Case, common: Case, scenario: Scenario, norms: Rulings | None
) -> None:
    def take_rulings(upload: Upload, loaded: Rulings) -> None:
        keep_rulings(case, loaded, upload.name)

    def take_norms(upload: Upload, _: Rulings) -> None:
        common.attach(upload, NORMS_FILE)
        common.set(CHOICE, LOADED)
        undo_edits(common, LOADED)

    def remove_norms() -> None:
        common.remove(NORMS_FILE)
        undo_edits(common, LOADED)

    ask_for_file(common, "scenario", "Load a scenario", load_scenario, partial(_take_scenario, page, case))
    with st.container(horizontal=True):
        offer_file("Save this scenario", scenario, SAVED_AS["source"])
        help = "Saves the world as a model for a model checker, such as PRISM or Storm."
        download("Export to PRISM", partial(to_prism, scenario), "scenario.prism", "text/plain", help=help)
    ask_for_file(case, "rulings", "Load rulings", load_rulings, take_rulings)
    rulings, file_name = held_rulings(case)
    with st.container(horizontal=True):
        if rulings.rulings:
            offer_file("Save your rulings", rulings, SAVED_AS["rulings"])
        if file_name:
            st.button("Remove these rulings", on_click=keep_rulings, args=(case, NO_RULINGS), type="tertiary")
    ask_for_file(common, NORMS_FILE, "Load a norm set", read_norms, take_norms)
    with st.container(horizontal=True):
        if norms:
            offer_file("Save this norm set", norms, SAVED_AS["norms"])
        if NORMS_FILE in common.files:
            st.button("Remove your norm set", on_click=remove_norms, type="tertiary")


def _take_scenario(page: PageState, before: Case, upload: Upload, scenario: Scenario) -> None:
    """Opens the scenario without earlier edits. Keeps rulings that were loaded, or made on the same file."""
    rulings, file_name = held_rulings(before)
    is_reloaded = before.private and original(before) == scenario
    case = page.anew()
    case.attach(upload)
    page.choices.set(PRESET, OWN_WORLD)
    if file_name or is_reloaded:
        keep_rulings(case, rulings, file_name)
    if file_name:
        keep_rulings(before, NO_RULINGS)
        st.toast(literal(f"The rulings from {file_name} are kept for this scenario."))


def offer_file(label: str, stored: Stored, name: str) -> None:
    download(label, stored.to_json, name, "application/json")
