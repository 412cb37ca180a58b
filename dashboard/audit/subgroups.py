"""The search for hidden subgroups, over the group columns and any others."""

import streamlit as st

from dashboard.audit.certify import ask_for_seed
from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import explained, show
from dashboard.shared.text import literal
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.reading import MAX_ATTRIBUTES
from fairness_core.audit.scores.options import first_metric, movable
from fairness_core.audit.subgroups import present as subgroups
from fairness_core.audit.subgroups.options import Searching
from fairness_core.audit.subgroups.step import SUBGROUPS
from fairness_core.render.blocks import Bullets, Finding


def draw(work: Workspace) -> None:
    work.taken()["subgroups"] = None
    start, top = SUBGROUPS.chosen(work.data.start) or Searching(), st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        attributes = _ask_for_attributes(work, start)
        metric = _ask_for_metric(work, start)
        bands = _ask_for_bands(work, start, attributes)
    results = st.container()
    seed = ask_for_seed(work, "subgroups", start.seed)
    if not attributes:
        with top:
            show(Finding("Choose the columns to search.", "Combinations of up to three of them are tried."))
        return
    result = None
    with top, explained(stop=False):
        searching = start.replaced({"attributes": attributes, "bands": bands, "metric": metric, "seed": seed})
        result = work.run(SUBGROUPS, searching)
        work.taken()["subgroups"] = searching
        show(subgroups.finding(result))
    if result is None:
        return
    with results:
        show(
            *subgroups.present(result)[1:-1],
            *[Bullets(result.warnings)] * bool(result.warnings),
            key="subgroups",
        )
        if metric in ("selection_rate", "treatment_equality"):
            outcome = "bad" if work.settings.criteria.adverse else "favourable"
            st.caption(
                f"A positive decision is taken to be the {outcome} outcome. Change that under Selection."
            )
        st.caption(literal(subgroups.method(result).text))


def _ask_for_attributes(work: Workspace, start: Searching) -> list[str]:
    data, roles = work.data, work.settings.roles
    amounts = (
        roles.label,
        roles.count,
        roles.weight,
        roles.selected,
        roles.total,
        roles.person,
        roles.join_on,
    )
    used = data.present([*roles.prediction, *roles.score, *filter(None, amounts)])
    options = [name for name in data.columns if name not in used]
    return work.controls.ask(
        st.multiselect,
        "subgroups.columns",
        "Columns to search",
        [name for name in data.present(start.attributes or roles.group) if name in options],
        options=options,
        max_selections=MAX_ATTRIBUTES,
        placeholder="Choose columns",
        select_all=False,
        help="Add any column that describes people, such as age or district.",
    )


def _ask_for_metric(work: Workspace, start: Searching) -> str:
    options = movable(labelled=work.result.labelled)
    first = (
        start.metric
        if start.metric and start.metric in options
        else first_metric(work.settings.criteria, labelled=work.result.labelled)
    )
    chosen = work.controls.ask(
        st.selectbox,
        "subgroups.metric",
        "Worst treated on",
        first,
        options=options,
        format_func=lambda name: METRICS[name].short,
        width=160,
        help="Worse means more errors, or fewer favourable decisions. Without true labels, only the "
        "selection rate can be searched.",
    )
    return chosen or first


def _ask_for_bands(work: Workspace, start: Searching, attributes: list[str]) -> dict[str, str]:
    """For the numeric columns that the audit itself does not already cut."""
    data, bands = work.data, {}
    for name in attributes:
        saved, guess = data.saved_for(start.bands, name), data.edges(name)
        if data.saved_for(work.settings.roles.bands, name) or (saved is None and guess is None):
            continue
        bands[name] = work.controls.ask(
            st.text_input,
            f"subgroups.bands.{name}",
            f"Cut {literal(name)} at",
            ", ".join(f"{edge:.12g}" for edge in saved or guess or ()),
            placeholder="No bands",
            width=140,
            help="Each number starts a band: 25, 45, 65. Empty keeps each value apart.",
        )
    return {name: edges for name, edges in bands.items() if edges.strip()}
