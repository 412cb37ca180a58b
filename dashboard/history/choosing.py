"""Asks what a window must achieve. The paper's results and a run both use these controls."""

from collections.abc import Mapping, Sequence

import streamlit as st

from dashboard.shared.case import Case
from fairness_core.audit.comparison.choice import DEFAULT_METRICS
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.options import Criteria, Ranking

_IN_SIGHT = ("fpr", "fnr")


def ask_for_error_rates(case: Case, rest: Criteria, required: Mapping[str, int]) -> Criteria:
    """Draws the two sliders that are always visible, and adds their values to `rest`."""
    return Criteria(require=_require(case, _IN_SIGHT, required) | rest.require)


def ask_for_the_rest(case: Case, metrics: Sequence[str]) -> tuple[Criteria, Ranking]:
    ranked = case.field(
        Ranking(metric=DEFAULT_METRICS),
        "metric",
        widget=st.multiselect,
        name="rank",
        options=list(metrics),
        format_func=lambda metric: METRICS[metric].short,
        placeholder="The required metrics",
        select_all=False,
    )
    slider: dict = {"widget": st.slider, "max_value": 20.0, "step": 0.1}
    in_points = {"label": "Accuracy tolerance, points", "default": 100 * Ranking().tolerance}
    points = case.field(Ranking, "tolerance", **slider, **in_points)
    require = _require(case, [metric for metric in metrics if metric not in _IN_SIGHT], {})
    return Criteria(require=require), Ranking(metric=ranked, tolerance=round(points / 100, 12))


def _require(case: Case, metrics: Sequence[str], required: Mapping[str, int]) -> dict[str, float]:
    asked = {}
    for metric in metrics:
        about, start = METRICS[metric], required.get(metric, 0)
        label = f"Required {about.in_text} BPS"
        help = (
            f"The lowest Bias Parity Score (BPS) that you accept for the {about.name} ({about.meaning}). The "
            "BPS is the lowest group's rate as a percentage of the highest group's rate. 0 means no "
            "requirement."
        )
        if bps := case.ask(st.slider, metric, label, start, min_value=0, max_value=100, help=help):
            asked[metric] = bps
    return asked
