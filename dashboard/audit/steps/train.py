"""The Train tab: trains a fairer model for the group column in view."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.criteria import short_name
from dashboard.audit.steps import ask_to_check
from dashboard.audit.training_runs import Wanted, runs_of
from dashboard.audit.workspace import Data, Workspace
from dashboard.shared.blocks import explain, explained, show, warn
from dashboard.shared.case import Case
from dashboard.shared.files import ask_for_table
from dashboard.shared.text import literal
from dashboard.shared.visit import page_of
from dashboard.shared.waiting import show_job
from fairness_core.audit.case import AuditCase
from fairness_core.audit.halves import headcount
from fairness_core.audit.people import People
from fairness_core.audit.scores.options import first_metric, movable
from fairness_core.audit.training import present, words
from fairness_core.audit.training.columns import MAX_FEATURES, barred_columns, default_features
from fairness_core.audit.training.fitting import check_size
from fairness_core.audit.training.options import Training
from fairness_core.audit.training.record import record_of
from fairness_core.audit.training.result import TrainedModel
from fairness_core.audit.training.step import TRAIN
from fairness_core.base.prose import counted
from fairness_core.learning.rule import Rule
from fairness_core.render.blocks import Finding
from fairness_core.render.spreadsheets import to_csv

BESIDE = True
_WORTH_A_WAIT = 2.0  # seconds. A shorter run is shown directly, without a progress bar.
_NEEDS_FEATURES = Finding(
    "This step needs features: what was known about each person before the decision.",
    "Choose them below. If these data have none, try the sample “Lending (synthetic)”.",
)
_NOT_YET = Finding(
    "No model has been trained with these settings.",
    "A model is trained on 60% of the people and tested once on the rest. Choose the settings first. Every "
    "test counts as an attempt, and the guarantee does not hold if you try until one passes.",
)
_RUNNING = Finding("A model is being trained.", "You can use the other steps while you wait.")


class Tab(NamedTuple):
    """What the step needs from the page. It needs no audit, so it also works on data without decisions."""

    data: Data
    audited: AuditCase
    by: tuple[str, ...]
    people: People
    row: AbstractContextManager[Any]
    foot: AbstractContextManager[Any]


def ask(work: Workspace) -> AuditCase | Finding:
    return ask_on(
        Tab(work.data, work.audited, work.audit.by, work.audited.grid().people, work.row, work.foot)
    )


def ask_on(tab: Tab) -> AuditCase | Finding:
    if isinstance(own := _ask_for_settings(tab), Finding):
        return own
    case, wanted = tab.data.case, Wanted.of(tab.audited, own)
    check_size(headcount(tab.people), len(own.feature), own.model)
    runs = runs_of(case)
    runs.collect(wanted)
    if not (runs.has(wanted) or case.is_quiet):
        with tab.foot:
            _run(case, wanted, own)
    if not runs.has(wanted):
        hold = runs.hold_on(wanted)
        return _RUNNING if hold and (hold.active or hold.complete) else _NOT_YET
    saved = (TRAIN.chosen(tab.data.start) or own).attempts
    return TRAIN.added_to(
        tab.audited, own.replaced({"attempts": tuple(dict.fromkeys(saved + runs.attempts))})
    )


def _ask_for_settings(tab: Tab) -> Training | Finding:
    data, audited = tab.data, tab.audited
    start, case = TRAIN.chosen(data.start) or data.training or Training(), tab.data.case.within("train")
    barred = barred_columns(audited)
    columns = [name for name in data.table.columns if name not in barred]
    usual = data.present(start.feature) or default_features(audited)
    several: dict[str, Any] = {"placeholder": "Choose", "select_all": False, "wrap": True}
    metrics = start.require or audited.criteria.require or [first_metric(audited.criteria, labelled=True)]
    with tab.row:
        look: dict[str, Any] = {"options": movable(labelled=True), "format_func": short_name, "width": 360}
        metrics = case.ask(st.multiselect, "metrics", "Require parity of", list(metrics), **look, **several)
        require = {metric: _ask_for_bps(tab, metric, start.require.get(metric)) for metric in metrics}
        limits = {"min_value": min(0.001, start.delta), "max_value": max(0.5, start.delta), "step": 0.01}
        delta = case.field(start, "delta", width=175, **limits)
        model = case.field(start, "model", widget=st.selectbox, width=215)
    with tab.foot:
        default = [name for name in usual if name in columns][:MAX_FEATURES]
        look = {"default": default, "options": columns, "max_selections": MAX_FEATURES}
        wide, narrow = case.columns([4, 1])
        with wide:
            features = case.field(start, "feature", widget=st.multiselect, **look, **several)
            if not case.is_quiet:
                ask_to_check(audited, features)
            label = "Train the alternatives too"
            alternatives = case.field(start, "alternatives", widget=st.toggle, label=label)
        with narrow:
            seed = case.field(start, "seed")
    if not features:
        return _NEEDS_FEATURES
    if not require:
        return Finding(
            "Choose a metric to require.", "A certificate shows that the metric's BPS is high enough."
        )
    own = {"by": tab.by, "feature": features, "require": require, "model": model, "delta": delta}
    return Training().replaced(own | {"seed": seed, "alternatives": alternatives})


def _ask_for_bps(tab: Tab, metric: str, saved: float | None) -> float:
    """Asks for a required BPS. It follows the metric's target until the visitor sets it."""
    bps = float(tab.audited.criteria.target_for(metric) if saved is None else saved)
    limits: dict[str, Any] = {"min_value": 0.0, "max_value": 100.0, "step": 1.0, "format": "%g", "width": 165}
    return tab.data.case.ask(
        st.number_input, f"train.{metric}", f"{short_name(metric)} BPS at least", bps, **limits
    )


