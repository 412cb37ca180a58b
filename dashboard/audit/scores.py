"""What the score does beyond one threshold: curves, ROC and AUC, calibration and distributions."""

import streamlit as st

from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import show
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.scores import present as scores
from fairness_core.audit.scores.options import Scoring, first_metric, movable
from fairness_core.audit.scores.step import SCORES
from fairness_core.render.blocks import Finding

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
    model = work.model
    if model.score is None:
        show(Finding("This step needs scores.", NEEDS_SCORES))
        return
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
    with row:
        metric = _ask_for_metric(work) if view == _THRESHOLDS else None
    result = work.run(SCORES, Scoring(metric=metric, intersection=len(work.audit.by) > 1))
    one = result.audits[work.place]
    if view == _THRESHOLDS:
        found, *charts = scores.across_thresholds(result, one)
        for place, (column, chart) in enumerate(zip(st.columns(2), charts, strict=True)):
            with column:
                show(chart, key=f"scores:{place}")
        fold = st.expander("Tables of every threshold and metric", key="scores-tables", on_change="rerun")
        if fold.open:
            with fold:
                show(scores.bps_sheet(one), scores.sweep_sheet(result, one))
    else:
        if view == _ROC:
            found, chart, sheet = scores.ranking(result, one)
        elif view == _CALIBRATION:
            found, chart, sheet = scores.calibration(result, one)
        else:
            found, chart, sheet = scores.distribution(result, one)
        show(chart, sheet, key="scores")
    with top:
        show(found)
    st.caption(scores.METHOD.text)


def _ask_for_metric(work: Workspace) -> str:
    first = first_metric(work.settings.criteria, labelled=work.result.labelled)
    chosen = work.controls.ask(
        st.selectbox,
        "scores.metric",
        "Metric",
        first,
        options=movable(labelled=work.result.labelled),
        format_func=lambda name: METRICS[name].title,
        label_visibility="collapsed",
        width=300,
    )
    return chosen or first
