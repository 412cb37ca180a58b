"""Certifying a threshold for the attribute in view."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.criteria import set_threshold, short_name
from dashboard.audit.steps import warn_of_more
from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import show, side_by_side
from dashboard.shared.text import literal
from fairness_core.audit.case import AuditCase
from fairness_core.audit.certificate import present
from fairness_core.audit.certificate.compute import PER_GROUP_NOTE, Certificate
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.certificate.step import CERTIFY
from fairness_core.audit.scores.options import first_metric, movable
from fairness_core.render.blocks import Finding


def ask(work: Workspace) -> AuditCase | Finding:
    start, criteria = CERTIFY.chosen(work.data.start) or Certifying(), work.audited.criteria
    case, require = work.case.within("certify"), {}
    with work.row:
        for metric in case.ask(
            st.multiselect,
            "metrics",
            "Require parity of",
            list(start.require or criteria.require or [first_metric(criteria, labelled=True)]),
            options=movable(labelled=True),
            format_func=short_name,
            placeholder="Choose metrics",
            select_all=False,
            width=270,
        ):
            require[metric] = _ask_for_bps(work, metric, start.require.get(metric))
        limits = {"min_value": min(0.001, start.delta), "max_value": max(0.5, start.delta), "step": 0.01}
        delta = case.field(start, "delta", width=165, **limits)
        per_group = case.field(start, "per_group", widget=st.toggle, help=PER_GROUP_NOTE)
    with work.foot:
        seed = case.field(start, "seed", width=180)
    if not require:
        return Finding("Choose a metric to require.", "A certificate shows that its BPS is high enough.")
    own = {"by": work.audit.by, "require": require, "delta": delta, "per_group": per_group, "seed": seed}
    return CERTIFY.added_to(work.audited, start.replaced(own))


def draw(work: Workspace, result: Certificate, top: DeltaGenerator) -> None:
    with top:
        show(present.finding(result))
    side_by_side(*present.charts(result), key="certify")
    warn_of_more(work, result)
    if result.thresholds and result.candidate and not result.per_group:
        cut = result.candidate.others
        help = "Sets the threshold for the other steps and the report. More settings brings back the slider."
        if st.button("Audit at this threshold", disabled=work.result.threshold == cut, help=help):
            set_threshold(work.case.within(work.result.model), cut)
            st.rerun()  # of the whole page, since the way is asked outside the sliders' fragment
    show(*present.sheets(result), key="certify")
    st.caption(literal(present.method(result).text))


def _ask_for_bps(work: Workspace, metric: str, saved: float | None) -> float:
    """It follows the metric's target, unless it was saved as something else."""
    bps = work.audited.criteria.target_for(metric)
    if saved is not None and saved != work.data.start.criteria.target_for(metric):
        bps = saved
    # The default is in the name, so that a new target replaces whatever was typed here.
    prefix, name = f"certify.{metric}.", f"certify.{metric}.{bps:g}"
    for earlier in [one for one in work.case.contents.answers if one.startswith(prefix) and one != name]:
        work.case.forget(earlier)
    limits: dict[str, Any] = {"min_value": 0.0, "max_value": 100.0, "step": 1.0, "format": "%g", "width": 175}
    return work.case.ask(st.number_input, name, f"{short_name(metric)} BPS at least", float(bps), **limits)