def _run(case: Case, wanted: Wanted, own: Training) -> None:
    """Starts or shows the run. It starts unasked only if it is quick: a sample's first, or a refit."""
    runs = runs_of(case)
    is_first_on_sample = not case.private and runs.latest is None and own.model == "logistic"
    if not runs.hold_on(wanted) and (is_first_on_sample or runs.has_base(wanted)):
        runs.start(case, wanted)
    hold, deadline = runs.hold_on(wanted), time.monotonic() + _WORTH_A_WAIT
    while hold and hold.active and time.monotonic() < deadline:
        time.sleep(0.02)
    is_active = hold and hold.active
    runs.collect(wanted)
    if runs.has(wanted):
        return
    if hold and is_active:
        show_job(hold, 0, "A cancelled run tests nothing, so it does not count as an attempt.")
        return
    if hold and hold.job.error:
        explain(hold.job.error)
    if st.button("Train and test", type="primary", icon=":material/play_arrow:"):
        runs.start(case, wanted)
        st.rerun()
    if runs.latest and runs.latest[1].active:
        st.caption("A run with the earlier settings is still going. Starting a new run cancels it.")


def draw(work: Workspace, result: TrainedModel, top: DeltaGenerator) -> None:
    show_result(work.case, result, top, work.picture, work.foot, work.result.warnings)


def show_result(
    case: Case,
    result: TrainedModel,
    top: DeltaGenerator,
    picture: AbstractContextManager[Any],
    foot: AbstractContextManager[Any],
    said: Sequence[str] = (),
) -> None:
    """`said` are the warnings that the audit has already given."""
    with top:
        show(words.finding(result))
    charts = present.charts(result)
    with picture:
        show(*charts[:1], key="train")
    warn(*(warning for warning in result.warnings if warning not in said))
    show(*charts[1:])
    with foot:
        _take_away(case, result)
        show(*present.sheets(result), key="train")
        st.caption(literal(words.method(result).text))


def _take_away(case: Case, result: TrainedModel) -> None:
    results = list(runs_of(case).finished.values())
    st.subheader("Downloads", anchor=False)
    with st.container(horizontal=True):
        _offer("Download the record of alternatives", lambda: record_of(results), "record-of-alternatives")
        if result.model and (coefficients := result.model.coefficients) is not None:
            _offer("Download the coefficients", lambda: coefficients, "coefficients")
    if result.model:
        _decide(case, result.model)


def _decide(case: Case, model: Rule) -> None:
    """Decides on an uploaded file. It has its own Case, so that removing it keeps the trained model."""
    holder = page_of("audit").private(f"new people for {case.name}")
    case.on_drop("new people", holder.drop)
    label = "Upload new people with the same features, to get the model's decisions"
    if (table := ask_for_table(holder, label)) is None:
        return
    with explained(stop=False):
        decided = holder.remember("decisions", (table.key, model), lambda: model.decide(table), most=1)
        share = f"{decided.positive:,} of {counted(len(decided.frame))}"
        st.markdown(f"The decision is positive for {share}.{literal(decided.rows.reasons)}")
        warn(*decided.warnings)
        _offer("Download the predictions", lambda: decided.frame, "predictions")


def _offer(label: str, frame: Callable[[], pd.DataFrame], name: str) -> None:
    look: dict[str, Any] = {"on_click": "ignore", "icon": ":material/download:"}
    st.download_button(label, lambda: to_csv(frame()), f"{name}.csv", "text/csv", **look)
