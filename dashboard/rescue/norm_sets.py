"""Chooses the norm set, and keeps the visitor's edits to each set."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.shared.blocks import warn
from dashboard.shared.case import Case
from dashboard.shared.files import held_file
from fairness_core.base.errors import InputError
from fairness_core.rescue import NORM_SETS, Rule, Rulings, Scenario
from fairness_core.rescue.duties import load_rulings

NORMS_FILE, CHOICE = "norms", "norms"
NO_NORMS, LOADED, WRITTEN = "No norm set", "Your norm set", "Your rules"
_BUILT_IN = {norms.name: norms for norms in NORM_SETS.values()}
_NOT_IN_LINK = "A link does not hold this norm set. To share it, save it under Files."
read_norms = partial(load_rulings, what="norm set")


def _originals(common: Case) -> dict[str, Rulings]:
    loaded = held_file(common, NORMS_FILE, read_norms)
    return _BUILT_IN | ({LOADED: loaded} if loaded else {})


def edits(common: Case) -> dict[str, Rulings]:
    """Returns the sets that the visitor has edited or written, by their choice in the list."""
    return common.contents.answers.get("edited_norms", {})


def held_sets(common: Case) -> dict[str, Rulings]:
    return _originals(common) | edits(common)


def _listed_as(common: Case, choice: str) -> str:
    """An edited built-in set has its own name in the list, so that its link does not open the original."""
    return held_sets(common)[choice].name if choice in _BUILT_IN else choice


def chosen(common: Case) -> str:
    """Returns the choice in the list of norm sets, and draws the list unless `common` is a quiet view."""
    look: dict[str, Any] = {"label_visibility": "collapsed", "width": 220}
    choices = {_listed_as(common, choice): choice for choice in (NO_NORMS, *held_sets(common))}
    return choices[common.ask(st.selectbox, CHOICE, "Norm set to obey", NO_NORMS, options=[*choices], **look)]


def ask_for_norms(common: Case, scenario: Scenario, notices: DeltaGenerator) -> Rulings | None:
    norms = held_sets(common).get(chosen(common))
    with notices:
        return if_it_fits(norms, scenario, "Your norm set is") if norms else None


def say_if_not_in_link(common: Case) -> None:
    choice = chosen(common.quiet)
    if choice == LOADED or choice in edits(common):
        st.caption(_NOT_IN_LINK, width=280)


def if_it_fits(rulings: Rulings, scenario: Scenario, they_are: str) -> Rulings | None:
    """Warns and returns None if the rulings name other sailors. The file is kept for a later scenario."""
    try:
        rulings.check_subjects(scenario.sailors)
    except InputError as error:
        warn(f"{they_are} not used here: {error.problem} Under Files, load that scenario or remove the file.")
        return None
    return rulings


def keep_rules(common: Case, choice: str, rules: tuple[Rule, ...]) -> None:
    """Gives the chosen set these rules, and puts that set in use. A built-in set is edited as a copy."""
    original = _originals(common).get(choice, Rulings(name=WRITTEN, rulings=()))
    if rules == original.rules:
        undo_edits(common, choice)
        return
    if choice in _BUILT_IN:
        original = original.replaced({"name": f"{choice} (edited)", "description": ""})
    _keep_edits(common, edits(common) | {choice: original.with_rules(rules)})
    common.set(CHOICE, _listed_as(common, choice))


def undo_edits(common: Case, choice: str) -> None:
    if choice in _BUILT_IN:
        common.set(CHOICE, choice)
    _keep_edits(common, {name: norms for name, norms in edits(common).items() if name != choice})


def _keep_edits(common: Case, edited: dict[str, Rulings]) -> None:
    common.set("edited_norms", edited, work="your rules" if edited else "")
