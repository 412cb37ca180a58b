"""What the score does beyond one threshold: curves, ROC and AUC, calibration and distributions."""

import streamlit as st

from dashboard.audit_page.workspace import Workspace
from dashboard.widgets.blocks import show
from fairness_core.audit.curves import Curves
from fairness_core.audit.metrics import METRICS
from fairness_core.report.audit import scores
from fairness_core.report.document import Finding

NEEDS_SCORES = (
    "These data give decisions alone. If the file has the scores behind them, open the columns, set “Each "
    "row gives” to “A score” and choose the column."
)
NEEDS_LABELS = "If the file has what really happened, open the columns and choose a true label column."
_THRESHOLDS, _ROC, _CALIBRATION, _DISTRIBUTIONS = _VIEWS = (
    "Thresholds",
    "ROC and AUC",
    "Calibration",
    "Distributions",
)


def draw(work: Workspace) -> None:
    model, criteria, cut = work.model, work.settings.criteria, work.result.threshold
    if model.score is None:
        show(Finding("This step needs scores.", NEEDS_SCORES))
        return
    curves = work.remember("curves", work.place, lambda: Curves(model, work.place))
    top, row = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with row:
        view = work.controls.ask(
            st.segmented_control,
            "scores.view",
            "View",
            _THRESHOLDS,
            options=_VIEWS,
            required=True,
            label_visibility="collapsed",
        )
    if view in (_ROC, _CALIBRATION) and not work.result.labelled:
        with top:
            show(Finding("This view needs true labels.", NEEDS_LABELS))
        return
    if view == _THRESHOLDS:
        with row:
            metric = _ask_for_metric(work)
        found, *charts = scores.across_thresholds(curves, criteria, metric, cut)
        for place, (column, chart) in enumerate(zip(st.columns(2), charts, strict=True)):
            with column:
                show(chart, key=f"scores:{place}")
        fold = st.expander("Tables of every threshold and metric", key="scores-tables", on_change="rerun")
        if fold.open:
            with fold:
                show(scores.bps_sheet(curves, criteria), scores.sweep_sheet(curves, criteria, metric))
    else:
        if view == _ROC:
            found, chart, sheet = scores.ranking(curves, criteria, model.counts(cut).tallies[work.place])
        elif view == _CALIBRATION:
            found, chart, sheet = scores.calibration(curves, criteria)
        else:
            found, chart, sheet = scores.distribution(curves, criteria, cut)
        show(chart, sheet, key="scores")
    with top:
        show(found)
    st.caption(scores.method(model).text)


def _ask_for_metric(work: Workspace) -> str:
    first = scores.first_metric(work.model, work.settings.criteria)
    chosen = work.controls.ask(
        st.selectbox,
        "scores.metric",
        "Metric",
        first,
        options=scores.movable(work.model.people),
        format_func=lambda name: METRICS[name].title,
        label_visibility="collapsed",
        width=300,
    )
    return chosen or first
