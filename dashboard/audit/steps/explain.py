"""The Why tab: explains the gap between two groups of the group column in view."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.criteria import short_name
from dashboard.audit.steps import ask_to_check, show_all
from dashboard.audit.workspace import Workspace
from fairness_core.audit.case import AuditCase
from fairness_core.audit.explanation.columns import barred_columns, default_features
from fairness_core.audit.explanation.compute import Explanation
from fairness_core.audit.explanation.fitting import MAX_FEATURES
from fairness_core.audit.explanation.options import Explaining, rates
from fairness_core.audit.explanation.step import EXPLAIN
from fairness_core.audit.labels import group_name
from fairness_core.render.blocks import Finding

BESIDE = True
_NEEDS_FEATURES = Finding(
    "This step needs features: what was known about each person when the decision was made.",
    "These data have no such columns. Add some to the file, such as income or years of experience, or try "
    "the sample “Lending (synthetic)”.",
)


def ask(work: Workspace) -> AuditCase | Finding:
    data, audited, by = work.data, work.audited, work.audit.by
    start, case = EXPLAIN.chosen(data.start) or data.explaining or Explaining(), work.case.within("explain")
    barred, usual = {*barred_columns(audited), *by}, default_features(audited)
    columns = [name for name in data.table.columns if name not in barred]
    saved = [name for name in data.present([*start.feature, *start.category]) if name in columns]
    if not (saved or set(columns) - set(data.present(audited.roles.group))):
        return _NEEDS_FEATURES
    metrics, labelled = rates(labelled=work.result.labelled), work.result.labelled
    first = Explaining().metric_for(audited.criteria, labelled=labelled)
    with work.row:
        features = case.field(
            start,
            "feature",
            widget=st.multiselect,
            default=saved if start.feature and saved else [*usual, *saved][:MAX_FEATURES],
            options=columns,
            max_selections=MAX_FEATURES,
            placeholder="Choose columns",
            select_all=False,
            wrap=True,
            width=900,
        )
        metric = case.field(
            start,
            "metric",
            widget=st.selectbox,
            default=start.metric if start.metric in metrics else first,
            options=metrics,
            format_func=short_name,
            width=150,
            help="The rate whose gap is explained.",
        )
        focus = _ask_for_focus(work, start)
        if not case.is_quiet:
            ask_to_check(audited, features)
    with work.foot:
        codes = case.field(
            start,
            "category",
            widget=st.multiselect,
            default=data.present(start.category),
            options=features,
            placeholder="None",
            select_all=False,
        )
    if not features:
        return Finding(
            "Choose the features.",
            "Features are what was known about each person when the decision was made.",
        )
    own = {"feature": features, "category": codes, "metric": metric, "by": by, "focus": focus}
    return EXPLAIN.added_to(audited, Explaining().replaced(own))


def draw(work: Workspace, result: Explanation, top: DeltaGenerator) -> None:
    show_all(EXPLAIN, work, result, top)


def _ask_for_focus(work: Workspace, start: Explaining) -> dict[str, str]:
    by = work.audit.by
    keys = {group_name(group.key): group.key for group in work.audit.groups}
    saved = group_name([work.data.saved_for(start.focus, column) or "" for column in by])
    name = work.case.pick_or_none(
        f"explain.focus.{group_name(by)}",
        "Group",
        saved if saved in keys else None,
        options=keys,
        none="Worst off",
        width=150,
        help="This group is compared with the best-off group, or with the reference group if you set one "
        "under More settings.",
    )
    return dict(zip(by, keys[name], strict=True)) if name else {}
