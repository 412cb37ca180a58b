"""Asks what the decision is for, and lets the visitor change all that this sets."""

from typing import Any

import streamlit as st

from dashboard.audit.criteria import SEVERAL, short_name
from dashboard.audit.workspace import Data
from dashboard.shared.case import Case
from fairness_core.audit.metrics import available
from fairness_core.audit.purposes import PURPOSES
from fairness_core.audit.roles import Roles

_SIDES = {False: "The good outcome", True: "The bad outcome"}


def for_the_guesser(case: Case) -> dict[str, Any]:
    """Returns the purpose for the guesser, until the visitor has said which outcome is favourable."""
    return {"purpose": case.answer("purpose")} if case.answer("outcome") is None else {}


def ask_for_purpose(data: Data) -> dict[str, Any]:
    """Asks for the purpose, and which outcome is favourable."""
    case, start = data.case, data.start.criteria

    def start_afresh() -> None:
        for name in ("outcome", "lead", "law_tables"):
            case.forget(name)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        purpose = case.field(
            start,
            "purpose",
            widget=st.pills,
            label="**What is the decision for?**",
            required=True,
            lasting=data.is_guessed,
            wrap=True,
            on_change=start_afresh,
        )
        adverse = start.adverse
        if purpose and purpose != start.purpose:  # a name such as `rejected` still sets the direction
            adverse = PURPOSES[purpose].adverse or (start.adverse and not start.purpose)
        adverse = case.field(
            start,
            "adverse",
            widget=st.selectbox,
            name="outcome",
            default=adverse,
            options=list(_SIDES),
            format_func=_SIDES.get,
            help="Being selected means getting a positive decision. That is a good (favourable) outcome if "
            "it means being hired. It is a bad (adverse) outcome if it means being rated high-risk, or "
            "predicted to default. Impact ratios always compare the favourable outcome.",
            width=190,
        )
    return {"purpose": purpose, "adverse": adverse}


def ask_for_what_it_sets(data: Data, roles: Roles, answers: dict[str, Any]) -> dict[str, Any]:
    case, start, labelled = data.case, data.start.criteria, bool(roles.label)
    is_new = answers["purpose"] != start.purpose
    sets = PURPOSES[answers["purpose"]].sets if answers["purpose"] and is_new else {}
    usual = start.replaced(sets | answers | {"lead": (), "require": {}})
    its_own = list(usual.leading(labelled=labelled))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        lead = case.field(
            start,
            "lead",
            widget=st.multiselect,
            default=list(() if is_new else start.lead) or its_own,
            options=available(labelled),
            format_func=short_name,
            placeholder="The purpose's main metrics" if its_own else "All metrics",
            width=380,
            **SEVERAL,
        )
        is_linked = bool(roles.tier or case.answer("law"))
        law_tables = case.field(
            start, "law_tables", default=usual.law_tables or is_linked, disabled=bool(roles.probable)
        )
        help = (
            "Offers more steps under Look closer: Selection, even if the selection rate is not a main "
            "metric, and Amounts, Classes and Over time, even if no column seems to fit them."
        )
        case.ask(st.checkbox, "every_step", "Every step", False, help=help, disabled=bool(roles.probable))
    return {"lead": () if lead == its_own else lead, "law_tables": law_tables}
