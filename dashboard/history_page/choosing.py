"""What the visitor requires of a window, for the paper's results and for a run alike."""

from collections.abc import Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.widgets.controls import Controls
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.ranking import DEFAULT_METRICS
from fairness_core.audit.settings import Criteria, Ranking

_IN_SIGHT = ("fpr", "fnr")


def ask_for_choice(
    controls: Controls, metrics: Sequence[str], folded: DeltaGenerator, required: Mapping[str, int]
) -> tuple[Criteria, Ranking]:
    """The two error rates' sliders go where this is called, and the rest in `folded`."""

    def require(metric: str) -> int:
        about = METRICS[metric]
        return controls.ask(
            st.slider,
            metric,
            f"Required {about.in_text} BPS",
            required.get(metric, 0),
            min_value=0,
            max_value=100,
            help=f"The least Bias Parity Score that you accept for the {about.name}: {about.meaning}. "
            "The score is 100 times the lowest group's rate over the highest's. 0 requires nothing.",
        )

    asked = {metric: require(metric) for metric in _IN_SIGHT}
    with folded:
        ranked = controls.ask(
            st.multiselect,
            "rank",
            "Rank on",
            list(DEFAULT_METRICS),
            options=list(metrics),
            format_func=lambda metric: METRICS[metric].short,
            placeholder="The required metrics",
            select_all=False,
            help="Of the windows that qualify, the one whose lowest BPS over these is highest wins.",
        )
        points = controls.ask(
            st.slider,
            "tolerance",
            "Accuracy tolerance, points",
            2.0,
            min_value=0.0,
            max_value=20.0,
            step=0.1,
            format="%g",
            help="How much less accurate than the best a window may be.",
        )
        asked |= {metric: require(metric) for metric in metrics if metric not in _IN_SIGHT}
    criteria = Criteria(require={metric: bps for metric, bps in asked.items() if bps})
    return criteria, Ranking(metric=ranked, tolerance=round(points / 100, 12))
