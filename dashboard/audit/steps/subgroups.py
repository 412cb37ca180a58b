"""The search for hidden subgroups, over the group columns and any others."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.criteria import short_name
from dashboard.audit.roles import written_edges
from dashboard.audit.steps import show_all
from dashboard.audit.workspace import Workspace
from dashboard.shared.text import literal
from fairness_core.audit.case import AuditCase
from fairness_core.audit.reading import MAX_ATTRIBUTES
from fairness_core.audit.scores.options import first_metric, movable
from fairness_core.audit.subgroups.compute import Search
from fairness_core.audit.subgroups.options import Searching
from fairness_core.audit.subgroups.step import SUBGROUPS
from fairness_core.render.blocks import Finding


def ask(work: Workspace) -> AuditCase | Finding:
    data, roles, case = work.data, work.audited.roles, work.case.within("subgroups")
    start, metrics = SUBGROUPS.chosen(data.start) or Searching(), movable(labelled=work.result.labelled)
    first = first_metric(work.audited.criteria, labelled=work.result.labelled)
    amounts = (
        roles.label,
        roles.count,
        roles.weight,
        roles.selected,
        roles.total,
        roles.person,
        roles.join_on,
    )
    used = data.present([*roles.models, *filter(None, amounts)])
    with work.row:
        attributes = case.ask(
            st.multiselect,
            "columns",
            "Columns to search",
            data.present(start.attributes or roles.group),
            options=[name for name in data.columns if name not in used],
            max_selections=MAX_ATTRIBUTES,
            placeholder="Choose columns",
            select_all=False,
            help="Add any column that describes people, such as age or district.",
        )
        metric = case.field(
            start,
            "metric",
            widget=st.selectbox,
            default=start.metric if start.metric in metrics else first,
            options=metrics,
            format_func=short_name,
            width=170,
            help="A subgroup is worse off if it has more errors or fewer favourable outcomes. Without true "
            "labels, only the selection rate can be searched.",
        )
        bands = {name: edges for name in attributes if (edges := _ask_for_bands(work, start, name))}
    with work.foot:
        seed = case.field(start, "seed", width=180)
    if not attributes:
        return Finding("Choose the columns to search.", "Combinations of up to three of them are tried.")
    own = {"attributes": attributes, "bands": bands, "metric": metric, "seed": seed}
    return SUBGROUPS.added_to(work.audited, start.replaced(own))


def draw(work: Workspace, result: Search, top: DeltaGenerator) -> None:
    show_all(SUBGROUPS, work, result, top)
    if result.metric in ("selection_rate", "treatment_equality"):
        outcome = "adverse" if work.audited.criteria.adverse else "favourable"
        st.caption(f"A positive decision counts as the {outcome} outcome. You can change this under Data.")


def _ask_for_bands(work: Workspace, start: Searching, name: str) -> str:
    """Asks for the bands of a numeric column, unless the audit already splits it into bands."""
    data = work.data
    saved, guess = data.saved_for(start.bands, name), data.edges(name)
    if data.saved_for(work.audited.roles.bands, name) or (saved is None and guess is None):
        return ""
    return work.case.ask(
        st.text_input,
        f"subgroups.bands.{name}",
        f"Split {literal(name)} at",
        written_edges(saved or guess),
        placeholder="No bands",
        width=140,
        help="Each number starts a band, such as 25, 45, 65. Leave this empty to search each value "
        "separately.",
    ).strip()
