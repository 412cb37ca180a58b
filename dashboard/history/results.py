"""What a run found, judged as the sliders now stand."""

from collections.abc import Sequence

import streamlit as st

from dashboard.audit.data import open_in_audit
from dashboard.history.choosing import ask_for_error_rates, ask_for_the_rest
from dashboard.history.data import Data
from dashboard.history.runs import Key
from dashboard.shared.blocks import explained, show
from dashboard.shared.controls import Controls
from dashboard.shared.text import literal
from fairness_core.audit.comparison.options import Rivals
from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.options import Criteria
from fairness_core.audit.settings import Settings
from fairness_core.history.comparison import HeldOutScores, WindowComparison
from fairness_core.history.present import choice
from fairness_core.history.present import comparison as run
from fairness_core.history.records import Records
from fairness_core.render.blocks import Bullets, Code
from fairness_core.render.html import to_html
from fairness_core.render.spreadsheets import to_csv
from fairness_core.tables import Categories, Upload

_METRICS = [metric for metric in METRICS if metric != "base_rate"]


def draw(data: Data, key: Key, records: Records, scores: dict, *, is_current: bool) -> None:
    if not is_current:
        st.warning("The settings have changed. What follows is from the last run, under the earlier ones.")
    headline = st.container()
    side, *pictures = st.columns([1, 2.5, 1.6], gap="medium")
    with side:
        sliders, groups, folded = st.container(), st.container(), st.expander("More requirements")
    with folded:
        rest, ranking = ask_for_the_rest(data.controls, _METRICS)
    with sliders:
        criteria = ask_for_error_rates(data.controls, rest, {})
    with groups:
        keep = {} if data.sample else _ask_for_groups(data.controls, records.groups)
    with headline, explained():
        trial = data.remember(
            "trial",
            (key, tuple(sorted(scores)), repr(keep)),
            lambda: HeldOutScores(records, key[1], scores, keep),
        )
        result = trial.compare(criteria, ranking)
        show(run.finding(result))
    for cell, chart in zip(pictures, run.charts(result, height=310), strict=True):
        with cell:
            show(chart)

    names = ["Windows ranked", "By group", "Spread over repeats", "Predictions", "Method and notes"]
    tabs = st.tabs(names, key="run-view", on_change="rerun")
    ranked, by_group, spread, predictions, notes = tabs
    with ranked:
        if ranked.open:
            show(choice.windows_ranked(result.choice))
    with by_group:
        if by_group.open:
            _by_group(data.controls, result)
    with spread:
        if spread.open:
            show(run.spread_sheet(result))
    with predictions:
        if predictions.open:
            _take_away(data, result, criteria)
    with notes:
        if notes.open:
            show(run.method(result), run.rows_sheet(result))
            st.markdown("**The same numbers from a terminal**")
            layout = {
                name: value for name, value in vars(data.table.asked).items() if value not in (None, "")
            }
            show(Code(run.command(result, data.table.name, layout), "shell"))
    st.markdown("**Bear in mind**")
    show(Bullets(result.warnings))


def _ask_for_groups(controls: Controls, groups: Sequence[Categories]) -> dict[str, list[str]]:
    meaning = "Every group is trained on, so changing these needs no new run."
    keep = {
        group.name: controls.ask(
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


def _by_group(controls: Controls, result: WindowComparison) -> None:
    titles = {metric: METRICS[metric].title for metric in METRICS}
    metric = controls.ask(
        st.selectbox, "metric", "Metric", "fpr", options=list(titles), format_func=titles.get, width=360
    )
    show(*(run.metric_sheet(result, metric, place) for place in range(len(result.models[0].audits))))


def _take_away(data: Data, result: WindowComparison, criteria: Criteria) -> None:
    windows = [model.name for model in result.models]
    stem = "synthetic-history" if data.sample else "history"
    name = f"{stem}-predictions.csv"
    st.markdown("One row for each test record of each repeat, with every window's decision and score.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        window = st.selectbox(
            "Window to audit", windows, windows.index(result.selected or windows[0]), width=160
        )
        if st.button(
            "Open in the audit", type="primary", help="This takes the place of any file that is open there."
        ):
            with st.spinner("Writing the predictions"):
                upload = Upload(name, to_csv(result.predictions(scores=False)))
            others = result.trial.roles([other for other in windows if other != window])
            rivals = Rivals(prediction=others.prediction, fold=others.fold)
            open_in_audit(
                upload,
                COMPARE.choose(Settings(roles=result.trial.roles([window]), criteria=criteria), rivals),
            )
        st.download_button(
            "Download predictions", lambda: to_csv(result.predictions()), name, "text/csv", on_click="ignore"
        )
        subtitle = "Synthetic criminal histories" if data.sample else data.table.name
        st.download_button(
            "Download report",
            lambda: to_html("History windows", run.report(result), subtitle=subtitle),
            f"{stem}-windows.html",
            "text/html",
            on_click="ignore",
        )
