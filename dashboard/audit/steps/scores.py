"""The Scores tab: curves by threshold, ROC and AUC, calibration and distributions."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.steps import NEEDS
from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import show, side_by_side
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from fairness_core.audit.case import AuditCase
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.scores import present
from fairness_core.audit.scores.compute import ScoreAudit
from fairness_core.audit.scores.options import Scoring, first_metric, movable
from fairness_core.audit.scores.step import SCORES

_THRESHOLDS = "Thresholds"
_OTHER_VIEWS = {
    "ROC and AUC": present.ranking,
    "Calibration": present.calibration,
    "Distributions": present.distribution,
}


def ask(work: Workspace) -> AuditCase:
    start, labelled = SCORES.chosen(work.data.start) or Scoring(), work.result.labelled
    case, first = work.case.within("scores"), first_metric(work.audited.criteria, labelled=labelled)
    with work.row:
        metric = (case if _ask_for_view(work.case) == _THRESHOLDS else case.quiet).field(
            start,
            "metric",
            widget=st.selectbox,
            default=start.metric if start.metric in movable(labelled=labelled) else first,
            options=movable(labelled=labelled),
            format_func=lambda name: METRICS[name].title,
            label_visibility="collapsed",
            width=300,
        )
    is_crossed = start.intersection or len(work.audit.by) > 1
    return SCORES.added_to(
        work.audited, Scoring(metric=None if metric == first else metric, intersection=is_crossed)
    )


def draw(work: Workspace, result: ScoreAudit, top: DeltaGenerator) -> None:
    view, one = _OTHER_VIEWS.get(_ask_for_view(work.case.quiet)), result.audits[work.place]
    if view is None:
        found, *charts = present.across_thresholds(result, one)
        side_by_side(*charts, key="scores")
        with (fold := st.expander("Tables of every threshold and metric", key="sweep", on_change="rerun")):
            if fold.open:
                show(present.bps_sheet(one), present.sweep_sheet(result, one))
    elif result.labelled or view is present.distribution:
        found, chart, sheet = view(result, one)
        show(chart, sheet, key="scores")
    else:
        found = NEEDS["label"]
    with top:
        show(found)
    own = (warning for warning in result.warnings if warning not in work.audited.model().people.warnings)
    st.caption(literal(" ".join([present.METHOD.text, *own])))


def _ask_for_view(case: Case) -> str:
    look: dict[str, Any] = {"options": [_THRESHOLDS, *_OTHER_VIEWS], "label_visibility": "collapsed"}
    return case.ask(st.selectbox, "scores.view", "View", _THRESHOLDS, width=200, **look)
