"""The results of a run, judged with the current values of the sliders."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import streamlit as st

from dashboard.audit.data import open_in_audit
from dashboard.history.choosing import ask_for_error_rates, ask_for_the_rest
from dashboard.history.runs import Experiment
from dashboard.shared.blocks import explained, show
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from dashboard.shared.turns import fragment
from dashboard.shared.waiting import progress_bar
from fairness_core.audit.comparison.options import Rivals
from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.options import Criteria, Details
from fairness_core.audit.settings import Settings
from fairness_core.base.progress import watched
from fairness_core.history.comparison import THRESHOLD, HeldOutScores, WindowComparison
from fairness_core.history.present import choice, comparison
from fairness_core.history.rechoosing import Chooser
from fairness_core.render.blocks import Bullets, Code
from fairness_core.render.html import to_html
from fairness_core.render.spreadsheets import to_csv
from fairness_core.tables import Categories, Table, Upload

_METRICS = [metric for metric in METRICS if metric != "base_rate"]
_CELLS_AT_A_TIME, _CELLS_WITHOUT_PROGRESS = 300_000, 2_000_000
_IS_ADVERSE = {
    "A favourable outcome, such as being hired": False,
    "An adverse outcome, such as being rated high-risk": True,
}
_VIEWS = ("Windows ranked", "By group", "Spread over repeats", "Predictions", "Method and notes")


def draw(case: Case, experiment: Experiment, scores: Mapping[int, np.ndarray]) -> None:
    headline = st.container()
    side, *pictures = st.columns([1, 2.5, 1.6], gap="medium")
    with side:
        sliders, groups, folded = st.container(), st.container(), st.expander("More requirements")
    with folded:
        rest, ranking = ask_for_the_rest(case, _METRICS)
    with groups:
        keep = _ask_for_groups(case, experiment.records.groups)
    tabs, opened = case.tabs("view", _VIEWS)
    key = (experiment, tuple(sorted(scores)), repr(keep))

    def compare(criteria: Criteria) -> WindowComparison:
        def start() -> Chooser:
            test = partial(HeldOutScores, experiment.records, experiment.training, scores, keep)
            return Chooser(case.remember("scores", key, test), criteria, ranking, progress)

        with progress_bar() as progress:
            chooser = case.remember("chooser", (key, tuple(criteria.require), ranking.metric), start)
            return chooser.compare(criteria, ranking, progress)

    @fragment
    def follow_the_sliders() -> None:
        criteria = ask_for_error_rates(case, rest, {})
        with headline, explained():
            result = compare(criteria)
            show(comparison.finding(result))
        for cell, chart in zip(pictures, comparison.charts(result, height=310), strict=True):
            with cell:
                show(chart)
        with tabs[opened]:
            _draw_view(opened, case, experiment.table, result, criteria)
            if result.warnings:
                st.markdown("**Notes on this result**")
                show(Bullets(result.warnings))

    with sliders:
        follow_the_sliders()


def _draw_view(view: str, case: Case, table: Table, result: WindowComparison, criteria: Criteria) -> None:
    match view:
        case "Windows ranked":
            show(*choice.ranking_with_reasons(result.choice))
        case "By group":
            _by_group(case, result)
        case "Spread over repeats":
            show(comparison.spread_sheet(result))
        case "Predictions":
            _take_away(case, table, result, criteria)
        case "Method and notes":
            _method(table, result)


def _ask_for_groups(case: Case, groups: Sequence[Categories]) -> dict[str, list[str]]:
    meaning = "The models are trained on every group, so you can change this choice without a new run."
    keep = {
        group.name: case.ask(
            st.multiselect,
            f"keep.{group.name}",
            f"Compare in {literal(group.name)}",
            [],
            options=group.names,
            placeholder=f"All {len(group.names)} groups",
            select_all=False,
            help=meaning,
        )
        for group in groups
        if len(group.names) > 2
    }
    return {name: values for name, values in keep.items() if values}


def _by_group(case: Case, result: WindowComparison) -> None:
    titles = {metric: METRICS[metric].title for metric in METRICS}
    metric = case.ask(
        st.selectbox, "metric", "Metric", "fpr", options=list(titles), format_func=titles.get, width=360
    )
    show(*(comparison.metric_sheet(result, metric, place) for place in range(len(result.models[0].audits))))


def _method(table: Table, result: WindowComparison) -> None:
    show(comparison.method(result), comparison.rows_sheet(result))
    st.markdown("**This command gives the same numbers**")
    layout = {name: value for name, value in vars(table.asked).items() if value not in (None, "")}
    show(Code(comparison.command(result, table.name, layout), "shell"))


def _take_away(case: Case, table: Table, result: WindowComparison, criteria: Criteria) -> None:
    windows = [model.name for model in result.models]
    stem = ("history" if case.private else "synthetic-history") + "-partial" * bool(result.missing)
    name = f"{stem}-predictions.csv"
    st.markdown(
        "The predictions have one row for each test record of each repeat, with every window's decision and "
        "score."
    )
    adverse = _ask_if_adverse(case, result) if case.private else True  # the sample predicts a conviction
    with st.container(horizontal=True, vertical_alignment="bottom"):
        best = result.selected or windows[0]
        window = case.ask(st.selectbox, "audited", "Window to audit", best, options=windows, width=160)
        help = (
            f"Audits this window's scores at a threshold of {THRESHOLD}, and compares the other windows with "
            "it. This replaces any predictions that you sent there before. Your own upload there is kept."
        )
        is_opened = st.button("Open in the audit", type="primary", help=help, disabled=adverse is None)
    if is_opened:
        settings = _audit_settings(result, window, criteria.replaced({"adverse": adverse}))
        open_in_audit(Upload(name, _written(result)), settings, case)
    with st.container(horizontal=True):
        _offer_predictions(result, name)
        subtitle = table.name if case.private else "Synthetic criminal histories"
        st.download_button(
            "Download report",
            lambda: to_html("History windows", comparison.report(result), subtitle=subtitle),
            f"{stem}-windows.html",
            "text/html",
            on_click="ignore",
        )


def _ask_if_adverse(case: Case, result: WindowComparison) -> bool | None:
    """Returns None until the visitor answers. A guess could reverse the audit's finding."""
    settings = result.settings
    side = case.ask(
        st.radio,
        f"side.{settings['label']}.{settings['positive']}",
        "To open the audit, first say what a positive prediction means for the person",
        None,
        options=list(_IS_ADVERSE),
        horizontal=True,
        help="The audit needs this answer to say which group is worse off.",
    )
    return _IS_ADVERSE.get(side)


