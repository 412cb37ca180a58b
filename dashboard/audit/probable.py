"""Groups known only by probability: the choice of their columns, and a path with no further steps."""

from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.audit import criteria, path, reading, report
from dashboard.audit.workspace import Data, Workspace
from dashboard.shared.blocks import explained, show, warn
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from dashboard.shared.turns import fragment
from dashboard.shared.waiting import progress_bar
from fairness_core.audit.findings.words import reading as how_it_is_read
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.probable import charts, sheets, words
from fairness_core.audit.probable.guessing import group_of, likeliest_set, named
from fairness_core.audit.probable.present import how_to_read
from fairness_core.audit.probable.result import ProbableResult
from fairness_core.audit.roles import Roles
from fairness_core.tables.guessing import SURE, Choice, profiles

STAGES = (path.DATA, path.FINDINGS, path.REPORT)
_IS_ON, _COLUMNS = "by_probability", "probable"
_NOT_OFFERED = (
    "Not offered here: the steps under Look closer and Improve, and the Local Law 144 summary. They need "
    "each person's group."
)


def is_on(data: Data) -> bool:
    """Only a yes-or-no decision can be audited by probability."""
    has_decisions = not data.start.stands_in and data.case.answer("kind") != "none"
    return has_decisions and _ask_whether(data.quiet)


def ask_whether(data: Data) -> None:
    if not data.start.stands_in and data.case.answer("kind") != "none":
        _ask_whether(data)


def _ask_whether(data: Data) -> bool:
    return data.case.ask(
        st.checkbox,
        _IS_ON,
        "Groups are known only by probability",
        bool(data.start.roles.probable),
        help="Use this if the file has no race column, but has each person's probability of being in each "
        "group, such as a BISG estimate from surname and address. Evenhand does not compute these "
        "probabilities.",
    )


def ask_for_columns(data: Data) -> dict[str, str]:
    """Each group's column. A group is named after its column, unless the settings name it."""
    likely = _likely(data)
    start = data.start.roles.probable or (likely.options["probable"] if likely else {})
    saved = {column: group for group, its in start.items() for column in data.present(its)}
    look: dict[str, Any] = {"options": data.columns, "placeholder": "One for each group", **criteria.SEVERAL}
    help = "For each group, the column with each person's probability of being in it."
    chosen = data.case.field(Roles, _COLUMNS, widget=st.multiselect, default=list(saved), help=help, **look)
    return named(chosen, saved)


def picked_by_hand(case: Case, others: dict[str, Any]) -> dict[str, Any]:
    """Adds the picks made here to the visitor's `others`.

    An empty dict asks the guesser to find the columns.
    """
    is_wanted, columns = case.answer(_IS_ON), case.answer(_COLUMNS)
    if is_wanted is False or case.answer("kind") == "none":
        return others | {"probable": None}
    if is_wanted or columns:
        return {role: one for role, one in others.items() if role != "group"} | {
            "probable": named(columns or ())
        }
    return others


def offer(data: Data, choices: Case) -> None:
    """Offers to audit by probability, if a file with known groups also has probabilities."""
    if (likely := _likely(data)) and likely.fit >= SURE:
        help = f"Audit as if nobody's group were known, with the columns {literal(likely.name)}."
        st.button("Audit by probability", help=help, on_click=_switch, args=(data.case, choices, True))


def _switch(case: Case, choices: Case, to: bool) -> None:
    case.set(_IS_ON, to)
    path.open_step(choices, path.FINDINGS)


def _likely(data: Data) -> Choice | None:
    def find() -> Choice | None:
        tables = [table for table in data.tables if any(map(group_of, table.columns))]
        return likeliest_set([column for table in tables for column in profiles(table)])

    return data.case.remember("probability columns", tuple(table.key for table in data.tables), find)


def draw(data: Data, roles: Roles, answers: dict[str, Any], choices: Case, place: path.Place) -> None:
    with place.side:
        if data.case.answer(_IS_ON) and not data.start.roles.probable:
            st.button("Audit by known groups", on_click=_switch, args=(data.case, choices, False))
        sliders, groups = path.room_for_sliders(place.stage), st.container()
        if not roles.probable:
            place.here.info("Choose the probability columns under Data: one for each group.")
            return
        with place.here, explained(), progress_bar() as progress:
            people = replace(data.under(roles), progress=progress).probable().model.people
        people = replace(people, attributes=())  # no column of groups to choose among
        with groups:
            roles = roles.replaced({"keep": criteria.ask_for_groups(data, people)})
        with st.expander("More settings"):
            ask_for_threshold = criteria.ask_for_way(data, roles, people)
            answers = answers | criteria.ask_for_the_rest(data, people)
    if roles.probable == data.start.roles.probable:
        del answers["reference"]  # a saved one stays
    with place.here:
        body = st.container()
        if place.stage != path.DATA:
            st.caption(_NOT_OFFERED)
            path.offer_next(choices, place.stage, stages=STAGES)

    @fragment
    def follow_the_sliders() -> None:
        with sliders:
            moved = {"threshold": ask_for_threshold(data)} | criteria.ask_for_sliders(data)
        audited = data.under(roles, answers | moved)
        with place.sentence:
            reading.draw(data, audited)
        with explained(stop=False):
            result = data.audit(audited)
            assert isinstance(result, ProbableResult)
            if place.stage == path.FINDINGS:
                _findings(data.case, result)
            elif place.stage == path.REPORT:
                report.draw(Workspace(data, audited, None, 0))

    with body:
        follow_the_sliders()


def _findings(case: Case, result: ProbableResult) -> None:
    show(words.finding(result), *words.gate(result))
    is_brief = len(result.warnings) <= 2
    if is_brief:
        warn(*result.warnings)
    else:
        st.markdown(
            f":orange[:material/warning: **Read the {len(result.warnings)} notes on the data below.**]"
        )
    look: dict[str, Any] = {"options": list(_VIEWS), "required": True, "label_visibility": "collapsed"}
    _VIEWS[case.ask(st.segmented_control, "span_view", "View", "Overview", wrap=True, **look)](case, result)
    if not is_brief:
        warn(*result.warnings)
    st.caption(literal(how_it_is_read(result)))


def _overview(case: Case, result: ProbableResult) -> None:
    metrics = words.shown_metrics(result.audit)
    show(charts.parity_chart(result, metrics), sheets.rates_sheet(result, [words.clearest(result.audit)]))
    show(*sheets.impact_sheets(result) if "selection_rate" in metrics else ())


def _every_metric(case: Case, result: ProbableResult) -> None:
    metrics = list(result.audit.judged)
    if result.labelled:
        show(charts.parity_chart(result, metrics))
    else:
        st.caption("Without true labels, only selection rates can be compared.")
    show(sheets.parity_sheet(result, metrics, whole=True))


def _each_group(case: Case, result: ProbableResult) -> None:
    titles = {name: JUDGED_METRICS[name].title for name in result.audit.judged}
    look: dict[str, Any] = {"options": list(titles), "format_func": titles.get, "width": 300}
    metric = case.ask(st.selectbox, "span_metric", "Metric", words.clearest(result.audit), **look)
    show(charts.rates_chart(result, metric), sheets.rates_sheet(result, [metric], whole=True))


_VIEWS = {
    "Overview": _overview,
    "All metrics": _every_metric,
    "Each group": _each_group,
    "Rows": lambda case, result: show(*sheets.row_sheets(result)),
    "Why two estimates?": lambda case, result: show(*how_to_read(result)),
}