def _offer_predictions(result: WindowComparison, name: str) -> None:
    """A download button cannot show progress, so a large file is written before it is offered."""
    offer = partial(st.download_button, "Download predictions", file_name=name, mime="text/csv")
    if result.trial.cells <= _CELLS_WITHOUT_PROGRESS:
        offer(lambda: to_csv(result.predictions()), on_click="ignore")
    elif st.button("Prepare the predictions file", help="The file is large. You can download it afterwards."):
        offer(_written(result), on_click="ignore")


def _written(result: WindowComparison) -> bytes:
    frame = result.predictions()
    header, rows = to_csv(frame.head(0)), _CELLS_AT_A_TIME // frame.shape[1]
    with progress_bar() as progress:
        starts = watched(range(0, len(frame), rows), progress, "Writing the predictions")
        return header + b"".join(to_csv(frame.iloc[start : start + rows])[len(header) :] for start in starts)


def _audit_settings(result: WindowComparison, window: str, criteria: Criteria) -> Settings:
    """Returns the settings that audit one window's scores and compare the other windows with it."""
    others = result.trial.roles([model.name for model in result.models if model.name != window])
    details = Details(remarks=comparison.unfinished(result) if result.missing else "")
    criteria = criteria.replaced({"threshold": THRESHOLD})
    settings = Settings(roles=result.trial.roles([window]), criteria=criteria, details=details)
    return COMPARE.choose(settings, Rivals(score=others.score, fold=others.fold))
